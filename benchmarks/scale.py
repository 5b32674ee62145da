"""pool, fuse and classify at the shape of Peng's hybrid on UCF101, on synthetic numbers.

    python benchmarks/scale.py FOLDER [VIDEOS...]

Each stage runs as a job, on a tenth of the videos and then on all. FOLDER needs 25 GB meanwhile.
"""

import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from actionwords.study.job import Job
from generated import causes, vectors

from actionwords.datasets.manifest import Fold, Manifest, Video
from actionwords.encoding.fisher import FV
from actionwords.home import PACKAGE
from actionwords.methods import component
from actionwords.storage import write_archive

WORDS = 512
BLOCKS = (96, 108, 96, 96, 49, 55, 49, 49)  # FV and SVC-k, on HOG, HOF, MBHx and MBHy
TRAINING = 9537 / 13_320


def generate(videos):
    """Write a manifest with one split, and statistics; give the pool stage's channels."""
    rng = np.random.default_rng(0)
    labels, factors = causes(videos, rng)
    listed = [Video(str(i), "", [f"{label:03}"], salt=str(i)) for i, label in enumerate(labels)]
    known = round(TRAINING * videos)
    fold = Fold(list(range(known)), list(range(known, videos)))
    Manifest(listed, [fold], "one split", False).save("manifest.json")
    channels = {}
    for i, block in enumerate(BLOCKS):
        rows = (row for part in vectors(factors, WORDS * block, rng) for row in part)
        with write_archive(f"{i}.npz", "statistics") as archive:
            archive.header["counts"] = [{video.key: [1, 1] for video in listed}]
            for video, row in zip(listed, rows, strict=True):
                archive.add({f"0/0/sum/{video.key}": row.reshape(WORDS, block)})
        channels[str(i)] = {
            **{"files": [f"{i}.npz"], "task": 0, "member": 0, "encoder": component(FV())},
            **{"pooling": "sum", "normalisation": {"intra": True}},
        }
    return channels


def measure(stage, **arguments):
    """A job's CPU seconds and peak megabytes."""
    job = Job(stage, "synthetic", stage, arguments).describe()
    process = subprocess.Popen(
        [sys.executable, "-P", PACKAGE / "stages/__main__.py", job, f"{stage}.npz"]
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{stage} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3


def main(folder, *sizes):
    first, folder = {}, Path(folder).resolve()
    for videos in map(int, sizes or (1332, 13_320)):
        with TemporaryDirectory(dir=folder) as work:
            os.chdir(work)
            with ProcessPoolExecutor(1) as other:  # a job would inherit this process's peak memory
                channels = other.submit(generate, videos).result()
            stages = {
                "pool": {"channels": channels},
                "fuse": {
                    "grams": "pool.npz",
                    "kernels": {"0": {"channels": [*channels], "order": 2}},
                },
                "classify": {
                    "manifest": "manifest.json",
                    "vocabularies": [{"grams": "fuse.npz", "folds": [0]}],
                    "cells": {"0": {"kernels": ["0"], "mean": "geometric", "C": 100}},
                },
            }
            for stage, arguments in stages.items():
                cost = np.array(measure(stage, **arguments))
                time, memory = cost / first.setdefault(stage, cost)
                print(
                    f"{videos:,} x {WORDS * sum(BLOCKS):,} {stage}: {cost[0]:.1f} s (x{time:.0f}), "
                    f"{cost[1]:,.0f} MB (x{memory:.0f})",
                    flush=True,
                )
            os.chdir(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
