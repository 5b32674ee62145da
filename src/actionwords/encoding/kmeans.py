"""k-means (Eq. 2)."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from actionwords.encoding.codebook import Codebook

ITERATIONS = 20


def fit_kmeans(sample: np.ndarray, words: int, seed: int, iterations: int = ITERATIONS) -> Codebook:
    """Lloyd's algorithm from random descriptors; at 8,000 words, k-means++ would cost more."""
    kmeans = KMeans(words, init="random", n_init=1, max_iter=iterations, random_state=seed)
    # Duplicate descriptors leave some words empty, which every encoder allows.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return Codebook(kmeans.fit(sample).cluster_centers_.astype(np.float32))
