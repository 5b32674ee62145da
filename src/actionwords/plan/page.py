"""Planning the page index.html, with the facts that it states about the origin of the results."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from actionwords import __version__
from actionwords.figures.evidence.pipeline import Codebook, describe_pipeline
from actionwords.home import HOME, PACKAGE
from actionwords.papers.lan import ALL
from actionwords.plan.result import Result
from actionwords.stages.settings import Page, Report
from actionwords.study.study import Study
from actionwords.support.digests import file_digest

Planned = Mapping[str, Result]  # by name
MOST_DESCRIBED = 16  # the experiments that get pictures and a methods paragraph


def plan_page(study: Study, reports: Planned, manifests: Planned, models: Planned) -> Result:
    """Plan index.html from its reports, the manifests, and the models that it describes."""
    shown = {name: cast(Report, report.settings) for name, report in reports.items()}
    facts = {
        "study": study.name,
        "foreign": [name for name in manifests if study.datasets[name].source.format not in ALL],
        "targets": [_about(study, report) for report in shown.values()],
        "pipelines": {name: _pipeline(model.settings) for name, model in models.items()},
        "configuration": study.origin.config,
        "commit": _commit(),
        "versions": {"actionwords": __version__, "snakemake": version("snakemake")},
        "template": [file_digest(file) for file in sorted(PACKAGE.glob("figures/templates/*"))],
    }
    settings = Page(shown["experiments"], list(reports.values()), manifests, facts)
    return Result(settings, "index", reports["experiments"].cost)


def _pipeline(model: Any) -> dict[str, str]:
    """Describe an experiment from the settings with which its model would be written."""
    fitted = [model.fitted[f"channels/{i}/"] for i in range(len(model.header["channels"]))]
    codebooks = {
        i: Codebook(fit.words, fit.projection.settings.pca) if hasattr(fit, "words") else None
        for i, fit in enumerate(result.settings for result in fitted)
    }
    return describe_pipeline(
        model.header, codebooks, vars(model.method) if hasattr(model, "method") else None
    )


def _about(study: Study, report: Report) -> dict[str, Any]:
    target = study.targets[report.target]
    caps = {r["max_descriptors_per_video"] for dataset in report.datasets for r in dataset.recipes}
    return {
        "name": target.name,
        "title": target.title,
        "files": target.file_names,
        "command": _command(study, target.name),
        "departures": report.departures,
        "caps": sorted(caps - {None}) if target.encodes else [],
    }


def _command(study: Study, target: str) -> str:
    """Write the shell command that rebuilds a table or figure, for display on the report page.

    Its paths are relative, since the page may be published.
    """
    given = study.origin.files
    at_home = Path.cwd() == HOME or all(file.is_relative_to(HOME) for file in given)
    checkout = at_home and (HOME / "run").exists()
    files = [os.path.relpath(file, HOME if checkout else None) for file in given]
    words = [*(["./run"] if checkout else ["actionwords", "run"]), target]
    for option, values in (("--configfile", files), ("--config", study.origin.overrides)):
        words += [option, *values] * bool(values)
    return shlex.join(words)


def _commit() -> str:
    """Name the checkout's git commit. The name is empty outside a checkout, or without git."""
    if not ((HOME / ".git").exists() and shutil.which("git")):
        return ""
    command = ["git", "-C", HOME, "describe", "--always", "--dirty= with changes", "--exclude=*"]
    return subprocess.run(list(map(str, command)), capture_output=True, text=True).stdout.strip()
