"""Which part of the picture speaks for a class."""

from collections.abc import Mapping, Sequence

import numpy as np

from actionwords.features.extractor import select
from actionwords.index.windows import Encoding, View, window_steps

CELLS = 6  # along the picture's shorter side


def cell_of(x: np.ndarray, y: np.ndarray, size: Sequence[float]) -> np.ndarray:
    """Find the number of the square cell in which each place lies, given the picture's size."""
    side = min(size[:2]) / CELLS
    return (1000 * (y // side) + x // side).astype(int)


def evidence(
    views: Mapping[int, View], weights: Mapping[int, np.ndarray], step: int, length: int
) -> dict[int, float]:
    """Measure how much a class's score for a window falls without the trajectories of each cell.

    Args:
        views: the views of a recording, by their numbers.
        weights: the class's weights, (values,), for each view's window vectors.
        step, length: the window's centre and its length, in steps.

    Returns:
        The fall of the score, by the number of each cell that has trajectories.
    """
    found: dict[int, float] = {}
    for number, view in views.items():
        steps, _ = window_steps(np.array([step]), length, view.steps)
        for features in {channel.features for channel in view.channels}:
            if features.embeds:
                continue
            rows, _ = features.by_step(steps)
            cell = cell_of(rows["x"], rows["y"], features.entry["extent"])
            cells, counts = np.unique(cell, return_counts=True)
            if not len(cells):
                continue
            # The other sources' features all lie in a last segment, which every group has.
            segments = {c.features: c.features.by_step(steps) for c in view.channels}
            segments = {
                s: (r, np.r_[[0] * (len(cells) + 1), b[-1]]) for s, (r, b) in segments.items()
            }
            segments[features] = select(rows, cell.argsort()), np.r_[0, counts.cumsum(), len(cell)]
            # The first group has the features of all cells, and each other group lacks one cell's.
            groups = ~np.eye(len(cells) + 2, len(cells) + 1, -1, bool)[:-1]
            vectors = Encoding(segments, groups).vectors(view._replace(activity=False))
            whole, *lacking = vectors @ weights[number][: vectors.shape[1]]
            for name, score in zip(cells.tolist(), lacking, strict=True):
                found[name] = found.get(name, 0) + float(whole - score)
    return found
