"""The options of `actionwords summarise`."""

import argparse
from pathlib import Path

ABOUT = "tabulate and plot bouts by subject, condition and time"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `summarise`."""
    add = parser.add_argument
    add("events", type=Path, nargs="+", help="an annotation, or a bouts.csv")
