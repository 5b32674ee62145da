"""Running one job of the workflow: reading its command line and settings, and calling its stage."""

import argparse
import errno
import importlib
import json
import os
import resource
import sys
import time
from pathlib import Path
from typing import Any

from filelock import FileLock

from actionwords.errors import InputError
from actionwords.revisions.components import Component
from actionwords.stages.settings import STAGES, Input
from actionwords.support import storage
from actionwords.support.events import CPU_SECONDS, tell
from actionwords.support.plain_data import load

_MAKE_ROOM = ". Make room, and run the same command again: finished work is kept."
ADVICE = {
    **dict.fromkeys([errno.ENOSPC, errno.EDQUOT, errno.EFBIG], _MAKE_ROOM),
    errno.ENOMEM: " (out of memory). Run fewer jobs at once with --cores, or use fewer words.",
    errno.ENOENT: ". If resources/ was deleted, add `--forcerun download` to the command.",
}


def main(words: list[str], settings: str) -> None:
    """Run the stage that a command line names, and send errors to the log and terminal.

    Args:
        settings: the job's settings as JSON, which replace a `-` on the command line.
    """
    arguments = _arguments(words)
    arguments["settings"] = settings or arguments["settings"]
    (log := Path(arguments.pop("log"))).parent.mkdir(parents=True, exist_ok=True)
    try:
        # A job can outlive a killed workflow, and must not write beside its successor.
        with FileLock(log.with_suffix(".lock")), log.open("w") as file:
            os.dup2(file.fileno(), sys.stderr.fileno())
            tell("progress", job=str(arguments["output"]), share=0)
            run_stage(**arguments)
            megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
            print(f"{megabytes} MB of memory at most", file=sys.stderr)
            print(f"{time.process_time():.2f} {CPU_SECONDS}", file=sys.stderr, flush=True)
            tell("done", job=str(arguments["output"]))
    except (InputError, OSError, MemoryError) as error:
        advice = ADVICE.get(
            errno.ENOMEM if isinstance(error, MemoryError) else getattr(error, "errno", 0), ""
        )
        for stream in (sys.stdout, sys.stderr):
            print(f"\nError: {error}{advice}\n", file=stream, flush=True)
        sys.exit(1)


def _arguments(words: list[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser(description="One job of the workflow.")
    parser.add_argument("stage", choices=STAGES)
    for name in sorted({settings.gives for settings in STAGES.values()}):
        parser.add_argument(f"--{name}", nargs="*", metavar="FILE")
    parser.add_argument("--settings", required=True, help="JSON, or - for standard input")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--log", required=True)
    return vars(parser.parse_args(words))


def run_stage(
    stage: str, settings: str, output: Path, threads: int = 1, **inputs: list[str]
) -> None:
    """Run a stage with settings in JSON, which refer to its input files by kind and number."""

    def given(reference: str) -> Input:
        name, index, key = reference.split("/")
        return Input(key, inputs[name][int(index)])

    def unchanged(fields: dict[str, Any]) -> Component:
        component = Component(**fields)
        if component.revision != Component.at(component.name, component.reference).revision:
            raise InputError("The code changed during the run. Run the same command again.")
        return component

    job, kind = json.loads(settings), STAGES[stage]
    unchanged(job["code"])
    for entry in job["results"].values():
        entry |= {"threads": threads} if "threads" in entry else {}
    special: dict[type, Any] = {Input: given, Component: unchanged}
    by_key = {key: load(kind, entry, special) for key, entry in job["results"].items()}
    storage.PROVENANCE.update(job, inputs={name: entry for name, entry in inputs.items() if entry})
    run = importlib.import_module(f"actionwords.stages.{stage}").run
    run(output, by_key if kind.batched else next(iter(by_key.values())))
