"""Estimating what a run needs, and checking before it starts that this machine can finish it."""
