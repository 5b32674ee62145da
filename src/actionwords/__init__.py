"""Bag of visual words for action recognition in video."""

__version__ = "0.2.1"
