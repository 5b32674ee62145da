"""Random sampling of the descriptors that PCA and a codebook are fitted on."""

import numpy as np

from actionwords.errors import InputError


class Draw:
    """A uniform random sample of at most `size` rows, drawn in one pass over a stream of rows.

    Each row gets a random number, and the rows with the lowest numbers are kept in that order. The
    first rows of the sample are therefore a uniform sample too.
    """

    def __init__(self, size: int, seed: int) -> None:
        self._size, self._rng = size, np.random.default_rng(seed)
        self._rows: list[np.ndarray] = []
        self._numbers: list[np.ndarray] = []
        self._limit, self._held = 1.0, 0

    def add(self, chunk: np.ndarray) -> None:
        """Offer more rows, (n, D), to the sample."""
        drawn = self._rng.random(len(chunk))
        self._rows.append(chunk[drawn < self._limit])
        self._numbers.append(drawn[drawn < self._limit])
        self._held += len(self._rows[-1])
        if self._held > 2 * self._size:
            self._keep_winners()
            self._limit = self._numbers[0][-1]

    def sample(self) -> np.ndarray:
        """Return the sampled rows in random order, as an array of at most `size` rows."""
        if not self._held:
            raise InputError(
                "The training videos give no descriptors, so nothing can be learned. Check that "
                "they show movement and are not too short or too small."
            )
        self._keep_winners()
        return self._rows[0]

    def _keep_winners(self) -> None:
        drawn = np.concatenate(self._numbers)
        best = np.argsort(drawn)[: self._size]
        self._rows, self._numbers = [np.concatenate(self._rows)[best]], [drawn[best]]
        self._held = len(best)
