"""What the papers ran and claimed, as data."""
