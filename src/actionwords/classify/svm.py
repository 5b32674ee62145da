"""One-vs-rest linear SVMs, by LIBSVM on a Gram matrix that all classes and folds share."""

from typing import Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.model_selection import GroupKFold
from sklearn.svm import SVC

from actionwords.classify.metrics import mean_average_precision
from actionwords.errors import InputError

INNER_FOLDS = 3
#: Candidates for C, in units of one over the vectors' mean squared length.
GRID = (100, 10, 1, 0.1)


class OneVsRest(BaseEstimator):
    """For each class, minimise |w|^2 / 2 + C sum max(0, 1 - y (w'x + b)).

    Attributes:
        dual_coef_: (training videos, classes), so that w = X' dual_coef_.
        intercept_: (classes,).
    """

    def __init__(self, C: float = 100) -> None:
        self.C = C

    def fit(self, gram: np.ndarray, truth: np.ndarray) -> Self:
        """Learn from the training videos' Gram matrix, (n, n), and labels, (n, classes) bool."""
        gram = np.asarray_chkfinite(gram, np.float64, "C")
        self.dual_coef_ = np.zeros(truth.shape)
        self.intercept_ = np.where(truth[0], 1.0, -1.0)  # stays, for a class with only one side
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for j in np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0)):
                svm = SVC(C=self.C, kernel="precomputed").fit(gram, truth[:, j])
                self.dual_coef_[svm.support_, j] = svm.dual_coef_[0]
                self.intercept_[j] = svm.intercept_[0]
        return self

    def decision_function(self, gram: np.ndarray) -> np.ndarray:
        """(m, classes) scores, from products with the training videos, (m, n)."""
        return gram @ self.dual_coef_ + self.intercept_


def train(gram: np.ndarray, truth: np.ndarray, units: np.ndarray, C: float | str) -> OneVsRest:
    """Fit with a given C or, for "cv", with the one that ranks held-out training videos best.

    Args:
        gram, truth: of the training videos alone.
        units: (n,), groups that the inner folds keep together.
    """
    if not isinstance(C, str):
        return OneVsRest(C).fit(gram, truth)
    if (groups := len(set(units))) < 2:
        raise InputError("`C: cv` needs at least two groups among the training videos.")
    folds = list(GroupKFold(min(INNER_FOLDS, groups)).split(gram, groups=units))

    def quality(candidate: float) -> float:
        fitted = (OneVsRest(candidate).fit(gram[np.ix_(a, a)], truth[a]) for a, _ in folds)
        scores = (
            svm.decision_function(gram[np.ix_(b, a)])
            for svm, (a, b) in zip(fitted, folds, strict=True)
        )
        held_out = zip(scores, folds, strict=True)
        return sum(
            mean_average_precision(s, truth[b]).item() for s, (_, b) in held_out if truth[b].any()
        )

    unit = float(gram.diagonal().mean()) or 1
    return OneVsRest(max((each / unit for each in GRID), key=quality)).fit(gram, truth)
