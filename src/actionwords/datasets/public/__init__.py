"""Downloading, unpacking and reading public benchmark data sets, such as HMDB51 and UCF101.

Each benchmark is read with its own labels and its official train/test splits.
"""
