"""Locality-constrained linear coding (Peng et al. 2014, Eq. 14).

This encoder approximates each descriptor by a weighted sum of its nearest visual words. The weights
sum to one, and are the descriptor's code.
"""

from dataclasses import dataclass

import numpy as np

from actionwords.encoding.block import Block, Codes
from actionwords.encoding.encoder import RECONSTRUCTION, Encoder


@dataclass(frozen=True)
class LLC(Encoder):
    """Locality-constrained linear coding, which reconstructs a descriptor from nearby words.

    This is the usual approximation: least squares over the k nearest words, with weights that sum
    to 1. With C as the Gram matrix of the offsets from the descriptor to these words, the code is
    proportional to (C + ridge tr(C) I)^-1 1.
    """

    k: int = 5
    ridge: float = 1e-4

    name, title, family = "llc", "LLC", RECONSTRUCTION
    formula = r"\min_s \|x - Ds\|^2 \text{ over } N_k(x),\ 1^\top s = 1"

    def codes(self, block: Block) -> Codes:
        """Compute the weights that best reconstruct each descriptor from its k nearest words."""
        offsets = block.offsets(self.k)
        gram = (offsets @ offsets.swapaxes(1, 2)).astype(float)
        trace = np.trace(gram, axis1=1, axis2=2)[:, None, None]
        gram += self.ridge * np.where(trace > 0, trace, 1) * np.eye(gram.shape[1])
        weights = np.linalg.solve(gram, np.ones(gram.shape[1]))
        return block.sparse(block.nearest(self.k), weights / weights.sum(axis=1, keepdims=True))
