"""Choosing the videos on which PCA, codebooks and networks are fitted, without any test video."""

from dataclasses import dataclass

from actionwords.datasets.manifest import Manifest

LEAST_SHARE = 0.15


@dataclass(frozen=True)
class VocabularySet:
    """The videos that one vocabulary (PCA and codebook) is fitted on, and the folds that use it.

    Both are given as indices into the manifest.
    """

    videos: list[int]
    folds: list[int]


def vocabulary_sets(manifest: Manifest, per_fold: bool = False) -> list[VocabularySet]:
    """Choose training videos for as few vocabularies as the folds allow without a leak.

    Each vocabulary costs one encoding of the whole data set. One is enough if the videos that are
    never tested cover every class and 15% of the data set. Otherwise there is one for each given
    split, or for each half of a cross-validation's folds. With `per_fold`, every fold has its own.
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
