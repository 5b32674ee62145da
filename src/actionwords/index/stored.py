"""Computing a recording's index from its stored features, and writing and reading it.

A recording's index holds a compact feature vector for each time step of five frames.
"""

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
    """A recording's index: a feature vector and a status for each time step of five frames.

    Attributes:
        times: (frames + 1,), when each frame begins and when the last one ends, in seconds.
        status: (steps,) uint8, a `Status` that says whether each step has an intact picture
            ("observed"), or has a gap between frames, a low frame rate or a black picture.
        scenes: (steps, values) float16, a coarse summary of each step's picture (the `layout`
            descriptor of `Scene`).
        vectors: (steps, values) float16 for each view, by the view's number. A view is one way of
            encoding a recording, such as with or without mirror images.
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
        """Which time steps have neither missing frames nor a black picture: (steps,) bool."""
        return self.status == Status.OBSERVED


def index_of_scenes(times: np.ndarray, scenes: Shard, key: str) -> Index:
    """Make a recording's `Index` (its table of time steps), but without feature vectors.

    The result gives each step's time, a coarse summary of its picture, and whether frames are
    missing or the picture is black there.

    Args:
        times: the frames' times in seconds.
        scenes: the feature file that holds each step's picture summary (`layout`) and brightness.
        key: the recording's name in that file.
    """
    rows = concatenate(scenes.chunks(key, ["layout", "brightest"]))
    return Index(times, step_status(times, rows["brightest"][:, 0]), rows["layout"], {})


def index_vectors(
    views: Mapping[int, View],
    axes: Mapping[int, Projection],
    advance: Callable[[int], object] = lambda _: None,
) -> dict[int, np.ndarray]:
    """Compute a compact feature vector for every time step of a recording, in each given view.

    A view is one way of encoding a recording, such as with or without mirror images. The result
    maps each view's number to an array (steps, values) float16.

    Args:
        views, axes: the views and their principal axes, both by the view's number.
        advance: a progress callback, which receives the number of steps in each batch that is
            finished.
    """
    batches: dict[int, list[np.ndarray]] = {number: [] for number in views}
    axes = in_float32(axes)
    for batch in window_vectors(list(views.values()), WINDOW):
        for number, vectors in zip(views, batch, strict=True):
            batches[number].append(axes[number](vectors).astype(np.float16))
        advance(len(batch[0]))
    return {number: np.concatenate(parts) for number, parts in batches.items()}


def in_float32(axes: Mapping[int, Projection]) -> dict[int, Projection]:
    """Convert stored principal axes, since NumPy has no fast product of 16-bit floats.

    A caller that indexes many recordings saves time by converting the axes beforehand.
    """
    return {
        number: replace(projection, matrix=np.asarray(projection.matrix, np.float32))
        for number, projection in axes.items()
    }


def write_indexes(path: Path | str) -> AbstractContextManager[Writer]:
    """Create a file to which `add_index` can write the `Index` of each of several recordings."""
    return write_archive(path, KIND, VERSION)


def add_index(file: Writer, key: str, index: Index) -> None:
    """Write a recording's `Index` (its time steps and their vectors) under the name `key`."""
    file.add({"times": index.times, "status": index.status, "scenes": index.scenes}, f"{key}/")
    file.add({str(number): part for number, part in index.vectors.items()}, f"{key}/vectors/")


class IndexFile(Archive):
    """Reads a file that holds the `Index` (time steps and their vectors) of several recordings."""

    def __init__(self, path: Path | str) -> None:
        super().__init__(path, KIND, VERSION)

    def read(self, key: str, views: Iterable[int] = ()) -> Index:
        """Read the `Index` of the recording named `key`, with the vectors of only the given views.

        A view is one way of encoding a recording, such as with or without mirror images. `views`
        lists them by number.
        """
        vectors = {number: self[f"{key}/vectors/{number}"] for number in views}
        return Index(self[f"{key}/times"], self[f"{key}/status"], self[f"{key}/scenes"], vectors)
