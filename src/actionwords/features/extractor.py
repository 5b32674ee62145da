"""The base class of all feature extractors, and helpers for their tables of features."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from actionwords.video.clip import Clip

#: Columns with a row for each local feature: (n,) for its place, (n, D) for a descriptor.
Rows = dict[str, np.ndarray]


class Extractor(ABC):
    """A feature extractor, which finds features in a video clip and describes them by vectors.

    Examples are improved dense trajectories (iDT) and a pretrained image network. A descriptor is
    one named type of vector, such as HOG. An extractor is also called a feature source.

    A subclass is a frozen dataclass, whose fields are its options, and defines `descriptors` and
    `stream`.

    Attributes:
        name: the extractor's name in the setting `features` of the user's configuration.
        place: the columns that say where a feature lies. The setting `xyt`, which appends the
            position to each descriptor, needs the columns `x`, `y` and `frame`.
        histograms: the descriptors whose values lie in [0, 1], which are stored in a byte each.
        dtype: the NumPy type in which the other descriptors are stored.
        embeds: whether it gives embeddings (vectors that each describe a whole frame or video)
            instead of local features. Embeddings are centred and averaged, without PCA or a
            codebook. To be used on long recordings, such an extractor needs a method
            `describe(clip, frames, places)`, which yields rows as `stream` does. It is also given
            the number of frames, and the x, y and frame of any trajectories, (n, 3).
        reads_frames: whether it decodes the video. An extractor that reads ready-made vectors from
            a user's table does not.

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
        """The number of frames to subtract from a feature's `frame` to get its centre in time.

        A trajectory, for example, is stored with the number of its last frame.
        """
        return 0

    @property
    def frame_step(self) -> int:
        """The extractor looks only at frames whose number is a multiple of this.

        The other frames of its clip may be mere repeats, which saves converting their pictures.
        """
        return 1

    @property
    def companion(self) -> "Extractor | None":
        """Another extractor whose features this one can compute in the same pass, if there is one.

        An extractor with a companion needs a method `stream_with_companion(clip)`. It yields the
        batches of both, as pairs (0, own rows) and (1, the companion's rows).
        """
        return None

    @property
    def pretrained_network(self) -> str:
        """The name or folder of the pretrained network that this extractor runs; "" for none."""
        return ""

    @property
    def table_columns(self) -> Sequence[str]:
        """The columns that this extractor reads from a user's table; empty if it reads none."""
        return ()

    @abstractmethod
    def stream(self, clip: Clip) -> Iterator[Rows]:
        """Yield a clip's features in batches, so that memory use is bounded.

        A batch is a dict with a float32 array for each coordinate and each descriptor. Each array
        has one row for each feature.
        """

    def frames_with_features(self, frames: Sequence[np.ndarray]) -> slice:
        """Say which part of a piece of a long recording can hold features. By default, all can."""
        return slice(0, None)

    def fingerprint(self, paths: Sequence[str]) -> str:
        """Compute a digest of this extractor's inputs other than frames, such as its weights.

        `paths` are the videos concerned. The result is "" if there are no such inputs.
        """
        return ""

    def prepare_for_threads(self) -> None:  # noqa: B027
        """Load what this extractor needs, such as weights, before several threads use it."""

    def extract(self, clip: Clip | Path | str) -> Rows:
        """Compute all features of a clip, or of a video file at its own size and frame rate.

        Returns:
            A dict of arrays for the n features: shape (n,) for each position column, such as
            `frame`, and shape (n, D) for each descriptor of D values.
        """
        clip = Clip(clip) if isinstance(clip, Path | str) else clip
        return concatenate([self.no_rows, *self.stream(clip)])

    @property
    def no_rows(self) -> Rows:
        """A table of features that has this extractor's columns, and no rows."""
        none = {name: np.empty(0, np.float32) for name in self.place}
        return none | {name: np.empty((0, n), np.float32) for name, n in self.descriptors.items()}


def concatenate(parts: Iterable[Rows]) -> Rows:
    """Join several tables of features that have the same columns into one table."""
    parts = list(parts)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def select(rows: Rows, which: np.ndarray | slice) -> Rows:
    """Select some of the features in a table, by a mask, by indices or by a slice.

    A table of features is a dict of named arrays, each with one row for each feature.
    """
    return {name: column[which] for name, column in rows.items()}


def count(rows: Rows) -> int:
    """Count the features in a table, which is a dict of arrays with one row for each feature."""
    return len(next(iter(rows.values())))


def scaled_places(rows: Rows, lag: float, extent: Sequence[float]) -> np.ndarray:
    """Give the x, y and frame of the centres of n local features, (n, 3), divided by `extent`.

    Args:
        lag: the number of frames that is subtracted from each feature's `frame`.
        extent: the width in pixels, the height in pixels and the number of frames that count as 1.
    """
    places = np.column_stack([rows[name] for name in ("x", "y", "frame")])
    return (places - (0, 0, lag)) / extent
