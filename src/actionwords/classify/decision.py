"""From a classifier's scores to probabilities and labels."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Calibration:
    """p = softmax(scale s + offset) of a video's scores s; if multi-label, a sigmoid of each.

    Attributes:
        scale, offset: (classes,).
        thresholds: (classes,), the probability from which a class is a label. Empty unless
            the data is multi-label.
    """

    scale: np.ndarray
    offset: np.ndarray
    thresholds: np.ndarray

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Scores, (n, classes), as probabilities of that shape."""
        logits = self.scale * scores.astype(float) + self.offset
        if self.thresholds.size:
            return np.exp(-np.logaddexp(0, -logits))
        return np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))

    def labels(self, scores: np.ndarray) -> np.ndarray:
        """(n, classes) bool: the likeliest class, or each that reaches its threshold."""
        if self.thresholds.size:
            return self.probabilities(scores) >= self.thresholds
        return top(self.scale * scores.astype(float) + self.offset)


def top(scores: np.ndarray) -> np.ndarray:
    """(n, classes) bool: each row's highest score."""
    return scores.argmax(axis=1)[:, None] == np.arange(scores.shape[1])


def plain_labels(scores: np.ndarray, multi_label: bool, fused: bool) -> np.ndarray:
    """Uncalibrated: the top score, or each on its SVM's side. Fused scores lie in (0, 1)."""
    return scores > 0.5 * fused if multi_label else top(scores)
