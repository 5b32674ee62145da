"""Searching videos without a model or labels, by an example or by a text."""
