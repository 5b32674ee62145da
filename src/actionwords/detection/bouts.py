"""From scores over time to bouts, and how well bouts agree with the true ones.

A class's bouts are an array (n, 2) of starts and ends, sorted, of which none overlap.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from actionwords.classify.decision import Calibration, top

OVERLAP = 0.5


@dataclass(frozen=True)
class Segmentation:
    """How each class's score over time becomes its bouts. All are in steps.

    Attributes:
        lengths: of the windows that give its scores.
        smoothing: the width of a moving average of those.
        shortest: bout that counts.
        exclusive: whether at most one class goes on at a time.
    """

    lengths: Sequence[int]
    smoothing: Sequence[int]
    shortest: Sequence[int]
    exclusive: bool

    def probabilities(self, scores: np.ndarray, calibration: Calibration) -> np.ndarray:
        """Scores, (steps, classes), as probabilities of that shape."""
        smooth = [smoothed(*pair) for pair in zip(scores.T, self.smoothing, strict=True)]
        return calibration.probabilities(np.column_stack(smooth))

    def bouts(
        self, probabilities: np.ndarray, thresholds: np.ndarray, edges: np.ndarray
    ) -> np.ndarray:
        """(n, 4): each bout's class, start, end and mean probability, in the order of their starts.

        Args:
            edges: (steps + 1,), the steps' times.
        """
        active = (probabilities >= thresholds) & (top(probabilities) | (not self.exclusive))
        found = [
            (j, edges[a], edges[b], probabilities[a:b, j].mean())
            for j, shortest in enumerate(self.shortest)
            for a, b in runs(active[:, j], shortest)
        ]
        return np.reshape(sorted(found, key=lambda bout: bout[1]), (-1, 4))


def smoothed(scores: np.ndarray, width: int) -> np.ndarray:
    """The moving average over an odd width along the first axis, with the ends repeated."""
    padded = scores[np.arange(-(width // 2) - 1, len(scores) + width // 2).clip(0, len(scores) - 1)]
    running = padded.cumsum(axis=0, dtype=float)
    return (running[width:] - running[:-width]) / width


def runs(active: np.ndarray, shortest: int = 1) -> np.ndarray:
    """(n, 2) int: the first step of each stretch in which a (steps,) bool holds, and its end."""
    spans = np.flatnonzero(np.diff(active, prepend=False, append=False)).reshape(-1, 2)
    return spans[spans[:, 1] - spans[:, 0] >= shortest]


def merged(spans: Sequence[Sequence[float]]) -> np.ndarray:
    """Starts and ends as bouts: those that overlap, as two animals' may, become one."""
    found: list[list[float]] = []
    for start, end in sorted(map(tuple, spans)):
        if found and start < found[-1][1]:
            found[-1][1] = max(found[-1][1], end)
        else:
            found.append([start, end])
    return np.reshape(found, (-1, 2))


def covers(bouts: np.ndarray, times: np.ndarray) -> np.ndarray:
    """(times,) bool: which times lie within a bout."""
    return bouts.ravel().searchsorted(times, "right") % 2 == 1


def matches(true: np.ndarray, found: np.ndarray) -> np.ndarray:
    """(true,) int: the found bout whose intersection over union with each is at least 0.5; or -1.

    Such a bout must hold the true one's middle, so only that one is tried.
    """
    if not len(found):
        return np.full(len(true), -1)
    partner = (found[:, 0].searchsorted(true.mean(axis=1), "right") - 1).clip(0)
    starts, ends = np.stack([true, found[partner]]).transpose(2, 0, 1)
    enough = ends.min(axis=0) - starts.max(axis=0) >= (OVERLAP - 1e-9) * (
        ends.max(axis=0) - starts.min(axis=0)
    )
    partner = np.where(enough, partner, -1)
    partner[1:][partner[1:] == partner[:-1]] = -1  # one that covers two exactly counts once
    return partner


def tally(true: np.ndarray, found: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """(2, 3): of frames and of bouts, how many are right, how many true, and how many found.

    Args:
        frames: the times of those that count.
    """
    a, b = covers(true, frames), covers(found, frames)
    return np.array(
        [
            [(a & b).sum(), a.sum(), b.sum()],
            [(matches(true, found) >= 0).sum(), len(true), len(found)],
        ]
    )
