"""Splitting the training videos into cross-validation folds, which are called inner folds.

Settings are chosen and probabilities are calibrated on these folds, so the test videos influence
neither.
"""

import warnings

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold


def group_counts(truth: np.ndarray, units: np.ndarray) -> list[int]:
    """Count for each class the groups of videos (subjects or scenes) in which it occurs.

    Args:
        truth: the videos' labels, (n, classes) bool.
        units: (n,), each video's group.
    """
    return [len(set(units[column])) for column in truth.T]


def groups_per_class(truth: np.ndarray, units: np.ndarray) -> int:
    """Count the groups (subjects or scenes) that each class occurs in, and return the median."""
    return int(np.median(group_counts(truth, units)))


def inner_folds(truth: np.ndarray, units: np.ndarray, most: int) -> list[np.ndarray]:
    """Split the training videos into at most `most` folds, for cross-validation.

    `units` gives each video's group (its subject or scene). Groups stay whole, and each class is
    spread over the folds as evenly as possible. There are no more folds than the median class has
    groups, since a held-out class would otherwise be rare in training.

    Returns:
        The indices of the videos that each fold holds out. The list is empty if there are too few
        videos or groups.
    """
    count = min(max(groups_per_class(truth, units), 2), most)
    rarest = np.where(truth, truth.sum(axis=0), len(truth) + 1).argmin(axis=1)
    strata = np.where(truth.any(axis=1), rarest, -1)
    if len(set(units)) < count or np.unique(strata, return_counts=True)[1].max() < count:
        return []
    with warnings.catch_warnings(action="ignore"):  # about classes that are smaller than the count
        folds = StratifiedGroupKFold(count).split(strata, strata, units)
        return [held for _, held in folds if 0 < len(held) < len(truth)]


def judged(truth: np.ndarray, folds: list[np.ndarray]) -> np.ndarray:
    """Mark the videos whose cross-validation scores are meaningful, as (videos,) bool.

    A video counts if some fold held it out while all of its classes still had training videos.
    """
    usable = np.zeros(len(truth), bool)
    for held in folds:
        unseen = truth[held].sum(axis=0) == truth.sum(axis=0)
        usable[held] = ~truth[held][:, unseen].any(axis=1)
    return usable
