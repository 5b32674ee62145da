"""Fusion of representations and of scores (Peng et al. 2014, section 3)."""

from collections.abc import Iterable, Sequence

import numpy as np


def fuse_vectors(channels: Sequence[np.ndarray], order: int) -> np.ndarray:
    """Normalised channels, (n, values) each, side by side, with an L`order` norm of 1 again."""
    filled = np.sum([channel.any(axis=1) for channel in channels], axis=0)
    vectors = np.hstack(channels)
    vectors /= np.maximum(filled, 1)[:, None] ** (1 / order)
    return vectors


def fuse_grams(grams: Iterable[np.ndarray], order: int) -> np.ndarray:
    """The Gram matrix of concatenated channels, normalised again, from each channel's (n, n).

    Concatenating vectors adds their Gram matrices. Each channel has an L`order` norm of 1 or
    0, so m channels that are not empty have a norm of m^(1 / order) together.
    """
    total = filled = np.zeros((), np.float32)
    for gram in grams:
        total, filled = total + gram, filled + (gram.diagonal() > 0)
    norms = np.maximum(filled, 1) ** (1 / order)
    return total / norms / norms[:, None]


def fuse_scores(scores: Sequence[np.ndarray], mean: str = "geometric") -> np.ndarray:
    """The geometric or arithmetic mean of SVM scores, (n, classes) each, squashed to (0, 1).

    One classifier's scores are left as they are, and the parts of one are just added: "sum".
    """
    if len(scores) == 1:
        return scores[0]
    if mean == "sum":
        return np.sum(scores, axis=0)
    logarithms = -np.logaddexp(0, np.negative(scores))  # of the logistic function
    if mean == "geometric":
        return np.exp(logarithms.mean(axis=0))
    return np.exp(logarithms).mean(axis=0)
