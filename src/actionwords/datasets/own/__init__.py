"""A user's own videos and labels, from folders and tables."""
