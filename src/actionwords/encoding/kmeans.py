"""k-means (Eq. 2)."""

import numpy as np

from actionwords.encoding.block import blocks
from actionwords.encoding.codebook import Codebook

ITERATIONS = 20


def fit_kmeans(sample: np.ndarray, words: int, seed: int, iterations: int = ITERATIONS) -> Codebook:
    """Lloyd's algorithm from random descriptors; at 8,000 words, k-means++ would cost more.

    A word that no descriptor chooses, as with duplicates, moves to another random descriptor.
    """
    rng = np.random.default_rng(seed)
    centres = sample[rng.choice(len(sample), words, replace=False)].astype(np.float32)
    for _ in range(iterations):
        mass, residuals = np.hsplit(assign(sample, Codebook(centres), 1), [1])
        centres = (centres + residuals / np.maximum(mass, 1)).astype(np.float32)
        empty = mass[:, 0] == 0
        centres[empty] = sample[rng.choice(len(sample), empty.sum(), replace=False)]
    return Codebook(centres)


def assign(sample: np.ndarray, codebook: Codebook, order: int) -> np.ndarray:
    """(K, 1 + order D): each word's `Block.moments` over the descriptors nearest to it."""
    total = np.zeros((len(codebook.words), 1 + order * sample.shape[1]))
    for block in blocks(sample, codebook, neighbours=1):
        total += block.moments(block.hard(), order)
    return total
