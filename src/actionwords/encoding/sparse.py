"""Encoders with an L1 penalty: SPC, LCC and LTC (Peng et al. 2014, Eq. 11, 12 and 17).

The option `penalty` is the paper's lambda for whitened descriptors. For other descriptors it is
multiplied by their spread, the square root of their mean variance.
"""

from dataclasses import dataclass

import numpy as np

from actionwords.encoding.block import Block, Codes
from actionwords.encoding.encoder import RECONSTRUCTION, SUPER_VECTOR, Encoder, Statistics
from actionwords.encoding.lasso import lasso


@dataclass(frozen=True)
class SPC(Encoder):
    """Sparse coding, which reconstructs a descriptor from a few unit-length dictionary atoms."""

    penalty: float = 4.0

    name, title, family, codebook = "spc", "SPC", RECONSTRUCTION, "dictionary"
    formula = r"\min_s \|x - Ds\|^2 + \lambda \|s\|_1"

    def codes(self, block: Block) -> Codes:
        """Compute sparse codes, (n, K), by the lasso, with the same L1 penalty on all K words."""
        penalty = self.penalty * block.codebook.spread
        return lasso(block, np.full((len(block.x), len(block.words)), penalty, np.float32), False)


@dataclass(frozen=True)
class LCC(Encoder):
    """Local coordinate coding: sparse coding in which distant words are penalised more."""

    penalty: float = 4.0

    name, title, family = "lcc", "LCC", RECONSTRUCTION
    formula = r"\min_s \|x - Ds\|^2 + \lambda \sum_i \|x - d_i\| |s_i|,\ 1^\top s = 1"

    def codes(self, block: Block) -> Codes:
        """Solve the lasso for each descriptor, with penalties that grow with a word's distance."""
        penalty = np.float32(self.penalty * block.codebook.spread)
        return lasso(block, penalty * np.sqrt(block.distances()), True)


@dataclass(frozen=True)
class LTC(LCC):
    """Local tangent-based coding, a super vector that builds on local coordinate coding (LCC).

    Each word gives its LCC weight times `alpha`, and the weighted residuals along its first C
    principal directions. The option `tangents` sets C.
    """

    tangents: int = 64
    alpha: float = 0.1

    name, title, family, codebook = "ltc", "LTC", SUPER_VECTOR, "tangents"
    formula = r"S_i = s_i [\alpha, (x - d_i)^\top U_i],\ s \text{ from LCC}"
    dimension = "K(1+C)"

    def statistics(self, block: Block) -> Statistics:
        """Sum each visual word's weights, and its residuals along its principal directions.

        A weight is a descriptor's coefficient for the word in local coordinate coding, and the
        summed weights are multiplied by `alpha`. A residual is the descriptor minus the word, times
        that weight. The sums are (K, 1 + C), for K words with C directions each.
        """
        moments = block.moments(self.codes(block), 1)
        along = moments[:, None, 1:] @ block.codebook.tangents[..., : self.tangents]
        return {"sum": np.hstack([self.alpha * moments[:, :1], along[:, 0]])}
