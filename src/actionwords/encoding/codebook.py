"""The class `Codebook`, a set of visual words, and the function that fits one to descriptors.

Visual words are typical descriptors: k-means centres, the means of a Gaussian mixture, or the atoms
of a dictionary.
"""

from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from actionwords.errors import InputError
from actionwords.revisions.components import resolve

#: For each kind of codebook, the function (sample, words, seed) -> Codebook that fits it, and the
#: number of descriptors that it is fitted on (Peng et al. 2014, section 4.2).
KINDS = {
    "kmeans": ("actionwords.encoding.kmeans:fit_kmeans", 100_000),
    "gmm": ("actionwords.encoding.gmm:fit_gmm", 256_000),
    "dictionary": ("actionwords.encoding.dictionary:fit_dictionary", 100_000),
    "tangents": ("actionwords.encoding.tangents:fit_tangents", 100_000),
}


def _absent() -> np.ndarray:
    return np.empty(0, np.float32)


@dataclass(frozen=True)
class Codebook:
    """A fitted set of K visual words, with any further arrays that its kind of codebook needs.

    Attributes:
        words: (K, D) float32, the k-means centres, Gaussian means or unit-length dictionary atoms.
        spread: a scalar, the square root of the training sample's mean variance. It is 1 for
            whitened descriptors.
        priors, variances: (K,) and (K, D), the weights and variances of a Gaussian mixture.
        tangents: (K, D, C), the C principal directions of the descriptors around each word.
    """

    words: np.ndarray
    spread: np.ndarray = field(default_factory=lambda: np.ones(()))
    priors: np.ndarray = field(default_factory=_absent)
    variances: np.ndarray = field(default_factory=_absent)
    tangents: np.ndarray = field(default_factory=_absent)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """The codebook's arrays, as keyword arguments from which `Codebook` can rebuild it."""
        return {attribute.name: getattr(self, attribute.name) for attribute in fields(self)}

    @cached_property
    def centre(self) -> np.ndarray:
        """The mean of the visual words, (D,).

        It is subtracted before matrix products, because a large offset that all descriptors share
        would use up the precision of float32.
        """
        return self.words.mean(axis=0)

    @cached_property
    def distance_weights(self) -> np.ndarray:
        """The matrix, (D + 1, K), that gives the distances to all words in one product.

        [x, 1] times this matrix is |x - d|^2 - |x|^2, where the descriptor x and the word d have
        both had the `centre` subtracted.
        """
        d = self.words - self.centre
        return np.vstack([-2 * d.T, (d * d).sum(axis=1)]).astype(np.float32)

    @cached_property
    def energy_weights(self) -> np.ndarray:
        """The matrix, (2 D + 1, K), that gives the log-densities of K Gaussians in one product.

        Let x be a descriptor of D values, measured from `centre`, the average of the Gaussians'
        means. Then [x, x^2, 1] times this matrix is each Gaussian's energy,
        -log(prior N(x; mean, variance)).
        """
        mean, variance = (self.words - self.centre).astype(float), self.variances.astype(float)
        constant = (mean**2 / variance + np.log(2 * np.pi * variance)).sum(axis=1) / 2
        rows = [(-mean / variance).T, (0.5 / variance).T, constant - np.log(self.priors)]
        return np.vstack(rows).astype(np.float32)


def fit_codebook(kind: str, sample: np.ndarray, words: int, seed: int) -> Codebook:
    """Learn a codebook of `words` visual words from a sample of descriptors, (n, D).

    `kind` is a key of KINDS, such as "kmeans" or "gmm".
    """
    if len(sample) < words:
        raise InputError(
            f"A codebook of {words} words needs at least as many descriptors, but the "
            f"training videos give {len(sample)}. Ask for fewer `words`."
        )
    codebook: Codebook = resolve(KINDS[kind][0])(sample, words, seed)
    spread = np.sqrt(sample.var(axis=0, dtype=float).mean())
    return Codebook(**{**codebook.arrays, "spread": np.asarray(spread or 1.0)})
