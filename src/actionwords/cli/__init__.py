"""The command line of `actionwords`: its subcommands and their options."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from actionwords import __version__
from actionwords.errors import InputError
from actionwords.support.garbage import collect_garbage_rarely
from actionwords.support.interrupt import stop_quietly_on_interrupt

#: Each of these commands has its options in a module of this package.
COMMANDS_WITH_MANY_OPTIONS = (
    *("label", "train", "predict", "detect"),
    *("summarise", "evaluate", "find", "show"),
)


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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="actionwords", description="Action recognition in video.")
    parser.add_argument("--version", action="version", version=f"actionwords {__version__}")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")

    for name in COMMANDS_WITH_MANY_OPTIONS:
        module = import_module(f"actionwords.cli.{name}")
        module.add_options(commands.add_parser(name, help=module.ABOUT))

    about = "describe or empty the cache of features that `detect`, `find` and `show` keep"
    add = commands.add_parser("cache", help=about).add_argument
    add("--clear", action="store_true", help="delete everything that is cached")

    about = "write synthetic recordings to practise on"
    add = commands.add_parser("example", help=about).add_argument
    add("folder", type=Path, help="a new or empty folder")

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
