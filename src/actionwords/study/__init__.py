"""Reading and checking a study: the user's configuration of data sets, experiments and outputs."""
