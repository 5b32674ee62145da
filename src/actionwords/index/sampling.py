"""The sizes of an index's vocabulary, and the sample of windows on which its axes are fitted.

A window is a few consecutive time steps of a recording, whose descriptors make one feature vector.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from actionwords.features.pieces import STEP
from actionwords.index.axes import SAMPLED_WINDOWS, WINDOW
from actionwords.index.windows import View, window_vectors

WINDOW_WORDS, WINDOW_DIMENSIONS = 64, 24  # small defaults, since a window has few descriptors


def sampled_windows(
    views: Sequence[View], frames: int, rng: np.random.Generator
) -> Iterator[list[np.ndarray]]:
    """Encode one recording's share of the random windows on which principal axes are fitted.

    Args:
        views: the ways of encoding the recording, such as with or without mirror images.
        frames: the number of frames of all recordings that the sample is drawn from.

    Yields:
        For each view, the vectors (windows, values) of the next batch.
    """
    share = SAMPLED_WINDOWS * STEP / frames
    return window_vectors(views, WINDOW, np.flatnonzero(rng.random(views[0].steps) < share))
