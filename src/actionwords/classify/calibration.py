"""Fitting a Calibration to the scores that training videos got while they were held out."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_softmax

from actionwords.classify.decision import Calibration

#: Of standardised scores. The least keeps their order, where they tell nothing.
SLOPES = (1e-3, 20.0)
#: The steepest where the held-out videos had their own group in training, or where there are none.
CAUTIOUS_SLOPE = 2.0


def balanced_weights(truth: np.ndarray) -> np.ndarray:
    """(n,), with a mean of 1, under which all classes of `truth`, (n, classes), weigh the same."""
    weights = truth @ (1 / truth.sum(axis=0).clip(1))
    return weights / weights.mean()


def calibrate(
    scores: np.ndarray,
    truth: np.ndarray,
    multi_label: bool,
    by_class: bool,
    steepest: float = SLOPES[1],
) -> tuple[Calibration, float]:
    """The calibration with the least cross-entropy, and that cross-entropy.

    With one label a video, all classes count the same, so a rare one is not passed over. Targets
    fall short of 1 as in Platt 1999, so that a few videos cannot make it certain.

    Args:
        scores, truth: (n, classes), of held-out videos.
        by_class: standardise each class's scores apart. Otherwise the top score stays on top.
    """
    classes = truth.shape[1]
    if not len(truth):
        thresholds = np.full(classes * multi_label, 0.5)
        return Calibration(np.full(classes, CAUTIOUS_SLOPE), np.zeros(classes), thresholds), np.inf
    weights = np.ones(len(truth)) if multi_label else balanced_weights(truth)
    mean = np.average(scores, 0, weights)
    variance = np.average((scores - mean) ** 2, 0, weights)
    if not (by_class or multi_label):
        mean, variance = np.zeros(classes), np.full(classes, variance.mean())
    # A class that was never judged has no high score to set its scale.
    spread = np.sqrt(np.where(truth.any(axis=0), variance, variance.max())) + 1e-9
    z = (scores - mean) / spread
    if multi_label:
        slope, offset, loss, thresholds = np.transpose(
            [_platt(*pair, steepest) for pair in zip(z.T, truth.T, strict=True)]
        )
        return Calibration(slope / spread, offset - slope * mean / spread, thresholds), loss.mean()
    doubt = 1 / (len(truth) + 2)
    targets = np.where(truth, 1 - doubt, doubt / (classes - 1))

    def entropy(slope: float) -> float:
        return -np.mean(weights * (targets * log_softmax(slope * z, axis=1)).sum(axis=1))

    best = minimize_scalar(entropy, bounds=(SLOPES[0], steepest), options={"xatol": 1e-3})
    return Calibration(best.x / spread, -best.x * mean / spread, np.empty(0)), best.fun


def _platt(
    z: np.ndarray, positive: np.ndarray, steepest: float
) -> tuple[float, float, float, float]:
    """One class's slope, offset, cross-entropy and threshold.

    With calibrated probabilities, F1 is greatest at a threshold of half that greatest F1.
    """
    count = positive.sum()
    targets = np.where(positive, (count + 1) / (count + 2), 1 / (len(z) - count + 2))

    def entropy(point: np.ndarray) -> tuple[float, np.ndarray]:
        logits = point[0] * z + point[1]
        error = expit(logits) - targets
        return np.mean(np.logaddexp(0, logits) - targets * logits), np.array(
            [error @ z, error.sum()]
        ) / len(z)

    best = minimize(entropy, [1, 0], jac=True, bounds=[(SLOPES[0], steepest), (None, None)])
    hits = positive[np.argsort(-z)].cumsum()
    f1 = (2 * hits / (np.arange(1, len(z) + 1) + count)).max()
    return best.x[0], best.x[1], best.fun, f1 / 2 if count else 0.5
