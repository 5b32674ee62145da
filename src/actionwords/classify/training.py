"""Training a classifier on Gram matrices, including its cross-validation and calibration.

A Gram matrix holds the dot products of all pairs of videos' feature vectors. Calibration turns the
classifier's scores into probabilities.
"""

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
from actionwords.evaluation.inner_folds import group_counts, groups_per_class, inner_folds, judged

SVM_FOLDS, RIDGE_FOLDS = 5, 10
#: Cross-validation chooses settings only if the median class has this many groups.
ENOUGH_GROUPS = 3
#: If no class has this many times another's training videos, an SVM's top score decides.
IMBALANCE = 2
MOST_COMPARED = 3000  # Ridge regression chooses its settings on at most this many videos.
#: Below this relative cost an SVM's scores fall short of the margin, and are standardised.
SMALL_COST = 10


@dataclass(frozen=True)
class TooFewGroups:
    """Records that default settings were used because cross-validation had too few groups.

    A group is a set of videos that share a subject or scene. `class_number` is the class that
    occurs in the fewest groups, and `groups` is the number of groups in which that class occurs.
    """

    class_number: int
    groups: int


@dataclass(frozen=True)
class Trained:
    """The result of training: one or more classifiers, and how their scores are combined.

    Each classifier sees its own set of feature vectors, such as those of one descriptor type.

    Attributes:
        chosen: the settings that training chose, as text for the report.
        standardised: the classifiers, rescaled where needed so that their scores can be compared
            with those of classifiers trained on other cross-validation folds. It is empty if
            `classifiers` need no such version.
    """

    classifiers: Sequence[Classifier]
    score_mean: str
    multi_label: bool
    calibration: Calibration | None = None
    chosen: dict[str, Any] = field(default_factory=dict)
    standardised: Sequence[Classifier] = ()

    def scores(self, grams: Sequence[np.ndarray], pooled: bool = False) -> np.ndarray:
        """Score m videos with every classifier, and combine the scores into (m, classes).

        Args:
            grams: for each classifier, the dot products of the videos' vectors with those of the n
                training videos, (m, n).
            pooled: whether to put the scores on a scale that all cross-validation folds share, so
                that the test videos of several folds can be ranked together.
        """
        pairs = zip((pooled and self.standardised) or self.classifiers, grams, strict=True)
        return fuse_scores([classifier.scores(gram) for classifier, gram in pairs], self.score_mean)

    def answers(self, grams: Sequence[np.ndarray], pooled: bool = False) -> dict[str, np.ndarray]:
        """Predict a dict of the videos' `scores`, `labels` and, if calibrated, `probabilities`.

        `grams` holds for each classifier the dot products of the videos' vectors with those of the
        training videos. With `pooled`, the scores are on a scale that all cross-validation folds
        share. Labels do not depend on `pooled`.
        """
        scores = self.scores(grams)
        answers = {"scores": self.scores(grams, pooled) if pooled and self.standardised else scores}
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
    """Train SVMs or ridge regression, as `method` says, on the Gram matrices of n videos.

    Args:
        grams: the pairwise dot products, (n, n), of each set of the videos' feature vectors.
        truth: the videos' labels, (n, classes) bool.
        units: (n,), each video's group (its subject or scene). Cross-validation never splits a
            group.
    """
    return (_ridge if method.candidates else _svms)(grams, truth, units, multi_label, method)


def _svms(
    grams: Sequence[np.ndarray],
    truth: np.ndarray,
    units: np.ndarray,
    multi_label: bool,
    method: Classification,
) -> Trained:
    """Train one-vs-rest SVMs on each Gram matrix of the training videos.

    A video's score is the average over the SVMs of all Gram matrices. With `method.calibrate`, a
    map from that score to probabilities is also fitted, by cross-validation.
    """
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
    """Choose the cross-validation folds on which the map from scores to probabilities is fitted.

    Whole groups of videos (subjects or scenes) are normally held out. If most classes occur in only
    one group, videos are held out regardless of their group. Their scores are then too optimistic,
    so the map is not allowed to be as steep as usual.

    Returns:
        The indices of the videos that each fold holds out, and the largest slope allowed.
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
    """Train ridge regression on a weighted sum of the training videos' Gram matrices.

    The scale and offset that calibrate the scores are built into the returned classifiers'
    coefficients. Their summed scores are therefore the logits of probabilities, and can be compared
    between models that were trained with different penalties and weights.
    """
    ridge = Ridge(grams, method.candidates, truth, multi_label)
    choice, unmirrored = ridge.default, np.zeros(truth.shape[1], bool)
    sampled = np.sort(np.random.default_rng(0).permutation(len(truth))[:MOST_COMPARED])
    compared = inner_folds(truth[sampled], units[sampled], RIDGE_FOLDS)
    chosen_by: str | TooFewGroups = "cross-validation"
    if groups_per_class(truth, units) < ENOUGH_GROUPS:
        counts = group_counts(truth, units)
        chosen_by = TooFewGroups(int(np.argmin(counts)), min(counts))
    elif not judged(truth[sampled], compared).any():
        chosen_by = "Default settings were used: too few videos could be held out to choose them."
    else:
        smaller = [gram[np.ix_(sampled, sampled)] for gram in grams]
        choice, unmirrored = Ridge(smaller, method.candidates, truth[sampled], multi_label).choose(
            compared
        )

    folds, steepest = _calibrating(truth, units, RIDGE_FOLDS)
    dual, held_out, mixture = ridge.fit_classes(choice, unmirrored, folds)
    usable = judged(truth, folds)
    calibration, _ = calibrate(held_out[usable], truth[usable], multi_label, True, steepest)
    intercept = (calibration.scale * dual.sum(axis=0) + calibration.offset) / len(grams)
    classifiers = []
    for weights, gram in zip(mixture, grams, strict=True):
        kernel_dual = dual * weights * calibration.scale
        empty = kernel_dual[gram.diagonal() == 0].sum(axis=0)
        classifiers.append(Classifier(kernel_dual, intercept, 1 / choice.penalty, empty))
    chosen = {"chosen by": chosen_by} | ridge.in_words(choice, unmirrored)
    logits = Calibration(np.ones(truth.shape[1]), np.zeros(truth.shape[1]), calibration.thresholds)
    return Trained(classifiers, "sum", multi_label, logits, chosen)


def in_words(chosen: dict[str, Any], classes: Sequence[str]) -> dict[str, str]:
    """Write the settings that training chose as text, with class names in place of numbers."""

    def describe(value: str | list[int] | TooFewGroups) -> str:
        if isinstance(value, TooFewGroups):
            return (
                f"Default settings were used: choosing them needs {ENOUGH_GROUPS} groups (such as "
                f"subjects) for most classes, and '{classes[value.class_number]}' has "
                f"{value.groups} in training."
            )
        return ", ".join(classes[j] for j in value) if isinstance(value, list) else value

    return {name: describe(value) for name, value in chosen.items()}
