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

ABOUT = "test a method on labelled videos, and save its model"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `train`. Those on the data are stored under their configuration names."""
    add = parser.add_argument
    add(
        "data",
        type=Path,
        nargs="+",
        metavar="DATA",
        help="class folders, lists of clips or events, or files of BORIS, ELAN or DeepEthogram",
    )
    add(
        "--method",
        choices=["best", "motion", "fast"],
        help="by default best, or motion without the extra `network`",
    )
    about = "a pretrained network: its name on the hub, or a folder; may be repeated"
    add("--network", action="append", metavar="NAME", help=about)
    add("-o", "--output", type=Path, metavar="MODEL.npz", help="also copy the model to this file")
    add("-c", "--cores", type=positive_integer, help="how many cores to use; all by default")
    add("-n", "--dry-run", action="store_true", help="only say what was read, and do not train")
    add("--show-jobs", action="store_true", help="print Snakemake's own output")

    subject_options(parser)

    add = parser.add_argument_group("labels and videos").add_argument
    add("--multi-label", **FLAG, help="a clip may show several classes")
    crop_option(add)
    label_options(add)
    second_coder_options(add)
    reading_options(parser.add_argument_group("how the files are read").add_argument)
