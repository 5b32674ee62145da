"""Cross-validation within the training videos."""

import warnings

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold


def groups_per_class(truth: np.ndarray, units: np.ndarray) -> int:
    """How many of the `units`, (n,), have the median class of `truth`, (n, classes)."""
    return int(np.median([len(set(units[column])) for column in truth.T]))


def inner_folds(truth: np.ndarray, units: np.ndarray, most: int) -> list[np.ndarray]:
    """The videos that each fold holds out: whole units, and all classes alike as far as can be.

    There are no more folds than a class has units, or a held-out class would be rare in training.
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
    """(n,) bool: the videos that were held out while their classes still had training videos."""
    usable = np.zeros(len(truth), bool)
    for held in folds:
        unseen = truth[held].sum(axis=0) == truth.sum(axis=0)
        usable[held] = ~truth[held][:, unseen].any(axis=1)
    return usable
