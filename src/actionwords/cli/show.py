"""The options of `actionwords show`."""

import argparse
from pathlib import Path

from actionwords.cli.shared import crop_option, model_options, reading_options
from actionwords.cli.values import time

ABOUT = "draw a video's trajectories, a model's labels and your own labels"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `show`."""
    add = parser.add_argument
    add("video", type=Path)
    add("-o", "--output", type=Path, required=True, metavar="OUT.mp4")
    add("--model", type=Path, help="show its labels, and colour the trajectories by their evidence")
    add("--labels", type=Path, metavar="FILE", help="show your own labels, as `train` reads them")
    add("--start", type=time, default=0, metavar="TIME", help="begin here: seconds or h:mm:ss")
    add("--end", type=time, metavar="TIME", help="stop here: seconds or h:mm:ss")
    crop_option(add)
    add = parser.add_argument_group("without a model").add_argument
    add("--features", choices=["idt", "dt"], help="the kind of trajectories; idt by default")
    add("--short-side", type=int, metavar="PIXELS", help="the size to track at; 240 by default")
    model_options(parser.add_argument_group("with a model").add_argument)
    reading_options(parser.add_argument_group("how --labels is read").add_argument)
