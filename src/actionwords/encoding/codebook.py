"""A fitted codebook, and the kinds that there are."""

from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from actionwords.errors import InputError
from actionwords.revisions.components import resolve

#: Each kind's function (sample, words, seed) -> Codebook, and its sample's size (section 4.2).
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
    """Visual words, with whatever their kind adds.

    Attributes:
        words: (K, D) float32: centres, means or unit atoms.
        spread: (), the root of the sample's mean variance; 1 after whitening.
        priors, variances: (K,) and (K, D), of a Gaussian mixture.
        tangents: (K, D, C), each word's principal directions.
    """

    words: np.ndarray
    spread: np.ndarray = field(default_factory=lambda: np.ones(()))
    priors: np.ndarray = field(default_factory=_absent)
    variances: np.ndarray = field(default_factory=_absent)
    tangents: np.ndarray = field(default_factory=_absent)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """The arguments that make it again."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def centre(self) -> np.ndarray:
        """(D,). Products are taken about it, since float32 would lose a large common offset."""
        return self.words.mean(axis=0)

    @cached_property
    def distance_weights(self) -> np.ndarray:
        """(D + 1, K): [x, 1] times this is |x - d|^2 - |x|^2, with x and d about the centre."""
        d = self.words - self.centre
        return np.vstack([-2 * d.T, (d * d).sum(axis=1)]).astype(np.float32)

    @cached_property
    def energy_weights(self) -> np.ndarray:
        """(2 D + 1, K): [x, x^2, 1] times this is -log(prior N(x; mean, variance))."""
        mean, variance = (self.words - self.centre).astype(float), self.variances.astype(float)
        constant = (mean**2 / variance + np.log(2 * np.pi * variance)).sum(axis=1) / 2
        rows = [(-mean / variance).T, (0.5 / variance).T, constant - np.log(self.priors)]
        return np.vstack(rows).astype(np.float32)


def fit_codebook(kind: str, sample: np.ndarray, words: int, seed: int) -> Codebook:
    """Learn a codebook of one of the KINDS from a sample (n, D)."""
    if len(sample) < words:
        raise InputError(
            f"A codebook of {words} words needs at least as many descriptors, but the "
            f"training videos give {len(sample)}. Ask for fewer `words`."
        )
    codebook: Codebook = resolve(KINDS[kind][0])(sample, words, seed)
    spread = np.sqrt(sample.var(axis=0, dtype=float).mean())
    return Codebook(**{**codebook.arrays, "spread": np.asarray(spread or 1.0)})
