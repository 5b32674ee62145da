"""Bouts, which are stretches of time in which a class goes on, and how well two sets of them agree.

The bouts of one class are an array (n, 2) of starts and ends. They are sorted and do not overlap.
"""

from collections.abc import Sequence

import numpy as np

from actionwords.index.steps import runs

OVERLAP = 0.5  # the intersection over union from which a detected bout matches a true one


def bouts_of(
    active: np.ndarray, probabilities: np.ndarray, edges: np.ndarray, shortest: Sequence[int] = ()
) -> np.ndarray:
    """Turn the steps at which each class goes on into a table of bouts.

    Args:
        active, probabilities: (steps, classes) each.
        edges: (steps + 1,), the steps' times in seconds.
        shortest: for each class, the fewest steps of a bout. By default one step is enough.

    Returns:
        (n, 4): each bout's class, start, end and mean probability, in the order of their starts.
    """
    found = [
        (label, edges[start], edges[end], probabilities[start:end, label].mean())
        for label, steps in enumerate(shortest or [1] * active.shape[1])
        for start, end in runs(active[:, label], steps)
    ]
    return np.reshape(sorted(found, key=lambda bout: bout[1]), (-1, 4))


def merged(spans: Sequence[Sequence[float]]) -> np.ndarray:
    """Turn starts and ends into bouts. Spans that overlap, as two animals' may, become one bout."""
    found: list[list[float]] = []
    for start, end in sorted(map(tuple, spans)):
        if found and start < found[-1][1]:
            found[-1][1] = max(found[-1][1], end)
        else:
            found.append([start, end])
    return np.reshape(found, (-1, 2))


def covers(bouts: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Find which of some times lie within a bout, (times,) bool."""
    return bouts.ravel().searchsorted(times, "right") % 2 == 1


def time_within(bouts: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Measure how much of each span, (n, 2), lies within the bouts, giving (n,)."""
    if not len(bouts):
        return np.zeros(len(spans))
    elapsed = np.append(0, np.diff(bouts).cumsum()).repeat(2)[1:-1]
    return np.diff(np.interp(spans, bouts.ravel(), elapsed))[:, 0]


def intersection(bouts: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Cut bouts to the time that also lies within some other bouts, giving (n, 2)."""
    first = others[:, 1].searchsorted(bouts[:, 0], "right")
    last = others[:, 0].searchsorted(bouts[:, 1])
    pieces = [
        others[low:high].clip(*bout) for bout, low, high in zip(bouts, first, last, strict=True)
    ]
    return np.concatenate([np.empty((0, 2)), *pieces])


def matches(true: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Find for each true bout the detected bout that matches it, (true,) int; -1 where none does.

    A match has an intersection over union of at least 0.5. It must therefore hold the true bout's
    middle, so only the detected bout that does is tried.
    """
    if not len(found):
        return np.full(len(true), -1)
    partner = (found[:, 0].searchsorted(true.mean(axis=1), "right") - 1).clip(0)
    starts, ends = np.stack([true, found[partner]]).transpose(2, 0, 1)
    shared, union = ends.min(axis=0) - starts.max(axis=0), ends.max(axis=0) - starts.min(axis=0)
    partner = np.where(shared >= (OVERLAP - 1e-9) * union, partner, -1)
    partner[1:][partner[1:] == partner[:-1]] = -1  # a bout that covers two exactly counts once
    return partner


def tally(true: np.ndarray, found: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Count the correct, annotated and detected frames and bouts of one class.

    Args:
        true, found: the annotated and the detected bouts.
        frames: the times of the frames that are counted.

    Returns:
        (2, 3): a row for frames and a row for bouts, each with those three counts.
    """
    annotated, detected = covers(true, frames), covers(found, frames)
    return np.array(
        [
            [(annotated & detected).sum(), annotated.sum(), detected.sum()],
            [(matches(true, found) >= 0).sum(), len(true), len(found)],
        ]
    )
