"""Classifiers that turn the vectors of videos into scores, probabilities and labels."""
