"""One video on one core and on two: python benchmarks/cores.py VIDEO CLIP_MODEL DETECTOR.

Each command's elapsed time includes its start. Nothing else should run meanwhile.
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from jobs import measure


def run(arguments, cores):
    """Elapsed seconds, and all that the command wrote."""
    with TemporaryDirectory() as name, open(Path(name, "printed.csv"), "w") as printed:
        start = time.perf_counter()
        measure(
            [sys.executable, "-m", "actionwords", *arguments],
            cwd=name,
            stdout=printed,
            env={**os.environ, "ACTIONWORDS_CACHE": f"{name}/cache"},
            preexec_fn=lambda: os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores]),
        )
        seconds = time.perf_counter() - start
        written = [file.read_bytes() for file in sorted(Path(name).rglob("*.csv"))]
        for file in Path(name).glob("*.npz"):
            written += [array.tobytes() for array in np.load(file).values()]
    return seconds, written


def main(*paths):
    video, model, detector = map(os.path.abspath, paths)
    for name, arguments in {
        "extract, iDT": ["extract", video, "-o", "out.npz"],
        "extract, STIP": ["extract", video, "--features", "stip", "-o", "out.npz"],
        "predict": ["predict", model, video],
        "detect": ["detect", detector, video, "-o", "out"],
    }.items():
        (one, alone), (two, shared) = run(arguments, 1), run(arguments, 2)
        verdict = "the same result" if alone == shared else "ANOTHER RESULT"
        print(f"{name}: {one:.1f} s and {two:.1f} s, {one / two:.2f} times as fast, {verdict}")


if __name__ == "__main__":
    main(*sys.argv[1:])
