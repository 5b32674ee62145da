"""The class `OneVsRest`, a scikit-learn estimator that trains a linear SVM for each class."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from actionwords.classify.svm import fit_svms


class OneVsRest(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier with one linear SVM for each class, sharing one Gram matrix.

    Each SVM minimises |w|^2 / 2 + C sum max(0, 1 - y (w'x + b)). The Gram matrix holds the dot
    products of all pairs of videos. Training on it is fast where vectors have far more values than
    there are videos, as Fisher vectors do.

    Args:
        C: the cost of a margin violation.
        kernel: "linear" for vectors; "precomputed" for their products with the training videos.

    Attributes:
        classes_: the labels, sorted; or for multi-label data, the numbers of their columns.
        dual_coef_: (training videos, classes).
        coef_: (classes, values), with the linear kernel.
        intercept_: (classes,).

    Example:
        >>> vectors, labels = [[1, 0], [0.9, 0.1], [0, 1]], ["walk", "walk", "wave"]
        >>> OneVsRest().fit(vectors, labels).predict([[0.1, 0.8]]).tolist()
        ['wave']
    """

    def __init__(self, C: float = 100, kernel: str = "linear") -> None:
        self.C = C
        self.kernel = kernel

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from vectors (n, values), and labels (n,) or an indicator matrix (n, classes)."""
        if self.kernel not in ("linear", "precomputed") or not self.C > 0:
            raise ValueError("kernel must be 'linear' or 'precomputed', and C positive.")
        x, labels = validate_data(self, X, y, dtype=[np.float64, np.float32], multi_output=True)
        self._multi_label = type_of_target(labels) == "multilabel-indicator"
        if self._multi_label:
            self.classes_, truth = np.arange(labels.shape[1]), labels.astype(bool)
        else:
            check_classification_targets(labels := column_or_1d(labels, warn=True))
            self.classes_ = np.unique(labels)
            truth = labels[:, None] == self.classes_
        if len(self.classes_) < 2:
            raise ValueError("At least two classes are needed, but there is only one class.")
        if self.kernel == "precomputed":
            svms = fit_svms(x, truth, self.C)
            self.intercept_ = svms.intercept
        else:
            # A large common offset would round the differences out of the vectors' products.
            mean = x.mean(axis=0)
            centred = x - mean
            svms = fit_svms(centred @ centred.T, truth, self.C)
            self.coef_ = (svms.dual.T.astype(x.dtype) @ centred).astype(float)
            self.intercept_ = svms.intercept - self.coef_ @ mean
        self.dual_coef_ = svms.dual
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Score the videos, (n, classes). Two classes give (n,), above 0 for the second class."""
        scores = self._scores(X)
        return scores if self._multi_label or scores.shape[1] > 2 else np.diff(scores)[:, 0] / 2

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict each video's class, (n,), or an indicator matrix for multi-label data."""
        scores = self._scores(X)
        return (scores > 0).astype(int) if self._multi_label else self.classes_[scores.argmax(1)]

    def _scores(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        weights = self.coef_.T if self.kernel == "linear" else self.dual_coef_
        return validate_data(self, X, reset=False) @ weights + self.intercept_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.classifier_tags.multi_label = True
        return tags
