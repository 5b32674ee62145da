"""The options of `actionwords label`."""

import argparse
from pathlib import Path

ABOUT = "label recordings in a browser, with a model that learns from your answers"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `label`."""
    add = parser.add_argument
    add("folder", type=Path, help="a folder of recordings")
