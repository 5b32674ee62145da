"""Bag of visual words for action recognition in video."""
