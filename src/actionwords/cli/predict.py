"""The options of `actionwords predict`."""

import argparse
from pathlib import Path

from actionwords.cli.shared import further_input_options, model_options
from actionwords.cli.values import share

ABOUT = "classify short clips with a trained model"
DESCRIPTION = (
    "Print a CSV table with the predicted label and its probability for each clip. For long "
    "recordings with several actions, use `detect`. See docs/own-videos.md."
)
EXAMPLE = "actionwords predict model.npz clips/ > labels.csv"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `predict`."""
    add = parser.add_argument
    add("model", type=Path, help="a trained model (.npz), as `train` writes it")
    add("videos", nargs="+", metavar="video", help="a clip, or a folder of clips")
    add("--all", dest="every_class", action="store_true", help="print one row for each class")
    add(
        "--min-probability",
        type=share,
        default=0,
        metavar="P",
        help="leave the label empty if its probability is below P",
    )

    add = parser.add_argument_group("how the model is applied").add_argument
    further_input_options(add)
    model_options(add)
