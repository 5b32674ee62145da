"""Estimating the camera's motion between two frames as a homography, and removing that motion."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy import float32

from actionwords.compiled.jit import kernel
from actionwords.features.idt.corners import strongest_corners

MOST_MATCHES = 1000
FEWEST_MATCHES = 51
FEWEST_INLIERS = 26
RIM = 5
SUBPIXELS = 32


def estimate_homography(
    score: np.ndarray, flow: np.ndarray, people: Iterable[np.ndarray]
) -> np.ndarray:
    """Estimate the camera's motion by RANSAC, from corners and the optical flow at them.

    Wang and Schmid's original program adds SURF matches, which OpenCV's releases no longer carry.
    Adding ORB or SIFT matches instead brings the trajectories no closer to the original's.

    Args:
        score: (h, w), the corner score of the earlier frame.
        flow: (2, h, w), from the earlier frame to the later.
        people: the two corners, (2, 2), of each box in which no matches are used, edges included.

    Returns:
        The homography, (3, 3), from the earlier frame to the later. It is the identity if too few
        matches agree.
    """
    background = np.ones(score.shape, bool)
    for start, end in people:
        left, top = np.ceil(start).clip(0).astype(int)
        right, bottom = (np.floor(end) + 1).clip(0).astype(int)
        background[top:bottom, left:right] = False
    corners = strongest_corners(score, background, MOST_MATCHES)
    if len(corners) >= FEWEST_MATCHES:
        source = corners.astype(float32)
        target = source + flow[:, corners[:, 1], corners[:, 0]].T
        homography, inliers = cv2.findHomography(source, target, cv2.RANSAC, 1.0)
        if homography is not None and inliers.sum() >= FEWEST_INLIERS:
            return homography
    return np.eye(3)


@kernel
def stabilise(earlier: np.ndarray, later: np.ndarray, homography: np.ndarray) -> np.ndarray:
    """Warp the later frame to the earlier frame's viewpoint: out(p) = later(H p).

    H is the homography, and p is a pixel's position. Where H p lies outside the frame or within 5
    pixels of its edge, the earlier frame's pixel is used instead. Frames are (h, w) uint8, and
    positions are rounded to 1/32 pixel as in Wang and Schmid's program.
    """
    h, w = later.shape
    out, upper = earlier.copy(), later.reshape(-1)
    lower, places, one = upper[w:], np.empty((3, w), np.int32), np.uint32(1)
    (a, b, c), (d, e, f), (g, i, j) = homography
    for y in range(h):
        for x in range(w):
            column = np.float64(np.int32(x))
            inverse = 1 / (g * column + i * y + j)
            px, py = (a * column + b * y + c) * inverse, (d * column + e * y + f) * inverse
            inside = (px > RIM) & (px < w - 1 - RIM) & (py > RIM) & (py < h - 1 - RIM)
            across = np.int32(np.rint(px * SUBPIXELS) if inside else 0.0)
            down = np.int32(np.rint(py * SUBPIXELS) if inside else 0.0)
            places[0, x] = (down >> 5) * np.int32(w) + (across >> 5)  # 0 only outside
            places[1, x], places[2, x] = across & 31, down & 31
        for x in range(w):
            if places[0, x]:
                at, fx, fy = np.uint32(places[0, x]), places[1, x], places[2, x]
                above = (SUBPIXELS - fx) * upper[at] + fx * upper[at + one]
                below = (SUBPIXELS - fx) * lower[at] + fx * lower[at + one]
                out[y, x] = ((SUBPIXELS - fy) * above + fy * below + 512) >> 10
    return out


@kernel
def without_camera(flow: np.ndarray, homography: np.ndarray, scale: float) -> np.ndarray:
    """Subtract the camera's motion from the optical flow of one pyramid level.

    With the homography H, out(p) = flow(p) - (H s p - s p) / s. The result is close to the flow
    into the stabilised frame, and saves computing the flow a second time.

    Args:
        flow: (2, h, w).
        scale: s, the size of the level's pixels, measured in the pixels of the homography.
    """
    _, h, w = flow.shape
    out, s = np.empty_like(flow), float32(scale)
    (a, b, c), (d, e, f), (g, i, j) = homography.astype(float32)
    for y in range(h):
        for x in range(w):
            px, py = s * float32(np.int32(x)), s * float32(y)
            inverse = float32(1) / (g * px + i * py + j)
            out[0, y, x] = flow[0, y, x] - ((a * px + b * py + c) * inverse - px) / s
            out[1, y, x] = flow[1, y, x] - ((d * px + e * py + f) * inverse - py) / s
    return out
