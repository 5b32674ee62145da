"""What all extractors have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import ClassVar

import numpy as np

from actionwords.features.video import Clip

#: Columns with a row for each local feature: (n,) for its place, (n, D) for a descriptor.
Rows = dict[str, np.ndarray]


class Extractor(ABC):
    """Finds and describes a clip's local features. Subclasses are frozen dataclasses.

    Attributes:
        place: the columns that say where a feature lies.
        histograms: the descriptors whose values lie in [0, 1].
    """

    place: ClassVar[tuple[str, ...]]
    histograms: ClassVar[tuple[str, ...]]

    @property
    @abstractmethod
    def descriptors(self) -> dict[str, int]:
        """Each descriptor's dimension."""

    @property
    def lag(self) -> float:
        """How many frames a feature's centre lies before its `frame`."""
        return 0

    @abstractmethod
    def stream(self, clip: Clip) -> Iterator[Rows]:
        """The features as float32, some at a time, in memory that does not grow with the clip."""

    def extract(self, clip: Clip) -> Rows:
        """All of a clip's features at once."""
        none = {name: np.empty(0, np.float32) for name in self.place}
        none |= {name: np.empty((0, size), np.float32) for name, size in self.descriptors.items()}
        return concatenate([none, *self.stream(clip)])


def concatenate(parts: Iterable[Rows]) -> Rows:
    """One set of columns from several."""
    parts = list(parts)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def select(rows: Rows, which: np.ndarray | slice) -> Rows:
    """The same rows of every column."""
    return {name: column[which] for name, column in rows.items()}


def count(rows: Rows) -> int:
    """How many rows there are."""
    return len(next(iter(rows.values())))
