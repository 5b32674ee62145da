"""Choosing the training videos on which PCA, codebooks and ConvISA networks are fitted.

ConvISA networks are the unsupervised feature learners of Lan et al. 2015. Nothing that a fold uses
may have been fitted on that fold's test videos.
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
    """Choose the sets of videos on which PCA and codebooks are fitted, sharing them among folds.

    The PCA and codebooks that are fitted on one set are a vocabulary. No fold may use a vocabulary
    that was fitted on its test videos. The whole data set is encoded once for each vocabulary, so
    fewer vocabularies save time. One is enough if the videos that are never tested cover every
    class and 15% of the data set. Otherwise there is one for each train/test split that came with
    the data, or for each half of a cross-validation's folds. With `per_fold`, every fold has its
    own.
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
