"""Shards: the archives that store the local features of a group of videos.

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

    Histograms become uint8, and the column `lot` is added, which holds each feature's priority
    under a cap.
    """
    stored = {"lot": np.resize(priorities(rows[name] for name in extractor.place), count(rows))}
    for name, column in rows.items():
        if name in extractor.histograms:
            stored[name] = np.rint(column * np.float32(255)).astype(np.uint8)
        else:
            stored[name] = column.astype(np.float32 if name in extractor.place else extractor.dtype)
    return stored


def dequantise(column: np.ndarray) -> np.ndarray:
    """Convert a stored descriptor column back to float32."""
    return column / np.float32(255) if column.dtype == np.uint8 else column.astype(np.float32)


def in_chunks(parts: Iterable[Rows]) -> Iterator[Rows]:
    """Regroup a stream of features into chunks of CHUNK rows. The last chunk may be shorter."""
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
    """Open a new shard file, to which `add_video` can add the features of videos."""
    return write_archive(path, KIND, VERSION)


def add_video(
    shard: Writer,
    key: str,
    clip: Clip,
    extractor: Extractor,
    features: Iterable[Rows],
    cap: int | None,
) -> None:
    """Store the features of one video in a shard, under the video's key.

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
        videos: an entry for each video's key. `found` is the number of features before any cap, and
            `chunks` lists the number of rows in each stored chunk. `extent` is the clip's width,
            height and length, and `lag` is the number of frames by which the centre of a feature
            precedes its `frame`.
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
                    f"{self.path} has no column '{missing[0]}' for the video '{key}'. Choose "
                    f"among the columns that it has: {', '.join(self.checked_names(prefix))}."
                )
            yield {name: self[prefix + name] for name in columns}

    def priorities(self, key: str) -> np.ndarray:
        """Read the priorities by which a cap chooses among a video's features: (n,) uint32."""
        parts = (chunk["lot"] for chunk in self.chunks(key, ["lot"]))
        return np.concatenate([np.empty(0, np.uint32), *parts])


@contextmanager
def temporary_shards(
    steps: Iterable[int], write: Callable[[Writer, int], None]
) -> Iterator[list[Shard]]:
    """Create a temporary shard for each frame step, and delete the shards after the block.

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
