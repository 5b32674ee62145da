"""Writing the tables and plots of a summary, for `actionwords summarise` and `detect --sheet`."""
