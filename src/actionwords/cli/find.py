"""The options of `actionwords find`."""

import argparse

from actionwords.cli.values import example, words

ABOUT = "search videos by an example or by words: CSV on standard output, best first"


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `find`."""
    parser.add_argument("videos", nargs="+", metavar="video", help="a video, or a folder of them")
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    about = "find motion like that in this span, whose times are seconds or h:mm:ss"
    add("--like", type=example, metavar="VIDEO@START-END", help=about)
    about = "find what these English words describe; needs the extra `network`"
    add("--text", type=words, metavar="WORDS", help=about)
