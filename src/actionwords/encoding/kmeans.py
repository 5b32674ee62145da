"""k-means (Eq. 2)."""

import numpy as np
from scipy.sparse import csr_array

from actionwords.encoding.block import blocks
from actionwords.encoding.codebook import Codebook

ITERATIONS = 20


def fit_kmeans(sample: np.ndarray, words: int, seed: int, iterations: int = ITERATIONS) -> Codebook:
    """Lloyd's algorithm from random descriptors; at 8,000 words, k-means++ would cost more.

    A word that no descriptor chooses, as with duplicates, moves to another random descriptor.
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
    """(n,): each descriptor's nearest word, given that before some words `moved`, (K,) bool.

    If its own word stayed, only one that moved can have come nearer. In a large codebook most
    words soon stay, which spares most of the search.
    """
    found, stayed = nearest.copy(), ~moved[nearest]
    found[~stayed] = _search(sample[~stayed], centres)
    x, own = sample[stayed], nearest[stayed]
    rival = np.flatnonzero(moved)[_search(x, centres[moved])]
    to_rival, to_own = (np.square(x - centres[words]).sum(axis=1) for words in (rival, own))
    found[stayed] = np.where(to_rival < to_own, rival, own)
    return found


def _search(x: np.ndarray, centres: np.ndarray) -> np.ndarray:
    parts = (block.nearest(1)[:, 0] for block in blocks(x, Codebook(centres), neighbours=1))
    return np.concatenate([np.empty(0, int), *parts])


def assign(sample: np.ndarray, codebook: Codebook, order: int) -> np.ndarray:
    """(K, 1 + order D): each word's `Block.moments` over the descriptors nearest to it."""
    total = np.zeros((len(codebook.words), 1 + order * sample.shape[1]))
    for block in blocks(sample, codebook, neighbours=1):
        total += block.moments(block.hard(), order)
    return total
