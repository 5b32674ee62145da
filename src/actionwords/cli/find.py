"""The options of `actionwords find`."""

import argparse

from actionwords.cli.values import example, words

ABOUT = "search videos by an example or by words"
DESCRIPTION = (
    "Print a CSV table of the moments that resemble an example or match some words, with the best "
    "hit first. This needs neither labels nor a model. See docs/find.md."
)
EXAMPLE = "actionwords find videos/ --like videos/day1.mp4@83.5-86 > hits.csv"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `find`."""
    parser.add_argument("videos", nargs="+", metavar="video", help="a video, or a folder of them")
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    about = "find motion like that in this part of a video; times are seconds or h:mm:ss"
    add("--like", type=example, metavar="VIDEO@START-END", help=about)
    about = "find what these English words describe; needs pip install '.[network]'"
    add("--text", type=words, metavar="WORDS", help=about)
