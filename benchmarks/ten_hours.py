"""Training `motion` on ten hours of generated features: python benchmarks/ten_hours.py.

It runs every job after extraction, and prints the time and memory of each stage. The features are
random, with a bias in each of four classes, and there are 30 a second. More would take longer to
encode, but little more memory, since only a few pieces are held at a time.
"""

import os
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from tempfile import TemporaryDirectory

import numpy as np
from jobs import run_job

from actionwords import DenseTrajectories
from actionwords.datasets.folds import recordings_protocol
from actionwords.datasets.manifest import Video
from actionwords.features.pieces import PIECE
from actionwords.features.shard import write_shard
from actionwords.plan.plan import Plan
from actionwords.plan.schedule import Schedule, output_of
from actionwords.stages.settings import STAGES
from actionwords.study.config import read_study

RECORDINGS, FRAMES, RATE, CLASSES = 10, 108_000, 30, 4
STUDY = {
    "datasets": {"long": {"format": "demo", "recordings": True, "shards": 1}},
    "experiments": {"e": {"from": "motion"}},
}


def generate():
    """Every third piece is a bout."""
    rng, plan, schedule = np.random.default_rng(0), Plan(read_study(STUDY)), Schedule()
    pieces, seconds = range(FRAMES // PIECE), PIECE / RATE
    bouts = [[str(i // 3 % CLASSES), i * seconds, (i + 1) * seconds] for i in pieces[::3]]
    like = Video(
        "", "", list(map(str, range(CLASSES))), frames=FRAMES, size=(320, 240), bouts=bouts
    )
    videos = [replace(like, id=str(i), salt=str(i)) for i in range(RECORDINGS)]
    replace(recordings_protocol(videos, 0), recordings=True).save(output_of(plan.download("long")))
    schedule.add([plan.final("models/long-e")])
    sizes = {name: DenseTrajectories().descriptors[name] for name in DenseTrajectories.histograms}
    for job in (job for job in schedule.jobs.values() if job.stage == "extract"):
        with write_shard(job.output) as shard:
            for video in videos:
                for i in pieces:
                    rows = {
                        name: rng.integers(0, 200, (PIECE, size), np.uint8)
                        for name, size in sizes.items()
                    }
                    rows["hof"][:, i // 3 % CLASSES :: 9] += 40 * (i % 3 == 0)
                    rows["frame"] = np.arange(i * PIECE, (i + 1) * PIECE, dtype=np.float32)
                    shard.add(rows, f"{video.key}/{i}/")
                shard.add({"times": np.arange(FRAMES + 1) / RATE}, f"{video.key}/")
                entry = {
                    "found": FRAMES,
                    "chunks": [PIECE] * len(pieces),
                    "lag": 7.5,
                    "extent": [320, 240, FRAMES],
                }
                shard.header.setdefault("videos", {})[video.key] = entry


def main():
    with TemporaryDirectory() as work:
        os.chdir(work)
        with ProcessPoolExecutor(1) as other:  # a job would inherit this process's peak memory
            other.submit(generate).result()
        plan, schedule, costs = Plan(read_study(STUDY)), Schedule(), defaultdict(list)
        schedule.add([plan.final("models/long-e")])
        for job in sorted(schedule.jobs.values(), key=lambda job: [*STAGES].index(job.stage)):
            costs[job.stage].append((*run_job(job, schedule), job.cost.memory / 1e6))
        os.chdir("/")
    for stage, each in costs.items():
        seconds, memory, declared = np.transpose(each)
        print(f"{stage}: {seconds.sum():.0f} s, {memory.max():,.0f} MB of {declared.max():,.0f}")


if __name__ == "__main__":
    main()
