"""Orthogonal matching pursuit (Peng et al. 2014, Eq. 10).

This encoder approximates each descriptor by a few visual words, which it picks greedily, one at a
time. The words' weights are the descriptor's code.
"""

from dataclasses import dataclass

import numpy as np

from actionwords.encoding.block import Block, Codes
from actionwords.encoding.encoder import RECONSTRUCTION, Encoder

RIDGE = 1e-10  # This keeps least squares solvable when two atoms are the same.


@dataclass(frozen=True)
class OMP(Encoder):
    """Orthogonal matching pursuit, which reconstructs a descriptor from k dictionary atoms.

    Each of k steps adds the atom that is most correlated with the residual, and refits the weights
    of all chosen atoms by least squares. All descriptors of a batch take each step together.
    scikit-learn's solver is not used because it handles one descriptor at a time, and needs the K x
    K Gram matrix.
    """

    k: int = 5

    name, title, family, codebook = "omp", "OMP", RECONSTRUCTION, "dictionary"
    formula = r"\min_s \|x - Ds\|^2,\ \|s\|_0 \leq k"

    def codes(self, block: Block) -> Codes:
        """Choose k atoms greedily for each descriptor, and give their weights as (n, K) codes."""
        x = residual = block.x
        chosen = np.empty((len(x), 0), int)
        for size in range(1, min(self.k, *block.words.shape) + 1):
            correlation = residual @ block.words.T
            np.abs(correlation, out=correlation)
            np.put_along_axis(correlation, chosen, -1, axis=1)
            chosen = np.column_stack([chosen, correlation.argmax(axis=1)])
            atoms = block.words[chosen].astype(float)
            gram = atoms @ atoms.swapaxes(1, 2) + RIDGE * np.eye(size)
            weights = np.linalg.solve(gram, atoms @ x[..., None])
            residual = (x - (weights * atoms).sum(axis=1)).astype(np.float32)
        return block.sparse(chosen, weights)
