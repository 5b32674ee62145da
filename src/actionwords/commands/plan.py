"""The command `actionwords plan`: the jobs, time and disk that a run still needs, and why."""

import os
import shutil
import sys
from collections.abc import Collection, Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from snakemake.cli import get_argument_parser, parse_config
from snakemake.utils import update_config
from tabulate import tabulate

from actionwords.commands.run import SHOW_JOBS, checked
from actionwords.commands.terminal import UP_TO_DATE
from actionwords.datasets.expected import SIZES, published_manifest
from actionwords.datasets.manifest import Manifest
from actionwords.errors import require
from actionwords.plan.plan import Plan
from actionwords.plan.schedule import Job
from actionwords.preflight.checks import shortages
from actionwords.preflight.estimate import Total, by_stage, jobs_left, unchecked
from actionwords.runs.reasons import changed_videos, reasons
from actionwords.stages import download
from actionwords.stages.settings import Download
from actionwords.study.config import read_study
from actionwords.study.files import read_file
from actionwords.study.study import Study
from actionwords.support.storage import temporary_folder


def plan(arguments: Sequence[str]) -> None:
    """Print the jobs, time and disk that `actionwords run` would need with the same arguments.

    Args:
        arguments: Snakemake's arguments. Only the targets, the configuration, --directory and
            --forceall have an effect.
    """
    options = get_argument_parser().parse_args(checked([a for a in arguments if a != SHOW_JOBS]))
    files, config = [Path(file).absolute() for file in options.configfile or ()], dict[str, Any]()
    for layer in (*map(read_file, files), parse_config(options.config)):
        update_config(config, layer)
    with temporary_folder() as empty:
        if options.directory:
            os.chdir(options.directory if os.path.isdir(options.directory) else empty)
        study = read_study(config, files, options.config or ())
        _print(Plan(study), _goals(study, options.targets or ["all"]), options.forceall)


def _print(plan: Plan, goals: list[str], everything: bool) -> None:
    """Print a table of the workflow jobs that are still needed to build some goals.

    A goal is an output that can be requested, such as a table or a model. With `everything`,
    finished jobs are counted too.
    """
    unknown = unchecked(plan, goals)
    plan.assumed |= {name: _expected(settings) for name, settings in unknown.items()}
    if not (jobs := jobs_left(plan, goals, everything)):
        print(UP_TO_DATE)
        return
    why = {} if everything else reasons(plan, {result for job in jobs for result in job.results})
    print(_table(jobs, why))
    guessed = [name for name, settings in unknown.items() if settings.source.format in SIZES]
    known = {name: None for goal in goals for name in plan.downloads(goal) if name not in guessed}
    for line in changed_videos(plan, list(known)):
        print(f"\n{line}.")
    memory = max(job.cost.memory for job in jobs)
    print("\nThese are estimates, for cores like those in docs/performance.md.")
    left_out = "" if everything else "Finished work is left out. "
    print(f"{left_out}The largest job needs {memory / 1e9:.1f} GB of memory.")
    if guessed:
        print(f"Not checked yet, so taken at their published sizes: {', '.join(guessed)}.")
    for shortage in () if everything else shortages(jobs):
        print(f"Warning: {shortage}")


def _goals(study: Study, targets: Iterable[str]) -> list[str]:
    """Expand the targets on the command line into goals, the single outputs that can be built.

    A target is the name of an output or of a group of outputs, or the path of a report file.
    `study` is the user's configuration.
    """
    known = {file: [goal] for goal in study.goals for file in study.files(goal)}
    known = {"all": study.groups["index"], **study.groups, **known}
    for name in (targets := list(map(os.path.normpath, targets))):
        require(name, known, "target")
    return list(dict.fromkeys(goal for name in targets for goal in known[name]))


def _expected(settings: Download) -> Manifest:
    """Make a manifest (the list of videos with their sizes) for a data set not checked yet.

    A public data set is assumed to have its published size. The user's own videos are checked as in
    a run, but in a temporary folder, so that `plan` changes nothing.
    """
    if settings.source.format in SIZES:
        return published_manifest(settings.source, settings.seed)
    with temporary_folder() as folder, redirect_stdout(sys.stderr):
        probes, output = str(folder / "probes.json"), folder / "download/manifest.json"
        if os.path.exists(settings.probes):
            shutil.copy(settings.probes, probes)
        download.run(output, replace(settings, resources=str(folder), probes=probes))
        return Manifest.load(output)


def _table(jobs: Collection[Job], why: dict[str, str]) -> str:
    """Tabulate the jobs, core-hours and peak disk of each workflow stage, such as "extract".

    `why` gives, by the stage's name, the reason why that stage has to run.
    """
    totals = by_stage(jobs)
    totals["total"] = Total(*map(sum, zip(*totals.values(), strict=True)))
    rows = [
        [stage, total.jobs, total.seconds / 3600, total.disk / 1e9, why.get(stage, "")]
        for stage, total in totals.items()
    ]
    header = ["stage", "jobs", "core-hours", "peak disk (GB)", "why" * bool(why)]
    return str(
        tabulate(
            rows, header, floatfmt=("", ",.0f", ",.2f", ",.2f"), maxcolwidths=[None] * 4 + [52]
        )
    )
