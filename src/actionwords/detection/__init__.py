"""Detecting bouts (stretches of time in which a class is active) in long recordings."""
