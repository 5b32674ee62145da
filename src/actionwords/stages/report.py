"""Rule report: draw the requested tables and figures, and write them into a folder."""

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
    """Call the drawing function of a table or figure, and write the files that it returns.

    A file name that begins with "." or "_" is appended to the name of the table or figure.
    """
    files = resolve(settings.draw.reference)(load_results(settings))
    write_folder(
        output, {settings.target * (name[0] in "._") + name: files[name] for name in files}
    )


def load_results(settings: Report) -> Results:
    """Load all the scores, manifests and other results that a report's settings name."""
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
            [
                read_header(result, "scores").get("chose", {}).get(result.key, [])
                for result in seeds
            ],
            *(_by_seed(seeds[:1], name)[0] for name in ("truth", "known", "always")),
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
        sampled_videos=scored.sampled_videos,
    )


def _by_seed(results: Sequence[Input], name: str) -> list[list[np.ndarray]]:
    """Read the arrays called `name` from one result for each seed, indexed as [seed][split]."""
    return [list(read_arrays(result, "scores", f"{name}/").values()) for result in results]
