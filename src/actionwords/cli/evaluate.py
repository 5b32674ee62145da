"""The options of `actionwords evaluate`."""

import argparse
from pathlib import Path

from actionwords.cli.shared import (
    label_options,
    model_options,
    reading_options,
    second_coder_options,
    subject_options,
)

ABOUT = "score a saved model against labels, or compare two models"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `evaluate`. Those on the data keep their configuration names."""
    add = parser.add_argument
    add("model", type=Path, help="a file that `train` or the target `models` wrote")
    about = "labelled clips or recordings, in any form that `train` reads"
    add("data", type=Path, nargs="+", metavar="DATA", help=about)
    about = "the folder for the scores and their page"
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help=about)
    about = "another model, such as an earlier one, to compare with on the same resamples"
    add("--against", type=Path, metavar="MODEL", help=about)
    add(
        "--trained-on",
        choices=["refuse", "skip", "mark"],
        default="refuse",
        help="what to do with videos and subjects that a model was trained on: refuse them (the "
        "default), leave them out, or score them and mark the results as too optimistic",
    )
    add("--no-frames", action="store_true", help="show no frames of the videos on the page")

    subject_options(parser)

    add = parser.add_argument_group("labels").add_argument
    label_options(add)
    second_coder_options(add)
    reading_options(parser.add_argument_group("how the files are read").add_argument)

    add = parser.add_argument_group("what the model needs").add_argument
    add("--boxes", type=Path, metavar="FOLDER", help="boxes around people, if training used them")
    add("--vectors", type=Path, metavar="TABLE", help="the videos' vectors, if training used any")
    model_options(add)
