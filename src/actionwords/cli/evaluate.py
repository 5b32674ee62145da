"""The options of `actionwords evaluate`."""

import argparse
from pathlib import Path

from actionwords.cli.shared import (
    further_input_options,
    label_options,
    model_options,
    reading_options,
    second_coder_options,
    subject_options,
)

ABOUT = "test a trained model against new labels, or compare two models"
DESCRIPTION = (
    "Score a trained model on labelled videos that it was not trained on, and write a page that "
    "says which classes are usable. See docs/evaluating.md."
)
EXAMPLE = "actionwords evaluate model.npz new-labels.csv -o check"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `evaluate`. Data options are stored under their settings' names."""
    add = parser.add_argument
    add("model", type=Path, help="a trained model (.npz), as `train` writes it")
    about = "labelled clips or recordings, in any form that `train` reads"
    add("data", type=Path, nargs="+", metavar="DATA", help=about)
    about = "the folder for the scores and for the page index.html"
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help=about)
    about = "a second model to compare with, such as an earlier one"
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

    add = parser.add_argument_group("how the model is applied").add_argument
    further_input_options(add)
    model_options(add)
