"""Dictionary learning, which gives the codebook for matching pursuit (OMP) and sparse coding."""

import numpy as np
from scipy.sparse import vstack

from actionwords.encoding.block import blocks
from actionwords.encoding.codebook import Codebook
from actionwords.encoding.omp import OMP

PASSES = 6


def fit_dictionary(sample: np.ndarray, words: int, seed: int, passes: int = PASSES) -> Codebook:
    """Learn a dictionary of unit-length atoms from a sample of descriptors X, (n, D).

    The atoms D start as random descriptors. Each pass reduces |X - S D|^2 in two steps: it finds
    the codes S by orthogonal matching pursuit, and then updates one atom at a time (Mairal et al.
    2010).
    """
    rng = np.random.default_rng(seed)
    atoms = sample[rng.choice(len(sample), words, replace=False)].astype(float)
    empty = ~atoms.any(axis=1)
    atoms[empty] = rng.normal(size=atoms[empty].shape)
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    for _ in range(passes):
        codebook = Codebook(atoms.astype(np.float32))
        codes = vstack([OMP().codes(block) for block in blocks(sample, codebook)], dtype=float)
        code_gram, targets = (codes.T @ codes).tocsr(), codes.T @ sample
        for j, squared_usage in enumerate(code_gram.diagonal()):
            row = slice(*code_gram.indptr[j : j + 2])
            atom = (
                targets[j]
                - code_gram.data[row] @ atoms[code_gram.indices[row]]
                + squared_usage * atoms[j]
            )
            if length := np.linalg.norm(atom):
                atoms[j] = atom / length
    return Codebook(atoms.astype(np.float32))
