"""The Fisher vector encoder (Peng et al. 2014, Eq. 20 to 23).

It describes a video's descriptors by the gradients of their log-likelihood with respect to the
means and standard deviations of a Gaussian mixture.
"""

from dataclasses import dataclass

import numpy as np

from actionwords.encoding.block import Block, blocks
from actionwords.encoding.codebook import Codebook
from actionwords.encoding.encoder import SUPER_VECTOR, Encoder, Statistics


@dataclass(frozen=True)
class FV(Encoder):
    """The Fisher vector, which holds the gradients of a Gaussian mixture's log-likelihood.

    The gradients are taken with respect to each Gaussian's mean mu and standard deviation sigma.
    With z = (x - mu) / sigma, posterior gamma and prior pi, a Gaussian's 2 D values are [sum gamma
    z / sqrt(pi), sum gamma (z^2 - 1) / sqrt(2 pi)].
    """

    name, title, family, codebook = "fv", "FV", SUPER_VECTOR, "gmm"
    formula = (
        r"S_i = \frac{\gamma_i}{\sqrt{\pi_i}} [z_i, (z_i^2 - 1) / \sqrt{2}],\ "
        r"z_i = (x - \mu_i) / \sigma_i"
    )
    dimension = "2KD"

    def statistics(self, block: Block) -> Statistics:
        """Sum the Fisher gradients of a batch of descriptors, as (K, 2 D) under the key "sum".

        K is the number of Gaussians, and D is the number of values in a descriptor.
        """
        [moments] = block.posterior_moments([0, len(block.x)])
        return {"sum": _gradients(moments, block.codebook)}

    def segment_sums(self, codebook: Codebook, x: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """Sum the Fisher gradients within each segment, a run of consecutive descriptors.

        The posteriors of many segments are computed together, which is faster than encoding each
        segment alone.
        """
        if type(self).statistics is not FV.statistics:  # a plugin computes something else
            return super().segment_sums(codebook, x, bounds)
        words, size = codebook.words.shape
        moments, start = np.zeros((len(bounds) - 1, words, 1 + 2 * size), np.float32), 0
        for block in blocks(x, codebook):
            within = (bounds - start).clip(0, len(block.x))
            filled = np.flatnonzero(np.diff(within))
            moments[filled] += block.posterior_moments([*within[filled], len(block.x)])
            start += len(block.x)
        return _gradients(moments, codebook).astype(np.float32, copy=False)


def _gradients(moments: np.ndarray, codebook: Codebook) -> np.ndarray:
    """Turn posterior-weighted moments, (..., K, 1 + 2 D), into Fisher gradients, (..., K, 2 D).

    K is the number of Gaussians, and D is the number of values in a descriptor.
    """
    mass, (first, second) = moments[..., :1], np.split(moments[..., 1:], 2, axis=-1)
    priors, variances = codebook.priors[:, None], codebook.variances
    by_mean = first / np.sqrt(priors * variances)
    by_deviation = (second / variances - mass) / np.sqrt(2 * priors)
    return np.concatenate([by_mean, by_deviation], axis=-1)
