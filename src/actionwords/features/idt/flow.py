"""The variant of Farneback's optical flow that dense trajectories use.

It differs from OpenCV's version in two ways. The flow of every pyramid level is kept, and it is
median-filtered before it initialises the next finer level.
"""

import cv2
import numpy as np
from numpy import float32, int32

from actionwords.compiled.jit import inline, kernel
from actionwords.compiled.simd import LANES, Vector, load, maximum, splat, store, transpose, within

ITERATIONS = 2
RADIUS = 5
_gauss = np.exp(-(np.arange(RADIUS + 1) ** 2) / (2 * 1.5**2))
WINDOW = (_gauss / (2 * _gauss.sum() - _gauss[0])).astype(float32)
DAMPING = np.array([0.14, 0.14, 0.4472, 0.4472, 0.4472, 1], float32)  # by distance from an edge
REGULARISER = float32(1e-3)
ROUNDING = np.finfo(float32).eps
ROOT_TWO = float32(np.sqrt(2))
ROWS = 4  # rows that are blurred vertically together, and so share their reads from memory
RING = 16  # rows in the ring buffer of that blur: a power of two, at least ROWS + 2 * RADIUS

# The second frame's b is subtracted from the first's, and its A is added.
SIGNS = np.array([-1, -1, 1, 1, 1, 0, 0, 0], float32)


def pyramid_flow(first: list[np.ndarray], second: list[np.ndarray]) -> list[np.ndarray]:
    """Compute the optical flow at every level of the pyramid, from coarse to fine.

    Args:
        first, second: the two frames' polynomial expansions, as one (h, w, 5) array for each
            level, with the finest level first.

    Returns:
        A (2, h, w) array for each level. It holds u and v in that level's pixels, on the first
        frame's grid.
    """
    flows: list[np.ndarray] = []
    for a, b in zip(reversed(first), reversed(second), strict=True):
        flow = (np.empty if flows else np.zeros)((2, *a.shape[:2]), float32)
        if flows:
            enlarge(flows[-1], flow)
        for _ in range(ITERATIONS):
            refine(a, b, flow)
        for component in flow:
            component[:] = cv2.medianBlur(component, 5)
        flows.append(flow)
    return flows[::-1]


@kernel
def enlarge(coarse: np.ndarray, fine: np.ndarray) -> None:
    """Upsample a pyramid level's optical flow, (2, h, w), into the next finer level's array.

    The flow is interpolated bilinearly, and multiplied by sqrt(2) because the pixels are smaller.
    """
    (_, h, w), (_, height, width) = coarse.shape, fine.shape
    lefts, across = _between(w, width)
    tops, down = _between(h, height)
    wide = np.empty((h, width), float32)
    for c in range(2):
        for y in range(h):
            for x in range(width):
                left = coarse[c, y, lefts[x]]
                wide[y, x] = left + across[x] * (coarse[c, y, lefts[x] + np.uint32(1)] - left)
        for y in range(height):
            upper, lower = ROOT_TWO * (1 - down[y]), ROOT_TWO * down[y]
            for start in range(0, width, LANES):
                x = within(start, width)
                mixed = upper * load(wide, (tops[y], x)) + lower * load(wide, (tops[y] + 1, x))
                store(fine, (c, y, x), mixed)


@inline
def _between(coarse: int, fine: int) -> tuple[np.ndarray, np.ndarray]:
    """Compute the indices and weights for linear interpolation from a coarse to a fine row.

    Returns:
        For each fine pixel, the index of the coarse pixel before it, and the weight of the coarse
        pixel after it.
    """
    before, share = np.empty(fine, np.uint32), np.empty(fine, float32)
    for i in range(fine):
        place = min(max((i + 0.5) * (coarse / fine) - 0.5, 0), coarse - 1)
        before[i] = min(int(place), coarse - 2)
        share[i] = place - before[i]
    return before, share


@kernel
def refine(first: np.ndarray, second: np.ndarray, flow: np.ndarray) -> None:
    """Improve the optical flow between two polynomial expansions by one iteration, in place.

    The iteration solves G d = h for the displacement d under a Gaussian window (Farneback 2003, Eq.
    13). Rows pass through a small ring buffer, so that the five planes of G and h never leave the
    processor's cache. Row y of the flow is written only after the last row that needs its old
    value.
    """
    h, w, _ = first.shape
    first_flat, second_flat = first.reshape(-1), second.reshape(-1)
    damping = np.array([_damping(x, w) for x in range(w)], float32)
    sources, weights = np.empty(w, int32), np.empty((4, w), float32)
    pitch = -(-w // LANES) * LANES
    terms = np.zeros((5, pitch + 2 * LANES), float32)
    ring, blurred = np.empty((RING, 5 * pitch), float32), np.empty((ROWS, 5 * pitch), float32)
    for top in range(0, h, ROWS):
        for y in range(top + RADIUS if top else 0, min(top + ROWS + RADIUS, h)):
            _follow_flow(flow, y, sources, weights)
            _form_terms(first_flat, second_flat, flow, y, sources, weights, damping, terms)
            _blur_row(terms, w, ring, y % RING)
        _blur_columns(ring, top, h, blurred)
        for y in range(top, min(top + ROWS, h)):
            _solve_row(blurred, y - top, y, flow)


@inline
def _damping(i: int, n: int) -> float:
    """Return the weight of pixel i of n in estimating optical flow. It is lower near the edges."""
    return DAMPING[min(i, 5)] * DAMPING[min(n - 1 - i, 5)]


@inline
def _follow_flow(flow: np.ndarray, y: int, sources: np.ndarray, weights: np.ndarray) -> None:
    """Find where the optical flow (u, v) takes each pixel of row y in the next frame.

    The results let the caller interpolate the next frame's polynomial coefficients at those points.

    Args:
        sources: (w,), receives the index of the pixel above and left of (x + u, y + v), in a flat
            array with five coefficients for each pixel.
        weights: (4, w), receives the bilinear weights. They are zero where the flow leaves the
            image.
    """
    _, h, w = flow.shape
    zero, one = float32(0), float32(1)
    for x in range(w):
        px, py = float32(int32(x)) + flow[0, y, x], float32(y) + flow[1, y, x]
        inside = (px >= 0) & (px < float32(w - 1)) & (py >= 0) & (py < float32(h - 1))
        px, py, whole = (px if inside else zero), (py if inside else zero), one if inside else zero
        left, top = np.floor(px), np.floor(py)
        sources[x] = int32(top) * int32(5 * w) + int32(left) * 5
        fx, fy = px - left, py - top
        weights[0, x], weights[1, x] = (whole - fx) * (one - fy), fx - fx * fy
        weights[2, x], weights[3, x] = fy - fx * fy, fx * fy


@inline
def _form_terms(
    first: np.ndarray,
    second: np.ndarray,
    flow: np.ndarray,
    y: int,
    sources: np.ndarray,
    weights: np.ndarray,
    damping: np.ndarray,
    terms: np.ndarray,
) -> None:
    """Compute G and h of Farneback's optical flow equation G d = h, for the pixels of row y.

    Around a pixel, each frame is approximated by a quadratic polynomial. A = [[p, r], [r, q]] is
    the mean of the two frames' quadratic coefficients, and b1 and b2 are their linear ones. Then G
    = A^T A and h = A^T e, where e = (b1 - b2) / 2 + A d and d is the current estimate of the flow.
    Where the flow leaves the image, A comes from the first frame alone.
    """
    _, h, w = flow.shape
    signs, below = load(SIGNS, (0,)), second[5 * w :]

    def both(at: int) -> Vector:
        x = np.uint64(at)
        i = np.int64(sources[x])
        moved = weights[0, x] * load(second, (i,)) + weights[1, x] * load(second, (i + 5,))
        moved = moved + weights[2, x] * load(below, (i,)) + weights[3, x] * load(below, (i + 5,))
        return load(first, (5 * (y * w + at),)) + signs * moved

    for start in range(0, w, LANES):
        x = within(start, w)
        left = both(x), both(x + 1), both(x + 2), both(x + 3)
        right = both(x + 4), both(x + 5), both(x + 6), both(x + 7)
        e_x, e_y, p, q, r, _, _, _ = transpose(left + right)
        inside = load(weights, (0, x)) + load(weights, (1, x))
        share = 1 - 0.5 * (inside + load(weights, (2, x)) + load(weights, (3, x)))
        e_x, e_y, p, q, r = 0.5 * e_x, 0.5 * e_y, share * p, share * q, 0.5 * share * r
        u, v = load(flow, (0, y, x)), load(flow, (1, y, x))
        e_x, e_y = e_x + p * u + r * v, e_y + r * u + q * v
        weight = load(damping, (x,)) * _damping(y, h)
        weight *= weight
        store(terms, (0, x + LANES), weight * (p * p + r * r))
        store(terms, (1, x + LANES), weight * (q * q + r * r))
        store(terms, (2, x + LANES), weight * r * (p + q))
        store(terms, (3, x + LANES), weight * (p * e_x + r * e_y))
        store(terms, (4, x + LANES), weight * (r * e_x + q * e_y))


@inline
def _blur_row(terms: np.ndarray, w: int, ring: np.ndarray, slot: int) -> None:
    """Blur one image row of G and h horizontally, into a slot of a ring buffer of rows.

    G and h are the terms of Farneback's optical flow equation G d = h, and have five distinct
    values at each pixel. The five planes of these values lie side by side in the slot.
    """
    pitch = ring.shape[1] // 5
    for c in range(5):
        store(terms, (c, 0), splat(terms[c, LANES]))
        store(terms, (c, LANES + w), splat(terms[c, LANES + w - 1]))
    for c in range(5):
        for x in range(LANES, LANES + pitch, LANES):
            total = WINDOW[0] * load(terms, (c, x))
            for k in range(1, RADIUS + 1):
                total += WINDOW[k] * (load(terms, (c, x - k)) + load(terms, (c, x + k)))
            store(ring, (slot, c * pitch + x - LANES), total)


@inline
def _blur_columns(ring: np.ndarray, top: int, h: int, out: np.ndarray) -> None:
    """Blur a ring buffer of image rows vertically, giving four output rows from row `top` on."""
    for x in range(0, ring.shape[1], LANES):
        y = top - RADIUS
        rows = _seven_rows(ring, y, h, x) + _seven_rows(ring, y + 7, h, x)
        store(out, (0, x), _weigh(rows[:11]))
        store(out, (1, x), _weigh(rows[1:12]))
        store(out, (2, x), _weigh(rows[2:13]))
        store(out, (3, x), _weigh(rows[3:]))


@inline
def _seven_rows(ring: np.ndarray, top: int, h: int, x: int) -> tuple[Vector, ...]:
    """Load a SIMD vector at column x from each of seven consecutive rows of a ring buffer."""

    def row(i: int) -> Vector:
        return load(ring, (min(max(top + i, 0), h - 1) & (RING - 1), x))

    return row(0), row(1), row(2), row(3), row(4), row(5), row(6)


@inline
def _weigh(rows: tuple[Vector, ...]) -> Vector:
    """Sum the SIMD vectors of eleven consecutive image rows, weighted by a Gaussian window."""
    total = WINDOW[0] * rows[5] + WINDOW[1] * (rows[4] + rows[6]) + WINDOW[2] * (rows[3] + rows[7])
    total += WINDOW[3] * (rows[2] + rows[8])
    return total + WINDOW[4] * (rows[1] + rows[9]) + WINDOW[5] * (rows[0] + rows[10])


@inline
def _solve_row(blurred: np.ndarray, row: int, y: int, flow: np.ndarray) -> None:
    """Solve Farneback's equation G d = h for the flow d at each pixel of row y, into `flow`."""
    w, pitch = flow.shape[2], blurred.shape[1] // 5
    for start in range(0, w, LANES):
        x = within(start, w)
        g_xx, g_yy = load(blurred, (row, x)), load(blurred, (row, pitch + x))
        g_xy = load(blurred, (row, 2 * pitch + x))
        h_x, h_y = load(blurred, (row, 3 * pitch + x)), load(blurred, (row, 4 * pitch + x))
        # Along a straight edge the determinant is all rounding error, and must not vanish.
        determinant = maximum(g_xx * g_yy - g_xy * g_xy, ROUNDING * g_xx * g_yy)
        inverse = 1 / (determinant + REGULARISER)
        store(flow, (0, y, x), (g_yy * h_x - g_xy * h_y) * inverse)
        store(flow, (1, y, x), (g_xx * h_y - g_xy * h_x) * inverse)
