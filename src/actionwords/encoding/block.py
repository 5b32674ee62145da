"""A batch of descriptors with a codebook, and the nearest-word searches that encoders share."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import scipy

from actionwords.encoding.codebook import Codebook
from actionwords.encoding.kernels import NEGLIGIBLE, residual_moments, smallest, softmin
from actionwords.errors import InputError

#: The codes of n descriptors over K words, as a sparse matrix (n, K). The type is quoted because
#: importing `scipy.sparse` takes a tenth of a second, and Fisher vectors do not need it.
Codes: TypeAlias = "scipy.sparse.csr_array"
LARGEST = 1e9  # With larger descriptor values, sums of squares could overflow float32.
DISTANCES = 6_000_000  # A block holds about this many descriptor-to-word distances.
#: A search finds at least this many nearest words, so that one search serves all default encoders.
NEIGHBOURS = 5


class Block:
    """A batch of n descriptors together with the codebook of K words that will encode them.

    A block remembers its distances and nearest words, so several encoders can share one search. In
    the formulas, x is a descriptor and d is a visual word.

    Attributes:
        x: the descriptors, (n, D) float32.
        codebook: the fitted codebook.
        words: the codebook's visual words, (K, D) float32.
    """

    def __init__(self, x: np.ndarray, codebook: Codebook, neighbours: int = NEIGHBOURS) -> None:
        self._neighbours = neighbours
        self.x, self.codebook = np.ascontiguousarray(x, np.float32), codebook
        self.words = np.ascontiguousarray(codebook.words, np.float32)
        if self.x.shape[1] != self.words.shape[1]:
            raise InputError(
                f"The descriptors have {self.x.shape[1]} values, but the codebook's words have "
                f"{self.words.shape[1]}. Use a codebook that was fitted on such descriptors."
            )
        if not np.abs(self.x).max() <= LARGEST:
            raise InputError(
                f"Descriptors must be finite, and no larger than {LARGEST:g}. Check the code or "
                "file that they come from for NaN, infinite or huge values."
            )
        self._nearest = np.empty((len(x), 0), np.int32)
        self._cached_excess: np.ndarray | None = None

    @property
    def _excess(self) -> np.ndarray:
        """The squared distances from n descriptors to K words, (n, K), up to a shift of each row.

        The descriptor's own squared distance from the mean word is left out of its row, because it
        does not change which word is nearest.
        """
        # On Python 3.11, cached_property has one lock for all blocks, so threads would take turns.
        if self._cached_excess is None:
            self._cached_excess = self._product(self.codebook.distance_weights)
        return self._cached_excess

    def distances(self) -> np.ndarray:
        """Compute the squared distances, (n, K), from all n descriptors to all K visual words."""
        x = self.x - self.codebook.centre
        return np.maximum(self._excess + (x * x).sum(axis=1, keepdims=True), 0)

    def nearest(self, k: int) -> np.ndarray:
        """Find the indices of each descriptor's k nearest visual words, nearest first, as (n, k).

        If the codebook has fewer than k words, all of its words are returned.
        """
        if self._nearest.shape[1] < min(k, len(self.words)):
            self._nearest = smallest(self._excess, min(max(k, self._neighbours), len(self.words)))
        return self._nearest[:, :k]

    def offsets(self, k: int) -> np.ndarray:
        """Subtract each descriptor from each of its k nearest words, giving d - x as (n, k, D)."""
        return self.words[self.nearest(k)] - self.x[:, None]

    def sparse(self, words: np.ndarray, values: np.ndarray) -> Codes:
        """Build the sparse codes, (n, K), of n descriptors over K visual words from their entries.

        Args:
            words: (n, k), the indices of the words that each descriptor uses.
            values: (n, k), the code's value at each of these words.
        """
        starts = np.arange(len(words) + 1, dtype=np.int32) * words.shape[1]
        return self._codes(
            values.astype(np.float32).ravel(), words.astype(np.int32).ravel(), starts
        )

    def hard(self) -> Codes:
        """Assign each descriptor to its nearest word (Peng et al. 2014, Eq. 4).

        Returns:
            Codes (n, K) that are 1 at the nearest word and 0 elsewhere.
        """
        return self.sparse(self.nearest(1), np.ones(len(self.x)))

    def soft(self, beta: float, k: int | None = None) -> Codes:
        """Assign each descriptor softly to words, with weights that sum to 1, as (n, K) codes.

        A word's weight is proportional to exp(-beta |x - d|^2). All words take part (Peng et al.
        2014, Eq. 6), or only the k nearest if `k` is given (Eq. 7).
        """
        if k is None:
            return self._codes(*softmin(self._excess, float(beta))[:3])
        excess = np.take_along_axis(self._excess, self.nearest(k), axis=1)
        weights = np.exp(beta * (excess[:, :1] - excess), dtype=float)
        weights[weights < NEGLIGIBLE] = 0
        return self.sparse(self.nearest(k), weights / weights.sum(axis=1, keepdims=True))

    def posteriors(self) -> tuple[Codes, np.ndarray]:
        """Compute each Gaussian's posterior probability for each descriptor.

        The codebook must be a Gaussian mixture (Peng et al. 2014, Eq. 22).

        Returns:
            The posteriors, (n, K), and each descriptor's log-density under the mixture, (n,).
        """
        *codes, log_density = self._posteriors()
        return self._codes(*codes), log_density

    def posterior_moments(self, bounds: Sequence[int]) -> list[np.ndarray]:
        """Sum the posterior-weighted moments of the descriptors, separately for each segment.

        The result equals `moments` of order 2 with the codes of `posteriors`. A segment is a run of
        consecutive descriptors.

        Args:
            bounds: the row at which each segment begins, and the row at which the last one ends.

        Returns:
            An array (K, 1 + 2 D) for each segment.
        """
        weights, columns, starts, _ = self._posteriors()
        return [
            residual_moments(self.x[a:b], self.words, weights, columns, starts[a : b + 1], 2)
            for a, b in pairwise(bounds)
        ]

    def moments(self, codes: Codes, order: int) -> np.ndarray:
        """Sum the weights and weighted residuals of the descriptors, for each visual word.

        A residual is a descriptor minus the visual word. K is the number of visual words, and D is
        the number of values in a descriptor.

        Returns:
            An array (K, 1 + order D). With s as a descriptor's code for word d, the word's row
            holds the sums of s, of s (x - d) and, if `order` is 2, of s (x - d)^2.
        """
        values = codes.data.astype(np.float32, copy=False)
        return residual_moments(self.x, self.words, values, codes.indices, codes.indptr, order)

    def _posteriors(self) -> tuple[np.ndarray, ...]:
        return softmin(self._product(self.codebook.energy_weights), 1.0)

    def _codes(self, *parts: np.ndarray) -> Codes:
        return scipy.sparse.csr_array(parts, shape=(len(self.x), len(self.words)))

    def _product(self, weights: np.ndarray) -> np.ndarray:
        """Compare all n descriptors with all K visual words in one matrix product, giving (n, K).

        Let x be a descriptor minus the mean word. If `weights` is the codebook's
        `distance_weights`, [x, 1] is multiplied by it, which gives squared distances less |x|^2. If
        it is `energy_weights`, [x, x^2, 1] is, which gives -log(prior times density) for each
        Gaussian.
        """
        n, size = self.x.shape
        terms = np.empty((n, len(weights)), np.float32)
        x = np.subtract(self.x, self.codebook.centre, out=terms[:, :size])
        if len(weights) > size + 1:
            np.square(x, out=terms[:, size:-1])
        terms[:, -1] = 1
        return terms @ weights


def blocks(x: np.ndarray, codebook: Codebook, neighbours: int = NEIGHBOURS) -> Iterator[Block]:
    """Split n descriptors, (n, D), into batches whose distances to all words fit in the cache."""
    rows = int(np.clip(DISTANCES // len(codebook.words), 256, 2048))
    return (Block(x[at : at + rows], codebook, neighbours) for at in range(0, len(x), rows))
