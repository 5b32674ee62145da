"""The codebook for local tangent-based coding: k-means words with their principal directions."""

import numpy as np

from actionwords.encoding.block import blocks
from actionwords.encoding.codebook import Codebook
from actionwords.encoding.kmeans import fit_kmeans


def fit_tangents(sample: np.ndarray, words: int, seed: int) -> Codebook:
    """Fit a k-means codebook, and find the principal directions of each word's residuals.

    The directions are stored as the codebook's `tangents`, (K, D, D), strongest first. K is the
    number of visual words, and D is the number of values in a descriptor. A residual is a
    descriptor minus the visual word.
    """
    codebook = fit_kmeans(sample, words, seed)
    nearest = np.concatenate([block.nearest(1)[:, 0] for block in blocks(sample, codebook)])
    residuals = (
        (sample[nearest == i] - word).astype(float) for i, word in enumerate(codebook.words)
    )
    tangents = [np.linalg.eigh(local.T @ local)[1][:, ::-1] for local in residuals]
    return Codebook(codebook.words, tangents=np.array(tangents, np.float32))
