"""Decoding and checking videos, and bringing them to a common size and frame rate."""
