"""The Harris3D detector, which finds local maxima of the response H = det M - k trace(M)^3.

M holds the smoothed products of the video's gradients along x, y and time, and k is a small
constant. The maxima are the space-time interest points.
"""

import numpy as np
from numpy import float32

from actionwords.compiled.jit import inline, kernel
from actionwords.compiled.simd import LANES, Vector, load, maximum, store, within
from actionwords.features.borders import replicate_ends
from actionwords.features.stip.gaussian import (
    column_filter,
    four_sums,
    slide,
    spatial_taps,
    temporal_taps,
    unfold,
    weigh,
)

BORDER = 5  # no interest point lies within this many pixels of the frame's edge
SMOOTH = 8  # from this sigma2 on, the gradient's products are smooth enough to skip every other row


class Room:
    """A pool of named float32 work arrays, which are reused from one call to the next.

    Reuse saves time, because allocating fresh memory costs as much as filling it.
    """

    def __init__(self) -> None:
        self._arrays: dict[str, np.ndarray] = {}

    def __call__(self, name: str, *shape: int) -> np.ndarray:
        """Return the work array of this name in the given shape, with arbitrary contents."""
        if len(self._arrays.get(name, ())) < (size := int(np.prod(shape))):
            # A vector that straddles two cache lines takes two loads.
            spare = np.empty(size + 16, float32)
            self._arrays[name] = spare[-spare.ctypes.data % 64 // 4 :]
        return self._arrays[name][:size].reshape(shape)


def response(smoothed: np.ndarray, sigma2: float, tau2: float, k: float, room: Room) -> np.ndarray:
    """Compute the Harris3D response H = det M - k trace(M)^3 at every voxel of a video.

    M holds the products of the space-time gradient, smoothed with the variances 2 sigma2 in space
    and 2 tau2 in time.

    Args:
        smoothed: (n, h + 2, w + 2), the video already smoothed with the variances sigma2 in space
            and tau2 in time, with a margin of one pixel.

    Returns:
        (n - 2 - 2 r, h, w), with r the radius of the Gaussian that smooths M in time.
    """
    in_space, in_time = spatial_taps(2 * sigma2), temporal_taps(2 * tau2)
    n, h, w = np.subtract(smoothed.shape, (2 * len(in_time), 2, 2))
    rows, weights, spans = column_filter(int(h), 2 * sigma2, thin=sigma2 >= SMOOTH)
    products, out = room("products", n, len(rows), 6 * w), room("response", n, h, w)
    # The original's Sobel filter is not normalised, so space counts four times as much as time.
    spatial, temporal = float32(np.sqrt(sigma2) / 2), float32(np.sqrt(tau2) / 2)
    _products(smoothed, rows, spatial, temporal, in_time, in_space, products)
    _harris(products, weights, spans, float32(k), out)
    return out


@inline
def sobel(video: np.ndarray, t: int, y: int, x: int) -> tuple[Vector, Vector]:
    """Compute the Sobel derivatives along x and y for eight pixels, beginning at (x, y).

    The derivatives are not normalised. The video must have a margin of one pixel.
    """
    falling = load(video, (t, y + 2, x + 2)) - load(video, (t, y, x))
    rising = load(video, (t, y, x + 2)) - load(video, (t, y + 2, x))
    across = load(video, (t, y + 1, x + 2)) - load(video, (t, y + 1, x))
    down = load(video, (t, y + 2, x + 1)) - load(video, (t, y, x + 1))
    return falling + rising + 2 * across, falling - rising + 2 * down


@kernel
def _products(
    video: np.ndarray,
    rows: np.ndarray,
    spatial: float32,
    temporal: float32,
    in_time: np.ndarray,
    in_space: np.ndarray,
    out: np.ndarray,
) -> None:
    """Compute the six products of the space-time gradient, smoothed in time and along x.

    `out` is (frames, rows, 6 w), and receives gx gx, gy gy, gt gt, gx gy, gx gt and gy gt side by
    side, where (gx, gy, gt) is the video's gradient along x, y and time.
    """
    n, w = video.shape[0] - 2, video.shape[2] - 2
    span, radius, whole = 2 * len(in_time) - 1, len(in_space) - 1, unfold(in_space)
    ring, lines = np.empty((span, 6, w), float32), np.zeros((7, w + 2 * radius), float32)
    # The seventh line is there for `slide` to read.
    source, middle, target = ring.reshape(-1), lines.reshape(-1), out.reshape(-1)
    places, pitch = np.empty(span, np.int64), lines.shape[1]
    for row, y in enumerate(rows):
        for t in range(n):
            slot = t % span
            for start in range(0, w, LANES):
                x = within(start, w)
                dx, dy = sobel(video, t + 1, y, x)
                dx, dy = spatial * dx, spatial * dy
                dt = temporal * (
                    load(video, (t + 2, y + 1, x + 1)) - load(video, (t, y + 1, x + 1))
                )
                store(ring, (slot, 0, x), dx * dx)
                store(ring, (slot, 1, x), dy * dy)
                store(ring, (slot, 2, x), dt * dt)
                store(ring, (slot, 3, x), dx * dy)
                store(ring, (slot, 4, x), dx * dt)
                store(ring, (slot, 5, x), dy * dt)
            done = t - span + 1
            if done >= 0:
                for c in range(6):
                    for k in range(span):
                        oldest = slot + 1 + k
                        places[k] = ((oldest - span if oldest >= span else oldest) * 6 + c) * w
                    weigh(source, places, in_time, middle, c * pitch + radius, w)
                replicate_ends(lines[:6], radius)
                for c in range(6):
                    at = ((done * len(rows) + row) * 6 + c) * w
                    slide(middle, c * pitch, whole, target, at, w)


@kernel
def _harris(
    products: np.ndarray, weights: np.ndarray, spans: np.ndarray, k: float32, out: np.ndarray
) -> None:
    """Write the Harris3D response det M - k trace(M)^3 to `out`.

    `products` holds the six distinct entries of M, the outer product of the space-time gradient
    with itself. They are already smoothed in time and along x, and are smoothed along y here.
    """
    n, h, w = out.shape
    m = np.empty((4, 6, w), float32)
    for t in range(n):
        for top in range(0, h, 4):
            y = min(top, h - 4)
            first, end = spans[y, 0], spans[y + 3, 1]
            four_sums(weights[y : y + 4, first:end], products[t, first:end], m.reshape(4, -1))
            for i in range(4):
                for start in range(0, w, LANES):
                    x = within(start, w)
                    xx, yy, tt = load(m, (i, 0, x)), load(m, (i, 1, x)), load(m, (i, 2, x))
                    xy, xt, yt = load(m, (i, 3, x)), load(m, (i, 4, x)), load(m, (i, 5, x))
                    determinant = (
                        xx * (yy * tt - yt * yt)
                        - xy * (xy * tt - yt * xt)
                        + xt * (xy * yt - yy * xt)
                    )
                    trace = xx + yy + tt
                    store(out, (t, y + i, x), determinant - k * trace * trace * trace)


@kernel
def maxima(strength: np.ndarray, threshold: float) -> np.ndarray:
    """Find the voxels whose response exceeds the threshold and all 26 neighbours.

    Voxels within BORDER pixels of the frame's edge are left out.

    Args:
        strength: (frames, h, w), the response. Its first and last frame serve only as neighbours.

    Returns:
        (n, 3), the t, y and x of each maximum, where t = 0 is the second frame of `strength`.
    """
    n, h, w = strength.shape
    peaks = []
    around = np.empty(w, float32)
    for t in range(1, n - 1):
        for y in range(BORDER, h - BORDER):
            # Four neighbours rule out nearly all, a vector at a time.
            for start in range(0, w - 2, LANES):
                x = within(start, w - 2) + 1
                beside = maximum(load(strength, (t, y, x - 1)), load(strength, (t, y, x + 1)))
                above = maximum(load(strength, (t, y - 1, x)), load(strength, (t, y + 1, x)))
                store(around, (x,), maximum(maximum(beside, above), threshold))
            for column in range(BORDER, w - BORDER):
                value = strength[t, y, np.uint64(column)]
                if value > around[np.uint64(column)]:
                    rivals = 0
                    for i in range(27):
                        dt, dy, dx = i // 9 - 1, i // 3 % 3 - 1, i % 3 - 1
                        rivals += strength[t + dt, y + dy, column + dx] >= value
                    if rivals == 1:
                        peaks.append((t - 1, y, column))
    return np.array(peaks, np.int64) if peaks else np.empty((0, 3), np.int64)
