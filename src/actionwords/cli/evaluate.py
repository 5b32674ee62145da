"""The options of `actionwords evaluate`."""

import argparse
from pathlib import Path

ABOUT = "score a saved model against labels"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `evaluate`."""
    add = parser.add_argument
    add("model", type=Path, help="a file that `train` or the target `models` wrote")
