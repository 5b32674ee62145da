"""Finding when classes are active by thresholds, for models that score each time window alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from actionwords.classify.decision import Calibration, top
from actionwords.detection.bouts import bouts_of
from actionwords.index.stored import Index
from actionwords.support.stretches import runs


@dataclass(frozen=True)
class Segmentation:
    """The settings that turn the scores of sliding windows into bouts by thresholding.

    A bout is a stretch of time in which one class is active. Each length is a list with one entry
    for each class, in time steps of five frames.

    A model of clips is applied to recordings in this way, and so is a detector that release 0.3.0
    trained (file format 2).

    Attributes:
        lengths: the length of the windows that give a class's scores.
        smoothing: the width of the moving average of those scores.
        shortest: the length below which a bout is dropped.
        exclusive: whether at most one class is active at a time.
    """

    lengths: Sequence[int]
    smoothing: Sequence[int]
    shortest: Sequence[int]
    exclusive: bool

    def __post_init__(self) -> None:
        steps = np.array([self.lengths, self.smoothing, self.shortest])
        if not (0 < steps.min() <= steps.max() < 1e4 and (steps[:2] % 2).all()):
            raise ValueError("Windows and moving averages must span an odd number of steps.")

    def detect(
        self, scores: np.ndarray, calibration: Calibration, index: Index
    ) -> tuple[np.ndarray, np.ndarray]:
        """Smooth a recording's scores, (steps, classes), and find when each class is active.

        The result is the probabilities, (steps, classes), which are NaN where frames are missing or
        the picture is black, and the bouts, (bouts, 4): the class, start, end and mean probability
        of each active stretch.
        """
        probabilities = np.full(scores.shape, np.nan)
        for start, end in runs(index.observed):
            columns = zip(scores[start:end].T, self.smoothing, strict=True)
            smooth = np.column_stack([smoothed(column, width) for column, width in columns])
            probabilities[start:end] = calibration.probabilities(smooth)
        active = probabilities >= (calibration.thresholds if calibration.thresholds.size else 0)
        active &= top(probabilities) | (not self.exclusive)
        return probabilities, bouts_of(active, probabilities, index.edges, self.shortest)


def smoothed(scores: np.ndarray, width: int) -> np.ndarray:
    """Take the moving average over an odd width along the first axis, with the ends repeated."""
    padded = scores[np.arange(-(width // 2) - 1, len(scores) + width // 2).clip(0, len(scores) - 1)]
    running = padded.cumsum(axis=0, dtype=float)
    return (running[width:] - running[:-width]) / width
