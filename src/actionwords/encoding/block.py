"""Some descriptors facing a codebook, with the searches that encoders share."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import scipy

from actionwords.encoding.codebook import Codebook
from actionwords.encoding.kernels import NEGLIGIBLE, residual_moments, smallest, softmin
from actionwords.errors import InputError

#: (n, K). SciPy imports `sparse` at first use, a tenth of a second that Fisher vectors are spared.
Codes: TypeAlias = "scipy.sparse.csr_array"
LARGEST = 1e9  # beyond this, sums of squares could overflow float32
DISTANCES = 6_000_000  # in a block
NEIGHBOURS = 5  # the least that a search finds, so that one serves all default encoders


class Block:
    """Descriptors `x`, (n, D) float32, and the `codebook` with its `words`, (K, D)."""

    def __init__(self, x: np.ndarray, codebook: Codebook, neighbours: int = NEIGHBOURS) -> None:
        self._neighbours = neighbours
        self.x, self.codebook = np.ascontiguousarray(x, np.float32), codebook
        self.words = np.ascontiguousarray(codebook.words, np.float32)
        if self.x.shape[1] != self.words.shape[1]:
            raise InputError(
                f"Descriptors have {self.x.shape[1]} values, but words {self.words.shape[1]}."
            )
        if not np.abs(self.x).max() <= LARGEST:
            raise InputError(f"Descriptors must be finite, and no larger than {LARGEST:g}.")
        self._nearest = np.empty((len(x), 0), np.int32)

    @cached_property
    def _excess(self) -> np.ndarray:
        """(n, K): squared distances, less a constant in each row."""
        return self._product(self.codebook.distance_weights)

    def distances(self) -> np.ndarray:
        """(n, K): squared distances to all words."""
        x = self.x - self.codebook.centre
        return np.maximum(self._excess + (x * x).sum(axis=1, keepdims=True), 0)

    def nearest(self, k: int) -> np.ndarray:
        """(n, k): the nearest words, nearest first; all of them if K < k."""
        if self._nearest.shape[1] < min(k, len(self.words)):
            self._nearest = smallest(self._excess, min(max(k, self._neighbours), len(self.words)))
        return self._nearest[:, :k]

    def offsets(self, k: int) -> np.ndarray:
        """(n, k, D): d - x for the nearest words."""
        return self.words[self.nearest(k)] - self.x[:, None]

    def sparse(self, words: np.ndarray, values: np.ndarray) -> Codes:
        """(n, K) codes that hold values, (n, k), at words, (n, k)."""
        starts = np.arange(len(words) + 1, dtype=np.int32) * words.shape[1]
        return self._codes(
            values.astype(np.float32).ravel(), words.astype(np.int32).ravel(), starts
        )

    def hard(self) -> Codes:
        """(n, K): 1 at the nearest word (Eq. 4)."""
        return self.sparse(self.nearest(1), np.ones(len(self.x)))

    def soft(self, beta: float, k: int | None = None) -> Codes:
        """(n, K): exp(-beta |x - d|^2), normalised over all words (Eq. 6) or k (Eq. 7)."""
        if k is None:
            return self._codes(*softmin(self._excess, float(beta))[:3])
        excess = np.take_along_axis(self._excess, self.nearest(k), axis=1)
        weights = np.exp(beta * (excess[:, :1] - excess), dtype=float)
        weights[weights < NEGLIGIBLE] = 0
        return self.sparse(self.nearest(k), weights / weights.sum(axis=1, keepdims=True))

    def posteriors(self) -> tuple[Codes, np.ndarray]:
        """A mixture's (n, K) posteriors (Eq. 22), and each descriptor's log-density, (n,)."""
        *codes, log_density = self._posteriors()
        return self._codes(*codes), log_density

    def posterior_moments(self, bounds: Sequence[int]) -> list[np.ndarray]:
        """Compute the `moments` of the `posteriors` at order 2, for each segment of the descriptors.

        Args:
            bounds: the row at which each segment begins, and the row at which the last one ends.

        Returns:
            (K, 1 + 2 D) for each segment.
        """
        weights, columns, starts, _ = self._posteriors()
        return [
            residual_moments(self.x[a:b], self.words, weights, columns, starts[a : b + 1], 2)
            for a, b in pairwise(bounds)
        ]

    def moments(self, codes: Codes, order: int) -> np.ndarray:
        """(K, 1 + order D): each word's sums of s, s (x - d) and, at order 2, s (x - d)^2."""
        values = codes.data.astype(np.float32, copy=False)
        return residual_moments(self.x, self.words, values, codes.indices, codes.indptr, order)

    def _posteriors(self) -> tuple[np.ndarray, ...]:
        return softmin(self._product(self.codebook.energy_weights), 1.0)

    def _codes(self, *parts: np.ndarray) -> Codes:
        return scipy.sparse.csr_array(parts, shape=(len(self.x), len(self.words)))

    def _product(self, weights: np.ndarray) -> np.ndarray:
        """[x, 1] or [x, x^2, 1], about the codebook's centre, times the weights."""
        n, size = self.x.shape
        terms = np.empty((n, len(weights)), np.float32)
        x = np.subtract(self.x, self.codebook.centre, out=terms[:, :size])
        if len(weights) > size + 1:
            np.square(x, out=terms[:, size:-1])
        terms[:, -1] = 1
        return terms @ weights


def blocks(x: np.ndarray, codebook: Codebook, neighbours: int = NEIGHBOURS) -> Iterator[Block]:
    """Descriptors (n, D) in pieces whose distances stay in the processor's cache."""
    rows = int(np.clip(DISTANCES // len(codebook.words), 256, 2048))
    return (Block(x[at : at + rows], codebook, neighbours) for at in range(0, len(x), rows))
