"""The options of `actionwords summarise`."""

import argparse
from pathlib import Path

from actionwords.cli.shared import groups_option, label_options, reading_options, summary_options
from actionwords.cli.values import positive

ABOUT = "tabulate and plot bouts by subject, condition and time"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `summarise`."""
    add = parser.add_argument
    about = "a bouts.csv of `detect`, or any annotation that `train` reads"
    add("events", type=Path, nargs="+", metavar="EVENTS", help=about)
    about = "a new folder, or an earlier output of `summarise` or `detect`"
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help=about)
    summary_options(add)

    add = parser.add_argument_group("how annotations are read").add_argument
    label_options(add)
    groups_option(add)
    add("--fps", type=positive, help="the frame rate of videos that state none")
    reading_options(add)
