"""Computing the HOG, HOF, MBHx and MBHy histograms of patches in one frame."""

import numpy as np
from numpy import float32, int32

from actionwords.compiled.jit import inline, kernel
from actionwords.features.borders import mirror

#: Each descriptor's place among a cell's bins. HOF's ninth bin counts pixels at rest.
BINS = {"hog": slice(0, 8), "mbhx": slice(8, 16), "mbhy": slice(16, 24), "hof": slice(24, 33)}
ALL_BINS = 33
PADDED = 40  # ALL_BINS, rounded up to whole SIMD vectors
AT_REST = float32(0.4)  # a pixel whose flow is no longer than this counts as not moving
FLOOR = float32(0.05)  # added to every bin
LONGEST = float32(511)  # no vote counts more; a grey gradient reaches 361
ZERO = float32(0)


def patch_histograms(
    grey: np.ndarray,
    flow: np.ndarray,
    corners: np.ndarray,
    patch: int,
    rows: np.ndarray,
    out: np.ndarray,
) -> None:
    """Compute the root-normalised HOG, HOF and MBH histograms of patches in one frame.

    One sweep down the image keeps, for each column of pixels, the histogram of the rows so far.
    Summed along x, these histograms are the current row of the integral histogram. That row is read
    by the patches whose grid of spatial cells has an edge there, and is never stored. Each pixel's
    contribution is rounded to an integer, so differences between sums are exact even if the sums
    overflow.

    Args:
        grey: (h, w) uint8, the frame.
        flow: (2, h, w) float32, the optical flow.
        corners: (n, 2), the left and top of each patch.
        patch: the side of a patch, in pixels.
        rows: (n,). The histograms of patch i are written to out[rows[i]].
        out: (any number, x cells, y cells, 33) float32. The last axis has 8 bins each for HOG, MBHx
            and MBHy, and 9 for HOF.
    """
    # Sorting inside the kernel would make it import scipy.linalg when it loads.
    order = np.argsort(corners[:, 1])
    lefts, tops = corners[order, 0], corners[order, 1]
    below = np.searchsorted(tops, np.arange(-patch, len(grey) + 2))
    _sweep(grey, flow, lefts, lefts.min(), lefts.max(), below, patch, rows[order], out)


@kernel
def _sweep(
    grey: np.ndarray,
    flow: np.ndarray,
    lefts: np.ndarray,
    left: int,
    rightmost: int,
    below: np.ndarray,
    patch: int,
    rows: np.ndarray,
    out: np.ndarray,
) -> None:
    """Compute the HOG, HOF and MBH histograms of square patches, in one sweep down a frame.

    The results are written to `out`. The patches have the side `patch`, and must be sorted by their
    top edge. below[y + patch] is the number of patches that begin above image row y.
    """
    n, cells = len(lefts), out.shape[1]
    side = patch // cells
    unit = float32(2.0**22 / side**2)  # a cell full of the longest votes stays below 2^31
    right = rightmost + cells * side

    vectors = np.empty((4, 2, right - left), float32)
    votes = np.empty((4, right - left), int32)
    columns = np.zeros((right - left, PADDED), int32)
    integral = np.zeros((right - left + 1, PADDED), int32)
    sums = np.empty((n, cells, cells, PADDED), int32)
    for y in range(len(grey) + 1):
        integrated = False
        for edge in range(cells + 1):
            top = y - edge * side + patch
            for k in range(below[top], below[top + 1]):
                if not integrated:
                    _integrate(columns, integral)
                    integrated = True
                _read_edge(integral, lefts[k] - left, side, edge, sums, k)
                if edge == cells:
                    _normalise(sums, k, unit, out, rows[k])
        if below[y + patch + 1] > below[y + patch + 1 - cells * side]:  # some patch holds this row
            _gradient(grey, y, left, vectors[0])
            _gradient(flow[0], y, left, vectors[1])
            _gradient(flow[1], y, left, vectors[2])
            for x in range(right - left):
                at = np.uint64(left + x)
                vectors[3, 0, x], vectors[3, 1, x] = flow[0, y, at], flow[1, y, at]
            for field in range(4):
                _vote(vectors, field, unit, votes, columns)


@inline
def _gradient(image: np.ndarray, y: int, left: int, out: np.ndarray) -> None:
    """Write the x and y gradient of image row y to `out`, from column `left` on.

    The gradient is the central difference f(i + 1) - f(i - 1), with mirrored borders.
    """
    h, w = image.shape
    up, down, width = mirror(y - 1, h), mirror(y + 1, h), out.shape[1]
    for x in range(width):
        at = np.uint64(left + x)
        out[1, x] = float32(image[down, at]) - float32(image[up, at])
    for x in range(width - 2):
        out[0, x + 1] = float32(image[y, np.uint64(left + x + 2)]) - float32(
            image[y, np.uint64(left + x)]
        )
    for x in (left, left + width - 1):
        out[0, x - left] = float32(image[y, mirror(x + 1, w)]) - float32(image[y, mirror(x - 1, w)])


@inline
def _octants(dx: float32, dy: float32) -> float32:
    """Compute the angle atan2(dy, dx) in eighths of a turn, from 0 to 8.

    A polynomial approximates the angle to within 2e-5.
    """
    ax, ay = abs(dx), abs(dy)
    steep = ay > ax
    c = (ax if steep else ay) / ((ay if steep else ax) + float32(1e-30))
    s = c * c
    z = float32(0.0265348) * s - float32(0.1084293)
    z = (((z * s + float32(0.2293704)) * s - float32(0.4205453)) * s + float32(1.2730694)) * c
    z = float32(2) - z if steep else z
    z = float32(4) - z if dx < 0 else z
    return float32(8) - z if dy < 0 else z


@inline
def _vote(
    vectors: np.ndarray, field: int, unit: float32, votes: np.ndarray, columns: np.ndarray
) -> None:
    """Add one image row's gradient or flow vectors to histograms of their orientations.

    `columns` has one histogram for each column of pixels, which sums the rows so far. Each vector's
    length is shared between the two nearest of eight orientation bins.
    """
    for x in range(len(columns)):
        dx, dy = vectors[field, 0, x], vectors[field, 1, x]
        length = np.sqrt(dx * dx + dy * dy)
        rests = (field == 3) & (length <= AT_REST)
        length = unit * (length if length < LONGEST else LONGEST)
        z = _octants(dx, dy)
        share = ZERO if rests else length * (z - np.floor(z))
        votes[0, x] = 32 if rests else 8 * field + (int32(z) & 7)
        votes[1, x] = 8 * field + ((int32(z) + 1) & 7)
        votes[2, x] = int32(np.rint(unit if rests else length - share))
        votes[3, x] = int32(np.rint(share))
    for x in range(len(columns)):
        columns[x, np.uint32(votes[0, x])] += votes[2, x]
        columns[x, np.uint32(votes[1, x])] += votes[3, x]


@inline
def _integrate(columns: np.ndarray, integral: np.ndarray) -> None:
    """Compute one row of an integral histogram from one histogram for each column of pixels.

    integral[x] becomes the sum of columns[:x].
    """
    before, added = integral.reshape(-1), columns.reshape(-1)
    for i in range(len(added)):
        before[i + PADDED] = before[i] + added[i]


@inline
def _read_edge(
    integral: np.ndarray, left: int, side: int, edge: int, sums: np.ndarray, k: int
) -> None:
    """Update the histograms of one image patch from one row of the frame's integral histogram.

    The patch, number k, is divided into a grid of square cells, each with its own histogram in
    sums[k]. The row lies on horizontal edge number `edge` of that grid. The edge completes the sums
    of the cells above it, and starts the sums of the cells below it.
    """
    cells = sums.shape[1]
    for column in range(cells):
        x0, x1 = left + column * side, left + (column + 1) * side
        if edge > 0:
            for b in range(PADDED):
                sums[k, column, edge - 1, b] += integral[x1, b] - integral[x0, b]
        if edge < cells:
            for b in range(PADDED):
                sums[k, column, edge, b] = integral[x0, b] - integral[x1, b]


@inline
def _normalise(sums: np.ndarray, k: int, unit: float32, out: np.ndarray, row: int) -> None:
    """Root-normalise the histograms sums[k] of one image patch, and write them to out[row].

    A small constant is added to every bin. Then HOG, MBHx, MBHy and HOF are each divided by their
    own total over the patch, and the square root is taken.
    """
    cells = sums.shape[1]
    floor = FLOOR * unit
    for field in range(4):
        total = floor * float32(cells * cells * (9 if field == 3 else 8))
        for i in range(cells):
            for j in range(cells):
                for b in range(8):
                    total += float32(sums[k, i, j, 8 * field + b])
                total += float32(sums[k, i, j, 32]) if field == 3 else ZERO
        for i in range(cells):
            for j in range(cells):
                for b in range(8 * field, 8 * field + 8):
                    out[row, i, j, b] = np.sqrt((float32(sums[k, i, j, b]) + floor) / total)
                if field == 3:
                    out[row, i, j, 32] = np.sqrt((float32(sums[k, i, j, 32]) + floor) / total)
