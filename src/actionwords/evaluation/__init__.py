"""Metrics, cross-validation, confidence intervals, and statistical tests of the papers' claims."""
