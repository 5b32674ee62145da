"""The options of `actionwords predict`."""

import argparse
from pathlib import Path

from actionwords.cli.shared import model_options
from actionwords.cli.values import share

ABOUT = "label clips: CSV on standard output"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `predict`."""
    add = parser.add_argument
    add("model", type=Path, help="a file that `train` or the target `models` wrote")
    add("videos", nargs="+", metavar="video", help="a video, or a folder of them")
    add("--all", dest="every_class", action="store_true", help="print a row for every class")
    add(
        "--min-probability",
        type=share,
        default=0,
        metavar="P",
        help="leave the label empty if its probability is below P",
    )
    add("--boxes", type=Path, metavar="FOLDER", help="boxes around people, if training used them")
    add("--vectors", type=Path, metavar="TABLE", help="the videos' vectors, if training used any")
    model_options(add)
