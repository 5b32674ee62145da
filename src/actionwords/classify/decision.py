"""Turning a classifier's scores into probabilities and predicted labels."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Calibration:
    """A fitted map from a video's scores s to class probabilities and labels.

    The probabilities are softmax(scale s + offset). For multi-label data, each class gets a sigmoid
    instead.

    Attributes:
        scale, offset: (classes,), the factor and the shift for each class's score.
        thresholds: (classes,), the probability from which a class is predicted. It is empty unless
            the data is multi-label.
    """

    scale: np.ndarray
    offset: np.ndarray
    thresholds: np.ndarray

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Convert scores, (n, classes), into probabilities of the same shape."""
        logits = self.scale * scores.astype(float) + self.offset
        if self.thresholds.size:
            return np.exp(-np.logaddexp(0, -logits))
        return np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))

    def labels(self, scores: np.ndarray) -> np.ndarray:
        """Predict the labels of n videos from their scores, as (n, classes) bool.

        A video gets its most probable class or, for multi-label data, every class that reaches its
        threshold.
        """
        if self.thresholds.size:
            return self.probabilities(scores) >= self.thresholds
        return top(self.scale * scores.astype(float) + self.offset)


def top(scores: np.ndarray) -> np.ndarray:
    """Mark the class with the highest score in each row, as (n, classes) bool."""
    return scores.argmax(axis=1)[:, None] == np.arange(scores.shape[1])


def plain_labels(scores: np.ndarray, multi_label: bool, fused: bool) -> np.ndarray:
    """Predict labels, (n, classes) bool, from SVM scores that have not been calibrated.

    A video gets its top-scoring class. For multi-label data it gets every class that scores above
    0, or above 0.5 if the scores were `fused` (averaged over several SVMs after a sigmoid) and so
    lie between 0 and 1.
    """
    return scores > 0.5 * fused if multi_label else top(scores)
