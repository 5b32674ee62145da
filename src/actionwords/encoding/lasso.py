"""An exact solver for the weighted lasso over thousands of words, with or without sum(s) = 1.

    minimise |x - D s|^2 + sum_j w_j |s_j|

Here x is a descriptor, D holds the words, s is the code and w holds the penalties. A code uses
only a few words, which are called its support. In each round, one matrix product finds the words
that most violate the optimality conditions, for a whole batch of descriptors. A small problem over
these candidates and the support is then solved for each descriptor, by feature-sign search
(Lee et al. 2006). A few rounds are enough.
"""

import numpy as np

from actionwords.compiled.jit import kernel
from actionwords.encoding.block import Block, Codes
from actionwords.encoding.kernels import smallest

CANDIDATES = 24  # Each round tries this many new words for a descriptor.
TOLERANCE = 1e-4  # A word's gradient may exceed its penalty by this share of the penalty.
#: This share of the words' mean squared length keeps linearly dependent supports solvable.
RIDGE = 1e-10
MOST_ROUNDS = 200


def lasso(block: Block, penalties: np.ndarray, affine: bool) -> Codes:
    """Compute sparse codes, (n, K), of n descriptors over K words under a weighted L1 penalty.

    Args:
        penalties: (n, K), the penalty's weight for each descriptor and word.
        affine: whether each code must sum to 1.
    """
    centre = block.codebook.centre if affine else 0  # affine codes are the same about any origin
    x, words = block.x - centre, block.words - centre
    n, room = len(x), x.shape[1] + 2 + CANDIDATES
    support, values = np.zeros((n, room), np.int32), np.zeros((n, room))
    residuals, multipliers = x.copy(), np.zeros(n)
    candidates = block.nearest(CANDIDATES) if affine else np.empty((n, 0), np.int32)
    if affine:
        support[:, 0], values[:, 0] = candidates[:, 0], 1
    rows = np.arange(n)
    for turn in range(MOST_ROUNDS):
        state = support, values, residuals, multipliers
        moved = _improve(x, words, penalties, affine, rows, candidates.copy(), *state)
        if not len(rows := rows[moved] if turn else rows):
            break
        slack = (2 * residuals[rows]) @ words.T
        slack -= multipliers[rows, None].astype(np.float32)
        np.subtract(penalties[rows], np.abs(slack, out=slack), out=slack)
        candidates = smallest(slack, min(CANDIDATES, len(words)))
    codes = block.sparse(support, values)
    codes.eliminate_zeros()
    return codes


@kernel
def _improve(
    x: np.ndarray,
    words: np.ndarray,
    penalties: np.ndarray,
    affine: bool,
    rows: np.ndarray,
    candidates: np.ndarray,
    support: np.ndarray,
    values: np.ndarray,
    residuals: np.ndarray,
    multipliers: np.ndarray,
) -> np.ndarray:
    """Run one round of the lasso solver on the descriptors that `rows` selects.

    A descriptor's code is its sparse vector of weights on the visual words. Each code is optimised
    over the words that it already uses and those in its row of `candidates`, which are the words
    most likely to improve it.

    Four arrays are updated in place: each code's word indices (`support`) and weights (`values`),
    the descriptor minus its reconstruction (`residuals`), and the Lagrange multiplier of the
    constraint that the code sums to 1 if `affine` is true (`multipliers`).

    Returns:
        For each of the rows, whether its code changed.
    """
    moved = np.zeros(len(rows), np.bool_)
    for at, i in enumerate(rows):
        used = np.flatnonzero(values[i])
        kept = support[i][used]
        chosen = np.array(list(kept) + [j for j in candidates[at] if j not in kept], np.int32)
        if not len(chosen):
            continue
        chosen = chosen[: support.shape[1]]
        atoms, target = words[chosen].astype(np.float64), x[i].astype(np.float64)
        s = np.zeros(len(chosen))
        s[: len(used)] = values[i][used]
        w = penalties[i][chosen].astype(np.float64)
        moved[at], multipliers[i] = _feature_sign(
            2 * atoms @ atoms.T, 2 * atoms @ target, w, affine, s
        )
        values[i] = 0
        support[i, : len(s)], values[i, : len(s)] = chosen, s
        residuals[i] = target - s @ atoms
    return moved


@kernel
def _feature_sign(
    gram: np.ndarray, linear: np.ndarray, w: np.ndarray, affine: bool, s: np.ndarray
) -> tuple[bool, float]:
    """Solve one small lasso problem by feature-sign search, updating the code s in place.

    The objective is s' gram s / 2 - linear' s + w' |s|. For a descriptor x and words D, `gram` is
    2 D'D and `linear` is 2 D'x, and `w` holds each word's L1 penalty. If `affine` is true, s is
    constrained to sum to 1. The initial s must already be optimal over its non-zero entries.

    Returns:
        Whether s changed, and the Lagrange multiplier of the constraint sum(s) = 1, which is 0
        without `affine`.
    """
    size, signs, moved, multiplier = len(s), np.sign(s), False, 0.0
    ridge = RIDGE * np.trace(gram) / size + 1e-30
    for _ in range(8 * size):
        gradient = gram @ s - linear
        if affine:
            j = np.argmax(np.abs(s))
            multiplier = -gradient[j] - w[j] * signs[j]
        excess = (np.abs(gradient + multiplier) - (1 + TOLERANCE) * w) * (signs == 0)
        new = np.argmax(excess)
        if excess[new] <= ridge:
            break
        signs[new] = -np.sign(gradient[new] + multiplier)
        while True:  # go towards the optimum for these signs, dropping words that reach zero
            active = np.flatnonzero(signs)
            m = len(active)
            system, right = np.ones((m + affine, m + affine)), np.ones(m + affine)
            for a in range(m):
                for b in range(m):
                    system[a, b] = gram[active[a], active[b]] + ridge * (a == b)
                right[a] = linear[active[a]] - w[active[a]] * signs[active[a]]
            if affine:
                system[m, m] = 0
            goal = np.linalg.solve(system, right)
            share, blocked = 1.0, -1
            for a, j in enumerate(active):
                if goal[a] * signs[j] < 0 and s[j] / (s[j] - goal[a]) < share:
                    share, blocked = s[j] / (s[j] - goal[a]), int(j)
            for a, j in enumerate(active):
                s[j] += share * (goal[a] - s[j])
            if blocked < 0:
                break
            s[blocked] = signs[blocked] = 0
            if blocked == new and share == 0:  # its excess was rounding error
                return moved, multiplier
        moved = True
    return moved, multiplier
