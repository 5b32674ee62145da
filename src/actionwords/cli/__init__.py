"""The command line of `actionwords`: its subcommands and their options."""

import argparse
import os
import signal
import sys
import textwrap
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
HELP_WIDTH = 78  # characters in a line of a command's description


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a subcommand. Only its own module is imported, so that the command starts quickly."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    helping = {"-h", "--help"} & set(arguments)
    if arguments[:1] in (["run"], ["plan"]) and not helping:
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
    """Build the parser of all subcommands."""
    parser = argparse.ArgumentParser(
        prog="actionwords",
        description="Recognise actions in video, without a GPU.",
        epilog="`actionwords COMMAND --help` explains a command. The tutorials and the manual are "
        "in the repository's folder docs/.",
    )
    parser.add_argument("--version", action="version", version=f"actionwords {__version__}")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")

    def add_command(
        name: str, about: str, description: str, example: str
    ) -> argparse.ArgumentParser:
        return commands.add_parser(
            name,
            help=about,
            description=textwrap.fill(description, HELP_WIDTH, break_on_hyphens=False),
            epilog=f"example:\n  {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,  # keeps the example on one line
        )

    add = add_command(
        "example",
        "write synthetic recordings to practise on",
        "Write synthetic recordings of stick figures, with their true labels. See "
        "docs/tutorial-behaviour.md.",
        "actionwords example practice",
    ).add_argument
    add("folder", type=Path, help="a new or empty folder")

    for name in COMMANDS_WITH_MANY_OPTIONS:
        module = import_module(f"actionwords.cli.{name}")
        module.add_options(add_command(name, module.ABOUT, module.DESCRIPTION, module.EXAMPLE))

    add = add_command(
        "cache",
        "describe or empty the cache of recordings' features",
        "Print the folder, the size and the limit of the cache in which `detect`, `evaluate`, "
        "`find`, `label` and `show` keep the features of recordings.",
        "actionwords cache --clear",
    ).add_argument
    add("--clear", action="store_true", help="empty the cache; no model or result is lost")

    _describe_study_options(
        add_command(
            "run",
            "build the tables, figures and models of a study",
            "Build some targets of a study, which is a YAML file that names data sets and methods. "
            "Finished work is reused. All other options of Snakemake are accepted too, and "
            "--show-jobs prints Snakemake's output for every job. See docs/runs.md.",
            "actionwords run peng_fig5 --configfile study.yaml",
        )
    )
    _describe_study_options(
        add_command(
            "plan",
            "estimate the time and the disk that `run` needs",
            "Print the jobs, core-hours and disk that `run` still needs with the same arguments, "
            "and why each stage would run. Nothing is downloaded or built. See docs/runs.md.",
            "actionwords plan peng_fig5 --configfile study.yaml",
        )
    )

    add = add_command(
        "extract",
        "write one video's local features to a file",
        "Extract the positions and the descriptors of one video's local features, and write them "
        "as NumPy arrays. See docs/formats.md.",
        "actionwords extract clip.mp4 --features idt -o clip.npz",
    ).add_argument
    add("video", type=Path, help="a video, which is used at its original size and frame rate")
    about = "improved (the default) or plain dense trajectories, or space-time interest points"
    add("--features", choices=["idt", "dt", "stip"], default="idt", help=about)
    add("--boxes", type=Path, help="a file of boxes around people, with one line for each frame")
    add("-o", "--output", type=Path, required=True, metavar="OUT.npz", help="the file to write")
    return parser


def _describe_study_options(parser: argparse.ArgumentParser) -> None:
    """Add the commonest options of `run` and `plan` for the help text. Snakemake reads them."""
    add = parser.add_argument
    about = "what to build, such as experiments, models or peng_fig5; by default the whole report"
    add("targets", nargs="*", metavar="TARGET", help=about)
    add("--configfile", metavar="STUDY.yaml", help="the study; by default the synthetic demo")
    add("-c", "--cores", metavar="N", help="how many cores to use; all by default")
    about = "the folder for downloads, results and reports; by default the current folder"
    add("-d", "--directory", metavar="FOLDER", help=about)
    add("-F", "--forceall", action="store_true", help="include the work that is already finished")
