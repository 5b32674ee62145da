"""Extracting features from video frames, and storing and reading them.

A local feature is one trajectory or one interest point, and is stored as one row.
"""
