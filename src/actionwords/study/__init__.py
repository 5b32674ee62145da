"""Reading and checking a study: its data sets, experiments and targets."""
