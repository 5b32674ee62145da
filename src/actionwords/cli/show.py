"""The options of `actionwords show`."""

import argparse
from pathlib import Path

from actionwords.cli.shared import crop_option, model_options, reading_options
from actionwords.cli.values import time

ABOUT = "draw trajectories, a model's labels or your own labels on a video"
DESCRIPTION = (
    "Write a copy of a video with its trajectories, which are the paths of the tracked points. It "
    "can also show a model's labels and your own labels. See docs/recordings.md."
)
EXAMPLE = "actionwords show day1.mp4 --model model.npz --end 1:00 -o labelled.mp4"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `show`."""
    add = parser.add_argument
    add("video", type=Path, help="a clip or a recording")
    add("-o", "--output", type=Path, required=True, metavar="OUT.mp4", help="the video to write")
    about = "show this model's labels, and colour the trajectories that speak for or against them"
    add("--model", type=Path, help=about)
    add(
        "--labels",
        type=Path,
        metavar="FILE",
        help="show your labels, in any form that `train` reads",
    )
    add("--start", type=time, default=0, metavar="TIME", help="the start, in seconds or h:mm:ss")
    add("--end", type=time, metavar="TIME", help="the end, in seconds or h:mm:ss")
    crop_option(add)
    add = parser.add_argument_group("without a model").add_argument
    add("--features", choices=["idt", "dt"], help="the kind of trajectories; idt by default")
    about = "shrink the frames to this short side before tracking; 240 by default"
    add("--short-side", type=int, metavar="PIXELS", help=about)
    model_options(parser.add_argument_group("with a model").add_argument)
    reading_options(parser.add_argument_group("how --labels is read").add_argument)
