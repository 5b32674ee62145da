"""Finding the stretches of consecutive true values in a boolean array."""

import numpy as np


def runs(active: np.ndarray, shortest: int = 1) -> np.ndarray:
    """Find the stretches of at least `shortest` steps in which a (steps,) boolean array is true.

    Returns:
        (stretches, 2) int: the first step of each stretch, and the step after its last.
    """
    spans = np.flatnonzero(np.diff(active, prepend=False, append=False)).reshape(-1, 2)
    return spans[spans[:, 1] - spans[:, 0] >= shortest]
