"""Finding stretches of consecutive true values in an array, and joining stretches that touch."""

import numpy as np


def runs(active: np.ndarray, shortest: int = 1) -> np.ndarray:
    """Find the stretches of at least `shortest` steps in which a (steps,) boolean array is true.

    Returns:
        (stretches, 2) int: the first step of each stretch, and the step after its last.
    """
    spans = np.flatnonzero(np.diff(active, prepend=False, append=False)).reshape(-1, 2)
    return spans[spans[:, 1] - spans[:, 0] >= shortest]


def without_seams(stretches: np.ndarray) -> np.ndarray:
    """Join sorted stretches of time, (stretches, 2), of which one ends just as the next begins."""
    seams = np.flatnonzero(stretches[1:, 0] - stretches[:-1, 1] < 1e-6)
    starts, ends = np.delete(stretches[:, 0], seams + 1), np.delete(stretches[:, 1], seams)
    return np.column_stack([starts, ends])
