"""One-vs-rest linear SVMs, solved by LIBSVM on a Gram matrix that all classes and folds share."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold
from sklearn.svm import SVC

from actionwords.errors import InputError
from actionwords.evaluation.metrics import mean_average_precision

INNER_FOLDS = 3
#: A relative cost is C times the vectors' `spread`. `C: cv` tries these relative costs.
GRID = (100, 10, 1, 0.1)
#: A smaller relative cost only shrinks the scores' differences, until float64 loses them.
LEAST_COST = 1e-8
#: A greater relative cost magnifies the rounding of LIBSVM's float32 kernel cache to the margin.
GREATEST_COST = 1e5
#: LIBSVM's stopping tolerance, as a share of the range that the scores can have.
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Classifier:
    """A linear classifier for each class, in terms of the n training videos' vectors X.

    Attributes:
        dual: (training videos, classes), so that the weights are X' dual.
        intercept: (classes,).
        C: the cost of a margin violation with which the classifier was trained.
        empty: (classes,), an extra intercept that applies only to a video without features, whose
            vector is all zeros. It lets ridge regression learn a class without motion, and is 0 for
            SVMs.
    """

    dual: np.ndarray
    intercept: np.ndarray
    C: float
    empty: np.ndarray | float = 0

    def scores(self, gram: np.ndarray) -> np.ndarray:
        """Score m videos, (m, classes), from their dot products with n training videos, (m, n)."""
        return gram @ self.dual + self.intercept + ~gram.any(axis=1, keepdims=True) * self.empty


def spread(gram: np.ndarray) -> float:
    """Measure half the typical squared distance between two vectors, from their Gram matrix.

    An SVM depends on distances alone, so this is the scale against which C is small or large.
    It is a median, because L1 normalisation gives a video with few descriptors a far longer
    vector than the others. It is 1 for orthogonal unit vectors, and also if all vectors are equal.
    """
    step = len(gram) // 500 + 1  # a few hundred videos give the median closely enough
    sample = gram[::step, ::step].astype(float)
    lengths = (sample.diagonal() + sample.diagonal()[:, None]) / 2
    halved = lengths - sample
    # Copies of one vector differ by rounding error, which must not set the scale.
    distinct = halved[halved > 8 * np.finfo(np.result_type(gram, np.float32)).eps * lengths]
    return float(np.median(distinct)) if distinct.size else 1.0


def fit_svms(gram: np.ndarray, truth: np.ndarray, C: float) -> Classifier:
    """Train one linear SVM for each class, from the Gram matrix of the training videos.

    Each SVM minimises |w|^2 / 2 + C sum max(0, 1 - y (w'x + b)).

    LIBSVM rounds the kernel to float32 and stops at an absolute tolerance. It is therefore given
    the equivalent problem on vectors that are centred and scaled to a typical squared distance of 2
    from each other. A small C gives small scores, so the tolerance is then reduced in proportion.

    Args:
        gram: (n, n), the products of the training videos' vectors.
        truth: (n, classes) bool.
    """
    kernel = np.asarray_chkfinite(gram).astype(np.float64, order="C")
    scale, with_mean = spread(gram), kernel.mean(axis=1)
    kernel -= with_mean
    kernel -= (with_mean - with_mean.mean())[:, None]
    kernel /= scale
    cost = float(np.clip(C * scale, LEAST_COST, GREATEST_COST))
    svm = SVC(C=cost, kernel="precomputed", tol=TOLERANCE * min(cost, 1))
    dual = np.zeros(truth.shape)
    intercept = np.where(truth[0], 1.0, -1.0)  # kept for a class with no positives or no negatives
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for j in np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0)):
            svm.fit(kernel, truth[:, j])
            dual[svm.support_, j], intercept[j] = svm.dual_coef_[0], svm.intercept_[0]
    if C * scale > GREATEST_COST and np.abs(dual).max() >= GREATEST_COST:
        warnings.warn(
            f"C = {C:g} is too large to be solved for these vectors, whose classes overlap. "
            f"C = {cost / scale:.3g} was used instead. Lower C, or normalise the vectors.",
            ConvergenceWarning,
            stacklevel=2,
        )
    dual /= scale
    # A class's dual coefficients sum to zero, so centring has changed only its intercept.
    return Classifier(dual, intercept - with_mean @ dual, C)


def standardise(svms: Classifier, gram: np.ndarray, truth: np.ndarray) -> Classifier:
    """Rescale each SVM so that its mean training score is +1 in the class and -1 outside it.

    An SVM with a large cost nearly does that already. With a small cost, its scores shrink towards
    an intercept of +1 or -1, whichever side has more videos. Scores must be on one scale before
    those of several folds are pooled, or those of several descriptor types fused. The order of the
    videos within a class does not change.

    Args:
        svms: as `fit_svms` returned them for `gram`, (n, n), and `truth`, (n, classes) bool.
    """
    scores = svms.scores(gram)
    inside, outside = (
        (scores * side).sum(axis=0) / side.sum(axis=0).clip(1) for side in (truth, ~truth)
    )
    gap = inside - outside
    # A gap within the solver's tolerance means that w = 0, and stretching it would amplify noise.
    resolved = gap > TOLERANCE * np.clip(svms.C * spread(gram), LEAST_COST, 1)
    learned = svms.dual.any(axis=0)
    slope = np.divide(2, gap, out=np.ones_like(gap), where=learned & resolved)
    middle = learned * (inside + outside) / 2
    return replace(svms, dual=slope * svms.dual, intercept=slope * (svms.intercept - middle))


def train(gram: np.ndarray, truth: np.ndarray, units: np.ndarray, C: float | str) -> Classifier:
    """Fit SVMs with a given C or, for "cv", with the C that ranks held-out training videos best.

    Args:
        gram, truth: the dot products of the n training videos' vectors, (n, n), and their labels,
            (n, classes) bool.
        units: (n,), each video's group (its subject or scene), which cross-validation never splits.
    """
    if not isinstance(C, str):
        return fit_svms(gram, truth, C)
    if (groups := len(set(units))) < 2:
        raise InputError(
            "`C: cv` needs at least two groups among the training videos, to hold one out. Add "
            "videos of another group (a subject or scene), or give `C` as a number."
        )
    folds = list(GroupKFold(min(INNER_FOLDS, groups)).split(gram, groups=units))

    def quality(candidate: float) -> float:
        total = 0.0
        for rest, held in folds:
            if truth[held].any():
                svms = fit_svms(gram[np.ix_(rest, rest)], truth[rest], candidate)
                scores = svms.scores(gram[np.ix_(held, rest)])
                total += mean_average_precision(scores, truth[held]).item()
        return total

    scale = spread(gram)
    return fit_svms(gram, truth, max((cost / scale for cost in GRID), key=quality))
