"""Drawing the descriptors that a vocabulary is fitted on."""

from collections.abc import Iterable

import numpy as np

from actionwords.errors import InputError


def draw(chunks: Iterable[np.ndarray], size: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `size` rows of the chunks, (n, D) each, in random order and in one pass.

    Each row draws a number and the lowest win, so the first rows are a fair sample too.
    """
    rows: list[np.ndarray] = []
    numbers: list[np.ndarray] = []
    limit, held = 1.0, 0

    def winners() -> tuple[np.ndarray, np.ndarray]:
        drawn = np.concatenate(numbers)
        best = np.argsort(drawn)[:size]
        return np.concatenate(rows)[best], drawn[best]

    for chunk in chunks:
        drawn = rng.random(len(chunk))
        rows.append(chunk[drawn < limit])
        numbers.append(drawn[drawn < limit])
        if (held := held + len(rows[-1])) > 2 * size:
            rows, numbers = ([part] for part in winners())
            limit, held = numbers[0][-1], size
    if not held:
        raise InputError("The training videos give no descriptors, so nothing can be learned.")
    return winners()[0]
