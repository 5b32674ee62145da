"""Command-line options that several commands have in common."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from actionwords.cli.values import length, pattern, positive, role_and_heading

#: A switch that is None unless it is given, so that it stays out of a configuration file.
FLAG: dict[str, Any] = {"action": "store_true", "default": None}


def subject_options(parser: argparse.ArgumentParser) -> None:
    """Add the two options, of which a user may give one, that say which videos share a subject."""
    about = (
        "A model must be tested on subjects that it was not trained on.\n"
        "Give one of these options unless your table has a column of subjects."
    )
    add = parser.add_argument_group("subjects", about).add_mutually_exclusive_group().add_argument
    groups_option(add)
    add("--independent", **FLAG, help="declare that no two videos share a subject or scene")


def groups_option(add: Callable[..., object]) -> None:
    """Add the option that finds each video's subject in its name."""
    about = (
        "a regular expression that finds the subject or scene in a video's name; for example, "
        r"'^(mouse\d+)' finds mouse3 in mouse3-day2.mp4"
    )
    add("--groups", dest="group_pattern", type=pattern, metavar="REGEX", help=about)


def label_options(add: Callable[..., object]) -> None:
    """Add the options that say which classes and which time of an annotation count."""
    add("--ignore", action="append", metavar="CLASS", help="leave a class out; may be repeated")
    add("--partial", **FLAG, help="treat time without a label as unknown, and not as background")


def crop_option(add: Callable[..., object]) -> None:
    """Add the option that restricts every frame to a rectangle."""
    add(
        "--crop",
        type=int,
        nargs=4,
        metavar=("LEFT", "TOP", "WIDTH", "HEIGHT"),
        help="use only this part of each frame, in pixels",
    )


def reading_options(add: Callable[..., object]) -> None:
    """Add the options that say how a table or an annotation tool's file is read."""
    add(
        "--point-events",
        type=float,
        metavar="SECONDS",
        help="how long each event without a length lasts; 0 skips such events",
    )
    add(
        "--format",
        choices=["folders", "csv", "boris", "elan", "deepethogram"],
        help="the format of all the files; by default, the format of each file is recognised",
    )
    add(
        "--column",
        dest="columns",
        type=role_and_heading,
        action="append",
        metavar="ROLE=HEADING",
        help="name the column that holds the path, label, group, split, start, end or duration, "
        "as in start=Anfang; may be repeated",
    )
    add(
        "--ignore-column",
        dest="ignore_columns",
        action="append",
        metavar="HEADING",
        help="ignore this column, even if it seems to hold times or subjects; may be repeated",
    )
    add("--videos", metavar="FOLDER", help="the folder with the videos that an annotation names")
    add("--tiers", action="append", metavar="NAME", help="an ELAN tier to read; may be repeated")
    add(
        "--observations",
        action="append",
        metavar="PATTERN",
        help="the BORIS observations to read, such as '*_anna'; may be repeated",
    )
    add(
        "--time-offset",
        type=float,
        metavar="SECONDS",
        help="the time offset of BORIS observations whose export states none",
    )


def second_coder_options(add: Callable[..., object]) -> None:
    """Add the options that give a second person's annotation of the same recordings."""
    add(
        "--second-coder",
        action="append",
        metavar="FILE",
        help="another person's annotation, to measure how well people agree; may be repeated",
    )
    add(
        "--second-observations",
        action="append",
        metavar="PATTERN",
        help="the BORIS observations of the second coder, such as '*_ben'; may be repeated",
    )


def summary_options(add: Callable[..., object]) -> None:
    """Add the options that say how bouts are summarised by subject, condition and time."""
    add(
        "--sheet",
        type=Path,
        metavar="SHEET.csv",
        help="a table with the columns path and subject, and optionally others such as condition, "
        "session and region",
    )
    add(
        "--bin",
        dest="bin_seconds",
        type=length,
        metavar="SECONDS",
        help="divide each session into time bins of this length",
    )
    add("--by", metavar="COLUMN", help="the sheet's column to plot by; `condition` by default")
    add("--pdf", action="store_true", help="also save the summary's plots as PDF")


def further_input_options(add: Callable[..., object]) -> None:
    """Add the options for the inputs besides videos that some models were trained with."""
    about = "the videos' boxes around people, if the model was trained with such boxes"
    add("--boxes", type=Path, metavar="FOLDER", help=about)
    about = "a table of your own feature vectors, if the model was trained with such vectors"
    add("--vectors", type=Path, metavar="TABLE", help=about)


def model_options(add: Callable[..., object]) -> None:
    """Add the options of every command that applies a trained model."""
    add("--fps", type=positive, help="the frame rate of videos that state none")
    add(
        "--any-rate",
        action="store_true",
        help="accept videos with too low a frame rate for the model",
    )
    about = "a folder with the model's pretrained network; may be repeated"
    add("--network", action="append", type=Path, metavar="FOLDER", help=about)
    about = "a plugin that the model was trained with; may be repeated"
    add(
        "--plugin",
        dest="plugins",
        type=Path,
        action="append",
        default=[],
        metavar="FILE.py",
        help=about,
    )
    add("--accept-edits", action="store_true", help="use the model even if its code was edited")
