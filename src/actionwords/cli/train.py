"""The options of `actionwords train`."""

import argparse
from pathlib import Path

from actionwords.cli.shared import (
    FLAG,
    crop_option,
    label_options,
    reading_options,
    second_coder_options,
    subject_options,
)
from actionwords.cli.values import positive_integer

ABOUT = "train and test a model on labelled clips or recordings"
DESCRIPTION = (
    "Train a model on labelled videos, test it on held-out videos, and write a report and the "
    "model under reports/. Labels of whole clips give a classifier for `predict`. Labels with "
    "start and end times give a detector for `detect`. See docs/own-videos.md and "
    "docs/recordings.md."
)
EXAMPLE = r"actionwords train events.csv --groups '^(mouse\d+)' -o model.npz"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `train`. Data options are stored under their settings' names."""
    add = parser.add_argument
    add(
        "data",
        type=Path,
        nargs="+",
        metavar="DATA",
        help="a folder with a subfolder of clips for each class, a table of clips or of events, "
        "or a file of BORIS, ELAN or DeepEthogram",
    )
    add(
        "--method",
        choices=["best", "motion", "fast"],
        help="fast and motion use trajectories, and best adds a pretrained network. The default is "
        "best if you installed '.[network]', and motion otherwise",
    )
    about = "add a pretrained network, by its Hugging Face name or its folder; may be repeated"
    add("--network", action="append", metavar="NAME", help=about)
    add("-o", "--output", type=Path, metavar="MODEL.npz", help="also copy the model to this file")
    add("-c", "--cores", type=positive_integer, help="how many cores to use; all by default")
    add("-n", "--dry-run", action="store_true", help="only say what was read, and do not train")
    add("--show-jobs", action="store_true", help="print Snakemake's output for every job")

    subject_options(parser)

    add = parser.add_argument_group("labels and videos").add_argument
    add("--multi-label", **FLAG, help="allow a clip to have several labels")
    crop_option(add)
    label_options(add)
    second_coder_options(add)
    reading_options(parser.add_argument_group("how the files are read").add_argument)
