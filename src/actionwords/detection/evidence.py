"""Measuring how much the motion in each part of the picture adds to a class's score."""

from collections.abc import Mapping, Sequence

import numpy as np

from actionwords.features.extractor import select
from actionwords.index.windows import Encoding, View, window_steps

CELLS = 6  # along the picture's shorter side


def cell_of(x: np.ndarray, y: np.ndarray, size: Sequence[float]) -> np.ndarray:
    """Find the number of the grid square in which each point (x, y) of a picture lies.

    `size` begins with the picture's two side lengths, and `CELLS` squares fit along the shorter
    side. A square's number is 1000 times its row plus its column.
    """
    side = min(size[:2]) / CELLS
    return (1000 * (y // side) + x // side).astype(int)


def evidence(
    views: Mapping[int, View], weights: Mapping[int, np.ndarray], step: int, length: int
) -> dict[int, float]:
    """Measure how much each part of the picture adds to a class's score for one time window.

    The picture is divided into a grid of square cells. The window is scored again without the
    trajectories of each cell in turn.

    Args:
        views: the recording's views, by their numbers. A view is one way of encoding a recording,
            such as with or without mirror images.
        weights: the linear classifier's weights for the class, (values,), by the view's number.
            They multiply the window's feature vector in that view.
        step, length: the window's centre and its length, in time steps of five frames.

    Returns:
        The fall of the score, by the number of each cell that has trajectories.
    """
    score_falls: dict[int, float] = {}
    for number, view in views.items():
        steps, _ = window_steps(np.array([step]), length, view.steps)
        sources = {channel.features for channel in view.channels}
        stored = {source: source.by_step(steps) for source in sources}
        for features, (rows, _) in stored.items():
            if features.embeds:
                continue
            cell = cell_of(rows["x"], rows["y"], features.entry["extent"])
            cells, counts = np.unique(cell, return_counts=True)
            if not len(cells):
                continue
            # The other sources' features all lie in a last segment, which every group has.
            segments = {
                source: (source_rows, np.r_[[0] * (len(cells) + 1), bounds[-1]])
                for source, (source_rows, bounds) in stored.items()
            }
            segments[features] = select(rows, cell.argsort()), np.r_[0, counts.cumsum(), len(cell)]
            # The first group has the features of all cells, and each other group lacks one cell's.
            groups = ~np.eye(len(cells) + 2, len(cells) + 1, -1, bool)[:-1]
            vectors = Encoding(segments, groups).vectors(view._replace(activity=False))
            whole, *lacking = vectors @ weights[number][: vectors.shape[1]]
            for cell_number, score in zip(cells.tolist(), lacking, strict=True):
                score_falls[cell_number] = score_falls.get(cell_number, 0) + float(whole - score)
    return score_falls
