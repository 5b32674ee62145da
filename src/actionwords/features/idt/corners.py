"""Shi and Tomasi's corner detector, which finds the textured points that can be tracked well."""

import numpy as np
from numpy import float32

from actionwords.compiled.jit import kernel
from actionwords.features.borders import mirror, mirror_ends

QUALITY = 0.001  # a corner must exceed this share of the greatest score in the image
SPACING = 3  # the least distance between two corners, in pixels


@kernel
def corner_score(image: np.ndarray) -> np.ndarray:
    """Compute Shi and Tomasi's corner score at every pixel of an image.

    The score is the smaller eigenvalue of the Sobel gradients' structure tensor over 3 x 3 pixels.

    Args:
        image: (h, w) uint8.

    Returns:
        (h, w) float32, up to a constant factor.
    """
    h, w = image.shape
    score = np.empty((h, w), float32)
    columns = np.empty((2, w + 2), float32)
    products = np.empty((3, w + 2), float32)
    ring = np.empty((4, 3, w), float32)
    for y in range(h + 1):
        if y < h:
            up, down = mirror(y - 1, h), mirror(y + 1, h)
            for x in range(w):
                above, here, below = (
                    float32(image[up, x]),
                    float32(image[y, x]),
                    float32(image[down, x]),
                )
                columns[0, x + 1], columns[1, x + 1] = above + here + here + below, below - above
            mirror_ends(columns, 1)
            for x in range(w):
                dx = columns[0, x + 2] - columns[0, x]
                dy = columns[1, x] + float32(2) * columns[1, x + 1] + columns[1, x + 2]
                products[0, x + 1], products[1, x + 1], products[2, x + 1] = (
                    dx * dx,
                    dy * dy,
                    dx * dy,
                )
            mirror_ends(products, 1)
            for c in range(3):
                for x in range(w):
                    ring[y & 3, c, x] = products[c, x] + products[c, x + 1] + products[c, x + 2]
        if y > 0:
            i, j, k = mirror(y - 2, h) & 3, (y - 1) & 3, mirror(y, h) & 3
            for x in range(w):
                xx = ring[i, 0, x] + ring[j, 0, x] + ring[k, 0, x]
                yy = ring[i, 1, x] + ring[j, 1, x] + ring[k, 1, x]
                xy = ring[i, 2, x] + ring[j, 2, x] + ring[k, 2, x]
                score[y - 1, x] = xx + yy - np.sqrt((xx - yy) ** 2 + float32(4) * xy * xy)
    return score


def strongest_corners(score: np.ndarray, allowed: np.ndarray, most: int) -> np.ndarray:
    """Find the strongest local maxima of a corner score, at least SPACING pixels apart.

    Args:
        score: (h, w) float32.
        allowed: (h, w) bool, where a corner may lie.

    Returns:
        (n, 2) int, the x and y of at most `most` corners, with the strongest first.
    """
    threshold = float32(QUALITY) * (score * allowed).max()
    places = np.flatnonzero(_peaks(score, threshold) & allowed)
    return _thin(places[np.argsort(-score.ravel()[places])], len(score), score.shape[1], most)


@kernel
def _peaks(score: np.ndarray, threshold: float32) -> np.ndarray:
    """Mark the pixels whose score exceeds the threshold and is the largest in its 3 x 3 window."""
    h, w = score.shape
    peaks = np.zeros((h, w), np.bool_)
    for y in range(h - 2):
        for x in range(w - 2):
            centre = score[y + 1, x + 1]
            peak = centre > threshold
            for i in range(3):
                for j in range(3):
                    peak &= centre >= score[y + i, x + j]
            peaks[y + 1, x + 1] = peak
    return peaks


@kernel
def _thin(places: np.ndarray, h: int, w: int, most: int) -> np.ndarray:
    """Accept corners in the given order, skipping any that is too near to an accepted one."""
    crowded = np.zeros((h + 2 * SPACING, w + 2 * SPACING), np.bool_)
    corners = np.empty((most, 2), np.int64)
    n = 0
    for place in places:
        y, x = divmod(place, w)
        if n < most and not crowded[y + SPACING, x + SPACING]:
            corners[n, 0], corners[n, 1] = x, y
            n += 1
            for i in range(1 - SPACING, SPACING):
                for j in range(1 - SPACING, SPACING):
                    crowded[y + SPACING + i, x + SPACING + j] |= i * i + j * j < SPACING**2
    return corners[:n]
