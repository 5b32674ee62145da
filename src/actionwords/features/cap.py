"""Capping a video's features at a random subset that every stage agrees on.

This is bottom-k sampling. Each feature's priority is a hash of its place, stored in the column
`lot`, and a cap of n keeps the n lowest. So a smaller cap keeps a subset of a larger one, and all
descriptors keep the same features.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from actionwords.features.extractor import Rows, concatenate, count, select

SEED = 0x9E3779B97F4A7C15


def priorities(place: Iterable[np.ndarray]) -> np.ndarray:
    """(n,) uint32, by SplitMix64 from columns (n,) that are rounded to sixteenths."""
    state = np.array([SEED], np.uint64)
    for column in place:
        state = state + np.rint(column * 16).astype(np.int64).view(np.uint64)
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9
        state = (state ^ state >> 27) * 0x94D049BB133111EB
        state ^= state >> 31
    return (state >> 32).astype(np.uint32)


def lowest(priority: np.ndarray, cap: int | None) -> np.ndarray:
    """(n,) bool: the features that a cap keeps."""
    kept = np.ones(len(priority), bool)
    if cap is not None and len(priority) > cap:
        kept[np.argsort(priority, kind="stable")[cap:]] = False
    return kept


def capped(chunks: Iterable[Rows], cap: int | None) -> Iterator[Rows]:
    """The rows with the lowest priority, in their order, holding only those and one chunk."""
    if cap is None:
        yield from chunks
        return
    kept: list[Rows] = []
    for chunk in chunks:
        rows = concatenate([*kept, chunk])
        kept = [select(rows, lowest(rows["lot"], cap)) if count(rows) > cap else rows]
    yield from kept
