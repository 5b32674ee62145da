"""Limiting a video's features to a random subset, which is the same throughout the workflow.

The limit is called a cap, and the method is bottom-k sampling. Each feature has a priority, which
is a hash of its position and is stored in the column `lot`. A cap of n keeps the n features with
the lowest priorities. So a smaller cap keeps a subset of what a larger cap keeps, and all
descriptors keep the same features.
"""

from collections.abc import Iterable

import numpy as np

SEED = 0x9E3779B97F4A7C15


def priorities(place: Iterable[np.ndarray]) -> np.ndarray:
    """Hash the position of each feature into a pseudo-random priority, with SplitMix64.

    When a video has more features than may be kept, those with the lowest priorities are kept.

    Args:
        place: the coordinates of the n features, such as frame, x and y, each an array (n,). They
            are rounded to sixteenths.

    Returns:
        The priorities, (n,) uint32.
    """
    state = np.array([SEED], np.uint64)
    for column in place:
        state = state + np.rint(column * 16).astype(np.int64).view(np.uint64)
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9
        state = (state ^ state >> 27) * 0x94D049BB133111EB
        state ^= state >> 31
    return (state >> 32).astype(np.uint32)


def lowest(priority: np.ndarray, cap: int | None) -> np.ndarray:
    """Mark the `cap` features that have the lowest priorities, as an (n,) bool mask."""
    kept = np.ones(len(priority), bool)
    if cap is not None and len(priority) > cap:
        kept[np.argsort(priority, kind="stable")[cap:]] = False
    return kept
