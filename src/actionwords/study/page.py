"""The job that writes index.html, and what it says of where the results came from."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from actionwords import __version__
from actionwords.digests import file_digest
from actionwords.home import HOME, PACKAGE
from actionwords.study.job import RESULTS, STAGES, Job, upstream
from actionwords.study.lan import ALL
from actionwords.study.study import Study

#: The cells that each paper leads with.
HEADLINES = {"peng_table5": ["hybrid"], "lan_table4": ["combined", "mir", "rank-fusion"]}


def plan_page(study: Study, reports: Mapping[str, Job]) -> Job:
    """`reports` are the jobs of the targets that it shows, by name."""
    benchmarks: dict[str, list[str]] = {stage: [] for stage in (*STAGES, "report")}
    downloads = [dataset.download for dataset in study.needed_for("index")]
    for job in sorted({*downloads, *upstream(reports.values())}, key=lambda job: job.output):
        stem = f"{study.name}/{job.name}" if job.files else job.stem
        benchmarks[job.stage].append(f"{RESULTS}/benchmarks/{job.stage}/{stem}.tsv")
    settings = {
        "study": study.name,
        "foreign": [
            job.dataset for job in downloads if job.settings["source"]["format"] not in ALL
        ],
        "experiments": reports["experiments"].settings["datasets"],
        "manifests": {job.dataset: job.output for job in downloads},
        "targets": [_about(study, name, job) for name, job in reports.items()],
        "benchmarks": {stage: files for stage, files in benchmarks.items() if files},
        "provenance": {
            "seed": study.seed,
            "configuration": study.origin.config,
            "commit": _commit(),
            "versions": {"actionwords": __version__, "snakemake": version("snakemake")},
            "template": file_digest(PACKAGE / "figures/page.html"),
        },
    }
    return Job(
        "index",
        study.name,
        "index",
        settings,
        list(reports.values()),
        memory=reports["experiments"].memory,
        files=study.files("index"),
    )


def _about(study: Study, name: str, job: Job) -> dict[str, Any]:
    datasets = job.settings["datasets"].values()
    caps = {r["max_descriptors_per_video"] for each in datasets for r in each["recipes"].values()}
    return {
        "name": name,
        "title": study.targets[name].title,
        "files": [Path(file).name for file in job.files],
        "command": _command(study, name),
        "departures": job.settings["departures"],
        "caps": sorted(caps - {None}) if study.targets[name].encodes else [],
        "headlines": HEADLINES.get(name, []),
    }


def _command(study: Study, target: str) -> str:
    """As typed in the checkout if the study lies there, and else in the working directory.

    Paths are relative, since the page may be published.
    """
    given = [Path(os.path.abspath(file)) for file in study.origin.files]
    at_home = Path.cwd() == HOME or all(file.is_relative_to(HOME) for file in given)
    checkout = at_home and (HOME / "run").exists()
    files = [os.path.relpath(file, HOME if checkout else None) for file in given]
    words = [*(["./run"] if checkout else ["actionwords", "run"]), target]
    for option, values in (("--configfile", files), ("--config", study.origin.overrides)):
        words += [option, *values] * bool(values)
    return shlex.join(words)


def _commit() -> str:
    """Empty outside a git checkout, or without git."""
    if not (HOME / ".git").exists():
        return ""
    command = [
        "git",
        "-C",
        str(HOME),
        "describe",
        "--always",
        "--dirty= with changes",
        "--exclude=*",
    ]
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""
