"""The trajectories' variant of Farneback's optical flow.

It differs from OpenCV's in that every level's flow is kept, and is median-filtered
before it starts the next level.
"""

import cv2
import numpy as np
from numpy import float32, int32

from actionwords.features.borders import replicate_ends
from actionwords.features.idt.median import median5
from actionwords.jit import inline, kernel
from actionwords.simd import LANES, Vector, load, maximum, store, transpose, within

ITERATIONS = 2
RADIUS = 5
_gauss = np.exp(-(np.arange(RADIUS + 1) ** 2) / (2 * 1.5**2))
WINDOW = (_gauss / (2 * _gauss.sum() - _gauss[0])).astype(float32)
DAMPING = np.array([0.14, 0.14, 0.4472, 0.4472, 0.4472, 1], float32)  # by distance from an edge
REGULARISER = float32(1e-3)
ROUNDING = np.finfo(float32).eps
RING = 16  # rows kept for the vertical blur: a power of two above 2 * RADIUS

# What each frame's coefficients add to ((b - b') / 2, the diagonal of A, its off-diagonal).
FIRST = np.array([0.5, 0.5, 0.5, 0.5, 0.25, 0, 0, 0], float32)
SECOND = np.array([-0.5, -0.5, 0.5, 0.5, 0.25, 0, 0, 0], float32)
FIRST_ALONE = np.array([0.5, 0.5, 1, 1, 0.5, 0, 0, 0], float32)  # where the flow leaves the image


def pyramid_flow(first: list[np.ndarray], second: list[np.ndarray]) -> list[np.ndarray]:
    """Flow at every level, from coarse to fine.

    Args:
        first, second: the two frames' polynomial expansions, (h, w, 5) a level, finest first.

    Returns:
        (2, h, w) a level: u and v, in that level's pixels, on the first frame's grid.
    """
    flows: list[np.ndarray] = []
    for a, b in zip(reversed(first), reversed(second), strict=True):
        h, w, _ = a.shape
        if flows:
            flow = np.empty((2, h, w), float32)
            for coarse, fine in zip(flows[-1] * float32(np.sqrt(2)), flow, strict=True):
                cv2.resize(coarse, (w, h), dst=fine)
        else:
            flow = np.zeros((2, h, w), float32)
        for _ in range(ITERATIONS):
            refine(a, b, flow)
        flows.append(np.empty_like(flow))
        median5(flow[0], flows[-1][0])
        median5(flow[1], flows[-1][1])
    return flows[::-1]


@kernel
def refine(first: np.ndarray, second: np.ndarray, flow: np.ndarray) -> None:
    """One iteration, in place: solve G d = h under a Gaussian window (Farneback 2003, Eq. 13).

    Rows pass through a small ring, so that the five planes of G and h never leave the cache.
    Row y of the flow is written only after the last row that needs its old value.
    """
    h, w, _ = first.shape
    first_flat, second_flat = first.reshape(-1), second.reshape(-1)
    damping = np.array([_damping(x, w) for x in range(w)], float32)
    sources, weights = np.empty(w, int32), np.empty((4, w), float32)
    means = np.empty(w * LANES, float32)
    terms = np.empty((5, w + 2 * RADIUS), float32)
    ring = np.empty((RING, 5, w), float32)
    for y in range(h + RADIUS):
        if y < h:
            _follow_flow(flow, y, sources, weights)
            _mean_coefficients(first_flat, second_flat, y, sources, weights, means)
            _form_terms(means, flow, y, damping, terms)
            _blur_row(terms, ring, y % RING)
        if y >= RADIUS:
            _solve_row(ring, y - RADIUS, flow)


@inline
def _damping(i: int, n: int) -> float:
    return DAMPING[min(i, 5)] * DAMPING[min(n - 1 - i, 5)]


@inline
def _follow_flow(flow: np.ndarray, y: int, sources: np.ndarray, weights: np.ndarray) -> None:
    """The pixel above and left of (x + u, y + v), or -1 outside, and four bilinear weights."""
    _, h, w = flow.shape
    for x in range(w):
        px, py = float32(int32(x)) + flow[0, y, x], float32(y) + flow[1, y, x]
        inside = (px >= 0) & (px < float32(w - 1)) & (py >= 0) & (py < float32(h - 1))
        left, top = np.floor(px if inside else float32(-1)), np.floor(py if inside else float32(0))
        sources[x] = int32(top) * w + int32(left)
        fx, fy = px - left, py - top
        weights[0, x] = (float32(1) - fx) * (float32(1) - fy)
        weights[1, x], weights[2, x], weights[3, x] = fx - fx * fy, fy - fx * fy, fx * fy


@inline
def _mean_coefficients(
    first: np.ndarray,
    second: np.ndarray,
    y: int,
    sources: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> None:
    """Combine row y of the first expansion with the second where the flow points; all flat."""
    w = len(sources)
    for x in range(w):
        own, i = load(first, (5 * (y * w + x),)), 5 * sources[x]
        if i < 0:
            mean = own * load(FIRST_ALONE, (0,))
        else:
            moved = weights[0, x] * load(second, (i,)) + weights[1, x] * load(second, (i + 5,))
            moved += weights[2, x] * load(second, (i + 5 * w,))
            moved += weights[3, x] * load(second, (i + 5 * w + 5,))
            mean = own * load(FIRST, (0,)) + moved * load(SECOND, (0,))
        store(out, (LANES * x,), mean)


@inline
def _form_terms(
    means: np.ndarray, flow: np.ndarray, y: int, damping: np.ndarray, terms: np.ndarray
) -> None:
    """G = A'A and h = A'e, where A = [[p, r], [r, q]] and e = (b - b') / 2 + A d."""
    _, h, w = flow.shape
    for start in range(0, w, LANES):
        x = within(start, w)
        e_x, e_y, p, q, r, _, _, _ = transpose(_four(means, x) + _four(means, x + 4))
        u, v = load(flow, (0, y, x)), load(flow, (1, y, x))
        e_x, e_y = e_x + p * u + r * v, e_y + r * u + q * v
        weight = load(damping, (x,)) * _damping(y, h)
        weight *= weight
        store(terms, (0, x + RADIUS), weight * (p * p + r * r))
        store(terms, (1, x + RADIUS), weight * (q * q + r * r))
        store(terms, (2, x + RADIUS), weight * r * (p + q))
        store(terms, (3, x + RADIUS), weight * (p * e_x + r * e_y))
        store(terms, (4, x + RADIUS), weight * (r * e_x + q * e_y))


@inline
def _four(flat: np.ndarray, pixel: int) -> tuple[Vector, ...]:
    i = LANES * pixel
    return load(flat, (i,)), load(flat, (i + 8,)), load(flat, (i + 16,)), load(flat, (i + 24,))


@inline
def _blur_row(terms: np.ndarray, ring: np.ndarray, slot: int) -> None:
    w = ring.shape[2]
    replicate_ends(terms, RADIUS)
    for c in range(5):
        for start in range(0, w, LANES):
            x = within(start, w) + RADIUS
            total = WINDOW[0] * load(terms, (c, x))
            for k in range(1, RADIUS + 1):
                total += WINDOW[k] * (load(terms, (c, x - k)) + load(terms, (c, x + k)))
            store(ring, (slot, c, x - RADIUS), total)


@inline
def _blur_column(ring: np.ndarray, c: int, y: int, h: int, x: int) -> Vector:
    total = WINDOW[0] * load(ring, (y % RING, c, x))
    for k in range(1, RADIUS + 1):
        above, below = max(y - k, 0) % RING, min(y + k, h - 1) % RING
        total += WINDOW[k] * (load(ring, (above, c, x)) + load(ring, (below, c, x)))
    return total


@inline
def _solve_row(ring: np.ndarray, y: int, flow: np.ndarray) -> None:
    _, h, w = flow.shape
    for start in range(0, w, LANES):
        x = within(start, w)
        g_xx, g_yy = _blur_column(ring, 0, y, h, x), _blur_column(ring, 1, y, h, x)
        g_xy = _blur_column(ring, 2, y, h, x)
        h_x, h_y = _blur_column(ring, 3, y, h, x), _blur_column(ring, 4, y, h, x)
        # Along a straight edge the determinant is all rounding error, and must not vanish.
        determinant = maximum(g_xx * g_yy - g_xy * g_xy, ROUNDING * g_xx * g_yy)
        inverse = 1 / (determinant + REGULARISER)
        store(flow, (0, y, x), (g_yy * h_x - g_xy * h_y) * inverse)
        store(flow, (1, y, x), (g_xx * h_y - g_xy * h_x) * inverse)
