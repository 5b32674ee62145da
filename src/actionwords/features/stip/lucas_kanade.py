"""Pyramidal Lucas-Kanade flow (Bouguet 2000), with one iteration at each level.

The original STIP program calls OpenCV's calcOpticalFlowPyrLK. This module rounds in the same way,
but is faster, because OpenCV's code is not vectorised for windows as small as ours.
"""

import cv2
import numpy as np
from numpy import float32

from actionwords.compiled.jit import inline, kernel
from actionwords.compiled.simd import LANES, Vector, floor, load, splat, store, transpose

LEVELS = 4
WEIGHT = float32(2**14)  # bilinear weights are whole numbers with this sum
LEAST_EIGENVALUE = float32(1e-4)


def pyramid(frame: np.ndarray, window: int) -> list[np.ndarray]:
    """Build the image pyramid of a uint8 frame, with the finest level first.

    Each level is a (3, h, w) array that holds the padded image and its x and y derivatives.
    """
    levels = [frame]
    while len(levels) < LEVELS and (min(levels[-1].shape) + 1) // 2 > window:
        levels.append(cv2.pyrDown(levels[-1]))
    margin, reflect = window + 1, cv2.BORDER_REFLECT_101
    borders = margin, margin, margin, margin + LANES
    return [_planes(cv2.copyMakeBorder(level, *borders, reflect), margin) for level in levels]


def follow(
    earlier: list[np.ndarray], later: list[np.ndarray], start: np.ndarray, window: int
) -> np.ndarray:
    """Track points from one frame to the next, given the image pyramids of both frames.

    Args:
        start: (n, 2), the x and y of the points in the earlier frame.

    Returns:
        (n, 2) float32, the positions of the points in the later frame.
    """
    end = start / float32(2 ** len(earlier))
    for level in reversed(range(len(earlier))):
        end *= 2
        _improve(earlier[level], later[level], start / float32(2**level), end, window)
    return end


@kernel
def _planes(padded: np.ndarray, margin: int) -> np.ndarray:
    """Stack a padded image with its Scharr derivatives along x and y, as (3, h, w) float32.

    The derivatives are zero in the margin.
    """
    h, w = padded.shape
    out = np.zeros((3, h, w), float32)
    for y in range(h):
        for x in range(w):
            out[0, y, x] = padded[y, x]
    for y in range(margin, h - margin):
        for x in range(margin, w - margin - LANES, LANES):
            falling = load(out, (0, y + 1, x + 1)) - load(out, (0, y - 1, x - 1))
            rising = load(out, (0, y - 1, x + 1)) - load(out, (0, y + 1, x - 1))
            across = load(out, (0, y, x + 1)) - load(out, (0, y, x - 1))
            down = load(out, (0, y + 1, x)) - load(out, (0, y - 1, x))
            store(out, (1, y, x), 3 * (falling + rising) + 10 * across)
            store(out, (2, y, x), 3 * (falling - rising) + 10 * down)
        store(out, (1, y, w - margin - LANES), splat(0))
        store(out, (2, y, w - margin - LANES), splat(0))
    return out


@kernel
def _improve(
    earlier: np.ndarray, later: np.ndarray, start: np.ndarray, end: np.ndarray, window: int
) -> None:
    """Refine the tracked positions `end` by one Lucas-Kanade iteration, in place.

    Each position moves by the d that solves (sum g g') d = -sum g (J - I) over the square of
    `window` pixels around it. I and J are the earlier and the later image, and g is the gradient of
    I.
    """
    (_, h, w), margin, half = earlier.shape, window + 1, float32((window - 1) / 2)
    lanes = (np.arange(window + LANES) < window).astype(float32)
    sums = np.empty(LANES, float32)
    for i in range(len(start)):
        x0, y0, start_weights = _corner(start[i, 0] - half, start[i, 1] - half, margin)
        x1, y1, end_weights = _corner(end[i, 0] - half, end[i, 1] - half, margin)
        if (
            min(x0, y0, x1, y1) < 1
            or max(x0, x1) >= w - margin - LANES
            or max(y0, y1) >= h - margin
        ):
            continue
        xx = xy = yy = xt = yt = zero = splat(0)
        for x in range(0, window, LANES):
            used = load(lanes, (x,))
            for y in range(window):
                dx = used * _read(earlier, 1, y0 + y, x0 + x, start_weights, 1)
                dy = used * _read(earlier, 2, y0 + y, x0 + x, start_weights, 1)
                dt = _read(later, 0, y1 + y, x1 + x, end_weights, 32)
                dt -= _read(earlier, 0, y0 + y, x0 + x, start_weights, 32)
                xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
                xt, yt = xt + dx * dt, yt + dy * dt
        t = transpose((xx, xy, yy, xt, yt, zero, zero, zero))
        store(sums, (0,), (t[0] + t[1] + (t[2] + t[3]) + (t[4] + t[5] + (t[6] + t[7]))) * 2.0**-20)
        a, b, c, p, q = sums[0], sums[1], sums[2], sums[3], sums[4]
        determinant, gap = a * c - b * b, np.sqrt((a - c) * (a - c) + float32(4) * b * b)
        least = (a + c - gap) / float32(2 * window * window)
        if least >= LEAST_EIGENVALUE and determinant >= np.finfo(float32).eps:
            end[i, 0] += (b * q - c * p) / determinant
            end[i, 1] += (b * p - a * q) / determinant


@inline
def _corner(x: float32, y: float32, margin: int) -> tuple[int, int, tuple[float32, ...]]:
    """Find the pixel above and left of the point (x, y), and the four bilinear weights.

    The pixel's x and y are given in a copy of the image that has `margin` extra pixels on each
    side.
    """
    left, top, one = np.floor(x), np.floor(y), float32(1)
    fx, fy = x - left, y - top
    a, b = np.rint((one - fx) * (one - fy) * WEIGHT), np.rint(fx * (one - fy) * WEIGHT)
    c = np.rint((one - fx) * fy * WEIGHT)
    weights = a / WEIGHT, b / WEIGHT, c / WEIGHT, (WEIGHT - a - b - c) / WEIGHT
    return int(left) + margin, int(top) + margin, weights


@inline
def _read(
    planes: np.ndarray, plane: int, y: int, x: int, weights: tuple[float32, ...], steps: int
) -> Vector:
    """Interpolate eight neighbouring pixels of one image plane bilinearly.

    The results are fixed-point numbers, as in OpenCV: they are multiplied by `steps`, the number of
    subdivisions of one grey level, and rounded to whole numbers.
    """
    upper = weights[0] * load(planes, (plane, y, x)) + weights[1] * load(planes, (plane, y, x + 1))
    lower = weights[2] * load(planes, (plane, y + 1, x))
    return floor((upper + lower + weights[3] * load(planes, (plane, y + 1, x + 1))) * steps + 0.5)
