"""Fusion of several descriptors' vectors or scores (Peng et al. 2014, section 3).

A channel is one kind of descriptor with its own codebook, which gives one vector for each video.
"""

from collections.abc import Iterable, Sequence

import numpy as np


def fuse_vectors(channels: Sequence[np.ndarray], order: int) -> np.ndarray:
    """Concatenate the normalised vectors of several descriptor types, and normalise them again.

    Args:
        channels: the vectors of n videos, (n, values), for each kind of descriptor.
        order: 1 for the L1 norm, or 2 for the L2 norm.
    """
    filled = np.sum([channel.any(axis=1) for channel in channels], axis=0)
    vectors = np.hstack(channels)
    vectors /= np.maximum(filled, 1)[:, None] ** (1 / order)
    return vectors


def fuse_grams(grams: Iterable[np.ndarray], order: int) -> np.ndarray:
    """Compute the Gram matrix of concatenated, renormalised vectors from those of the parts.

    A Gram matrix holds the dot products of all pairs of videos' feature vectors. Concatenating
    vectors adds their Gram matrices, (n, n). Each part must already be normalised by the L1 or L2
    norm (`order` 1 or 2), or be all zeros. A video with m non-zero parts is therefore renormalised
    by dividing by m^(1 / order).
    """
    total = filled = np.zeros((), np.float32)
    for gram in grams:
        total, filled = total + gram, filled + (gram.diagonal() > 0)
    norms = np.maximum(filled, 1) ** (1 / order)
    return total / norms / norms[:, None]


def fuse_scores(scores: Sequence[np.ndarray], mean: str = "geometric") -> np.ndarray:
    """Combine the scores of several classifiers, each (n, classes), into one array.

    With `mean` as "geometric" or "arithmetic", the scores pass through a sigmoid and are then
    averaged. With "sum" they are simply added, which is right where each array is one feature
    type's contribution to a single linear classifier. The scores of a single classifier are
    returned unchanged.
    """
    if len(scores) == 1:
        return scores[0]
    if mean == "sum":
        return np.sum(scores, axis=0)
    logarithms = -np.logaddexp(0, np.negative(scores))  # of the logistic function
    if mean == "geometric":
        return np.exp(logarithms.mean(axis=0))
    return np.exp(logarithms).mean(axis=0)
