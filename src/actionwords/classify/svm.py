"""One-vs-rest linear SVMs, by LIBSVM on a Gram matrix that all classes and folds share."""

from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.model_selection import GroupKFold
from sklearn.svm import SVC

from actionwords.classify.metrics import mean_average_precision
from actionwords.errors import InputError

INNER_FOLDS = 3
#: Candidates for C, in units of one over the vectors' mean squared length.
GRID = (100, 10, 1, 0.1)


@dataclass(frozen=True)
class Classifier:
    """A linear classifier for each class, in terms of the training videos' vectors X.

    Attributes:
        dual: (training videos, classes), so that the weights are X' dual.
        intercept: (classes,).
        C: the cost with which it was trained.
        empty: (classes,), added to the scores of a video without features.
    """

    dual: np.ndarray
    intercept: np.ndarray
    C: float
    empty: np.ndarray | float = 0

    def scores(self, gram: np.ndarray) -> np.ndarray:
        """(m, classes), from m videos' products with the training videos, (m, n)."""
        return gram @ self.dual + self.intercept + ~gram.any(axis=1, keepdims=True) * self.empty


def fit_svms(gram: np.ndarray, truth: np.ndarray, C: float) -> Classifier:
    """For each class, minimise |w|^2 / 2 + C sum max(0, 1 - y (w'x + b)).

    Args:
        gram: (n, n), the products of the training videos' vectors.
        truth: (n, classes) bool.
    """
    gram, dual = np.asarray_chkfinite(gram, np.float64, "C"), np.zeros(truth.shape)
    intercept = np.where(truth[0], 1.0, -1.0)  # stays, for a class with only one side
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for j in np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0)):
            svm = SVC(C=C, kernel="precomputed").fit(gram, truth[:, j])
            dual[svm.support_, j], intercept[j] = svm.dual_coef_[0], svm.intercept_[0]
    return Classifier(dual, intercept, C)


def train(gram: np.ndarray, truth: np.ndarray, units: np.ndarray, C: float | str) -> Classifier:
    """Fit with a given C or, for "cv", with the one that ranks held-out training videos best.

    Args:
        gram, truth: of the training videos alone.
        units: (n,), groups that the inner folds keep together.
    """
    if not isinstance(C, str):
        return fit_svms(gram, truth, C)
    if (groups := len(set(units))) < 2:
        raise InputError("`C: cv` needs at least two groups among the training videos.")
    folds = list(GroupKFold(min(INNER_FOLDS, groups)).split(gram, groups=units))

    def quality(candidate: float) -> float:
        return sum(
            mean_average_precision(
                fit_svms(gram[np.ix_(a, a)], truth[a], candidate).scores(gram[np.ix_(b, a)]),
                truth[b],
            ).item()
            for a, b in folds
            if truth[b].any()
        )

    unit = float(gram.diagonal().mean()) or 1
    return fit_svms(gram, truth, max((each / unit for each in GRID), key=quality))
