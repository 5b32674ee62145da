"""Data sets of labelled videos: reading them, checking them, and splitting them into folds."""
