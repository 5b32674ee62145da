"""The options of `actionwords detect`."""

import argparse
from pathlib import Path

from actionwords.cli.shared import model_options, summary_options

ABOUT = "find when each action happens in long recordings"
DESCRIPTION = (
    "Apply a trained model to long recordings. The output folder gets a table of all bouts "
    "(occurrences of an action), a time budget, and a timeline of each recording. See "
    "docs/recordings.md."
)
EXAMPLE = "actionwords detect model.npz recordings/ -o found"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `detect`."""
    add = parser.add_argument
    add("model", type=Path, help="a trained model (.npz), as `train` writes it")
    add("videos", nargs="+", metavar="video", help="a recording, or a folder of them")
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FOLDER",
        help="a new folder, or an earlier output of this model that you want to resume or add to",
    )
    add("--elan", action="store_true", help="also write .eaf files, to correct the bouts in ELAN")
    add("--boris", action="store_true", help="also write a project, to correct the bouts in BORIS")
    summary_options(parser.add_argument_group("subjects, sessions and regions").add_argument)
    model_options(parser.add_argument_group("how the model is applied").add_argument)
