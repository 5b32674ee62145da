"""The synthetic videos of the demo."""
