"""What kernels read beyond the edge of an image."""

import numpy as np

from actionwords.compiled.jit import inline


@inline
def mirror(i: int, n: int) -> int:
    """The index that position i reads, less than n from the image, if borders go c b | a b c."""
    return n - 1 - abs(n - 1 - abs(i))


@inline
def mirror_ends(rows: np.ndarray, margin: int) -> None:
    """Fill both margins of each row of (any, margin + w + margin): c b | a b c."""
    last = rows.shape[1] - 1 - margin
    for i in range(len(rows)):
        for k in range(1, margin + 1):
            rows[i, margin - k], rows[i, last + k] = rows[i, margin + k], rows[i, last - k]


@inline
def replicate_ends(rows: np.ndarray, margin: int) -> None:
    """Fill both margins of each row of (any, margin + w + margin): a a | a b c."""
    last = rows.shape[1] - 1 - margin
    for i in range(len(rows)):
        left, right = rows[i, margin], rows[i, last]
        for k in range(margin):
            rows[i, k], rows[i, np.uint64(last + 1 + k)] = left, right
