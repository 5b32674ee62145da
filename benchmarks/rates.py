"""`plan`'s estimates against what jobs took: python benchmarks/rates.py STUDY.yaml [GOAL...].

Run it in a directory where the study has been built. Only jobs that left a log are compared.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from actionwords.plan.plan import Plan
from actionwords.plan.result import upstream
from actionwords.plan.schedule import Schedule, _job
from actionwords.stages.settings import STAGES
from actionwords.study.config import read_study
from actionwords.study.files import read_file
from actionwords.support.events import cpu_seconds


def finished_jobs(file, goals):
    """Each job as it ran, and its seconds."""
    plan, schedule = Plan(read_study(read_file(file), [file])), Schedule()
    finals = plan.possible(goals or plan.study.shown).values()
    by_file = defaultdict(list)
    for result in upstream(finals):
        if result.stage != "download" and (output := schedule.finished(result)):
            by_file[output].append(result)
    for output, results in by_file.items():
        # A job that also computed results of other goals cannot be compared.
        if (job := _job(results)).key in output:
            pools = [pool for fuse in job.temporary for pool in fuse.temporary]
            for each in (job, *job.temporary, *pools):
                logs = Path("results/logs", each.stage).glob(f"*-{each.key}.log")
                yield from ((each, seconds) for seconds in map(cpu_seconds, logs) if seconds)


def main(file, *goals):
    totals = defaultdict(lambda: np.zeros(3))
    for job, seconds in finished_jobs(file, goals):
        for name in (job.stage, "all"):
            totals[name] += 1, job.cost.seconds, seconds
    for name in (name for name in (*STAGES, "all") if name in totals):
        jobs, planned, taken = totals[name]
        print(
            f"{name:9} {jobs:4.0f} jobs: {planned:6.0f} s planned, {taken:6.0f} s taken, "
            f"{planned / taken - 1:+.0%}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
