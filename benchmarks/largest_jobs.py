"""Run the `pool` and `classify` jobs of config/paper.yaml that declare the most memory.

    python benchmarks/largest_jobs.py FOLDER [--results N]

Each job runs as the workflow would run it, on generated inputs of the true shapes, and its peak
memory is compared with what it declares. FOLDER needs 11 GB for each result of `pool`.
"""

import argparse
from collections import defaultdict
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from generated import FACTORS, vectors
from jobs import run_job

from actionwords.datasets.expected import SIZES
from actionwords.home import HOME
from actionwords.plan.plan import Plan
from actionwords.plan.schedule import Schedule, output_of
from actionwords.study.config import read_study
from actionwords.study.files import read_file
from actionwords.support.storage import write_archive

DATASET = "ucf101"  # it has the most videos, and so the largest jobs


def largest_jobs(most_results):
    """Plan all of paper.yaml, and give the plan, its schedule and the two jobs.

    Args:
        most_results: how many of each job's results to keep, beginning with the largest.
    """
    plan, schedule = Plan(read_study(read_file(HOME / "config/paper.yaml"))), Schedule()
    plan.assumed |= {name: SIZES[name].manifest() for name in plan.study.datasets}
    schedule.add(map(plan.final, plan.study.shown))
    jobs = []
    for stage in ("pool", "classify"):
        candidates = (job for job in schedule.jobs.values() if job.stage == stage)
        job = max(candidates, key=lambda job: (job.cost.memory, -job.cost.seconds))
        results = sorted(job.results, key=lambda result: -result.cost.memory)[:most_results]
        jobs.append((replace(job, results=results), len(job.results)))
    return plan, schedule, jobs


def hidden_factors(manifest, rng):
    """Draw the factors behind the videos' vectors, (videos, FACTORS), in the order of the keys."""
    centres = rng.standard_normal((len(manifest.classes), FACTORS), np.float32)
    labels = [manifest.classes.index(video.labels[0]) for video in manifest.distinct.values()]
    return 0.4 * centres[labels] + rng.standard_normal((len(labels), FACTORS), np.float32)


def write_statistics(plan, schedule, job):
    """Write generated pooled codes in place of all that the `encode` jobs before `job` would."""
    data, rng, wanted = plan.checked(DATASET), np.random.default_rng(0), defaultdict(dict)
    factors = dict(zip(data.manifest.distinct, hidden_factors(data.manifest, rng), strict=True))
    for pool in (result.settings for result in job.results):
        for part in pool.statistics:
            wanted[schedule.file(part)][part, f"{pool.member}/{pool.pooling}"] = None
    for file, parts in wanted.items():
        with write_archive(file, "statistics") as archive:
            for part, prefix in parts:
                keys = data.select(part=part.settings.features.videos.part).keys
                archive.header.setdefault("counts", {})[part.key] = dict.fromkeys(keys, (1, 1))
                size = round(part.cost.disk / 4 / len(keys) / len(part.settings.encoders))
                chunks = vectors(np.array([factors[key] for key in keys]), size, rng)
                for key, row in zip(keys, (row for rows in chunks for row in rows), strict=True):
                    block = row.reshape(part.settings.codebook.settings.words, -1)
                    archive.add({f"{part.key}/{prefix}/{key}": block})


def write_grams(plan, schedule, job):
    """Write generated Gram matrices in place of those that the `fuse` jobs before `job` would."""
    manifest, rng = plan.checked(DATASET).manifest, np.random.default_rng(0)
    manifest.save(output_of(plan.download(DATASET)))
    factors, counts = hidden_factors(manifest, rng), np.ones((len(manifest.videos), 2), int)
    needed = {kernel for result in job.results for kernel in result.inputs}
    for fuse in job.temporary:
        with write_archive(fuse.output, "grams") as archive:
            for kernel in needed.intersection(fuse.results):
                rows = np.vstack(list(vectors(factors, 2 * FACTORS, rng)))
                archive.add({"gram": rows @ rows.T, "counts": counts}, f"{kernel.key}/")


def main(folder, results):
    with TemporaryDirectory(dir=folder) as empty, chdir(empty):
        plan, schedule, jobs = largest_jobs(results)
    for (job, whole), write in zip(jobs, (write_statistics, write_grams), strict=True):
        with TemporaryDirectory(dir=folder) as work, chdir(work):
            write(plan, schedule, job)
            # A job inherits this process's peak memory, so its own can only be lower than shown.
            seconds, megabytes = run_job(job, schedule)
        print(
            f"{job.stage}, {len(job.results)} of its {whole} results: "
            f"{megabytes * 1.024e-3:.1f} GB of the declared {job.cost.memory / 1e9:.1f}; "
            f"{seconds:.0f} CPU seconds of the planned {job.cost.seconds:.0f}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--results", type=int, help="compute only so many of each job's results")
    main(**vars(parser.parse_args()))
