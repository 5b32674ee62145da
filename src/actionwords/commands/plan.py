"""The command `actionwords plan`: the jobs, time and disk that a run still needs."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from snakemake.cli import get_argument_parser, parse_config
from snakemake.common.configfile import load_configfile
from snakemake.utils import update_config
from tabulate import tabulate

from actionwords.commands.run import checked
from actionwords.datasets.expected import SIZES
from actionwords.datasets.manifest import Manifest
from actionwords.stages import download
from actionwords.study import rates
from actionwords.study.config import read_study
from actionwords.study.dataset import Dataset
from actionwords.study.estimate import Cost, Estimate
from actionwords.study.job import STAGES, Job, upstream
from actionwords.study.methods import require
from actionwords.study.plan import Plan
from actionwords.study.study import Study

TEMPORARY = ("pool", "fuse")


def plan(arguments: Sequence[str]) -> None:
    """Of Snakemake's arguments, the targets, configuration, --directory and --forceall count."""
    options = get_argument_parser().parse_args(checked(arguments))
    files, config = [Path(file).absolute() for file in options.configfile or ()], {}  # type: ignore[var-annotated]
    for layer in (*map(load_configfile, files), parse_config(options.config)):
        update_config(config, layer)
    study = read_study(config, files)
    if options.directory:
        os.makedirs(options.directory, exist_ok=True)
        os.chdir(options.directory)
    plan, goals = Plan(study), _goals(study, options.targets or ["all"])
    datasets = list(dict.fromkeys(each for goal in goals for each in study.needed_for(goal)))
    unknown = [each for each in datasets if not Path(each.download.output).exists()]
    for dataset in unknown:
        dataset.assume(_expected(dataset))

    jobs = _pending(map(plan.final, goals), options.forceall)
    jobs += [each.download for each in (datasets if options.forceall else unknown)]
    print(_table(costs(jobs, datasets)))
    memory = rates.BASE_MEMORY + max((job.memory for job in jobs), default=0)
    print(
        "\nThese are estimates, for cores like those in docs/performance.md. Finished work is "
        f"left out. The largest job needs {memory / 1e9:.1f} GB of memory."
    )
    if guessed := [each.name for each in unknown if each.source.format in SIZES]:
        print(
            "Not downloaded or checked yet, so taken at their published sizes: "
            f"{', '.join(guessed)}."
        )


def costs(jobs: Iterable[Job], datasets: Iterable[Dataset]) -> dict[Job, Cost]:
    """Each job's. A download keeps its archive beside the unpacked copy."""
    estimates = {dataset.name: Estimate(dataset) for dataset in datasets}
    found = {}
    for job in jobs:
        if job.stage in ("report", "index"):
            found[job] = Cost(rates.START[job.stage])
        elif job.stage == "download" and not (source := job.settings["source"])["path"]:
            size = SIZES[source["format"]].download if source["format"] in SIZES else 0
            found[job] = estimates[job.dataset](job)._replace(disk=2 * size)
        else:
            found[job] = estimates[job.dataset](job)
    return found


def _goals(study: Study, targets: Iterable[str]) -> list[str]:
    known = {file: [goal] for goal in study.goals for file in study.files(goal)}
    known = {"all": ["index"], **study.groups, **known}
    for name in (targets := list(map(os.path.normpath, targets))):
        require(name, known, "target")
    return list(dict.fromkeys(goal for name in targets for goal in known[name]))


def _expected(dataset: Dataset) -> Manifest:
    """Own videos are checked as in a run, which then need not decode them again."""
    if dataset.source.format in SIZES:
        return SIZES[dataset.source.format].manifest()
    job = dataset.download
    # The check for room must not stop the command that says how much is needed.
    arguments = {**job.settings, **job.context, "disk": {**job.context["disk"], "density": 0}}
    with TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        download.run(file := Path(folder, dataset.name, "manifest.json"), **arguments)
        return Manifest.load(file)


def _pending(finals: Iterable[Job], everything: bool) -> list[Job]:
    def done(job: Job) -> bool:
        if job.files and not (job.described and all(map(done, job.inputs))):
            return False
        return not everything and all(Path(file).exists() for file in job.files or [job.output])

    return list(upstream(finals, done))


def _table(costs: dict[Job, Cost]) -> str:
    totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(3))
    for job, cost in costs.items():
        totals[job.stage] += 1, cost.seconds / 3600, cost.disk / 1e9 * (job.stage not in TEMPORARY)
    # Gram matrices last only until their batch is classified.
    for batch in (job for job in costs if job.stage == "classify"):
        alive = list(upstream(batch.inputs, lambda job: job.stage not in TEMPORARY))
        for stage in TEMPORARY:
            size = sum(costs[job].disk for job in alive if job.stage == stage and job in costs)
            totals[stage][2] = max(totals[stage][2], size / 1e9)
    rows = [
        [stage, *totals[stage]]
        for stage in (*STAGES, "model", "report", "index")
        if stage in totals
    ]
    rows.append(["total", *sum(totals.values(), np.zeros(3))])
    header = ["stage", "jobs", "core-hours", "peak disk (GB)"]
    return str(tabulate(rows, header, floatfmt=("", ",.0f", ",.2f", ",.2f")))
