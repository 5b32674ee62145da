"""Writing and reading shards, which are files that store the features of several videos.

docs/formats.md describes the file format.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.errors import InputError
from actionwords.features.cap import capped, priorities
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


def in_chunks(parts: Iterable[Rows]) -> Iterator[Rows]:
    """Regroup batches of features into chunks of `CHUNK` rows. The last chunk may have fewer."""
    held: list[Rows] = []
    size = 0
    for part in parts:
        held.append(part)
        size += count(part)
        while size >= CHUNK:
            rows = held[0] if len(held) == 1 else concatenate(held)
            yield select(rows, slice(CHUNK))
            held, size = [select(rows, slice(CHUNK, None))], size - CHUNK
    if size:
        yield concatenate(held)


def write_shard(path: Path | str) -> AbstractContextManager[Writer]:
    """Open a new shard (a file for the features of several videos), for `add_video` to fill."""
    return write_archive(path, KIND, VERSION)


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
    entry: dict[str, Any] = {"found": 0, "chunks": []}

    def counted() -> Iterator[Rows]:
        for rows in features:
            entry["found"] += count(rows)
            yield quantise(rows, extractor)

    for i, chunk in enumerate(in_chunks(capped(in_chunks(counted()), cap))):
        shard.add(chunk, f"{key}/{i}/")
        entry["chunks"].append(count(chunk))
    shard.header.setdefault("videos", {})[key] = {
        **entry,
        "extent": clip.extent,
        "lag": extractor.lag,
    }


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
    steps: Iterable[int], write: Callable[[Writer, int], None]
) -> Iterator[list[Shard]]:
    """Yield a list of temporary feature files (shards), one for each frame step in `steps`.

    A frame step of k means that every k-th frame is used. The files are deleted after the `with`
    block.

    Args:
        write: a function that fills one shard. It is called as `write(shard, step)`.
    """
    with temporary_folder() as folder, ExitStack() as stack:
        levels = []
        for step in steps:
            with write_shard(folder / f"{step}.npz") as shard:
                write(shard, step)
            levels.append(stack.enter_context(Shard(folder / f"{step}.npz")))
        yield levels
