"""Vectors of locally aggregated descriptors, or VLAD (Peng et al. 2014, Eq. 24, 25 and 27).

For each visual word, this encoder sums the differences between the word and the descriptors that
are assigned to it.
"""

from dataclasses import dataclass

import numpy as np

from actionwords.encoding.block import Block, Codes
from actionwords.encoding.encoder import SUPER_VECTOR, Encoder, Statistics


@dataclass(frozen=True)
class VLAD(Encoder):
    """The VLAD encoder, in which each word sums the residuals of the descriptors nearest to it.

    A residual is a descriptor minus the word. The pooled statistics, (K, 1 + D), begin with each
    word's total weight, so that super vector coding (SVC) can use them too.
    """

    name, title, family, dimension = "vlad", "VLAD", SUPER_VECTOR, "KD"
    formula = r"S_i = s_i (x - d_i),\ s \text{ from VQ}"

    def codes(self, block: Block) -> Codes:
        """Assign each descriptor to its nearest word."""
        return block.hard()

    def statistics(self, block: Block) -> Statistics:
        """Sum each visual word's weights and weighted residuals, returning {"sum": (K, 1 + D)}.

        A weight says how strongly a descriptor is assigned to the word, from 0 to 1. A residual is
        the descriptor minus the word. K is the number of visual words, and D is the number of
        values in a descriptor.
        """
        return {"sum": block.moments(self.codes(block), 1)}

    def finish(self, pooled: np.ndarray) -> np.ndarray:
        """Drop each word's total weight, which leaves the sums of residuals, (videos, K, D).

        A residual is a descriptor minus the visual word. K is the number of visual words, and D is
        the number of values in a descriptor.
        """
        return pooled[..., 1:]


@dataclass(frozen=True)
class VLADk(VLAD):
    """VLAD with soft assignment of each descriptor to its k nearest words."""

    k: int = 5
    beta: float = 1.0

    name, title = "vlad-k", "VLAD-k"
    formula = r"S_i = \omega'_i (x - d_i)"

    def codes(self, block: Block) -> Codes:
        """Assign each descriptor softly to its k nearest words."""
        return block.soft(self.beta, self.k)


@dataclass(frozen=True)
class VLADall(VLAD):
    """VLAD with soft assignment of each descriptor to all words."""

    beta: float = 1.0

    name, title = "vlad-all", "VLAD-all"
    formula = r"S_i = \omega_i (x - d_i)"

    def codes(self, block: Block) -> Codes:
        """Assign each descriptor softly to all words."""
        return block.soft(self.beta)
