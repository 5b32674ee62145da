"""Runs the command line when the package is started with `python -m actionwords`."""

from actionwords.cli import main

main()
