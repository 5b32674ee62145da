"""A recording's index, how it is computed from stored features, and its stored form."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from actionwords.encoding.pca import Projection
from actionwords.features.extractor import concatenate
from actionwords.features.shard import Shard
from actionwords.index.axes import WINDOW
from actionwords.index.steps import Status, step_edges, step_status
from actionwords.index.windows import View, window_vectors
from actionwords.support.storage import Archive, Writer, write_archive

KIND, VERSION = "index", 1


@dataclass(frozen=True)
class Index:
    """What is known about each time step of one recording.

    Attributes:
        times: (frames + 1,), when each frame begins and when the last one ends, in seconds.
        status: (steps,) uint8, whether each step was observed, as a `Status`.
        scenes: (steps, values) float16, the `layout` descriptor of each step's picture.
        vectors: (steps, values) float16 for each view, by the view's number.
    """

    times: np.ndarray
    status: np.ndarray
    scenes: np.ndarray
    vectors: Mapping[int, np.ndarray]

    @cached_property
    def edges(self) -> np.ndarray:
        """When each step begins and when the last one ends: (steps + 1,) seconds."""
        return step_edges(self.times)

    @cached_property
    def observed(self) -> np.ndarray:
        """Which steps were observed: (steps,) bool."""
        return self.status == Status.OBSERVED


def index_of_scenes(times: np.ndarray, scenes: Shard, key: str) -> Index:
    """Make an index without vectors, from a recording's frame times and its `Scene` features."""
    rows = concatenate(scenes.chunks(key, ["layout", "brightest"]))
    return Index(times, step_status(times, rows["brightest"][:, 0]), rows["layout"], {})


def index_vectors(
    views: Mapping[int, View],
    axes: Mapping[int, Projection],
    advance: Callable[[int], object] = lambda _: None,
) -> dict[int, np.ndarray]:
    """Compute every step's compact vector under some views, as `Index.vectors` holds them.

    Args:
        views, axes: the views and their principal axes, both by the view's number.
        advance: is told the number of steps in each batch that is finished.
    """
    batches: dict[int, list[np.ndarray]] = {number: [] for number in views}
    # Converted once, since NumPy has no fast product of 16-bit floats.
    single = {n: replace(axes[n], matrix=np.asarray(axes[n].matrix, np.float32)) for n in views}
    for batch in window_vectors(list(views.values()), WINDOW):
        for number, vectors in zip(views, batch, strict=True):
            batches[number].append(single[number](vectors).astype(np.float16))
        advance(len(batch[0]))
    return {number: np.concatenate(parts) for number, parts in batches.items()}


def write_indexes(path: Path | str) -> AbstractContextManager[Writer]:
    """Open a file for `add_index`."""
    return write_archive(path, KIND, VERSION)


def add_index(file: Writer, key: str, index: Index) -> None:
    """Store a recording's index under a key."""
    file.add({"times": index.times, "status": index.status, "scenes": index.scenes}, f"{key}/")
    file.add({str(number): part for number, part in index.vectors.items()}, f"{key}/vectors/")


class IndexFile(Archive):
    """Reads the indexes of the recordings in one file."""

    def __init__(self, path: Path | str) -> None:
        super().__init__(path, KIND, VERSION)

    def read(self, key: str, views: Iterable[int] = ()) -> Index:
        """Read a recording's index, with the vectors of only the given views."""
        vectors = {number: self[f"{key}/vectors/{number}"] for number in views}
        return Index(self[f"{key}/times"], self[f"{key}/status"], self[f"{key}/scenes"], vectors)
