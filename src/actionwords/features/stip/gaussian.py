"""Gaussian smoothing of video in space and in time. Border pixels are repeated outwards."""

from functools import lru_cache
from math import comb

import numpy as np

from actionwords.compiled.jit import inline, kernel
from actionwords.compiled.simd import LANES, Vector, load, splat, store, within
from actionwords.features.borders import replicate_ends

PIECE = 2048  # pixels that are smoothed through time together
RAMP = 16  # rows over which thinning sets in


def spatial_taps(variance: float) -> np.ndarray:
    """Compute the right half of a Gaussian kernel that reaches four standard deviations."""
    return _taps(variance, round(8 * np.sqrt(variance) + 1) // 2)


def temporal_taps(variance: float) -> np.ndarray:
    """Compute the right half of a Gaussian kernel that reaches three standard deviations."""
    return _taps(variance, int(3 * np.sqrt(variance)))


def _taps(variance: float, radius: int) -> np.ndarray:
    half = np.exp(-(np.arange(radius + 1) ** 2) / (2 * variance))
    return (half / (2 * half.sum() - 1)).astype(np.float32)


@lru_cache
def column_filter(h: int, variance: float, thin: bool) -> tuple[np.ndarray, ...]:
    """Express the Gaussian smoothing of an image of height h along y as a matrix.

    With `thin`, the filter saves time by skipping the odd rows and doubling the weights of the even
    rows. That gives nearly the same result if the image is already smooth. It is inaccurate near
    the top and bottom edge, so all rows are read there, and the odd rows' weights fade out
    gradually towards the interior.

    Returns:
        The indices of the rows that the filter reads, (m,); their weights, (h, m); and for each
        output row the range of its weights that are not zero, (h, 2).
    """
    taps, y = spatial_taps(variance), np.arange(h)
    weights = np.zeros((h, h))
    for offset in range(1 - len(taps), len(taps)):
        weights[y, (y + offset).clip(0, h - 1)] += taps[abs(offset)]
    if thin:
        ramp = np.cumsum([0, *(comb(RAMP, i) for i in range(RAMP + 1))]) / 2**RAMP
        weights *= 1 + (-1) ** y * ramp.take(y, mode="clip") * ramp.take(y[::-1], mode="clip")
    rows = np.flatnonzero(weights.any(axis=0))
    used = weights[:, rows] > 0
    spans = np.column_stack([used.argmax(axis=1), len(rows) - used[:, ::-1].argmax(axis=1)])
    return rows, weights[:, rows].astype(np.float32), spans


@inline
def unfold(taps: np.ndarray) -> np.ndarray:
    """Build a whole symmetric filter from its right half.

    Zeros are appended up to a length of 24, because the function `slide`, which applies the filter,
    always reads that many weights.
    """
    whole = np.zeros(max(2 * len(taps) - 1, 3 * LANES), np.float32)
    for k in range(len(taps)):
        whole[len(taps) - 1 - k] = whole[len(taps) - 1 + k] = taps[k]
    return whole


@inline
def slide(line: np.ndarray, first: int, taps: np.ndarray, out: np.ndarray, at: int, n: int) -> None:
    """Filter a row of pixels with a kernel, and write n results to `out` from index `at` on.

    out[at + x] = sum over k of taps[k] line[first + x + k]. Reading from memory limits the speed,
    so five SIMD vectors of eight results are computed together. The weights k, k + 8 and k + 16 are
    applied together too, because they multiply mostly the same vectors of pixels.
    """
    if n < 5 * LANES:
        for x in range(n):
            out[at + x] = (taps * line[first + x : first + x + len(taps)]).sum()
        return
    for start in range(0, n, 5 * LANES):
        x = min(start, n - 5 * LANES)
        a = b = c = d = e = splat(0)
        for k in range(LANES):
            i, p, q, r = first + x + k, taps[k], taps[k + LANES], taps[k + 2 * LANES]
            v = _seven(line, i)
            a += p * v[0] + q * v[1] + r * v[2]
            b += p * v[1] + q * v[2] + r * v[3]
            c += p * v[2] + q * v[3] + r * v[4]
            d += p * v[3] + q * v[4] + r * v[5]
            e += p * v[4] + q * v[5] + r * v[6]
        for k in range(3 * LANES, len(taps)):
            p, v = taps[k], _seven(line, first + x + k - 2 * LANES)
            a, b, c, d, e = a + p * v[2], b + p * v[3], c + p * v[4], d + p * v[5], e + p * v[6]
        for j, total in enumerate((a, b, c, d, e)):
            store(out, (at + x + j * LANES,), total)


@inline
def _seven(line: np.ndarray, i: int) -> tuple[Vector, ...]:
    """Load seven SIMD vectors that lie back to back in a row, beginning at index i."""
    return (
        load(line, (i,)),
        load(line, (i + LANES,)),
        load(line, (i + 2 * LANES,)),
        load(line, (i + 3 * LANES,)),
        load(line, (i + 4 * LANES,)),
        load(line, (i + 5 * LANES,)),
        load(line, (i + 6 * LANES,)),
    )


@inline
def four_sums(weights: np.ndarray, source: np.ndarray, out: np.ndarray) -> None:
    """Compute the matrix product out = weights @ source, where `weights` has four rows.

    The four rows are computed together, so that each value of `source` is read only once.
    """
    n, band = source.shape[1], weights.T.copy()
    for start in range(0, n, 2 * LANES):
        p, q = within(start, n), within(start + LANES, n)
        a = b = c = d = e = f = g = h = splat(0)
        for j in range(len(source)):
            left, right = load(source, (j, p)), load(source, (j, q))
            a, b = a + band[j, 0] * left, b + band[j, 0] * right
            c, d = c + band[j, 1] * left, d + band[j, 1] * right
            e, f = e + band[j, 2] * left, f + band[j, 2] * right
            g, h = g + band[j, 3] * left, h + band[j, 3] * right
        for i, (left, right) in enumerate(((a, b), (c, d), (e, f), (g, h))):
            store(out, (i, p), left)
            store(out, (i, q), right)


@inline
def weigh(
    source: np.ndarray, places: np.ndarray, taps: np.ndarray, out: np.ndarray, at: int, n: int
) -> None:
    """Apply a symmetric filter across shifted copies of a flat array, and write n results.

    out[at + x] = sum over k of taps[|k|] source[places[radius + k] + x], for k from -radius to
    radius, where radius = len(taps) - 1. `places` holds the index at which each shifted copy
    begins, so the filter can run along a row, down a column or through time. Four SIMD vectors are
    computed together, since each sum must wait for its previous addition.
    """
    radius = len(taps) - 1
    for start in range(0, n, 4 * LANES):
        p, q = within(start, n), within(start + LANES, n)
        r, s = within(start + 2 * LANES, n), within(start + 3 * LANES, n)
        i, tap = places[radius], taps[0]
        a, b = tap * load(source, (i + p,)), tap * load(source, (i + q,))
        c, d = tap * load(source, (i + r,)), tap * load(source, (i + s,))
        for k in range(1, radius + 1):
            i, j, tap = places[np.uint64(radius - k)], places[np.uint64(radius + k)], taps[k]
            a += tap * (load(source, (i + p,)) + load(source, (j + p,)))
            b += tap * (load(source, (i + q,)) + load(source, (j + q,)))
            c += tap * (load(source, (i + r,)) + load(source, (j + r,)))
            d += tap * (load(source, (i + s,)) + load(source, (j + s,)))
        store(out, (at + p,), a)
        store(out, (at + q,), b)
        store(out, (at + r,), c)
        store(out, (at + s,), d)


@kernel
def smooth_in_space(images: np.ndarray, taps: np.ndarray, out: np.ndarray) -> None:
    """Smooth each image with a separable Gaussian filter, and write the result to `out`.

    Args:
        images: (n, h, w) float32.
        taps: the right half of the filter.
        out: (n, h + 2 margin, w + 2 margin). The margin is filled with the edge values.
    """
    (n, h, w), (_, height, width) = images.shape, out.shape
    radius, margin = len(taps) - 1, (width - w) // 2
    row = np.zeros((2, w + 2 * radius), np.float32)  # the second is there for `slide` to read
    source, line, target = images.reshape(-1), row.reshape(-1), out.reshape(-1)
    along, down = unfold(taps), np.empty(2 * radius + 1, np.int64)
    for i in range(n):
        for y in range(height):
            centre = min(max(y - margin, 0), h - 1)
            for k in range(len(down)):
                down[k] = (i * h + min(max(centre + k - radius, 0), h - 1)) * w
            weigh(source, down, taps, line, radius, w)
            replicate_ends(row[:1], radius)
            slide(line, 0, along, target, (i * height + y) * width + margin, w)
        replicate_ends(out[i], margin)


@kernel
def smooth_in_time(frames: np.ndarray, taps: np.ndarray, out: np.ndarray) -> None:
    """Smooth frames with a Gaussian filter along time, and write the result to `out`.

    Args:
        frames: (n, h, w) float32.
        taps: the right half of the filter, with radius + 1 values.
        out: (n - 2 radius, h, w).
    """
    size, span = frames[0].size, 2 * len(taps) - 1
    source, target, places = frames.reshape(-1), out.reshape(-1), np.empty(span, np.int64)
    piece = min(PIECE, size)
    for start in range(0, size, piece):  # a piece at a time, so that its history stays in the cache
        at = min(start, size - piece)
        for t in range(len(out)):
            for k in range(span):
                places[k] = (t + k) * size + at
            weigh(source, places, taps, target, t * size + at, piece)
