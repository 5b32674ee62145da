"""Bouts (stretches of time in which a class is active), and how well two sets of them agree.

The bouts of one class are an array (n, 2) of starts and ends, in seconds unless the caller counts
in time steps. They are sorted and do not overlap.
"""

from collections.abc import Sequence

import numpy as np

from actionwords.support.stretches import runs

OVERLAP = 0.5  # the intersection over union from which a detected bout matches a true one


def bouts_of(
    active: np.ndarray, probabilities: np.ndarray, edges: np.ndarray, shortest: Sequence[int] = ()
) -> np.ndarray:
    """Join the consecutive time steps in which each class is active into a table of bouts.

    Args:
        active, probabilities: (steps, classes) each, whether each class is active at each step, and
            its probability there.
        edges: (steps + 1,), the steps' times in seconds.
        shortest: for each class, the fewest steps of a bout. By default one step is enough.

    Returns:
        (n, 4): each bout's class, start, end and mean probability, in the order of their starts.
    """
    bouts = [
        (label, edges[start], edges[end], probabilities[start:end, label].mean())
        for label, steps in enumerate(shortest or [1] * active.shape[1])
        for start, end in runs(active[:, label], steps)
    ]
    return np.reshape(sorted(bouts, key=lambda bout: bout[1]), (-1, 4))


def merged(spans: Sequence[Sequence[float]]) -> np.ndarray:
    """Sort (start, end) pairs and merge those that overlap, giving an array (bouts, 2).

    Spans of one class can overlap when two animals do the same thing. They then count as one bout.
    """
    bouts: list[list[float]] = []
    for start, end in sorted(map(tuple, spans)):
        if bouts and start < bouts[-1][1]:
            bouts[-1][1] = max(bouts[-1][1], end)
        else:
            bouts.append([start, end])
    return np.reshape(bouts, (-1, 2))


def covers(bouts: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Mark the times that lie within any of the sorted (start, end) `bouts`, as (times,) bool."""
    return bouts.ravel().searchsorted(times, "right") % 2 == 1


def time_within(bouts: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Measure how much of each of n `spans` lies within the sorted `bouts`, giving (n,).

    Both arrays have a row of start and end for each stretch of time. They share one unit, such as
    seconds, and the result is in that unit.
    """
    if not len(bouts):
        return np.zeros(len(spans))
    elapsed = np.append(0, np.diff(bouts).cumsum()).repeat(2)[1:-1]
    return np.diff(np.interp(spans, bouts.ravel(), elapsed))[:, 0]


def intersection(bouts: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Find the stretches of time that lie in both `bouts` and `others`.

    Both arrays and the result have sorted rows of start and end.
    """
    first = others[:, 1].searchsorted(bouts[:, 0], "right")
    last = others[:, 0].searchsorted(bouts[:, 1])
    pieces = [
        others[low:high].clip(*bout) for bout, low, high in zip(bouts, first, last, strict=True)
    ]
    return np.concatenate([np.empty((0, 2)), *pieces])


def matches(annotated: np.ndarray, detected: np.ndarray) -> np.ndarray:
    """Find for each annotated bout the index of the detected bout that matches it, or -1.

    Both arrays have a row of start and end for each bout of one class.

    A match has an intersection over union of at least 0.5. It must therefore hold the annotated
    bout's middle, so only the detected bout that does is tried.
    """
    if not len(detected):
        return np.full(len(annotated), -1)
    partner = (detected[:, 0].searchsorted(annotated.mean(axis=1), "right") - 1).clip(0)
    starts, ends = np.stack([annotated, detected[partner]]).transpose(2, 0, 1)
    shared, union = ends.min(axis=0) - starts.max(axis=0), ends.max(axis=0) - starts.min(axis=0)
    partner = np.where(shared >= (OVERLAP - 1e-9) * union, partner, -1)
    partner[1:][partner[1:] == partner[:-1]] = -1  # a bout that covers two exactly counts once
    return partner


def tally(true_bouts: np.ndarray, detected_bouts: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Count the correct, annotated and detected frames and bouts of one class.

    Args:
        true_bouts, detected_bouts: (bouts, 2), the start and end of each stretch of time in which
            the class is annotated, and in which it is detected.
        frames: the times of the frames that are counted, in the same unit as the bouts.

    Returns:
        (2, 3): a row for frames and a row for bouts, each with those three counts.
    """
    annotated, detected = covers(true_bouts, frames), covers(detected_bouts, frames)
    return np.array(
        [
            [(annotated & detected).sum(), annotated.sum(), detected.sum()],
            [
                (matches(true_bouts, detected_bouts) >= 0).sum(),
                len(true_bouts),
                len(detected_bouts),
            ],
        ]
    )
