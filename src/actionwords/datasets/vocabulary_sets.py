"""Choosing the training videos on which PCA, codebooks and ConvISA networks are fitted.

No video that a fold tests may be among those that serve the fold.
"""

from dataclasses import dataclass

from actionwords.datasets.manifest import Manifest

LEAST_SHARE = 0.15


@dataclass(frozen=True)
class VocabularySet:
    """The videos that one vocabulary (PCA and codebook) is fitted on, and the folds that use it.

    Both are given as indices into the data set's lists of videos and of folds (its manifest).
    """

    videos: list[int]
    folds: list[int]


def vocabulary_sets(manifest: Manifest, per_fold: bool = False) -> list[VocabularySet]:
    """Choose as few sets of videos for fitting PCA and codebooks as the folds allow.

    The PCA and codebooks that are fitted on one set are a vocabulary. No fold may use a vocabulary
    that was fitted on its test videos. Each vocabulary costs one encoding of the whole data set.
    One is enough if the videos that are never tested cover every class and 15% of the data set.
    Otherwise there is one for each given split, or for each half of a cross-validation's folds.
    With `per_fold`, every fold has its own.
    """

    def serving(folds: list[int]) -> VocabularySet:
        return VocabularySet(manifest.never_tested(folds), folds)

    folds = list(range(len(manifest.folds)))
    if not per_fold:
        common = serving(folds)
        large = len(common.videos) >= LEAST_SHARE * len(manifest.videos)
        if large and manifest.truth[common.videos].any(axis=0).all():
            return [common]
        if manifest.cross_validated:
            return [serving(folds[: len(folds) // 2]), serving(folds[len(folds) // 2 :])]
    return [serving([i]) for i in folds]
