"""The options of `actionwords label`."""

import argparse
from pathlib import Path

ABOUT = "label recordings in a browser, with a model that learns from your answers"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `label`."""
    add = parser.add_argument
    add("folder", type=Path, help="a folder of recordings, in which events.csv is kept")
    add("--port", type=port, default=0, metavar="N", help="by default, any free port")
    add("--no-browser", action="store_true", help="only print the address, and open no browser")


def port(text: str) -> int:
    """Read the number of a port."""
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"{text} is not a port, which is a number up to 65535")
    return int(text)
