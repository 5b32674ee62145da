"""How kernels become a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Candidate:
    """A kernel that ridge regression may weigh.

    Attributes:
        source: the name of its features.
        weight: the source's, unless cross-validation finds a better one.
        mirrored: whether it adds the mirror image, if the source has a kernel for either case.
        position: whether it knows where its features lie in the picture, if the source has a kernel
            for either case.
    """

    source: str
    weight: float
    mirrored: bool | None = None
    position: bool | None = None


@dataclass(frozen=True)
class Classification:
    """An SVM for each kernel, or else one ridge regression on a weighted sum of them.

    Attributes:
        C, score_mean: the SVMs' cost, and how several SVMs' scores are fused.
        calibrate: whether it gives probabilities, and decides by those.
        candidates: for ridge regression, one for each kernel.
    """

    C: float | str
    score_mean: str
    calibrate: bool
    candidates: Sequence[Candidate] = ()
