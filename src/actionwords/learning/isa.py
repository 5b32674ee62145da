"""Independent subspace analysis (Hyvarinen and Hoyer 2000), as Le et al. 2011 use it."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_array

from actionwords.errors import InputError

EPSILON = np.float32(1e-4)
BATCH = 1024  # samples in a step, for groups of one filter
#: Layer 2's loss is far flatter than layer 1's. On small batches, noise hides its gradient.
GROUPED_BATCH = 4096
REGROUPINGS = 6
RATE, MOMENTUM, MEMORY = 0.02, 0.9, 0.99  # Adam's


def loss(responses: np.ndarray, group: int) -> tuple[float, np.ndarray]:
    """Compute the loss of independent subspace analysis and its gradient (Lan et al. 2015, Eq. 3).

    The loss is the mean over samples of sum_g sqrt(EPSILON + |y_g|^2), where EPSILON is a small
    constant and y_g holds the responses of one group of filters.

    Args:
        responses: (n, width), the responses y = W z of `width` filters W to n whitened samples z.
            The filters of a group are adjacent.
        group: the number of filters in a group.

    Returns:
        The loss, and its gradient with respect to the responses, (n, width).
    """
    norms = np.sqrt(EPSILON + _pool(responses**2, group))
    return float(norms.sum(dtype=float)) / len(norms), responses / (len(norms) * norms).repeat(
        group, axis=1
    )


def activate(responses: np.ndarray, group: int) -> np.ndarray:
    """Pool the responses of each group of filters into one output, overwriting `responses`.

    `responses` is (n, width), the responses y of `width` linear filters to n samples. Each `group`
    adjacent filters give min(1, sqrt(EPSILON + sum min(1, y^2))), where EPSILON is a small
    constant. The result is (n, width / group).
    """
    # The inner limit changes nothing that the outer one lets through.
    energy = _pool(np.square(responses, out=responses), group)
    energy += EPSILON
    return np.sqrt(energy.clip(0, 1, out=energy), out=energy)


def _pool(values: np.ndarray, group: int) -> np.ndarray:
    """Sum each group of consecutive columns, so that (n, width) gives (n, width / group)."""
    return sum((values[:, i::group] for i in range(1, group)), values[:, ::group])


def _regroup(responses: np.ndarray, group: int) -> np.ndarray:
    """Reorder the filters so that groups swap members wherever a swap lowers ISA's loss.

    The optimiser's small rotations cannot make such swaps, and would leave filters that belong
    together in different groups.
    """
    squares, order = responses.T**2, np.arange(responses.shape[1])
    others = EPSILON + _pool(squares.T, group).T.repeat(group, axis=0) - squares
    # The cost of filter i's group, with filter j in its place.
    cost = np.array([np.sqrt(np.abs(rest + squares)).mean(axis=1) for rest in others])
    change = cost - cost.diagonal()[:, None]
    change, member_of = change + change.T, order // group
    change[member_of[:, None] == member_of] = 0
    while change.min() < 0:
        i, j = np.unravel_index(change.argmin(), change.shape)
        order[[i, j]] = j, i
        used = np.isin(member_of, member_of[[i, j]])
        change[used] = change[:, used] = 0
    return order


class ISA(TransformerMixin, BaseEstimator):
    """Independent subspace analysis, which learns groups of filters with sparse responses.

    ISA finds the orthonormal matrix W under which whitened samples are sparsest, group by group.
    Each step of the Adam optimiser rotates W, using a small batch. That reaches as low a loss as
    the projected gradient descent of Le et al. 2011, in a time that does not grow with the number
    of samples. Groups that are formed at random get stuck in local minima. So each filter learns
    alone for the first third of the steps, and is then grouped with the filters that tend to
    respond strongly to the same samples.

    Attributes:
        components_: W, (width, width), with one filter in each row. `width` is the number of values
            in a sample.
    """

    def __init__(self, group: int = 1, steps: int = 1000, random_state: int | None = 0) -> None:
        self.group = group
        self.steps = steps
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: object = None) -> Self:
        """Learn the filters from whitened samples, (n, width)."""
        z, rng = check_array(X, dtype=np.float32), np.random.default_rng(self.random_state)
        if (width := z.shape[1]) % self.group:
            raise InputError(
                "Independent subspace analysis (ISA) learns as many filters as the samples X have "
                f"columns, and {width} filters cannot be split into groups of {self.group}. Set "
                f"ISA's `group` to a divisor of {width}, or change the number of columns of X."
            )
        w = np.linalg.qr(rng.standard_normal((width, width), np.float32))[0]
        identity = np.eye(width, dtype=np.float32)
        mean, square = np.zeros_like(w), np.zeros_like(w)
        alone, batch = self.steps // 3, BATCH if self.group == 1 else GROUPED_BATCH
        for step in range(1, self.steps + 1):
            responses = (z[rng.integers(len(z), size=batch)] if len(z) > batch else z) @ w.T
            relative = loss(responses, self.group if step > alone else 1)[1].T @ responses
            turn = relative - relative.T  # the gradient among rotations
            mean += (1 - MOMENTUM) * (turn - mean)
            square += (1 - MEMORY) * (turn**2 - square)
            rate = (
                RATE
                * (1 - (step - 1) / self.steps)
                * (1 - MEMORY**step) ** 0.5
                / (1 - MOMENTUM**step)
            )
            half = rate / 2 * mean / (np.sqrt(square) + 1e-6)
            w = 2 * np.linalg.solve(identity + half, w) - w  # Cayley's transform
            if self.group > 1 and alone - REGROUPINGS < step <= alone:
                order = _regroup(z[rng.integers(len(z), size=batch)] @ w.T, self.group)
                w, mean, square = w[order], mean[np.ix_(order, order)], square[np.ix_(order, order)]
        left, _, right = np.linalg.svd(w.astype(float))  # undoes the rounding errors
        self.components_ = (left @ right).astype(np.float32)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        """Turn whitened samples, (n, width), into one output for each group of filters."""
        return activate(check_array(X, dtype=np.float32) @ self.components_.T, self.group)
