"""The options of `actionwords label`."""

import argparse
from pathlib import Path

ABOUT = "label recordings in a browser, and train a detector from there"
DESCRIPTION = (
    "Open a folder of recordings in a labelling app in your browser. A model learns from your "
    "labels as you go, and one button trains a detector. No video leaves your computer. See "
    "docs/labelling.md."
)
EXAMPLE = "actionwords label recordings/"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `label`."""
    add = parser.add_argument
    add("folder", type=Path, help="a folder of recordings; your labels are saved there")
    add(
        "--port", type=port, default=0, metavar="N", help="the app's port; by default any free port"
    )
    add("--no-browser", action="store_true", help="print the app's address, but open no browser")


def port(text: str) -> int:
    """Read the number of a port."""
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"{text} is not a port, which is a number up to 65535")
    return int(text)
