"""A 5 x 5 median filter made of minima and maxima, which vectorise."""

import numpy as np

from actionwords.features.borders import replicate_ends
from actionwords.jit import inline, kernel
from actionwords.simd import LANES, Vector, load, maximum, minimum, store, within

Five = tuple[Vector, Vector, Vector, Vector, Vector]


@inline
def _order(a: Vector, b: Vector) -> tuple[Vector, Vector]:
    return minimum(a, b), maximum(a, b)


@inline
def _sort(a: Vector, b: Vector, c: Vector, d: Vector, e: Vector) -> Five:
    a, b = _order(a, b)
    d, e = _order(d, e)
    c, e = _order(c, e)
    c, d = _order(c, d)
    a, d = _order(a, d)
    a, c = _order(a, c)
    b, e = _order(b, e)
    b, d = _order(b, d)
    b, c = _order(b, c)
    return a, b, c, d, e


@inline
def _sort_row(rows: np.ndarray, i: int, x: int) -> Five:
    a, b, c = load(rows, (i, x)), load(rows, (i, x + 1)), load(rows, (i, x + 2))
    return _sort(a, b, c, load(rows, (i, x + 3)), load(rows, (i, x + 4)))


@kernel
def median5(image: np.ndarray, out: np.ndarray) -> None:
    """Write the 5 x 5 median of image, (h, w) float32, to out. Borders replicate.

    Once a window's columns and then its rows are sorted, its median is the middle one of:
    the median of the anti-diagonal, the maximum of the diagonal before and the minimum of
    the one after. Five windows share each sorted column, and the compiler drops the
    comparisons whose results go unused.
    """
    h, w = image.shape
    ranks = np.empty((5, w + 4), np.float32)
    for y in range(h):
        for start in range(0, w, LANES):
            x = within(start, w)
            column = _sort(
                load(image, (max(y - 2, 0), x)),
                load(image, (max(y - 1, 0), x)),
                load(image, (y, x)),
                load(image, (min(y + 1, h - 1), x)),
                load(image, (min(y + 2, h - 1), x)),
            )
            for i in range(5):
                store(ranks, (i, x + 2), column[i])
        replicate_ends(ranks, 2)
        for start in range(0, w, LANES):
            x = within(start, w)
            a, b, c = _sort_row(ranks, 0, x), _sort_row(ranks, 1, x), _sort_row(ranks, 2, x)
            d, e = _sort_row(ranks, 3, x), _sort_row(ranks, 4, x)
            before = maximum(maximum(a[3], b[2]), maximum(c[1], d[0]))
            after = minimum(minimum(b[4], c[3]), minimum(d[2], e[1]))
            low, high = _order(before, after)
            middle = _sort(a[4], b[3], c[2], d[1], e[0])[2]
            store(out, (y, x), maximum(low, minimum(middle, high)))
