"""Computing HOG and HOF histograms over the 3 x 3 x 2 cells around interest points.

The space-time patch around a point is divided into a grid of cells, each with its own histogram.
The cells of n points are given by their edges: `xs` and `ys` are (n, 4), and `ts` is (n, 3). A cell
includes both of its edges. A position outside the image counts as the nearest position inside.
"""

import numpy as np
from numpy import float32

from actionwords.compiled.jit import inline, kernel
from actionwords.compiled.simd import LANES, store, within
from actionwords.features.stip.harris import sobel

HOG_BINS, HOF_BINS = 4, 5
DIAGONAL = float32(np.sqrt(0.5))


def edges(centres: np.ndarray, extent: float, cells: int) -> np.ndarray:
    """Compute where the patch around each of n points is divided into histogram cells.

    The result is (n, cells + 1), the cells' edges along one axis. The edges are truncated towards
    zero, as in Laptev's original program.
    """
    offsets = extent * np.arange(-cells, cells + 1, 2) / (2 * cells)  # exact where they are whole
    return (centres[:, None] + offsets).astype(np.int64)


@kernel
def hog(
    video: np.ndarray, xs: np.ndarray, ys: np.ndarray, ts: np.ndarray, first: np.ndarray
) -> np.ndarray:
    """Sum histograms of oriented gradients (HOG) in a 3 x 3 x 2 grid around each interest point.

    Each gradient votes for the one of four directions on which its projection is largest, with the
    length of that projection. The result is (n, 3, 3, 2, 4).

    Args:
        video: (frames, h + 2, w + 2), smoothed at the points' scales, with a margin.
        first: (n,), the earliest frame that may be read for each point. Where the point's grid
            reaches further back in time, this frame is read instead.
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
    """Add one image row's gradients to histograms of four orientations.

    `columns` is (4, width), with one histogram for each column of pixels.
    """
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
    """Count histograms of optical flow (HOF) in a 3 x 3 x 2 grid around each interest point.

    Args:
        labels: (frames, rows, columns), the histogram bin of the optical flow at points spaced
            evenly over each frame: 0 for no motion, and 1 to 4 for the quadrant of its direction.
        h, w: the size of the frames in pixels.

    Returns:
        (n, 3, 3, 2, 5), the number of voxels of each cell that fall in each bin.
    """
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
    """Count how many of the pixel positions from low to high, inclusive, fall in each block.

    An image axis of `pixels` pixels is divided into `blocks` equal blocks. A position outside the
    image counts for the nearest block.
    """
    counts = np.zeros(blocks, np.int64)
    for position in range(low, high + 1):
        counts[_clamp(position, pixels) * blocks // pixels] += 1
    return counts


def normalise(sums: np.ndarray) -> np.ndarray:
    """Normalise each of the 18 histograms around an interest point, giving (n, 18 x bins).

    Each histogram belongs to one cell of a 3 x 3 x 2 space-time grid, and is divided by its total.
    An empty histogram stays zero.
    """
    totals = sums.sum(axis=-1, keepdims=True)
    return (sums / np.where(totals > 0, totals, 1)).reshape(len(sums), 18 * sums.shape[-1])
