"""Mean class accuracy and mean average precision, in percent.

All take scores and truth, (videos, classes), and optionally weights, (resamples, videos): how
often each video counts. They return one value for each resample. A class with no video there
is left out of the mean.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import digamma


def class_accuracies(
    scores: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """(resamples, classes): the share of a class's videos whose top score is that class."""
    weights = np.ones((1, len(truth))) if weights is None else weights
    hits = truth & (scores.argmax(axis=1)[:, None] == np.arange(truth.shape[1]))
    return _percent(weights @ hits, weights @ truth)


def average_precisions(
    scores: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """(resamples, classes): the mean precision at a class's videos, not interpolated.

    A video ranks behind all that tie with it, but its own copies follow one another: with n
    videos before them, f of them wrong, w copies add up to w - f (1/(n+1) + ... + 1/(n+w)).
    """
    weights = np.ones((1, len(truth))) if weights is None else weights
    totals = []
    for score, positive in zip(scores.T, truth.T, strict=True):
        above = (score[:, None] >= score[positive]).astype(float)
        copies, rank = weights[:, positive], weights @ above
        wrong = rank - copies @ above[positive]
        totals.append(
            (copies - wrong * (digamma(rank + 1) - digamma(rank - copies + 1))).sum(axis=1)
        )
    return _percent(np.column_stack(totals), weights @ truth)


def accuracy(
    scores: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """(resamples,): the mean of the classes' accuracies."""
    return _mean(class_accuracies(scores, truth, weights))


def mean_average_precision(
    scores: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """(resamples,): the mean of the classes' average precisions."""
    return _mean(average_precisions(scores, truth, weights))


def calibration_error(confidence: np.ndarray, right: np.ndarray, bins: int = 10) -> float:
    """The expected calibration error of (videos,) top probabilities, and whether each was right.

    It is the mean, over bins of equal width weighted by their videos, of |accuracy - confidence|.
    """
    gaps = np.histogram(confidence, bins, (0, 1), weights=right - confidence)[0]
    return float(np.abs(gaps).sum() / len(right))


def class_f1(tallies: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """(resamples, classes): 2 right / (true + found), from those three in (videos, classes, 3)."""
    totals = np.tensordot(np.ones((1, len(tallies))) if weights is None else weights, tallies, 1)
    return _percent(2 * totals[..., 0], totals[..., 1] + totals[..., 2])


def _f1(which: int) -> Callable[..., np.ndarray]:
    return lambda tallies, truth, weights=None: _mean(class_f1(tallies[:, :, which], weights))


def frame_accuracy(
    tallies: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Compute the share of labelled frames whose class is detected, averaged over recordings.

    A frame with several classes counts once for each. A recording without a bout is left out.

    Args:
        tallies: (recordings, classes, 2, 3), as `detection.bouts.tally` counts them.
    """
    right, labelled = tallies[:, :, 0, :2].sum(axis=1).T
    weights = np.ones((1, len(tallies))) if weights is None else weights
    return _percent(weights @ (right / labelled.clip(1)), weights @ (labelled > 0))


#: For recordings, tallies (videos, classes, 2, 3) of frames and of bouts stand in for scores.
F1 = {"frame_f1": 0, "bout_f1": 1}
METRICS = {
    "accuracy": accuracy,
    "map": mean_average_precision,
    "frame_accuracy": frame_accuracy,
    **{n: _f1(i) for n, i in F1.items()},
}


def _percent(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return 100 * part / np.where(whole > 0, whole, np.nan)


def _mean(by_class: np.ndarray) -> np.ndarray:
    return np.ma.masked_invalid(by_class).mean(axis=1).filled(np.nan)
