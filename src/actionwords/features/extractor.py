"""The base class of all sources of features, and helpers for the tables that they produce."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from actionwords.video.clip import Clip

#: Columns with a row for each local feature: (n,) for its place, (n, D) for a descriptor.
Rows = dict[str, np.ndarray]


class Extractor(ABC):
    """A source of features: it finds them in a clip, and describes each by one or more vectors.

    A subclass is a frozen dataclass, whose fields are its options, and defines `descriptors` and
    `stream`.

    Attributes:
        name: what a study calls it, under `features`.
        place: the columns that say where a feature lies. `xyt` needs `x`, `y` and `frame`.
        histograms: the descriptors whose values lie in [0, 1], which are stored in a byte each.
        dtype: the type in which the others are stored.
        embeds: whether it describes whole frames or videos by embeddings, and finds no local
            features. Embeddings are centred and averaged, without PCA or a codebook. In a long
            recording such a source needs a method `describe`.
        reads_frames: whether it looks at a video's frames. A table of vectors does not.

    Example:
        >>> from dataclasses import dataclass
        >>> @dataclass(frozen=True)
        ... class Colour(Extractor):
        ...     name, place, descriptors = "colour", ("frame",), {"mean": 3}
        ...     def stream(self, clip):
        ...         for t, frame in enumerate(clip):
        ...             yield {"frame": np.float32([t]), "mean": frame.mean(axis=(0, 1))[None]}
        >>> Colour().extract("wave.avi")["mean"].shape
        (20, 3)
    """

    name: ClassVar[str]
    place: ClassVar[tuple[str, ...]] = ()
    histograms: ClassVar[tuple[str, ...]] = ()
    dtype: ClassVar[type] = np.float16
    embeds: ClassVar[bool] = False
    reads_frames: ClassVar[bool] = True

    @property
    @abstractmethod
    def descriptors(self) -> dict[str, int]:
        """The number of values of each descriptor, by the descriptor's name."""

    @property
    def lag(self) -> float:
        """The number of frames by which a feature's centre lies before its column `frame`."""
        return 0

    @property
    def pretrained_network(self) -> str:
        """The name or folder of the pretrained weights that the source needs; empty for none."""
        return ""

    @property
    def table_columns(self) -> Sequence[str]:
        """The columns that the source reads from a user's table; empty if it reads no table."""
        return ()

    @abstractmethod
    def stream(self, clip: Clip) -> Iterator[Rows]:
        """Yield a clip's features as float32, some at a time, in memory that does not grow."""

    def fingerprint(self, paths: Sequence[str]) -> str:
        """Digest what the source reads for some videos besides their frames, such as weights."""
        return ""

    def prepare_for_threads(self) -> None:  # noqa: B027
        """Load whatever the source needs, before several threads use it at once."""

    def extract(self, clip: Clip | Path | str) -> Rows:
        """Compute all features of a clip, or of a video file at its own size and frame rate.

        Returns:
            By name, an array (n,) for each column of the place, and (n, D) for each descriptor.
        """
        clip = Clip(clip) if isinstance(clip, Path | str) else clip
        none = {name: np.empty(0, np.float32) for name in self.place}
        none |= {name: np.empty((0, size), np.float32) for name, size in self.descriptors.items()}
        return concatenate([none, *self.stream(clip)])


def concatenate(parts: Iterable[Rows]) -> Rows:
    """Join several tables of features that have the same columns into one table."""
    parts = list(parts)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def select(rows: Rows, which: np.ndarray | slice) -> Rows:
    """Select the same rows from every column of a table of features."""
    return {name: column[which] for name, column in rows.items()}


def count(rows: Rows) -> int:
    """Count the rows of a table of features."""
    return len(next(iter(rows.values())))
