"""Super vector coding (Peng et al. 2014, Eq. 18, 26 and 28).

For each visual word, this encoder keeps how many descriptors are assigned to the word, and their
summed differences from it.
"""

from dataclasses import dataclass

import numpy as np

from actionwords.encoding.block import Block
from actionwords.encoding.encoder import SUPER_VECTOR, Encoder, Statistics
from actionwords.encoding.vlad import VLAD, VLADall, VLADk


@dataclass(frozen=True)
class SVC(Encoder):
    """Super vector coding, which gives each word's total weight and its sum of residuals.

    Both are divided by N sqrt(p), where N is the video's number of descriptors and p is the video's
    mean assignment to the word. A word without descriptors gives zeros.

    `alpha` scales the weight alone, as in Eq. 18 of Peng et al. 2014. If it scaled both terms, as
    in their Eq. 26, normalisation would cancel it.
    """

    alpha: float = 0.1

    name, title, family, dimension = "svc", "SVC", SUPER_VECTOR, "K(1+D)"
    formula = r"S_i = \frac{s_i}{N \sqrt{p_i}} [\alpha, x - d_i],\ s \text{ from VQ}"

    @property
    def accumulator(self) -> Encoder:
        """The VLAD encoder, which does the summing over descriptors for super vector coding.

        For each visual word, VLAD counts the nearest descriptors and sums their differences from
        the word. Super vector coding only rescales these totals.
        """
        return VLAD()

    def statistics(self, block: Block) -> Statistics:
        """Sum each visual word's weights and residuals, as (K, 1 + D) under the key "sum".

        A weight says how strongly a descriptor is assigned to the word, from 0 to 1. A residual is
        the descriptor minus the word, and is multiplied by that weight. K is the number of visual
        words, and D is the number of values in a descriptor.
        """
        return self.accumulator.statistics(block)

    def finish(self, pooled: np.ndarray) -> np.ndarray:
        """Divide each word's sums by N sqrt(p), and multiply its total weight by `alpha`.

        N is the video's number of descriptors, and p is their mean assignment to the visual word.
        """
        mass = pooled[..., :1]
        divisor = np.sqrt(mass * mass.sum(axis=-2, keepdims=True))  # weights sum to N
        blocks = np.divide(pooled, divisor, out=np.zeros_like(pooled), where=divisor > 0)
        blocks[..., 0] *= self.alpha
        return blocks


@dataclass(frozen=True)
class SVCk(SVC):
    """Super vector coding with soft assignment of each descriptor to its k nearest words."""

    k: int = 5
    beta: float = 1.0

    name, title = "svc-k", "SVC-k"
    formula = r"S_i = \frac{\omega'_i}{N \sqrt{p_i}} [\alpha, x - d_i]"

    @property
    def accumulator(self) -> Encoder:
        """The VLAD-k encoder with the same options, which does the summing over descriptors.

        For each visual word, it sums the descriptors' soft assignments and their weighted
        differences from the word. Super vector coding only rescales these totals.
        """
        return VLADk(self.k, self.beta)


@dataclass(frozen=True)
class SVCall(SVC):
    """Super vector coding with soft assignment of each descriptor to all words."""

    beta: float = 1.0

    name, title = "svc-all", "SVC-all"
    formula = r"S_i = \frac{\omega_i}{N \sqrt{p_i}} [\alpha, x - d_i]"

    @property
    def accumulator(self) -> Encoder:
        """The VLAD-all encoder with the same `beta`, which does the summing over descriptors.

        For each visual word, it sums the descriptors' soft assignments and their weighted
        differences from the word. Super vector coding only rescales these totals.
        """
        return VLADall(self.beta)
