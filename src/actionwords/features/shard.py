"""Writing and reading shards, which are files that store the features of several videos.

docs/formats.md describes the file format.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.errors import InputError
from actionwords.features.cap import lowest, priorities
from actionwords.features.extractor import Extractor, Rows, concatenate, count, select
from actionwords.support.storage import Archive, Writer, temporary_folder, write_archive
from actionwords.video.clip import Clip

KIND, VERSION = "features", 1
CHUNK = 32_768  # rows


def quantise(rows: Rows, extractor: Extractor) -> Rows:
    """Convert features to the compact form in which they are stored.

    Histograms become uint8, and the column `lot` is added. It holds each feature's pseudo-random
    priority, which decides whether the feature is kept when a video's number of features is
    limited.
    """
    stored = {"lot": np.resize(priorities(rows[name] for name in extractor.place), count(rows))}
    for name, column in rows.items():
        if name in extractor.histograms:
            stored[name] = np.rint(column * np.float32(255)).astype(np.uint8)
        else:
            stored[name] = column.astype(np.float32 if name in extractor.place else extractor.dtype)
    return stored


def dequantise(column: np.ndarray) -> np.ndarray:
    """Convert stored descriptors to float32. Bytes from 0 to 255 become values from 0 to 1."""
    return column / np.float32(255) if column.dtype == np.uint8 else column.astype(np.float32)


def write_shard(path: Path | str) -> AbstractContextManager[Writer]:
    """Open a new shard (a file for the features of several videos), for `add_video` to fill."""
    return write_archive(path, KIND, VERSION)


class VideoWriter:
    """Stores one video's features under the name `key` in a shard, batch by batch.

    Args:
        cap: the greatest number of features to store, or None to store all. Those with the lowest
            priorities are kept, in the order in which they were added.
    """

    def __init__(self, shard: Writer, key: str, extractor: Extractor, cap: int | None) -> None:
        self._shard, self._key, self._extractor, self._cap = shard, key, extractor, cap
        self._held: list[Rows] = []
        self._held_count = self._found = 0
        self._chunk_sizes: list[int] = []

    def add(self, rows: Rows) -> None:
        """Take a batch of features. At most a chunk more than the cap waits in memory."""
        self._held.append(quantise(rows, self._extractor))
        self._found += count(rows)
        self._held_count += count(rows)
        if self._held_count >= CHUNK + (self._cap or 0):
            self._write_chunks(is_last=False)

    def finish(self, clip: Clip) -> None:
        """Write the features that still wait, and enter the video in the shard's header."""
        if self._held:
            self._write_chunks(is_last=True)
        self._shard.header.setdefault("videos", {})[self._key] = {
            "found": self._found,
            "chunks": self._chunk_sizes,
            "extent": clip.extent,
            "lag": self._extractor.lag,
        }

    def _write_chunks(self, is_last: bool) -> None:
        """Drop the features above the cap, and write the chunks that can no longer change."""
        rows = concatenate(self._held)
        if self._cap is not None:
            rows = select(rows, lowest(rows["lot"], self._cap))
        ready = count(rows)
        if not is_last:
            ready = ready - ready % CHUNK if self._cap is None else 0
        for start in range(0, ready, CHUNK):
            chunk = select(rows, slice(start, start + CHUNK))
            self._shard.add(chunk, f"{self._key}/{len(self._chunk_sizes)}/")
            self._chunk_sizes.append(count(chunk))
        self._held, self._held_count = [select(rows, slice(ready, None))], count(rows) - ready


def add_video(
    shard: Writer,
    key: str,
    clip: Clip,
    extractor: Extractor,
    features: Iterable[Rows],
    cap: int | None,
) -> None:
    """Store one video's features under the name `key` in a shard (a file of several videos).

    Args:
        features: the features that the extractor streams from the clip.
        cap: the greatest number of features to store, or None to store all.
    """
    writer = VideoWriter(shard, key, extractor, cap)
    for rows in features:
        writer.add(rows)
    writer.finish(clip)


class Shard(Archive):
    """Reads a shard, the file that stores the local features of a group of videos.

    Attributes:
        videos: a dict for each video, by the name (key) under which it is stored. `found` is the
            number of features that were extracted, before their number was limited, and `chunks`
            lists the number of rows in each stored chunk. `extent` is the clip's width and height
            in pixels and its length in frames, and `lag` is the number of frames by which the
            centre of a feature precedes its `frame`.
    """

    def __init__(self, path: Path | str) -> None:
        super().__init__(path, KIND, VERSION)
        self.videos: dict[str, dict[str, Any]] = self.header["videos"]

    def chunks(self, key: str, columns: Collection[str]) -> Iterator[Rows]:
        """Read the named columns of one video's features as they are stored, chunk by chunk."""
        for i in range(len(self.videos[key]["chunks"])):
            prefix = f"{key}/{i}/"
            if missing := [name for name in columns if prefix + name not in self]:
                raise InputError(
                    f"The feature file {self.path} has no column '{missing[0]}' for the video "
                    f"'{key}'. Ask for one of the descriptors or coordinates that it holds: "
                    f"{', '.join(self.checked_names(prefix))}."
                )
            yield {name: self[prefix + name] for name in columns}

    def priorities(self, key: str) -> np.ndarray:
        """Read the pseudo-random priority of each of a video's n features, as (n,) uint32.

        When the number of features is limited, those with the lowest priorities are kept.
        """
        parts = (chunk["lot"] for chunk in self.chunks(key, ["lot"]))
        return np.concatenate([np.empty(0, np.uint32), *parts])


@contextmanager
def temporary_shards(
    steps: Iterable[int], write: Callable[[list[Writer], int], None], extractors: int = 1
) -> Iterator[list[list[Shard]]]:
    """Yield temporary feature files (shards) for some extractors, one for each frame step.

    A frame step of k means that every k-th frame is used. The result has a list of files for each
    extractor. The files are deleted after the `with` block.

    Args:
        write: a function that fills the shards of one frame step, one for each extractor. It is
            called as `write(shards, step)`.
    """
    with temporary_folder() as folder, ExitStack() as stack:
        by_extractor: list[list[Shard]] = [[] for _ in range(extractors)]
        for step in steps:
            paths = [folder / f"{step}-{number}.npz" for number in range(extractors)]
            with ExitStack() as writing:
                write([writing.enter_context(write_shard(path)) for path in paths], step)
            for levels, path in zip(by_extractor, paths, strict=True):
                levels.append(stack.enter_context(Shard(path)))
        yield by_extractor
