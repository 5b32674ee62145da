"""Border handling: the values that image filters read beyond the edge of an image."""

import numpy as np

from actionwords.compiled.jit import inline


@inline
def mirror(i: int, n: int) -> int:
    """Reflect an index that lies outside a row of n pixels back into the row.

    The border pixel is not repeated, so the row a b c is extended as c b | a b c. The index must be
    less than n positions outside the row.
    """
    return n - 1 - abs(n - 1 - abs(i))


@inline
def mirror_ends(rows: np.ndarray, margin: int) -> None:
    """Fill the left and right margin of each row, in place, by reflection: c b | a b c.

    Args:
        rows: (any number, margin + width + margin).
    """
    last = rows.shape[1] - 1 - margin
    for i in range(len(rows)):
        for k in range(1, margin + 1):
            rows[i, margin - k], rows[i, last + k] = rows[i, margin + k], rows[i, last - k]


@inline
def replicate_ends(rows: np.ndarray, margin: int) -> None:
    """Fill the left and right margin of each row, in place, with its edge value: a a | a b c.

    Args:
        rows: (any number, margin + width + margin).
    """
    last = rows.shape[1] - 1 - margin
    for i in range(len(rows)):
        left, right = rows[i, margin], rows[i, last]
        for k in range(margin):
            rows[i, k], rows[i, np.uint64(last + 1 + k)] = left, right
