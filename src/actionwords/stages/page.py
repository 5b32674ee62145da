"""Rule page: write the web page that shows all tables and figures of the user's configuration."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from actionwords.datasets.manifest import Manifest
from actionwords.figures.page import page
from actionwords.stages.report import load_results
from actionwords.stages.settings import Page
from actionwords.support.events import cpu_seconds
from actionwords.support.storage import library_versions, write_folder


def run(output: Path, settings: Page) -> None:
    """Write a folder with index.html, which expects the tables' and figures' files beside it."""
    facts, results = dict(settings.facts), load_results(settings.experiments)
    files = [file for folder in settings.reports for file in Path(folder.path).glob("[!.]*")]
    manifests = {name: Manifest.load(entry.path) for name, entry in settings.manifests.items()}
    for library in ("av", "cv2", "numba", "sklearn"):  # which made the results, but not the page
        import_module(library)
    facts["versions"] = {**facts["versions"], **library_versions()}
    facts["configuration"] = yaml.safe_dump(
        facts["configuration"], sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    html = page(
        results,
        facts.pop("targets"),
        {file.name: file.read_bytes() for file in files},
        caveats=[(name, entry) for name in manifests for entry in manifests[name].caveats],
        times=_times(settings.jobs),
        **facts,
    )
    write_folder(output, {"index.html": html})


def _times(jobs: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Tabulate the jobs of each stage, and the CPU time that their logs record."""
    rows: list[list[Any]] = []
    for stage, names in jobs.items():
        logged = (cpu_seconds(Path(f"results/logs/{stage}/{name}.log")) for name in names)
        seconds = [value for value in logged if value is not None]
        rows.append([stage, len(names), len(seconds), sum(seconds) / 60])
    rows.append(["all", *(sum(row[i] for row in rows) for i in (1, 2, 3))])
    return pd.DataFrame(rows, columns=["stage", "jobs", "timed", "CPU minutes"])
