"""Fitting the map that turns a classifier's scores into class probabilities.

It is fitted on cross-validated scores: each training video is scored by a classifier that was not
trained on that video.
"""

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_softmax

from actionwords.classify.decision import Calibration

#: The smallest and the largest factor on standardised scores. The smallest is above zero, so that
#: even uninformative scores keep their order.
SLOPES = (1e-3, 20.0)
#: The largest factor if held-out videos shared a group with training videos, or if none could be
#: held out. It keeps the probabilities from being too confident.
CAUTIOUS_SLOPE = 2.0


def balanced_weights(truth: np.ndarray) -> np.ndarray:
    """Compute a weight for each video, (n,), so that all classes have the same total weight.

    `truth` is the label matrix, (n, classes) bool. The weights have a mean of 1.
    """
    weights = truth @ (1 / truth.sum(axis=0).clip(1))
    return weights / weights.mean()


def calibrate(
    scores: np.ndarray,
    truth: np.ndarray,
    multi_label: bool,
    by_class: bool,
    steepest: float = SLOPES[1],
) -> tuple[Calibration, float]:
    """Fit the map from scores to probabilities that has the lowest cross-entropy.

    If each video has one label, all classes count the same, so that a rare class is not ignored.
    The target probabilities are slightly below 1, as in Platt 1999, so that a few videos cannot
    make the classifier certain.

    Args:
        scores, truth: (n, classes), the scores and the true labels of n held-out videos.
        by_class: whether each class's scores are standardised separately. If they are not, the
            class with the top score also gets the top probability.
        steepest: the largest factor by which standardised scores may be multiplied.

    Returns:
        The calibration, and its cross-entropy on the held-out videos.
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
    # A class without held-out videos has no high score that could set its scale.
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
    """Fit a sigmoid to one class's standardised scores (Platt scaling), and choose a threshold.

    The threshold is half the best F1 score that any threshold reaches, because that is where
    calibrated probabilities maximise F1.

    Returns:
        The sigmoid's slope and offset, its cross-entropy, and the probability threshold.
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
