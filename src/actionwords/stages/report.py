"""Rule report: a folder with a target's files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from actionwords.datasets.manifest import Manifest
from actionwords.figures.results import Cell, Data, Results
from actionwords.recipes.recipe import Recipe
from actionwords.revisions.components import resolve
from actionwords.stages.inputs import read_array, read_arrays, read_header
from actionwords.stages.settings import Input, Report, Scored
from actionwords.support.storage import Archive, write_folder


def run(output: Path, settings: Report) -> None:
    """A function's files are named by an ending to the target's name, or else in full."""
    files = resolve(settings.draw.reference)(load_results(settings))
    write_folder(
        output, {settings.target * (name[0] in "._") + name: files[name] for name in files}
    )


def load_results(settings: Report) -> Results:
    """All that the settings name."""
    data = list(map(_load, settings.datasets))
    return Results(
        settings.target,
        settings.seed,
        settings.options,
        settings.departures,
        settings.published,
        data,
        settings.seeds,
    )


def _load(scored: Scored) -> Data:
    defaults, exhibits = Recipe().settings, dict[str, np.ndarray]()
    recipes = {n: {**defaults, **r} for n, r in zip(scored.cells, scored.recipes, strict=True)}
    cells = {
        name: Cell(
            _by_seed(seeds, "scores"),
            read_array(seeds[0], "scores", "counts"),
            _by_seed(seeds, "labels"),
            _by_seed(seeds, "probabilities"),
            [read_header(each, "scores").get("chose", {}).get(each.key, []) for each in seeds],
            _by_seed(seeds[:1], "truth")[0],
        )
        for name, seeds in zip(scored.cells, scored.scores, strict=False)
    }
    for prefix, result in scored.exhibits.items():
        with Archive(result.path, "learn" if prefix else "timing") as archive:
            exhibits |= {prefix + name: array for name, array in archive.group().items()}
    manifest = Manifest.load(scored.manifest.path)
    return Data(
        scored.name,
        scored.format,
        manifest,
        scored.credit,
        recipes,
        cells,
        exhibits,
        scored.show_frames,
    )


def _by_seed(results: Sequence[Input], name: str) -> list[list[np.ndarray]]:
    return [list(read_arrays(each, "scores", f"{name}/").values()) for each in results]
