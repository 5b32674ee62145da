"""Fitting a Gaussian mixture with diagonal covariances (Peng et al. 2014, Eq. 3)."""

import numpy as np

from actionwords.encoding.block import blocks
from actionwords.encoding.codebook import Codebook
from actionwords.encoding.kmeans import assign, fit_kmeans

ITERATIONS = 30
TOLERANCE = 1e-3  # Fitting stops when the mean log-likelihood gains less than this.
VARIANCE_FLOOR = 1e-3  # The smallest variance, as a share of the sample's variance on that axis.
LEAST_MASS = 1e-3  # An empty Gaussian counts as this many descriptors, so that it keeps a prior.


def fit_gmm(sample: np.ndarray, words: int, seed: int) -> Codebook:
    """Fit a mixture of `words` Gaussians to a sample of descriptors, (n, D).

    The mixture starts from k-means and is refined by expectation-maximisation (EM).
    """
    start = fit_kmeans(sample, words, seed, iterations=10)
    return improve(_maximise(start, assign(sample, start, 2), _floor(sample)), sample)


def improve(mixture: Codebook, sample: np.ndarray, iterations: int = ITERATIONS) -> Codebook:
    """Refine a Gaussian mixture by expectation-maximisation on a sample of descriptors.

    The iterations stop early once the mean log-likelihood gains less than TOLERANCE.
    """
    floor, previous = _floor(sample), -np.inf
    for _ in range(iterations):
        moments, likelihood = np.zeros((len(mixture.words), 1 + 2 * sample.shape[1])), 0.0
        for block in blocks(sample, mixture):
            posteriors, log_density = block.posteriors()
            moments += block.moments(posteriors, 2)
            likelihood += log_density.sum() / len(sample)
        mixture = _maximise(mixture, moments, floor)
        if likelihood - previous < TOLERANCE:
            break
        previous = likelihood
    return mixture


def _floor(sample: np.ndarray) -> np.ndarray:
    """Compute the smallest variance that a Gaussian may have on each axis, as (D,)."""
    variance = sample.var(axis=0, dtype=float)
    return VARIANCE_FLOOR * np.maximum(variance, VARIANCE_FLOOR * variance.mean() or 1)


def _maximise(old: Codebook, moments: np.ndarray, floor: np.ndarray) -> Codebook:
    """Update the means, priors and variances of a mixture (the maximisation step of EM).

    The moments are taken about the old means, which keeps them small enough to be precise in
    float32.
    """
    mass = np.maximum(moments[:, :1], LEAST_MASS)
    shift, square = np.hsplit(moments[:, 1:] / mass, 2)
    return Codebook(
        words=(old.words + shift).astype(np.float32),
        priors=(mass / mass.sum()).ravel().astype(np.float32),
        variances=np.maximum(square - shift**2, floor).astype(np.float32),
    )
