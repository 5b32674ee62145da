"""The Harris3D detector: local maxima of H = det M - k trace(M)^3."""

import numpy as np
from numpy import float32

from actionwords.features.stip.gaussian import smooth_in_space, spatial_taps, temporal_taps, weigh
from actionwords.jit import inline, kernel
from actionwords.simd import LANES, Vector, load, store, within

BORDER = 5


class Room:
    """Named float32 work arrays that are used again: fresh memory costs as much as filling it."""

    def __init__(self) -> None:
        self._arrays: dict[str, np.ndarray] = {}

    def __call__(self, name: str, *shape: int) -> np.ndarray:
        if len(self._arrays.get(name, ())) < (size := int(np.prod(shape))):
            self._arrays[name] = np.empty(size, float32)
        return self._arrays[name][:size].reshape(shape)


def response(smoothed: np.ndarray, sigma2: float, tau2: float, k: float, room: Room) -> np.ndarray:
    """H, where M holds the gradient's products, smoothed with variances 2 sigma2 and 2 tau2.

    Args:
        smoothed: (n, h + 2, w + 2), the video L at those scales, with a margin.

    Returns:
        (n - 2 - 2 r, h, w), with r the radius of the second temporal kernel.
    """
    in_space, in_time = spatial_taps(2 * sigma2), temporal_taps(2 * tau2)
    n, h, w = np.subtract(smoothed.shape, (2 * len(in_time), 2, 2))
    products, m, out = room("products", n, 6, h, w), room("m", 6, h, w), room("response", n, h, w)
    # The original's Sobel filter is not normalised, so space counts four times as much as time.
    _products(smoothed, float32(np.sqrt(sigma2) / 2), float32(np.sqrt(tau2) / 2), in_time, products)
    for planes, frame in zip(products, out, strict=True):
        smooth_in_space(planes, in_space, m)
        _harris(m, float32(k), frame)
    return out


@inline
def sobel(video: np.ndarray, t: int, y: int, x: int) -> tuple[Vector, Vector]:
    """Unnormalised derivatives along x and y, from pixel (x, y) on, of a video with a margin."""
    falling = load(video, (t, y + 2, x + 2)) - load(video, (t, y, x))
    rising = load(video, (t, y, x + 2)) - load(video, (t, y + 2, x))
    across = load(video, (t, y + 1, x + 2)) - load(video, (t, y + 1, x))
    down = load(video, (t, y + 2, x + 1)) - load(video, (t, y, x + 1))
    return falling + rising + 2 * across, falling - rising + 2 * down


@kernel
def _products(
    video: np.ndarray, spatial: float32, temporal: float32, taps: np.ndarray, out: np.ndarray
) -> None:
    """Write (frames, 6, h, w): xx, yy, tt, xy, xt and yt, smoothed in time."""
    n, h, w = video.shape[0] - 2, video.shape[1] - 2, video.shape[2] - 2
    span = 2 * len(taps) - 1
    ring = np.empty((span, 6, w), float32)
    source, target, places = ring.reshape(-1), out.reshape(-1), np.empty(span, np.int64)
    for y in range(h):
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
                    weigh(source, places, taps, target, ((done * 6 + c) * h + y) * w, w)


@kernel
def _harris(m: np.ndarray, k: float32, out: np.ndarray) -> None:
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            xx, yy, tt, xy, xt, yt = (
                m[0, y, x],
                m[1, y, x],
                m[2, y, x],
                m[3, y, x],
                m[4, y, x],
                m[5, y, x],
            )
            determinant = (
                xx * (yy * tt - yt * yt) - xy * (xy * tt - yt * xt) + xt * (xy * yt - yy * xt)
            )
            trace = xx + yy + tt
            out[y, x] = determinant - k * trace * trace * trace


@kernel
def maxima(strength: np.ndarray, threshold: float) -> np.ndarray:
    """(n, 3): t, y and x of values above the threshold and all 26 neighbours, off the BORDER.

    The first and last frame of strength, (frames, h, w), are only neighbours: t = 0 is the second.
    """
    n, h, w = strength.shape
    found = []
    for t in range(1, n - 1):
        for y in range(BORDER, h - BORDER):
            for x in range(BORDER, w - BORDER):
                value = strength[t, y, x]
                if (
                    value > threshold
                    and value > strength[t, y, x - 1]
                    and value > strength[t, y, x + 1]
                ):
                    rivals = 0
                    for i in range(27):
                        rivals += (
                            strength[t + i // 9 - 1, y + i // 3 % 3 - 1, x + i % 3 - 1] >= value
                        )
                    if rivals == 1:
                        found.append((t - 1, y, x))
    return np.array(found, np.int64) if found else np.empty((0, 3), np.int64)
