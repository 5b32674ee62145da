"""Which part of the picture speaks for a class."""

from collections.abc import Sequence

import numpy as np

from actionwords.classify.fusion import fuse_vectors
from actionwords.detection.windows import Stream, Windows, joined, sums_of, vectors_of
from actionwords.features.extractor import select

CELLS = 6  # along the shorter side


def cell_of(x: np.ndarray, y: np.ndarray, size: Sequence[float]) -> np.ndarray:
    """(n,) int: the squares of a frame, of some width and height, in which places lie."""
    side = min(size[:2]) / CELLS
    return (1000 * (y // side) + x // side).astype(int)


def evidence(
    windows: Windows, weights: Sequence[np.ndarray | None], step: int, length: int, label: int
) -> dict[int, float]:
    """By square: how much a class's score for a window falls without the trajectories there."""
    first, end = max(step - length // 2, 0), min(step + length // 2 + 1, windows.steps)
    found: dict[int, float] = {}
    for streams, matrix in zip(windows.kernels, weights, strict=True):
        if matrix is None or not (entry := streams[0].shard.videos[windows.key])["lag"]:
            continue
        rows = windows.rows(streams[0].shard, first, end)
        cell = cell_of(rows["x"], rows["y"], entry["extent"])
        if parts := {each: select(rows, cell == each) for each in np.unique(cell).tolist()}:
            channels = [_without_each(stream, list(parts.values())) for stream in streams]
            vectors = fuse_vectors(channels, streams[0].representation.normalisation.order)
            whole, *lacking = vectors @ matrix[: vectors.shape[1], label]
            for each, score in zip(parts, lacking, strict=True):
                found[each] = found.get(each, 0) + float(whole - score)
    return found


def _without_each(stream: Stream, parts: Sequence[dict[str, np.ndarray]]) -> np.ndarray:
    """(1 + parts, values): the vector of all the parts, and then of all but each."""
    variants = []
    for mirror in dict.fromkeys([0, stream.mirror]):
        sums = np.array([sums_of(stream, mirror, rows) for rows in parts], float)
        rest = sums.sum(axis=0) - np.concatenate([np.zeros_like(sums[:1]), sums])
        variants.append(vectors_of(stream, rest.astype(np.float32)))
    return joined(stream, *variants)
