"""Train `fast` on 100 hours of generated indexes: python benchmarks/hundred_hours.py [HOURS].

It runs the rule detect, which trains on that many one-hour recordings and tests on one more, and
prints the job's time and memory. This is the only rule whose memory grows with the data: the rules
before it hold a fixed sample, or one recording at a time. The indexes are random, with a faint bias
in each of four classes, so that the detector needs its context. They take 4 GB of temporary disk.
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from tempfile import TemporaryDirectory

import numpy as np
from jobs import run_job

from actionwords.datasets.folds import recordings_protocol
from actionwords.datasets.manifest import Video
from actionwords.features.pieces import STEP
from actionwords.index.axes import SIZE
from actionwords.index.stored import Index, add_index, write_indexes
from actionwords.plan.plan import Plan
from actionwords.plan.schedule import Schedule, output_of
from actionwords.study.config import read_study

STEPS, RATE, CLASSES, BOUT = 21_600, 30, 4, 300  # a bout lasts so many steps
STUDY = {
    "datasets": {"long": {"format": "demo", "recordings": True, "shards": 1}},
    "experiments": {"e": {"from": "fast"}},
}


def jobs_of(stage):
    schedule = Schedule()
    schedule.add([Plan(read_study(STUDY)).final("experiments")])
    return [job for job in schedule.jobs.values() if job.stage == stage], schedule


def generate(hours):
    """Write the manifest and the index. Every third stretch of a recording is a bout."""
    rng, stretches, seconds = np.random.default_rng(0), range(STEPS // BOUT), BOUT * STEP / RATE
    bouts = [[str(i // 3 % CLASSES), i * seconds, (i + 1) * seconds] for i in stretches[::3]]
    labels = sorted({label for label, _, _ in bouts})
    like = Video("", "", labels, frames=STEPS * STEP, size=(320, 240), bouts=bouts)
    roles = [["train"]] * hours + [["test"]]
    videos = [replace(like, id=str(i), salt=str(i), roles=role) for i, role in enumerate(roles)]
    manifest = replace(recordings_protocol(videos, 0), recordings=True)
    manifest.save(output_of(Plan(read_study(STUDY)).download("long")))
    [job], _ = jobs_of("indexing")
    bias = np.array([np.eye(SIZE)[i // 3 % CLASSES] * (i % 3 == 0) for i in stretches]).repeat(
        BOUT, 0
    )
    times, observed = np.arange(STEPS * STEP + 1) / RATE, np.zeros(STEPS, np.uint8)
    with write_indexes(job.output) as file:
        for video in videos:
            vectors = np.float16(0.03 * (rng.standard_normal(bias.shape, np.float32) + bias))
            views = dict.fromkeys(range(len(job.results[0].settings.views)), vectors)
            add_index(file, video.key, Index(times, observed, vectors[:, :64], views))
            file.header.setdefault("counts", {})[video.key] = [1, 1]


def main(hours=100):
    with TemporaryDirectory() as work:
        os.chdir(work)
        with ProcessPoolExecutor(1) as other:  # a job would inherit this process's peak memory
            other.submit(generate, int(hours)).result()
        [job], schedule = jobs_of("detect")
        seconds, memory = run_job(job, schedule)
        os.chdir("/")
    declared = job.cost.memory / 1e6
    print(
        f"{hours} hours: {seconds:.0f} s of CPU time, {memory:,.0f} MB of {declared:,.0f} declared"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
