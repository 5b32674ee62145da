"""Fitting a codebook by k-means clustering (Peng et al. 2014, Eq. 2)."""

import numpy as np
from scipy.sparse import csr_array

from actionwords.encoding.block import blocks
from actionwords.encoding.codebook import Codebook

ITERATIONS = 20


def fit_kmeans(sample: np.ndarray, words: int, seed: int, iterations: int = ITERATIONS) -> Codebook:
    """Cluster a sample of descriptors, (n, D), into `words` visual words by Lloyd's algorithm.

    The words start as random descriptors, because with 8,000 words a k-means++ start would cost
    more than the iterations do. A word that no descriptor is nearest to, as happens with
    duplicates, is moved to another random descriptor.
    """
    rng, n = np.random.default_rng(seed), len(sample)
    centres = sample[rng.choice(n, words, replace=False)].astype(np.float32)
    nearest, moved, exact = np.zeros(n, int), np.ones(words, bool), sample.astype(float)
    for _ in range(iterations):
        nearest = _reassign(sample, centres, nearest, moved)
        members = csr_array((np.ones(n), nearest, np.arange(n + 1)), shape=(n, words)).T
        mass = np.bincount(nearest, minlength=words)
        means = (members @ exact / mass.clip(1)[:, None]).astype(np.float32)
        means[mass == 0] = sample[rng.choice(n, (mass == 0).sum(), replace=False)]
        centres, moved = means, (means != centres).any(axis=1)
        if not moved.any():
            break
    return Codebook(centres)


def _reassign(
    sample: np.ndarray, centres: np.ndarray, nearest: np.ndarray, moved: np.ndarray
) -> np.ndarray:
    """Update the index of each descriptor's nearest word, (n,), after some words have moved.

    If a descriptor's word stayed where it was, only a word that moved can have come nearer. In a
    large codebook most words soon stop moving, so this saves most of the search.

    Args:
        nearest: (n,), each descriptor's nearest word before the move.
        moved: (K,) bool, which words have moved.
    """
    updated, stayed = nearest.copy(), ~moved[nearest]
    updated[~stayed] = _search(sample[~stayed], centres)
    x, current = sample[stayed], nearest[stayed]
    rival = np.flatnonzero(moved)[_search(x, centres[moved])]
    to_rival, to_current = (np.square(x - centres[words]).sum(axis=1) for words in (rival, current))
    updated[stayed] = np.where(to_rival < to_current, rival, current)
    return updated


def _search(x: np.ndarray, centres: np.ndarray) -> np.ndarray:
    parts = (block.nearest(1)[:, 0] for block in blocks(x, Codebook(centres), neighbours=1))
    return np.concatenate([np.empty(0, int), *parts])


def assign(sample: np.ndarray, codebook: Codebook, order: int) -> np.ndarray:
    """Assign each descriptor to its nearest word, and sum each word's moments.

    Returns:
        An array (K, 1 + order D), for K words and descriptors of D values. A word's row holds its
        number of descriptors, the sum of their differences from the word and, if `order` is 2, the
        sum of the squared differences.
    """
    total = np.zeros((len(codebook.words), 1 + order * sample.shape[1]))
    for block in blocks(sample, codebook, neighbours=1):
        total += block.moments(block.hard(), order)
    return total
