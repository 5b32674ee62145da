"""The options of `actionwords train`."""

import argparse
from pathlib import Path
from typing import Any

from actionwords.cli.shared import crop_option, reading_options, second_coder_options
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

    flag: dict[str, Any] = {"action": "store_true", "default": None}
    add = parser.add_argument_group("subjects").add_argument
    add(
        "--groups",
        dest="group_pattern",
        metavar="REGEX",
        help=r"finds the subject or scene in a video's name: '^(mouse\d+)'",
    )
    add("--independent", **flag, help="no two videos share a subject or scene")

    add = parser.add_argument_group("labels and videos").add_argument
    add("--ignore", action="append", metavar="CLASS", help="leave a class out; may be repeated")
    add("--multi-label", **flag, help="a clip may show several classes")
    add("--partial", **flag, help="time that is not marked is unknown, and not background")
    crop_option(add)
    second_coder_options(add)
    reading_options(parser.add_argument_group("how the files are read").add_argument)
