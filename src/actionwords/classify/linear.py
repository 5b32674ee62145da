"""Ridge regression on feature vectors, without holding all training examples in memory.

The regression is solved from sums that are added up one batch of examples at a time.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Linear:
    """A linear classifier, whose scores are x @ weights + intercept.

    Attributes:
        weights: (values, classes).
        intercept: (classes,).
    """

    weights: np.ndarray
    intercept: np.ndarray

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        """Score vectors (n, values) for each class, giving (n, classes)."""
        return vectors @ self.weights + self.intercept


@dataclass(frozen=True)
class RidgeSums:
    """The sums over training examples from which ridge regression can be fitted.

    Their size does not depend on the number of examples. The sums of two sets of examples add up,
    so recordings can be read one at a time. They also subtract, so holding out a fold needs no
    second pass over the data.

    Attributes:
        count: the total weight of the examples.
        x, y: the weighted sums of the vectors, (values,), and of the targets, (classes,).
        xx, xy: the weighted sums of their products, (values, values) and (values, classes).
    """

    count: float
    x: np.ndarray
    y: np.ndarray
    xx: np.ndarray
    xy: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Self:
        """Compute the weighted sums and products of n examples that ridge regression needs.

        The shapes are (n, values) for `vectors`, (n, classes) for `targets` and (n,) for `weights`.
        """
        root = np.sqrt(weights, dtype=np.float32)
        x, y = vectors * root[:, None], targets * root[:, None]
        products = (np.asarray(part, float) for part in (root @ x, root @ y, x.T @ x, x.T @ y))
        return cls(float(weights.sum()), *products)

    def __add__(self, other: Self) -> Self:
        return type(self)(*(vars(self)[name] + part for name, part in vars(other).items()))

    def __sub__(self, other: Self) -> Self:
        return type(self)(*(vars(self)[name] - part for name, part in vars(other).items()))

    def fit(self, penalties: np.ndarray) -> Linear:
        """Fit a linear classifier to the summed examples by ridge regression.

        With x an example's vector, y its targets and W_d the weights of value d, it minimises the
        mean of |y - W'x - b|^2 over the examples, plus sum_d penalty_d |W_d|^2.

        Args:
            penalties: (values,). A value with an infinite penalty is left out of the regression.
        """
        from scipy.linalg import cho_factor, cho_solve  # applying a model is spared this import

        used = np.flatnonzero(np.isfinite(penalties))
        mean, target_mean = self.x[used] / self.count, self.y / self.count
        covariance = self.xx[used][:, used] / self.count - np.outer(mean, mean)
        covariance.flat[:: len(used) + 1] += penalties[used]
        factor = cho_factor(covariance, overwrite_a=True, check_finite=False)
        weights = np.zeros(self.xy.shape, np.float32)
        weights[used] = cho_solve(factor, self.xy[used] / self.count - np.outer(mean, target_mean))
        return Linear(weights, (target_mean - mean @ weights[used]).astype(np.float32))

    def standardise(self, classifier: Linear) -> Linear:
        """Rescale a classifier so that each class's examples score 1 on average, and the others 0.

        Ridge regression gives a rare class low scores even on examples that clearly belong to it.
        On this scale the scores of all classes, and of classifiers fitted on different folds, are
        comparable.
        """
        totals = self.x @ classifier.weights
        class_totals = (self.xy * classifier.weights).sum(axis=0)
        inside, outside = (
            class_totals / self.y.clip(1e-9),
            (totals - class_totals) / (self.count - self.y).clip(1e-9),
        )
        # A class without examples, or with nothing else, keeps its constant score.
        varies = (self.y > 0.5) & (self.y < self.count - 0.5) & (inside - outside > 1e-6)
        gap = np.where(varies, inside - outside, 1)
        intercept = np.where(varies, -outside / gap, classifier.intercept)
        return Linear((classifier.weights / gap).astype(np.float32), intercept.astype(np.float32))
