"""A dictionary of unit atoms for OMP and sparse coding."""

import numpy as np
from scipy.sparse import vstack

from actionwords.encoding.block import blocks
from actionwords.encoding.codebook import Codebook
from actionwords.encoding.omp import OMP

PASSES = 6


def fit_dictionary(sample: np.ndarray, words: int, seed: int, passes: int = PASSES) -> Codebook:
    """Minimise |X - S D|^2 in turn over codes S, by OMP, and over each atom (Mairal et al. 2010).

    Starts from random descriptors of the sample, (n, D).
    """
    rng = np.random.default_rng(seed)
    atoms = sample[rng.choice(len(sample), words, replace=False)].astype(float)
    empty = ~atoms.any(axis=1)
    atoms[empty] = rng.normal(size=atoms[empty].shape)
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    for _ in range(passes):
        codebook = Codebook(atoms.astype(np.float32))
        codes = vstack([OMP().codes(block) for block in blocks(sample, codebook)], dtype=float)
        together, targets = (codes.T @ codes).tocsr(), codes.T @ sample
        for j, own in enumerate(together.diagonal()):
            row = slice(*together.indptr[j : j + 2])
            atom = targets[j] - together.data[row] @ atoms[together.indices[row]] + own * atoms[j]
            if length := np.linalg.norm(atom):
                atoms[j] = atom / length
    return Codebook(atoms.astype(np.float32))
