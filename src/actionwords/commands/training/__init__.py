"""Helpers of `actionwords train`, the command that trains a model on a user's labelled videos.

They summarise the data that was read, write the configuration file, and keep copies of models that
a new run would replace.
"""
