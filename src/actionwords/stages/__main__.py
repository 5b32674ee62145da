"""Runs one job: `python -P __main__.py JOB.json OUTPUT`.

It is started by its path and loads the package around it, so a rule's conda environment
needs only our dependencies, and the job runs the very code that went into its key.
"""

import errno
import gc
import importlib
import importlib.util
import json
import os
import sys
from pathlib import Path

from filelock import FileLock

_MAKE_ROOM = ". Make room, and run the same command again: finished work is kept."
ADVICE = {
    **dict.fromkeys([errno.ENOSPC, errno.EDQUOT, errno.EFBIG], _MAKE_ROOM),
    errno.ENOMEM: " (out of memory). Run fewer jobs at once with --cores, or use fewer words.",
    errno.ENOENT: ". If resources/ was deleted, add `--forcerun download` to the command.",
}


def main(job_file: str, output: str) -> None:
    """Call the stage's `run` with the job's arguments."""
    from actionwords.digests import code_digest
    from actionwords.errors import InputError
    from actionwords.interrupt import stop_quietly_on_interrupt

    stop_quietly_on_interrupt()
    job = json.loads(Path(job_file).read_text())
    try:
        for file, expected in job["code"].items():
            if code_digest(Path(file)) != expected:
                raise InputError("The code changed during the run. Run the same command again.")
        stage = importlib.import_module(f"actionwords.stages.{job['stage']}")
        # A job can outlive a killed workflow, and must not write beside its successor.
        with FileLock(f"{job_file}.lock"):
            stage.run(Path(output), **job["arguments"])
    except (InputError, OSError, MemoryError) as error:
        advice = ADVICE.get(
            errno.ENOMEM if isinstance(error, MemoryError) else getattr(error, "errno", 0), ""
        )
        # Standard error is the log, and standard output the terminal.
        for stream in (sys.stdout, sys.stderr):
            print(f"\nError: {error}{advice}\n", file=stream, flush=True)
        sys.exit(1)


if __name__ == "__main__":
    # Jobs run side by side on one thread each, so sums do not depend on the core count.
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["OPENCV_FOR_THREADS_NUM"] = os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    spec = importlib.util.spec_from_file_location(
        "actionwords", Path(__file__).parents[1] / "__init__.py"
    )
    assert spec
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Collecting garbage during the imports and at exit would take a third of a short job.
    gc.set_threshold(50_000)
    main(*sys.argv[1:3])
    gc.freeze()
