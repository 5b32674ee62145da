"""The command line of `actionwords`: its subcommands and their options."""

import argparse
import os
import signal
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from math import inf
from pathlib import Path
from typing import Any

from actionwords import __version__
from actionwords.errors import InputError
from actionwords.support.garbage import collect_garbage_rarely
from actionwords.support.interrupt import stop_quietly_on_interrupt


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a subcommand. Only its own module is imported, so that the command starts quickly."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    helping = {"-h", "--help"} & set(arguments)
    if arguments[:1] == ["run"] or (arguments[:1] == ["plan"] and not helping):
        # argparse would take Snakemake's options for ours.
        options: dict[str, Any] = {"command": arguments[0], "arguments": arguments[1:]}
    else:
        options = vars(_parser().parse_args(arguments))
    name = options.pop("command")
    collect_garbage_rarely()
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


def _time(text: str) -> float:
    """Read a time that is given as seconds or as h:mm:ss."""
    from actionwords.datasets.own.events import seconds  # slow to import

    try:
        return seconds(text, "")
    except InputError:
        raise argparse.ArgumentTypeError(
            f"{text} is not a time such as 83.5 or 0:01:23.5"
        ) from None


def _example(text: str) -> tuple[str, float, float]:
    """Read VIDEO@START-END as a path, a start and an end. The path may itself contain an @."""
    video, _, span = text.rpartition("@")
    if not video or span.count("-") != 1:
        raise argparse.ArgumentTypeError(f"{text} should look like day1.mp4@83.5-86")
    start, end = map(_time, span.split("-"))
    if end <= start:
        raise argparse.ArgumentTypeError(f"the example {text} must end after it starts")
    return video, start, end


def _words(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("give some words, such as 'a person falls'")
    return text.encode(errors="replace").decode()  # the tokenizer refuses undecodable bytes


def _cores(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"{text} is not a positive whole number")
    return int(text)


def _role_and_heading(text: str) -> tuple[str, str]:
    role, _, heading = text.partition("=")
    if not heading:
        raise argparse.ArgumentTypeError(f"{text} should look like start=HEADING")
    return role, heading


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="actionwords", description="Action recognition in video.")
    parser.add_argument("--version", action="version", version=f"actionwords {__version__}")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")

    about = "test a method on labelled videos, and save its model"
    _train_options(commands.add_parser("train", help=about))

    add = commands.add_parser("predict", help="label clips: CSV on standard output").add_argument
    add("model", type=Path, help="a file that `train` or the target `models` wrote")
    add("videos", nargs="+", metavar="video", help="a video, or a folder of them")
    add("--all", dest="every_class", action="store_true", help="print a row for every class")
    add(
        "--min-probability",
        type=_share,
        default=0,
        metavar="P",
        help="leave the label empty if its probability is below P",
    )
    add("--boxes", type=Path, metavar="FOLDER", help="boxes around people, if training used them")
    add("--vectors", type=Path, metavar="TABLE", help="the videos' vectors, if training used any")
    _model_options(add)

    about = "say when each action happens in long recordings"
    add = commands.add_parser("detect", help=about).add_argument
    add("model", type=Path, help="a file that `train` or the target `models` wrote")
    add("videos", nargs="+", metavar="video", help="a recording, or a folder of them")
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FOLDER",
        help="a new folder, or an earlier output of the same model to resume or add to",
    )
    add("--elan", action="store_true", help="also write .eaf files, to correct the bouts in ELAN")
    _model_options(add)

    about = "search videos by an example or by words: CSV on standard output, best first"
    _find_options(commands.add_parser("find", help=about))

    about = "draw a video's trajectories, a model's labels and your own labels"
    _show_options(commands.add_parser("show", help=about))

    about = "describe or empty the cache of features that `detect`, `find` and `show` keep"
    add = commands.add_parser("cache", help=about).add_argument
    add("--clear", action="store_true", help="delete everything that is cached")

    commands.add_parser("run", help="run a study here, with Snakemake's arguments and --show-jobs")
    about = "the jobs, core-hours and disk that `run` still needs, and why"
    description = f"Print {about}. With -F, finished work is counted too."
    commands.add_parser("plan", help=about, description=description)

    add = commands.add_parser("extract", help="write one video's local features").add_argument
    add("video", type=Path)
    add("--features", choices=["idt", "dt", "stip"], default="idt")
    add("--boxes", type=Path, help="boxes around people, one line a frame")
    add("-o", "--output", type=Path, required=True, metavar="OUT.npz")
    return parser


def _find_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `find`."""
    parser.add_argument("videos", nargs="+", metavar="video", help="a video, or a folder of them")
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    about = "find motion like that in this span, whose times are seconds or h:mm:ss"
    add("--like", type=_example, metavar="VIDEO@START-END", help=about)
    about = "find what these English words describe; needs the extra `network`"
    add("--text", type=_words, metavar="WORDS", help=about)


def _show_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `show`."""
    add = parser.add_argument
    add("video", type=Path)
    add("-o", "--output", type=Path, required=True, metavar="OUT.mp4")
    add("--model", type=Path, help="show its labels, and colour the trajectories by their evidence")
    add("--labels", type=Path, metavar="FILE", help="show your own labels, as `train` reads them")
    add("--start", type=_time, default=0, metavar="TIME", help="begin here: seconds or h:mm:ss")
    add("--end", type=_time, metavar="TIME", help="stop here: seconds or h:mm:ss")
    add = parser.add_argument_group("without a model").add_argument
    add("--features", choices=["idt", "dt"], help="the kind of trajectories; idt by default")
    _crop_option(add)
    add("--short-side", type=int, metavar="PIXELS", help="the size to track at; 240 by default")
    _model_options(parser.add_argument_group("with a model").add_argument)
    _reading_options(parser.add_argument_group("how --labels is read").add_argument)


def _train_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `train`. Those on the data are stored under their configuration names."""
    add = parser.add_argument
    add(
        "data",
        type=Path,
        nargs="+",
        metavar="DATA",
        help="class folders, lists of clips or events, or files of BORIS, ELAN or DeepEthogram",
    )
    add(
        "--method",
        choices=["best", "motion", "fast"],
        help="by default best, or motion without the extra `network`",
    )
    about = "a pretrained network: its name on the hub, or a folder; may be repeated"
    add("--network", action="append", metavar="NAME", help=about)
    add("-o", "--output", type=Path, metavar="MODEL.npz", help="also copy the model to this file")
    add("-c", "--cores", type=_cores, help="how many cores to use; all by default")
    add("-n", "--dry-run", action="store_true", help="only say what was read, and do not train")
    add("--show-jobs", action="store_true", help="print Snakemake's own output")

    flag: dict[str, Any] = {"action": "store_true", "default": None}
    add = parser.add_argument_group("subjects").add_argument
    add(
        "--groups",
        dest="group_pattern",
        metavar="REGEX",
        help=r"finds the subject or scene in a video's name: '^(mouse\d+)'",
    )
    add("--independent", **flag, help="no two videos share a subject or scene")

    add = parser.add_argument_group("labels and videos").add_argument
    add("--ignore", action="append", metavar="CLASS", help="leave a class out; may be repeated")
    add("--multi-label", **flag, help="a clip may show several classes")
    add("--partial", **flag, help="time that is not marked is unknown, and not background")
    _crop_option(add)
    _reading_options(parser.add_argument_group("how the files are read").add_argument)


def _crop_option(add: Callable[..., object]) -> None:
    add(
        "--crop",
        type=int,
        nargs=4,
        metavar=("LEFT", "TOP", "WIDTH", "HEIGHT"),
        help="use only this part of each frame, in pixels",
    )


def _reading_options(add: Callable[..., object]) -> None:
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
        type=_role_and_heading,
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


def _model_options(add: Callable[..., object]) -> None:
    """Add the options of every command that applies a trained model."""
    add("--fps", type=_positive, help="the frame rate of videos that state none")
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
