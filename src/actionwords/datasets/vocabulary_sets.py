"""Which videos may shape a PCA, a codebook or a network: those that train in every fold served."""

from dataclasses import dataclass

from actionwords.datasets.manifest import Manifest

LEAST_SHARE = 0.15


@dataclass(frozen=True)
class VocabularySet:
    """Indices of the videos that a vocabulary is fitted on, and of the folds that it serves."""

    videos: list[int]
    folds: list[int]


def vocabulary_sets(manifest: Manifest, per_fold: bool = False) -> list[VocabularySet]:
    """As few sets as the protocol allows, since each costs an encoding of the whole set.

    One, if the videos that always train cover every class and 15% of the set. Otherwise one
    for each given split, or for each half of a cross-validation's folds.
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
