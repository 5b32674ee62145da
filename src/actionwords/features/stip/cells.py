"""HOG and HOF over the 3 x 3 x 2 cells around interest points.

Cells are given by their edges: (n, 4) along x and y, (n, 3) in time. A cell includes both
of its edges, and positions outside the image count as the nearest one inside.
"""

import numpy as np
from numpy import float32

from actionwords.compiled.jit import inline, kernel
from actionwords.compiled.simd import LANES, store, within
from actionwords.features.stip.harris import sobel

HOG_BINS, HOF_BINS = 4, 5
DIAGONAL = float32(np.sqrt(0.5))


def edges(centres: np.ndarray, extent: float, cells: int) -> np.ndarray:
    """(n, cells + 1), cut off towards zero as in the original."""
    offsets = extent * np.arange(-cells, cells + 1, 2) / (2 * cells)  # exact where they are whole
    return (centres[:, None] + offsets).astype(np.int64)


@kernel
def hog(
    video: np.ndarray, xs: np.ndarray, ys: np.ndarray, ts: np.ndarray, first: np.ndarray
) -> np.ndarray:
    """(n, 3, 3, 2, 4) sums. A gradient votes its largest projection on four directions.

    Args:
        video: (frames, h + 2, w + 2), smoothed at the points' scales, with a margin.
        first: (n,), the earliest frame of each point, which stands in for those before.
    """
    h, w = video.shape[1] - 2, video.shape[2] - 2
    out = np.zeros((len(xs), 3, 3, 2, HOG_BINS), float32)
    gradient = np.empty((2, w), float32)
    for i in range(len(xs)):
        left = within(max(xs[i, 0], 0), w)
        width = max(min(xs[i, 3] + 1, w) - left, LANES)
        columns = np.empty((HOG_BINS, width), float32)
        for row in range(3):
            for half in range(2):
                columns[:] = 0
                for t in range(ts[i, half], ts[i, half + 1] + 1):
                    for y in range(ys[i, row], ys[i, row + 1] + 1):
                        for start in range(0, width, LANES):
                            x = within(start, width)
                            dx, dy = sobel(video, max(t, first[i]), _clamp(y, h), left + x)
                            store(gradient, (0, x), dx)
                            store(gradient, (1, x), dy)
                        _vote(gradient, columns)
                for column in range(3):
                    for x in range(xs[i, column], xs[i, column + 1] + 1):
                        for b in range(HOG_BINS):
                            out[i, column, row, half, b] += columns[b, _clamp(x, w) - left]
    return out


@inline
def _clamp(i: int, n: int) -> int:
    return min(max(i, 0), n - 1)


@inline
def _vote(gradient: np.ndarray, columns: np.ndarray) -> None:
    zero = float32(0)
    for x in range(columns.shape[1]):
        dx, dy = gradient[0, x], gradient[1, x]
        a, b, c, d = abs(dx), abs(dx + dy) * DIAGONAL, abs(dy), abs(dy - dx) * DIAGONAL
        straight, slanted = (a if a >= c else c), (b if b >= d else d)
        straight, slanted = (straight, zero) if straight >= slanted else (zero, slanted)
        columns[0, x] += straight if a >= c else zero
        columns[1, x] += slanted if b >= d else zero
        columns[2, x] += zero if a >= c else straight
        columns[3, x] += zero if b >= d else slanted


@kernel
def hof(
    labels: np.ndarray,
    h: int,
    w: int,
    xs: np.ndarray,
    ys: np.ndarray,
    ts: np.ndarray,
    first: np.ndarray,
) -> np.ndarray:
    """(n, 3, 3, 2, 5) counts of voxels, given each frame's bins on a coarse grid over (h, w)."""
    _, rows, columns = labels.shape
    out = np.zeros((len(xs), 3, 3, 2, HOF_BINS), float32)
    for i in range(len(xs)):
        for column in range(3):
            across = _coverage(xs[i, column], xs[i, column + 1], w, columns)
            for row in range(3):
                down = _coverage(ys[i, row], ys[i, row + 1], h, rows)
                used = np.flatnonzero(across)
                for y in np.flatnonzero(down):
                    for x in used:
                        for half in range(2):
                            for t in range(ts[i, half], ts[i, half + 1] + 1):
                                out[i, column, row, half, labels[max(t, first[i]), y, x]] += (
                                    across[x] * down[y]
                                )
    return out


@inline
def _coverage(low: int, high: int, pixels: int, blocks: int) -> np.ndarray:
    """How many of the positions from low to high fall in each block of the grid."""
    counts = np.zeros(blocks, np.int64)
    for position in range(low, high + 1):
        counts[_clamp(position, pixels) * blocks // pixels] += 1
    return counts


def normalise(sums: np.ndarray) -> np.ndarray:
    """(n, 18 bins): each cell divided by its own total. An empty one stays zero."""
    totals = sums.sum(axis=-1, keepdims=True)
    return (sums / np.where(totals > 0, totals, 1)).reshape(len(sums), 18 * sums.shape[-1])
