"""The options of `actionwords detect`."""

import argparse
from pathlib import Path

from actionwords.cli.shared import model_options, summary_options

ABOUT = "say when each action happens in long recordings"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `detect`."""
    add = parser.add_argument
    add("model", type=Path, help="a file that `train` or the target `models` wrote")
    add("videos", nargs="+", metavar="video", help="a recording, or a folder of them")
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FOLDER",
        help="a new folder, or an earlier output of the same model to resume or add to",
    )
    add("--elan", action="store_true", help="also write .eaf files, to correct the bouts in ELAN")
    add("--boris", action="store_true", help="also write a project that BORIS opens or imports")
    summary_options(parser.add_argument_group("subjects, sessions and regions").add_argument)
    model_options(add)
