"""Finding the frames at both ends of a stretch of video in which nothing moves.

A trajectory is kept only if its point moves by several pixels, which changes the picture around it.
Where the picture does not change for the length of a trajectory, none can end, and so the optical
flow need not be computed.
"""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

CELL = 4  # pixels along each side of the squares that are averaged to remove noise
#: A square whose mean changes by at most this many grey levels is still. The flow does not follow
#: anything that is so faint. benchmarks/stillness.py measures what is lost.
STILL_LEVELS = 6


def moving_part(frames: Sequence[np.ndarray], span: int, every: int) -> slice:
    """Find the part of some BGR frames that holds every trajectory, by leaving out still ends.

    The part begins at a multiple of `span`. In a still picture the tracker starts its points anew
    at just those frames, so tracking the part gives nearly the same trajectories as tracking all.

    Args:
        span: the number of frames from a trajectory's first point to its last.
        every: only one frame in this many is tracked.
    """

    @cache
    def cell_means(number: int) -> np.ndarray:
        grey = cv2.cvtColor(frames[number], cv2.COLOR_BGR2GRAY)
        height, width = (max(side - side % CELL, 1) for side in grey.shape)
        size = max(width // CELL, 1), max(height // CELL, 1)
        return cv2.resize(grey[:height, :width], size, interpolation=cv2.INTER_AREA)

    def changes(first: int) -> bool:
        """Tell whether the picture changes within two trajectories' lengths from a frame on."""
        numbers = range(first, min(first + 2 * span + 1, len(frames)), every)
        return bool(np.ptp([cell_means(number) for number in numbers], axis=0).max() > STILL_LEVELS)

    # Each trajectory lies wholly within the two lengths from one of these frames on.
    firsts = range(0, len(frames) - span, span)
    if (start := next(filter(changes, firsts), None)) is None:
        return slice(0, 0)
    return slice(start, next(filter(changes, reversed(firsts))) + 2 * span + 1)
