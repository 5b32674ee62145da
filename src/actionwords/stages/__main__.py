"""Runs one job: `python -P __main__.py STAGE --INPUT FILE... --settings JSON -o OUTPUT`.

This file is started by its path and loads the package around it. A rule's conda environment
therefore needs only our dependencies, and the job runs the same code that the planner saw.
"""

import argparse
import errno
import importlib
import importlib.util
import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from filelock import FileLock

_MAKE_ROOM = ". Make room, and run the same command again: finished work is kept."
ADVICE = {
    **dict.fromkeys([errno.ENOSPC, errno.EDQUOT, errno.EFBIG], _MAKE_ROOM),
    errno.ENOMEM: " (out of memory). Run fewer jobs at once with --cores, or use fewer words.",
    errno.ENOENT: ". If resources/ was deleted, add `--forcerun download` to the command.",
}


def main() -> None:
    """Run the stage that the command line names, and send errors to the log and terminal."""
    from actionwords.errors import InputError
    from actionwords.support.events import CPU_SECONDS, tell
    from actionwords.support.interrupt import stop_quietly_on_interrupt

    stop_quietly_on_interrupt()
    arguments = _arguments()
    (log := Path(arguments.pop("log"))).parent.mkdir(parents=True, exist_ok=True)
    try:
        # A job can outlive a killed workflow, and must not write beside its successor.
        with FileLock(log.with_suffix(".lock")), log.open("w") as file:
            os.dup2(file.fileno(), sys.stderr.fileno())
            tell("progress", job=str(arguments["output"]), share=0)
            run_stage(**arguments)
            print(f"{time.process_time():.2f} {CPU_SECONDS}", file=sys.stderr, flush=True)
            tell("done", job=str(arguments["output"]))
    except (InputError, OSError, MemoryError) as error:
        advice = ADVICE.get(
            errno.ENOMEM if isinstance(error, MemoryError) else getattr(error, "errno", 0), ""
        )
        for stream in (sys.stdout, sys.stderr):
            print(f"\nError: {error}{advice}\n", file=stream, flush=True)
        sys.exit(1)


def _arguments() -> dict[str, Any]:
    from actionwords.stages.settings import STAGES

    parser = argparse.ArgumentParser(description="One job of the workflow.")
    parser.add_argument("stage", choices=STAGES)
    for name in sorted({settings.gives for settings in STAGES.values()}):
        parser.add_argument(f"--{name}", nargs="*", metavar="FILE")
    parser.add_argument("--settings", required=True, help="JSON, or - for standard input")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--log", required=True)
    return vars(parser.parse_args())


def run_stage(
    stage: str, settings: str, output: Path, threads: int = 1, **inputs: list[str]
) -> None:
    """Run a stage with settings in JSON, which refer to its input files by kind and number."""
    from actionwords.errors import InputError
    from actionwords.revisions.components import Component
    from actionwords.stages.settings import STAGES, Input
    from actionwords.support import storage
    from actionwords.support.plain_data import load

    def given(reference: str) -> Input:
        name, index, key = reference.split("/")
        return Input(key, inputs[name][int(index)])

    def unchanged(fields: dict[str, Any]) -> Component:
        component = Component(**fields)
        if component.revision != Component.at(component.name, component.reference).revision:
            raise InputError("The code changed during the run. Run the same command again.")
        return component

    job, kind = json.loads(sys.stdin.read() if settings == "-" else settings), STAGES[stage]
    unchanged(job["code"])
    for entry in job["results"].values():
        entry |= {"threads": threads} if "threads" in entry else {}
    special: dict[type, Any] = {Input: given, Component: unchanged}
    by_key = {key: load(kind, entry, special) for key, entry in job["results"].items()}
    storage.PROVENANCE.update(job, inputs={name: entry for name, entry in inputs.items() if entry})
    run = importlib.import_module(f"actionwords.stages.{stage}").run
    run(output, by_key if kind.batched else next(iter(by_key.values())))


if __name__ == "__main__":
    # Jobs run side by side on one thread each, so sums do not depend on the core count.
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["OPENCV_FOR_THREADS_NUM"] = os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    spec = importlib.util.spec_from_file_location(
        "actionwords", Path(__file__).parents[1] / "__init__.py"
    )
    assert spec and spec.loader  # noqa: PT018
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    from actionwords.support.garbage import collect_garbage_rarely

    collect_garbage_rarely()
    main()
