"""Checking that enough videos have features for the accuracy of an experiment to mean something."""

from collections.abc import Collection

import numpy as np

from actionwords.errors import InputError

MOST_EMPTY = 1 / 3
NEARLY_ALL = 0.9


def check_enough(counts: Collection[int], which: str, most: float = MOST_EMPTY) -> None:
    """Raise an error if too many videos have no features, because a score would mislead.

    Args:
        counts: the number of features of each video.
        which: what the error message calls these videos.
        most: the greatest share of the videos that may have no features.
    """
    if (empty := sum(not count for count in counts)) > most * len(counts):
        raise InputError(
            f"{empty} of {len(counts)} {which} give no features, because no motion could be "
            "tracked in them. Tracking needs 16 frames, and a point that moves a few pixels in "
            "that time. If the clips are shorter, use longer ones. If the subjects are small, set "
            "a `crop` or a larger `short_side`; if they are slow, a lower `max_fps`. If the "
            "camera is fixed, set `features: dt`, which does not discard any motion as the "
            "camera's."
        )


def check_classes(counts: np.ndarray, truth: np.ndarray) -> None:
    """Raise an error if too many of the labelled videos have no features.

    A class such as resting shows no motion, and so rightly has no features. The videos of one class
    are therefore left out of the check, if at least 90% of them have none.

    Args:
        counts: (videos,), the number of features of each video.
        truth: (videos, classes) bool, the labels.
    """
    shares = (counts == 0) @ truth.astype(float) / truth.sum(axis=0).clip(1)
    motionless = truth[:, shares.argmax()] & (shares.max() >= NEARLY_ALL)
    check_enough(counts[~motionless], "videos")
