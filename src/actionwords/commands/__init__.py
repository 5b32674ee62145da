"""One module for each subcommand of `actionwords`."""
