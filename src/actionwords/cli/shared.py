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
    add = parser.add_argument_group("subjects").add_mutually_exclusive_group().add_argument
    groups_option(add)
    add("--independent", **FLAG, help="no two videos share a subject or scene")


def groups_option(add: Callable[..., object]) -> None:
    """Add the option that finds each video's subject in its name."""
    about = r"finds the subject or scene in a video's name: '^(mouse\d+)'"
    add("--groups", dest="group_pattern", type=pattern, metavar="REGEX", help=about)


def label_options(add: Callable[..., object]) -> None:
    """Add the options that say which classes and which time of an annotation count."""
    add("--ignore", action="append", metavar="CLASS", help="leave a class out; may be repeated")
    add("--partial", **FLAG, help="time that is not marked is unknown, and not background")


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
        help="by default, each file's or folder's format is recognised",
    )
    add(
        "--column",
        dest="columns",
        type=role_and_heading,
        action="append",
        metavar="ROLE=HEADING",
        help="which column holds the path, label, group, split, start, end or duration",
    )
    add(
        "--ignore-column",
        dest="ignore_columns",
        action="append",
        metavar="HEADING",
        help="a column that holds neither times nor subjects, whatever it looks like",
    )
    add("--videos", metavar="FOLDER", help="where the videos of an annotation tool's files lie")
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
        help="a table of each recording's subject, condition, session and region",
    )
    add(
        "--bin",
        dest="bin_seconds",
        type=length,
        metavar="SECONDS",
        help="divide each session into time bins of this length",
    )
    add("--by", metavar="COLUMN", help="the sheet's column to plot by, if not `condition`")
    add("--pdf", action="store_true", help="also save the summary's plots as PDF")


def model_options(add: Callable[..., object]) -> None:
    """Add the options of every command that applies a trained model."""
    add("--fps", type=positive, help="the frame rate of videos that state none")
    add("--any-rate", action="store_true", help="also take videos that are too slow for the model")
    about = "a copy of the model's network; repeat it if the model has several"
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
    add("--accept-edits", action="store_true", help="use code that has changed since training")
