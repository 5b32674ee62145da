"""Tracking versions of the code, so that a stored result is recomputed when its code changes."""
