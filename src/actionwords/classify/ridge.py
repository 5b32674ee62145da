"""Kernel ridge regression, with its kernels' weights and its penalty chosen by cross-validation."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve

from actionwords.classify.calibration import balanced_weights, calibrate
from actionwords.classify.choice import Choice
from actionwords.classify.method import Candidate
from actionwords.classify.search import improve, source_weights
from actionwords.evaluation.inner_folds import judged
from actionwords.evaluation.metrics import average_precisions

PENALTIES = (0.1, 0.01, 1.0)  # These penalties are tried. The first is the default.
#: A class is trained without mirror images if they cost it this many points of average precision.
MIRROR_LOSS = 20
#: A vector whose squared length is over this many times the median does not set a kernel's scale.
OUTLYING = 6


class Ridge:
    """Kernel ridge regression on a weighted sum of Gram matrices, with one output for each class.

    A Gram matrix holds the dot products of all pairs of videos' feature vectors. For each class the
    regression minimises sum_i c_i (y_i - w'x_i - b)^2 + penalty (|w|^2 + b^2), where y is +1 for
    the class's videos and -1 for the others.

    The weights c make all classes count the same, unless the data is multi-label. The solution is
    dual = A^-1 y, where A is the summed Gram matrix with 1 added to every entry (for the intercept
    b) and penalty / c added to its diagonal. Holding out the videos H changes their predictions to
    y_H - ((A^-1)_HH)^-1 dual_H, so cross-validation needs no second fit.

    A video without features has a vector of zeros, which is also about the mean of all Fisher
    vectors, so a linear classifier could not single it out. Such videos therefore get one extra
    feature that is zero for all others. A class without any motion can then be learned.

    Args:
        grams: the Gram matrix of the n training videos, (n, n), for each set of feature vectors
            that the regression may use.
        truth: the training videos' labels, (n, classes) bool.
    """

    def __init__(
        self,
        grams: Sequence[np.ndarray],
        candidates: Sequence[Candidate],
        truth: np.ndarray,
        multi_label: bool,
    ) -> None:
        self.grams, self.candidates, self.truth, self.multi_label = (
            grams,
            candidates,
            truth,
            multi_label,
        )
        self.squared_lengths = [_squared_length(gram) for gram in grams]
        self.default = Choice.default(candidates, PENALTIES[0])

    def mixture(self, choice: Choice) -> np.ndarray:
        """Compute the number by which each Gram matrix is multiplied before they are summed.

        It is the matrix's share of the weight in `choice`, divided by the squared length of its
        longest vector, outliers aside. The diagonal of the sum is then at most about 1.
        """
        return choice.shares(self.candidates) / self.squared_lengths

    def fit(
        self, choice: Choice, folds: Sequence[np.ndarray] = ()
    ) -> tuple[np.ndarray, np.ndarray]:
        """Solve for the dual coefficients, and score each fold's videos as if they were held out.

        Returns:
            The coefficients and the held-out scores, both (training videos, classes).
        """
        n, targets = len(self.truth), 2.0 * self.truth - 1
        system = np.ones((n, n))
        for weight, gram in zip(self.mixture(choice), self.grams, strict=True):
            if weight:
                system += np.float32(weight) * gram
                system[np.ix_(*[gram.diagonal() == 0] * 2)] += weight
        system.flat[:: n + 1] += choice.penalty / (
            1 if self.multi_label else balanced_weights(self.truth)
        )
        factor = cho_factor(system, overwrite_a=True)
        dual, held_out = cho_solve(factor, targets), np.zeros(targets.shape)
        for held in folds:
            block = cho_solve(factor, np.arange(n)[:, None] == held)[held]
            held_out[held] = targets[held] - solve(block, dual[held], assume_a="pos")
        return dual, held_out

    def fit_classes(
        self, choice: Choice, unmirrored: np.ndarray, folds: Sequence[np.ndarray] = ()
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Fit the regression, leaving out the videos' left-right mirror images for some classes.

        `unmirrored`, (classes,) bool, marks those classes. Each of `folds` lists training videos
        that are scored as if they had been held out.

        Returns:
            The dual coefficients and the held-out scores, both (training videos, classes), and the
            weights with which the Gram matrices were summed for each class, (Gram matrices,
            classes).
        """
        dual, held_out = self.fit(choice, folds)
        mixture = np.repeat(self.mixture(choice)[:, None], self.truth.shape[1], axis=1)
        if unmirrored.any():
            plain = replace(choice, mirror=False)
            for chosen, other in zip((dual, held_out), self.fit(plain, folds), strict=True):
                chosen[:, unmirrored] = other[:, unmirrored]
            mixture[:, unmirrored] = self.mixture(plain)[:, None]
        return dual, held_out, mixture

    def in_words(self, choice: Choice, unmirrored: np.ndarray) -> dict[str, Any]:
        """Describe the chosen settings for the report. Classes are listed by their numbers."""
        settings: dict[str, Any] = choice.in_words(self.candidates)
        if unmirrored.any():
            settings["classes not mirrored"] = np.flatnonzero(unmirrored).tolist()
        return settings

    def choose(self, folds: list[np.ndarray]) -> tuple[Choice, np.ndarray]:
        """Find the settings with the least held-out cross-entropy, varying one setting at a time.

        Returns:
            The settings, and a mask, (classes,) bool. If the settings include the videos'
            left-right mirror images, the mask marks the classes that must be trained without them,
            because mirroring costs these classes much of their average precision.
        """
        usable = judged(self.truth, folds)
        truth, scores = self.truth[usable], cache(lambda choice: self.fit(choice, folds)[1][usable])
        best, unmirrored = self.default, np.zeros(truth.shape[1], bool)

        def loss(choice: Choice) -> float:
            held_out = scores(choice)
            if unmirrored.any():
                held_out = np.where(unmirrored, scores(replace(choice, mirror=False)), held_out)
            return calibrate(held_out, truth, self.multi_label, by_class=True)[1]

        if any(candidate.mirrored for candidate in self.candidates):
            both = best, replace(best, mirror=True)
            plain, mirrored = (average_precisions(scores(choice), truth)[0] for choice in both)
            unmirrored = plain - mirrored > MIRROR_LOSS
            best = improve(best, both[1:], loss)
        weights = source_weights(best.weights, lambda tried: loss(replace(best, weights=tried)))
        best = replace(best, weights=weights)
        best = improve(best, (replace(best, penalty=penalty) for penalty in PENALTIES), loss)
        return best, unmirrored & best.mirror


def _squared_length(gram: np.ndarray) -> float:
    """Measure a Gram matrix's scale as the largest squared length of its vectors.

    The result is at most OUTLYING times the median squared length, because L1 normalisation gives a
    video with few descriptors a far longer vector than the others. If that vector set the scale,
    the penalty of ridge regression would be far too strong for all other videos.
    """
    lengths = gram.diagonal()[gram.diagonal() > 0]
    return min(lengths.max(), OUTLYING * np.median(lengths)) if lengths.size else 1
