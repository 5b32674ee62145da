"""Accuracy, mean average precision and detection metrics, in percent.

The metrics of clips take `scores` and `truth`, both (videos, classes). The optional `weights`,
(resamples, videos), say how often each video counts in each bootstrap resample, and there is one
result for each resample. A class without videos in a resample is left out of the mean.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import digamma


def class_accuracies(
    scores: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Compute the percentage of each class's videos whose top score is for that class.

    The result has the shape (resamples, classes), with a row for each bootstrap resample in
    `weights`, or one row without `weights`.
    """
    weights = np.ones((1, len(truth))) if weights is None else weights
    hits = truth & (scores.argmax(axis=1)[:, None] == np.arange(truth.shape[1]))
    return _percent(weights @ hits, weights @ truth)


def average_precisions(
    scores: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Compute each class's average precision, without interpolation, as (resamples, classes).

    A video ranks behind all other videos with the same score. The w copies of a video in a
    bootstrap resample follow one another: with n videos before them, of which f are wrong, their
    precisions add up to w - f (1/(n+1) + ... + 1/(n+w)).
    """
    weights = np.ones((1, len(truth))) if weights is None else weights
    # Entry n is 1 + 1/2 + ... + 1/n, plus a constant that cancels. Ranks are whole numbers.
    totals, harmonic = [], digamma(np.arange(weights.sum(axis=1).max() + 1) + 1)
    for score, positive in zip(scores.T, truth.T, strict=True):
        above = (score[:, None] >= score[positive]).astype(float)
        copies, rank = weights[:, positive], weights @ above
        wrong = rank - copies @ above[positive]
        reciprocals = harmonic[rank.astype(int)] - harmonic[(rank - copies).astype(int)]
        totals.append((copies - wrong * reciprocals).sum(axis=1))
    return _percent(np.column_stack(totals), weights @ truth)


def accuracy(
    scores: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Compute the mean of the per-class accuracies, in percent, for each bootstrap resample."""
    return _mean(class_accuracies(scores, truth, weights))


def mean_average_precision(
    scores: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Compute the mean average precision over classes, in percent, for each bootstrap resample."""
    return _mean(average_precisions(scores, truth, weights))


def calibration_error(confidence: np.ndarray, right: np.ndarray, bins: int = 10) -> float:
    """Compute the expected calibration error, which is 0 if probabilities match accuracy.

    The videos are sorted into bins of equal width by their confidence. The error is the mean of
    |accuracy - confidence| over the bins, each weighted by its number of videos.

    Args:
        confidence: (videos,), the probability of each video's predicted class.
        right: (videos,), whether each prediction was correct.
    """
    gaps = np.histogram(confidence, bins, (0, 1), weights=right - confidence)[0]
    return float(np.abs(gaps).sum() / len(right))


def class_f1(tallies: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Compute each class's F1 score, 2 correct / (annotated + detected), in percent.

    Args:
        tallies: (videos, classes, 3), the numbers of correct, annotated and detected frames or
            bouts (stretches of time in which a class is active).

    Returns:
        An array (resamples, classes), with a row for each bootstrap resample in `weights`, or one
        row without `weights`.
    """
    totals = np.tensordot(np.ones((1, len(tallies))) if weights is None else weights, tallies, 1)
    return _percent(2 * totals[..., 0], totals[..., 1] + totals[..., 2])


def _f1(which: int) -> Callable[..., np.ndarray]:
    return lambda tallies, truth, weights=None: _mean(class_f1(tallies[:, :, which], weights))


def frame_accuracy(
    tallies: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Compute the share of labelled frames whose class is detected, averaged over recordings.

    A frame with several classes counts once for each. A recording without any annotated class is
    left out.

    Args:
        tallies: (recordings, classes, 2, 3), the numbers of correct, annotated and detected frames
            and bouts, as `detection.bouts.tally` counts them.
    """
    right, labelled = tallies[:, :, 0, :2].sum(axis=1).T
    weights = np.ones((1, len(tallies))) if weights is None else weights
    return _percent(weights @ (right / labelled.clip(1)), weights @ (labelled > 0))


#: The metrics of recordings take counts, (videos, classes, 2, 3), in place of scores. This gives
#: each F1 metric's index on the third axis: 0 counts frames, and 1 counts bouts.
F1 = {"frame_f1": 0, "bout_f1": 1}
METRICS = {
    "accuracy": accuracy,
    "map": mean_average_precision,
    "frame_accuracy": frame_accuracy,
    **{name: _f1(index) for name, index in F1.items()},
}


def _percent(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return 100 * part / np.where(whole > 0, whole, np.nan)


def _mean(by_class: np.ndarray) -> np.ndarray:
    return np.ma.masked_invalid(by_class).mean(axis=1).filled(np.nan)
