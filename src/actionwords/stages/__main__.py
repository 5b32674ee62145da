"""Runs one job: `python -P __main__.py STAGE --INPUT FILE... --settings JSON -o OUTPUT`.

This file is started by its path and loads the package around it. A rule's conda environment
therefore needs only our dependencies, and the job runs the same code that the planner saw.

With the arguments `serve DESCRIPTOR`, it starts the job server of `server.py` instead.
"""

import importlib.util
import os
import signal
import sys

if __name__ == "__main__":
    # Jobs run side by side on one thread each, so sums do not depend on the core count.
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["OPENCV_FOR_THREADS_NUM"] = os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    package = os.path.dirname(os.path.dirname(__file__))
    spec = importlib.util.spec_from_file_location("actionwords", f"{package}/__init__.py")
    assert spec and spec.loader  # noqa: PT018
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C prints no traceback
    from actionwords.stages.handover import hand_over

    words = sys.argv[1:]
    settings = sys.stdin.read() if "-" in words else ""
    if words[:1] != ["serve"] and (status := hand_over(words, settings)) is not None:
        os._exit(status)  # nothing is left to clean up, and most commands of a run end here

    from actionwords.support.garbage import collect_garbage_rarely
    from actionwords.support.interrupt import stop_quietly_on_interrupt

    stop_quietly_on_interrupt()
    collect_garbage_rarely()
    if words[:1] == ["serve"]:
        from actionwords.stages.server import serve

        serve(words[1])
    else:
        from actionwords.stages.job import main

        main(words, settings)
