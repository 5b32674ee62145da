"""Rule index: the page that gathers a study's reports."""

import platform
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from actionwords.datasets.manifest import Manifest
from actionwords.figures.page import page
from actionwords.figures.results import Results
from actionwords.stages.report import load_data
from actionwords.storage import write_text

LIBRARIES = ("numpy", "scipy", "numba", "cv2", "sklearn", "matplotlib")


def run(
    output: Path,
    experiments: Mapping[str, Mapping[str, Any]],
    manifests: Mapping[str, str],
    targets: Sequence[Mapping[str, Any]],
    benchmarks: Mapping[str, Sequence[str]],
    provenance: Mapping[str, Any],
    **facts: Any,
) -> None:
    """The targets' files lie beside the output.

    Args:
        benchmarks: Snakemake's record of each job, by stage.
    """
    data = [load_data(name, **each) for name, each in experiments.items()]
    versions = {name: import_module(name).__version__ for name in LIBRARIES}
    html = page(
        Results("experiments", provenance["seed"], {}, {}, {}, data),
        targets,
        {name: output.with_name(name).read_bytes() for each in targets for name in each["files"]},
        caveats=[
            (name, c) for name, file in manifests.items() for c in Manifest.load(file).caveats
        ],
        times=_times(benchmarks),
        seed=provenance["seed"],
        commit=provenance["commit"],
        versions={**provenance["versions"], "Python": platform.python_version(), **versions},
        configuration=yaml.safe_dump(
            provenance["configuration"],
            sort_keys=False,
            allow_unicode=True,
            default_flow_style=None,
        ),
        **facts,
    )
    write_text(output, html)


def _times(benchmarks: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    rows: list[list[Any]] = []
    for stage, files in benchmarks.items():
        records = [path.read_text().splitlines() for path in map(Path, files) if path.exists()]
        seconds = [float(lines[1].split()[0]) for lines in records if len(lines) > 1]
        rows.append([stage, len(files), len(seconds), sum(seconds) / 60])
    rows.append(["all", *(sum(row[i] for row in rows) for i in (1, 2, 3))])
    return pd.DataFrame(rows, columns=["stage", "jobs", "timed", "minutes"])
