"""Evaluation: metrics, cross-validation within training data, intervals, and tests of claims."""
