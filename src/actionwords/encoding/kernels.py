"""The inner loops of encoding, compiled with Numba. Matrix products are left to BLAS."""

import numpy as np
from numpy import float32, uint64

from actionwords.compiled.jit import inline, kernel
from actionwords.compiled.simd import LANES, load, minimum, store, within

#: A soft-assignment weight below this share of the descriptor's largest weight is dropped, since
#: float32 would lose it in a sum anyway.
NEGLIGIBLE = 1e-7
RUN = 64  # The search skips this many values at once if none of them is small enough.


@inline
def _least(values: np.ndarray, i: int, start: int, stop: int, lanes: np.ndarray) -> float:
    """Find the minimum of values[i, start:stop], comparing eight values at a time with SIMD.

    `lanes` is an array of eight floats, which is overwritten as scratch space.
    """
    if stop - start < LANES:  # a kernel that calls .min() imports scipy.linalg when it loads
        least = values[i, start]
        for j in range(start + 1, stop):
            least = min(least, values[i, j])
        return least
    vector = load(values, (i, start))
    for j in range(start + LANES, stop, LANES):
        vector = minimum(vector, load(values, (i, within(j, stop))))
    store(lanes, (0,), vector)
    low, high = (
        min(lanes[0], lanes[1], lanes[2], lanes[3]),
        min(lanes[4], lanes[5], lanes[6], lanes[7]),
    )
    return min(low, high)


@kernel
def smallest(values: np.ndarray, k: int) -> np.ndarray:
    """Find the columns of the k smallest values in each row, smallest first.

    Args:
        values: (n, K) float32, with K at least k.

    Returns:
        The column indices, (n, k).
    """
    n, size = values.shape
    columns = np.zeros((n, k), np.int32)
    best, lanes = np.empty(k, float32), np.empty(LANES, float32)
    for i in range(n):
        best[:] = np.finfo(float32).max
        for start in range(0, size, RUN):
            stop = min(start + RUN, size)
            if _least(values, i, start, stop, lanes) >= best[k - 1]:
                continue
            for j in range(start, stop):
                value, place = values[i, uint64(j)], k - 1
                if value < best[place]:
                    while place and value < best[place - 1]:
                        best[place], columns[i, place] = best[place - 1], columns[i, place - 1]
                        place -= 1
                    best[place], columns[i, place] = value, j
    return columns


@kernel
def softmin(energy: np.ndarray, beta: float) -> tuple[np.ndarray, ...]:
    """Turn each row of energies e, (n, K) float32, into weights exp(-beta e) / Z that sum to 1.

    The row's smallest energy is subtracted first, to avoid underflow. Negligible weights are
    dropped.

    Returns:
        The weights, their columns and the start of each row, as in a compressed sparse row (CSR)
        matrix. The fourth array is log Z for each row, (n,).
    """
    n, size = energy.shape
    weights, columns = np.empty(n * size + 1, float32), np.empty(n * size + 1, np.int32)
    starts, log_z = np.zeros(n + 1, np.int32), np.empty(n)
    reach, lanes = float32(-np.log(NEGLIGIBLE) / beta), np.empty(LANES, float32)
    for i in range(n):
        least, end = _least(energy, i, 0, size, lanes), uint64(starts[i])
        limit = least + reach
        for j in range(size):
            columns[end] = j
            end += uint64(energy[i, j] <= limit)
        starts[i + 1], total = end, float32(0)
        for at in range(starts[i], starts[i + 1]):
            weights[at] = np.exp(float32(beta) * (least - energy[i, columns[at]]))
            total += weights[at]
        for at in range(starts[i], starts[i + 1]):
            weights[at] /= total
        log_z[i] = np.log(total) - beta * least
    return weights[: starts[n]], columns[: starts[n]], starts, log_z


@kernel
def residual_moments(
    x: np.ndarray,
    words: np.ndarray,
    weights: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    order: int,
) -> np.ndarray:
    """Sum the weights and weighted residuals of the descriptors x, (n, D), for each word d.

    `weights`, `columns` and `starts` hold each descriptor's weights w for the K words, as a
    compressed sparse row (CSR) matrix.

    Returns:
        An array (K, 1 + order D) of the sums of w, of w (x - d) and, if `order` is 2, of w (x -
        d)^2.
    """
    size, dimension = words.shape
    mass = np.zeros((size, 1), float32)
    first = np.zeros((size, dimension), float32)
    second = np.zeros((size, dimension * (order - 1)), float32)
    whole = dimension - dimension % LANES
    for i in range(len(x)):
        for at in range(starts[i], starts[i + 1]):
            word, weight = uint64(columns[at]), weights[at]
            mass[word, 0] += weight
            for j in range(0, whole, LANES):
                residual = load(x, (i, j)) - load(words, (word, j))
                store(first, (word, j), load(first, (word, j)) + weight * residual)
                if order == 2:
                    store(second, (word, j), load(second, (word, j)) + weight * residual * residual)
            for j in range(uint64(whole), uint64(dimension)):
                rest = x[i, j] - words[word, j]
                first[word, j] += weight * rest
                if order == 2:
                    second[word, j] += weight * rest * rest
    return np.hstack((mass, first, second))
