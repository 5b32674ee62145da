"""Metrics, inner folds, intervals and verdicts."""
