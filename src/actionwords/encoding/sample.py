"""Drawing the descriptors that a vocabulary is fitted on."""

import numpy as np

from actionwords.errors import InputError


class Draw:
    """Up to `size` of all the rows that it is given, in random order and in one pass.

    Each row draws a number and the lowest win, so the first rows are a fair sample too.
    """

    def __init__(self, size: int, seed: int) -> None:
        self._size, self._rng = size, np.random.default_rng(seed)
        self._rows: list[np.ndarray] = []
        self._numbers: list[np.ndarray] = []
        self._limit, self._held = 1.0, 0

    def add(self, chunk: np.ndarray) -> None:
        """Take rows, (n, D)."""
        drawn = self._rng.random(len(chunk))
        self._rows.append(chunk[drawn < self._limit])
        self._numbers.append(drawn[drawn < self._limit])
        self._held += len(self._rows[-1])
        if self._held > 2 * self._size:
            self._keep_winners()
            self._limit = self._numbers[0][-1]

    def sample(self) -> np.ndarray:
        """(up to size, D)."""
        if not self._held:
            raise InputError("The training videos give no descriptors, so nothing can be learned.")
        self._keep_winners()
        return self._rows[0]

    def _keep_winners(self) -> None:
        drawn = np.concatenate(self._numbers)
        best = np.argsort(drawn)[: self._size]
        self._rows, self._numbers = [np.concatenate(self._rows)[best]], [drawn[best]]
        self._held = len(best)
