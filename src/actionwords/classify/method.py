"""The settings that say how videos are classified: by SVMs or by ridge regression.

Both classifiers work on Gram matrices, which hold the dot products of all pairs of videos' vectors.
"""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Candidate:
    """One of the kernels (Gram matrices) that ridge regression combines in a weighted sum.

    A Gram matrix holds the dot products of all pairs of videos' feature vectors. Each candidate
    stands for one way of encoding the videos.

    Attributes:
        source: the name of the features that the kernel was computed from.
        weight: the weight of these features, unless cross-validation finds a better one.
        mirrored: True if the kernel counts only when mirror images are chosen, False if it counts
            only when they are not, and None if it counts in either case.
        position: likewise for the choice of using where in the picture the features lie.
    """

    source: str
    weight: float
    mirrored: bool | None = None
    position: bool | None = None


@dataclass(frozen=True)
class Classification:
    """The classifier's settings: an SVM for each kernel, or one ridge regression on them all.

    A kernel is the Gram matrix (all pairwise dot products) of one set of the videos' feature
    vectors.

    Attributes:
        C: the SVMs' cost of a margin violation, or "cv" to choose it by cross-validation.
        score_mean: how the scores of several SVMs are averaged, "geometric" or "arithmetic".
        calibrate: whether scores are turned into probabilities, which then decide the labels.
        candidates: a description of each kernel for ridge regression. If empty, SVMs are used.
    """

    C: float | str
    score_mean: str
    calibrate: bool
    candidates: Sequence[Candidate] = ()
