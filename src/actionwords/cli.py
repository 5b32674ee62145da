"""The command `actionwords`."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from math import inf
from pathlib import Path
from typing import Any

from actionwords.errors import InputError
from actionwords.interrupt import stop_quietly_on_interrupt


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a subcommand. Only that one is imported, so that help appears at once."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    helping = {"-h", "--help"} & set(arguments)
    if arguments[:1] == ["run"] or (arguments[:1] == ["plan"] and not helping):
        # argparse would take Snakemake's options for ours.
        options: dict[str, Any] = {"command": arguments[0], "arguments": arguments[1:]}
    else:
        options = vars(_parser().parse_args(arguments))
    name = options.pop("command")
    try:
        stop_quietly_on_interrupt()
        getattr(import_module(f"actionwords.commands.{name}"), name)(**options)
    except BrokenPipeError:  # as after `| head`
        os._exit(128 + signal.SIGPIPE)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


def _positive(text: str) -> float:
    if not 0 < (value := float(text)) < inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return value


def _share(text: str) -> float:
    if not 0 <= (value := float(text)) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return value


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="actionwords", description="Action recognition in video.")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")
    command = commands.add_parser("train", help="test a classifier on labelled videos, and save it")
    command.add_argument(
        "data", type=Path, help="a folder with one for each class, or a list of videos"
    )
    grouping = command.add_mutually_exclusive_group()
    grouping.add_argument(
        "--groups",
        metavar="REGEX",
        help="finds the subject or scene in a video's name, such as '^(mouse\\d+)'",
    )
    grouping.add_argument(
        "--independent", action="store_true", help="no two videos share a subject or scene"
    )
    command.add_argument(
        "--method",
        choices=["best", "motion"],
        help="by default best, or motion without the extra `network`",
    )
    command.add_argument(
        "-o", "--output", type=Path, metavar="MODEL.npz", help="a copy of the model"
    )
    command.add_argument("--show-jobs", action="store_true", help="print Snakemake's own output")

    commands.add_parser("run", help="run a study here, with Snakemake's arguments and --show-jobs")
    about = "the jobs, core-hours and disk that `run` still needs, given the same arguments"
    commands.add_parser("plan", help=about, description=f"Print {about}; with -F, from nothing.")

    command = commands.add_parser("extract", help="write one video's local features")
    command.add_argument("video", type=Path)
    command.add_argument("--features", choices=["idt", "dt", "stip"], default="idt")
    command.add_argument("--boxes", type=Path, help="boxes around people, one line a frame")
    command.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.npz")

    command = commands.add_parser("predict", help="label videos: CSV on standard output")
    command.add_argument(
        "model", type=Path, help="a file that `train` or the target `models` wrote"
    )
    command.add_argument("videos", nargs="+", metavar="video", help="a video, or a folder of them")
    command.add_argument(
        "--all", dest="every_class", action="store_true", help="a row for each class"
    )
    command.add_argument(
        "--min-probability",
        type=_share,
        default=0,
        metavar="P",
        help="give no label that is less likely",
    )
    command.add_argument(
        "--network", type=Path, metavar="FOLDER", help="a copy of the model's network"
    )
    command.add_argument("--fps", type=_positive, help="the frame rate of videos that state none")
    command.add_argument(
        "--any-rate", action="store_true", help="also label videos that are too slow for the model"
    )
    command.add_argument(
        "--boxes", type=Path, metavar="FOLDER", help="if the model was trained with boxes"
    )
    command.add_argument(
        "--plugin",
        dest="plugins",
        type=Path,
        action="append",
        default=[],
        metavar="FILE.py",
        help="each plugin that it was trained with",
    )
    command.add_argument(
        "--accept-edits", action="store_true", help="use code that has changed since training"
    )
    command.add_argument(
        "--vectors", type=Path, metavar="TABLE", help="if the model was trained with `vectors`"
    )
    return parser
