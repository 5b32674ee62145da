"""pool, fuse and classify at the shape of Peng's hybrid on UCF101, on synthetic numbers.

    python benchmarks/scale.py FOLDER [VIDEOS...]

Each stage runs as a job, on a tenth of the videos and then on all. FOLDER needs 25 GB meanwhile.
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from generated import causes, vectors
from jobs import run_job

from actionwords.datasets.manifest import Fold, Manifest, Video
from actionwords.plan.plan import Plan
from actionwords.plan.schedule import Schedule, output_of
from actionwords.study.config import read_study
from actionwords.support.storage import write_archive

WORDS, TRAINING = 512, 9537 / 13_320
#: The values of a word, by descriptor, for FV; and for the residuals behind SVC-k.
BLOCKS = {"fv": (96, 108), "residuals": (49, 55)}
STAGES = ("pool", "fuse", "classify")


def planned():
    hybrid = {"from": "peng_table5/hybrid", "calibrate": False}
    study = {"datasets": {"ucf101": {"format": "ucf101"}}, "experiments": {"hybrid": hybrid}}
    return Plan(read_study(study)), Schedule()


def generate(videos):
    """Write a manifest with one split, and all that the encode jobs would."""
    rng, (plan, schedule) = np.random.default_rng(0), planned()
    labels, factors = causes(videos, rng)
    listed = [
        Video(str(i), "", [f"{label:03}"], salt=str(i), frames=185, size=(320, 240))
        for i, label in enumerate(labels)
    ]
    fold = Fold(list(range(known := round(TRAINING * videos))), list(range(known, videos)))
    Manifest(listed, [fold], "one split", False).save(output_of(plan.download("ucf101")))
    schedule.add([plan.final("experiments")])
    row = {video.key: i for i, video in enumerate(listed)}
    for job in (job for job in schedule.jobs.values() if job.stage == "encode"):
        with write_archive(job.output, "statistics") as archive:
            for result in job.results:
                told = result.settings.features.videos
                keys = plan.checked("ucf101").select(part=told.part).keys
                block = BLOCKS[result.name.split("-")[-1]]["hof" in result.name]
                archive.header.setdefault("counts", {})[result.key] = dict.fromkeys(keys, (1, 1))
                # One seed for each channel, so that its parts lie in one space.
                rng = np.random.default_rng(int(result.settings.codebook.key, 16))
                parts = vectors(factors[[row[key] for key in keys]], WORDS * block, rng)
                for key, values in zip(
                    keys, (each for part in parts for each in part), strict=True
                ):
                    member = len(result.settings.encoders) // 2  # SVC-k's is the second of three
                    values = values.reshape(WORDS, block)
                    archive.add(
                        {f"{result.key}/{member}/sum/{key}": values if not member else abs(values)}
                    )


def main(folder, *sizes):
    first, folder = {}, Path(folder).resolve()
    for videos in map(int, sizes or (1332, 13_320)):
        with TemporaryDirectory(dir=folder) as work:
            os.chdir(work)
            with ProcessPoolExecutor(1) as other:  # a job would inherit this process's peak memory
                other.submit(generate, videos).result()
            plan, schedule = planned()
            schedule.add([plan.final("experiments")])
            for stage in STAGES:
                [job] = (job for job in schedule.jobs.values() if job.stage == stage)
                cost = np.array(run_job(job, schedule))
                time, memory = cost / first.setdefault(stage, cost)
                print(
                    f"{videos:,} videos, {stage}: {cost[0]:.1f} s (x{time:.0f}), "
                    f"{cost[1]:,.0f} MB (x{memory:.0f})",
                    flush=True,
                )
            os.chdir(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
