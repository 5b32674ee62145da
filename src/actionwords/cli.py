"""The command `actionwords`."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from actionwords.errors import InputError
from actionwords.home import HOME


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a subcommand. Each imports what it needs, so that help appears at once."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    if arguments[:1] == ["run"]:  # argparse would take Snakemake's options for ours
        run(arguments[1:])
    if arguments[:1] == ["plan"] and not {"-h", "--help"} & set(arguments):
        options: dict[str, Any] = {"command": plan, "arguments": arguments[1:]}
    else:
        options = vars(_parser().parse_args(arguments))
    # Our own errors say what the decoder's would.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    try:
        options.pop("command")(**options)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


def run(arguments: Sequence[str]) -> None:
    """Become Snakemake, on our workflow. Its default profile asks for all cores."""
    command = [sys.executable, "-m", "snakemake", f"--snakefile={HOME / 'Snakefile'}"]
    # Alone, --report would pack whatever lies under reports/, even if the study has changed since.
    if any(argument.split("=")[0] == "--report" for argument in arguments):
        command.append("--report-after-run")
    os.execv(sys.executable, [*command, *arguments])


def plan(arguments: Sequence[str]) -> None:
    """Print what a run would take."""
    from actionwords.budget import budget

    budget(arguments)


def extract(video: Path, features: str, output: Path, boxes: Path | None) -> None:
    """Write one video's local features, at its own size and rate."""
    import numpy as np

    from actionwords.features.probe import probe
    from actionwords.features.registry import EXTRACTORS
    from actionwords.features.video import Clip, Preparation
    from actionwords.storage import whole

    if output.suffix != ".npz":
        raise InputError(f"The output's name must end in .npz, and {output} does not.")
    if boxes and features != "idt":
        raise InputError("Boxes serve to estimate the camera's motion, which only idt does.")
    if missing := probe(video, Preparation()).missing:
        print(f"Warning: {missing}.", file=sys.stderr)
    rows = EXTRACTORS[features]().extract(Clip(video, boxes=boxes))
    with whole(output) as partial:
        np.savez(partial, allow_pickle=False, **rows)
    print(f"{len(rows['frame']):,} features in {output}", file=sys.stderr)


def predict(**options: Any) -> None:
    """Label videos with a model."""
    from actionwords.predict import predict

    predict(**options)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="actionwords", description="Action recognition in video.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("run", help="run the workflow here; all that follows goes to Snakemake")
    about = "the jobs, core-hours and disk that `run` still needs, given the same arguments"
    commands.add_parser("plan", help=about, description=f"Print {about}; with -F, from nothing.")

    command = commands.add_parser("extract", help="write one video's local features")
    command.set_defaults(command=extract)
    command.add_argument("video", type=Path)
    command.add_argument("--features", choices=["idt", "dt", "stip"], default="idt")
    command.add_argument("--boxes", type=Path, help="boxes around people, one line a frame")
    command.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.npz")

    command = commands.add_parser("predict", help="label videos: CSV on standard output")
    command.set_defaults(command=predict)
    command.add_argument("model", type=Path, help="a file that the target `models` wrote")
    command.add_argument("videos", nargs="+", metavar="video")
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
    return parser
