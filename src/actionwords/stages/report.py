"""Rule report: a target's files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from actionwords.components import resolve
from actionwords.datasets.manifest import Manifest
from actionwords.figures.results import Cell, Data, Results
from actionwords.storage import Archive, whole


def run(output: Path, draw: str, datasets: Mapping[str, Mapping[str, Any]], **about: Any) -> None:
    """`output` is any of the target's files; the others go beside it."""
    results = Results(data=[load_data(name, **each) for name, each in datasets.items()], **about)
    for ending, content in resolve(draw)(results).items():
        with whole(output.with_name(results.target + ending)) as partial:
            partial.write_bytes(
                content if isinstance(content, bytes) else content.encode(errors="backslashreplace")
            )


def load_data(
    name: str,
    manifest: str,
    scores: Mapping[str, Sequence[str]],
    exhibits: Mapping[str, Sequence[str]],
    **about: Any,
) -> Data:
    """A data set, with the scores and exhibits that the plan names."""
    videos, cells = Manifest.load(manifest), {}
    arrays: dict[str, Any] = {}
    for cell, (file, label) in scores.items():
        with Archive(file, "scores") as archive:
            splits = list(archive.group(f"{label}/scores/").values())
            cells[cell] = Cell(splits, archive[f"{label}/counts"])
    for prefix, (file, kind) in exhibits.items():
        with Archive(file, kind) as archive:
            arrays |= {prefix + name: array for name, array in archive.group().items()}
    return Data(name, manifest=videos, cells=cells, exhibits=arrays, **about)
