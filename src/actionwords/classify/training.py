"""Training a classifier on Gram matrices, with the settings and calibration that it chooses."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from actionwords.classify.calibration import CAUTIOUS_SLOPE, SLOPES, calibrate
from actionwords.classify.decision import Calibration, plain_labels
from actionwords.classify.fusion import fuse_scores
from actionwords.classify.method import Classification
from actionwords.classify.ridge import Ridge
from actionwords.classify.svm import Classifier, fit_svms, spread, standardise, train
from actionwords.evaluation.inner_folds import groups_per_class, inner_folds, judged

SVM_FOLDS, RIDGE_FOLDS = 5, 10
ENOUGH_GROUPS = 3  # of a class, for cross-validation to choose anything
#: If no class has this many times another's training videos, an SVM's top score decides.
IMBALANCE = 2
MOST_COMPARED = 3000  # videos on which ridge regression makes its choices
#: Below this relative cost an SVM's scores fall short of the margin, and are standardised.
SMALL_COST = 10


@dataclass(frozen=True)
class Trained:
    """A classifier for each kernel, and how their scores become one answer.

    Attributes:
        chosen: the settings that training chose, as text for the report.
        standardised: the classifiers on a scale that all folds share, if they are not on it
            already.
    """

    classifiers: Sequence[Classifier]
    score_mean: str
    multi_label: bool
    calibration: Calibration | None = None
    chosen: dict[str, Any] = field(default_factory=dict)
    standardised: Sequence[Classifier] = ()

    def scores(self, grams: Sequence[np.ndarray], pooled: bool = False) -> np.ndarray:
        """Score m videos, (m, classes).

        Args:
            grams: for each kernel, the videos' products with the training videos, (m, n).
            pooled: whether the scores will be ranked together with those of other folds.
        """
        pairs = zip((pooled and self.standardised) or self.classifiers, grams, strict=True)
        return fuse_scores([classifier.scores(gram) for classifier, gram in pairs], self.score_mean)

    def answers(self, grams: Sequence[np.ndarray], pooled: bool = False) -> dict[str, np.ndarray]:
        """Give videos their `scores` and `labels`, and their `probabilities` if it is calibrated.

        The arguments are those of `scores`. Labels do not depend on `pooled`.
        """
        scores = self.scores(grams)
        answers = {"scores": self.scores(grams, pooled)}
        if not self.calibration:
            return answers | {"labels": plain_labels(scores, self.multi_label, len(grams) > 1)}
        return answers | {
            "labels": self.calibration.labels(scores),
            "probabilities": self.calibration.probabilities(scores),
        }


def fit(
    grams: Sequence[np.ndarray],
    truth: np.ndarray,
    units: np.ndarray,
    multi_label: bool,
    method: Classification,
) -> Trained:
    """Train on Gram matrices, (n, n) each, and labels, (n, classes) bool.

    Args:
        units: (n,), the groups that cross-validation keeps whole.
    """
    return (_ridge if method.candidates else _svms)(grams, truth, units, multi_label, method)


def _svms(
    grams: Sequence[np.ndarray],
    truth: np.ndarray,
    units: np.ndarray,
    multi_label: bool,
    method: Classification,
) -> Trained:
    """Train SVMs for each kernel, and calibrate their fused scores if the method asks for that."""
    tuned = method.C == "cv"
    svms = [train(gram, truth, units, method.C) for gram in grams]
    rescaled = [
        tuned or svm.C * spread(gram) < SMALL_COST for svm, gram in zip(svms, grams, strict=True)
    ]
    standardised = [
        standardise(svm, gram, truth) if rescale else svm
        for svm, gram, rescale in zip(svms, grams, rescaled, strict=True)
    ]
    if not (tuned or method.calibrate):  # the papers' classifier, which decides by its raw scores
        return Trained(svms, method.score_mean, multi_label, standardised=standardised)
    chosen = {"C": ", ".join(f"{svm.C:.3g}" for svm in svms)} if tuned else {}
    trained = Trained(standardised, method.score_mean, multi_label, None, chosen)
    if not method.calibrate:
        return trained

    (folds, steepest), held_out = _calibrating(truth, units, SVM_FOLDS), np.zeros(truth.shape)
    for held in folds:
        rest, inner = np.setdiff1d(range(len(truth)), held), []
        for svm, gram, rescale in zip(svms, grams, rescaled, strict=True):
            training = gram[np.ix_(rest, rest)], truth[rest]
            refitted = fit_svms(*training, svm.C)
            inner.append(standardise(refitted, *training) if rescale else refitted)
        held_out[held] = replace(trained, classifiers=inner).scores(
            [gram[np.ix_(held, rest)] for gram in grams]
        )
    sizes, usable = truth.sum(axis=0), judged(truth, folds)
    by_class = sizes.max() > IMBALANCE * sizes.min()
    calibration, _ = calibrate(held_out[usable], truth[usable], multi_label, by_class, steepest)
    return replace(trained, calibration=calibration)


def _calibrating(truth: np.ndarray, units: np.ndarray, most: int) -> tuple[list[np.ndarray], float]:
    """Choose the inner folds for calibration, and the steepest slope that they can justify.

    If the typical class has only one group, single videos are held out instead of groups.
    """
    if groups_per_class(truth, units) > 1:
        return inner_folds(truth, units, most), SLOPES[1]
    return inner_folds(truth, np.arange(len(truth)), most), CAUTIOUS_SLOPE


def _ridge(
    grams: Sequence[np.ndarray],
    truth: np.ndarray,
    units: np.ndarray,
    multi_label: bool,
    method: Classification,
) -> Trained:
    """Train ridge regression on a weighted sum of the kernels.

    The calibration is folded into the classifiers. Their scores are therefore logits, which mean
    the same in every fold, whichever penalty and weights the fold chose.
    """
    ridge = Ridge(grams, method.candidates, truth, multi_label)
    choice, unmirrored = ridge.default, np.zeros(truth.shape[1], bool)
    some = np.sort(np.random.default_rng(0).permutation(len(truth))[:MOST_COMPARED])
    compared = inner_folds(truth[some], units[some], RIDGE_FOLDS)
    if (
        enough := groups_per_class(truth, units) >= ENOUGH_GROUPS
        and judged(truth[some], compared).any()
    ):
        smaller = [gram[np.ix_(some, some)] for gram in grams]
        choice, unmirrored = Ridge(smaller, method.candidates, truth[some], multi_label).choose(
            compared
        )

    folds, steepest = _calibrating(truth, units, RIDGE_FOLDS)
    dual, held_out, mixture = ridge.fit_classes(choice, unmirrored, folds)
    usable = judged(truth, folds)
    found, _ = calibrate(held_out[usable], truth[usable], multi_label, True, steepest)
    intercept = (found.scale * dual.sum(axis=0) + found.offset) / len(grams)
    classifiers = []
    for weights, gram in zip(mixture, grams, strict=True):
        own = dual * weights * found.scale
        empty = own[gram.diagonal() == 0].sum(axis=0)
        classifiers.append(Classifier(own, intercept, 1 / choice.penalty, empty))
    said = ridge.in_words(choice, unmirrored, bool(enough))
    logits = Calibration(np.ones(truth.shape[1]), np.zeros(truth.shape[1]), found.thresholds)
    return Trained(classifiers, "sum", multi_label, logits, said)


def in_words(chosen: dict[str, Any], classes: Sequence[str]) -> dict[str, str]:
    """Replace the class numbers in the chosen settings with the classes' names."""
    return {
        name: ", ".join(classes[j] for j in value) if isinstance(value, list) else value
        for name, value in chosen.items()
    }
