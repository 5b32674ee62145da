"""Gaussian smoothing in space and in time. Borders replicate."""

import numpy as np

from actionwords.features.borders import replicate_ends
from actionwords.jit import inline, kernel
from actionwords.simd import LANES, load, store, within


def spatial_taps(variance: float) -> np.ndarray:
    """The right half of a kernel that reaches four standard deviations."""
    return _taps(variance, round(8 * np.sqrt(variance) + 1) // 2)


def temporal_taps(variance: float) -> np.ndarray:
    """The right half of a kernel that reaches three."""
    return _taps(variance, int(3 * np.sqrt(variance)))


def _taps(variance: float, radius: int) -> np.ndarray:
    half = np.exp(-(np.arange(radius + 1) ** 2) / (2 * variance))
    return (half / (2 * half.sum() - 1)).astype(np.float32)


@inline
def weigh(
    source: np.ndarray, places: np.ndarray, taps: np.ndarray, out: np.ndarray, at: int, n: int
) -> None:
    """out[at + x] = sum over k of taps[|k|] source[places[radius + k] + x], for x below n.

    Arrays are flat, so `places` can step along a row, down a column or through time. Four
    vectors go together, since each sum must wait for its last addition.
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
    """(n, h, w) float32 into (n, h + 2 margin, w + 2 margin), whose margin repeats the edge."""
    (n, h, w), (_, height, width) = images.shape, out.shape
    radius, margin = len(taps) - 1, (width - w) // 2
    row = np.empty((1, w + 2 * radius), np.float32)
    source, line, target = images.reshape(-1), row.reshape(-1), out.reshape(-1)
    along, down = np.arange(2 * radius + 1), np.empty(2 * radius + 1, np.int64)
    for i in range(n):
        for y in range(height):
            centre = min(max(y - margin, 0), h - 1)
            for k in range(len(down)):
                down[k] = (i * h + min(max(centre + k - radius, 0), h - 1)) * w
            weigh(source, down, taps, line, radius, w)
            replicate_ends(row, radius)
            weigh(line, along, taps, target, (i * height + y) * width + margin, w)
        replicate_ends(out[i], margin)


@kernel
def smooth_in_time(frames: np.ndarray, taps: np.ndarray, out: np.ndarray) -> None:
    """(n, h, w) float32 into (n - 2 radius, h, w)."""
    _, h, w = frames.shape
    span = 2 * len(taps) - 1
    source, target, places = frames.reshape(-1), out.reshape(-1), np.empty(span, np.int64)
    for y in range(h):  # a row at a time, so that its history stays in the cache
        for t in range(len(out)):
            for k in range(span):
                places[k] = ((t + k) * h + y) * w
            weigh(source, places, taps, target, (t * h + y) * w, w)
