"""The options of `actionwords summarise`."""

import argparse
from pathlib import Path

from actionwords.cli.shared import groups_option, label_options, reading_options, summary_options
from actionwords.cli.values import positive

ABOUT = "make tables and plots of bouts by subject, condition and time"
DESCRIPTION = (
    "Count detected or annotated bouts (occurrences of an action) and add up their durations, by "
    "subject, condition and time bin. See docs/summaries.md."
)
EXAMPLE = "actionwords summarise found/bouts.csv --sheet sheet.csv --bin 60 -o summary"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `summarise`."""
    add = parser.add_argument
    about = "the bouts.csv that `detect` wrote, or any annotation that `train` reads"
    add("events", type=Path, nargs="+", metavar="EVENTS", help=about)
    about = "a new folder, or an earlier output of `summarise` or `detect`"
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help=about)
    summary_options(add)

    add = parser.add_argument_group("how annotations are read").add_argument
    label_options(add)
    groups_option(add)
    add("--fps", type=positive, help="the frame rate of videos that state none")
    reading_options(add)
