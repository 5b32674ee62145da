"""Training a classifier on Gram matrices, with all that it chooses and calibrates on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from actionwords.classify.calibration import CAUTIOUS_SLOPE, SLOPES, calibrate
from actionwords.classify.decision import Calibration, plain_labels
from actionwords.classify.fusion import fuse_scores
from actionwords.classify.inner_folds import groups_per_class, inner_folds, judged
from actionwords.classify.method import Classification
from actionwords.classify.ridge import Ridge
from actionwords.classify.svm import Classifier, fit_svms, train

SVM_FOLDS, RIDGE_FOLDS = 5, 10
ENOUGH_GROUPS = 3  # of a class, for cross-validation to choose anything
#: If no class has this many times another's training videos, an SVM's top score decides.
IMBALANCE = 2
MOST_COMPARED = 3000  # videos on which ridge regression makes its choices


@dataclass(frozen=True)
class Trained:
    """A classifier for each kernel, and how their scores become one answer.

    Attributes:
        chosen: the settings that it found for itself, for people.
    """

    classifiers: Sequence[Classifier]
    score_mean: str
    multi_label: bool
    calibration: Calibration | None = None
    chosen: dict[str, Any] = field(default_factory=dict)

    def scores(self, grams: Sequence[np.ndarray]) -> np.ndarray:
        """(m, classes), from each kernel between m videos and the training videos, (m, n)."""
        pairs = zip(self.classifiers, grams, strict=True)
        return fuse_scores([each.scores(gram) for each, gram in pairs], self.score_mean)

    def answers(self, grams: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
        """Likewise their `scores` and `labels`, and their `probabilities` if it is calibrated."""
        scores = self.scores(grams)
        if not (calibration := self.calibration):
            return {
                "scores": scores,
                "labels": plain_labels(scores, self.multi_label, len(grams) > 1),
            }
        probabilities = calibration.probabilities(scores)
        return {
            "scores": scores,
            "labels": calibration.labels(scores),
            "probabilities": probabilities,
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
    if method.candidates:
        return _ridge(grams, truth, units, multi_label, method)
    svms = [train(gram, truth, units, method.C) for gram in grams]
    chosen = {"C": ", ".join(f"{each.C:.3g}" for each in svms)} if method.C == "cv" else {}
    trained = Trained(svms, method.score_mean, multi_label, None, chosen)
    if not method.calibrate:
        return trained
    (folds, steepest), held_out = _calibrating(truth, units, SVM_FOLDS), np.zeros(truth.shape)
    for held in folds:
        rest = np.setdiff1d(range(len(truth)), held)
        inner = [
            fit_svms(g[np.ix_(rest, rest)], truth[rest], each.C)
            for g, each in zip(grams, svms, strict=True)
        ]
        held_out[held] = replace(trained, classifiers=inner).scores(
            [g[np.ix_(held, rest)] for g in grams]
        )
    sizes, usable = truth.sum(axis=0), judged(truth, folds)
    by_class = sizes.max() > IMBALANCE * sizes.min()
    calibration, _ = calibrate(held_out[usable], truth[usable], multi_label, by_class, steepest)
    return replace(trained, calibration=calibration)


def _calibrating(truth: np.ndarray, units: np.ndarray, most: int) -> tuple[list[np.ndarray], float]:
    """Inner folds and the steepest slope. Without a second group, single videos are held out."""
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
    """Its scores are logits, and so mean the same in every fold, whatever that chose."""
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
    """What was chosen, with classes by name."""
    return {
        name: ", ".join(classes[j] for j in value) if isinstance(value, list) else value
        for name, value in chosen.items()
    }
