"""The stored form of local features: one archive for a shard of videos (see docs/formats.md)."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.features.cap import capped, priorities
from actionwords.features.extractor import Extractor, Rows, concatenate, count, select
from actionwords.support.storage import Archive, Writer, temporary_folder, write_archive
from actionwords.video.clip import Clip

KIND, VERSION = "features", 1
CHUNK = 32_768  # rows


def quantise(rows: Rows, extractor: Extractor) -> Rows:
    """Rows as they are stored: with priorities, and with histograms as uint8."""
    stored = {"lot": np.resize(priorities(rows[name] for name in extractor.place), count(rows))}
    for name, column in rows.items():
        if name in extractor.histograms:
            stored[name] = np.rint(column * np.float32(255)).astype(np.uint8)
        else:
            stored[name] = column.astype(np.float32 if name in extractor.place else extractor.dtype)
    return stored


def dequantise(column: np.ndarray) -> np.ndarray:
    """A stored descriptor as float32."""
    return column / np.float32(255) if column.dtype == np.uint8 else column.astype(np.float32)


def in_chunks(parts: Iterable[Rows]) -> Iterator[Rows]:
    """The same rows, CHUNK at a time."""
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
    """Open a shard for `add_video`."""
    return write_archive(path, KIND, VERSION)


def add_video(
    shard: Writer,
    key: str,
    clip: Clip,
    extractor: Extractor,
    features: Iterable[Rows],
    cap: int | None,
) -> None:
    """Store the features that the extractor streams from a clip, under a key."""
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
    """Reads a shard.

    Attributes:
        videos: for each key, the features `found`, the rows of its stored `chunks`, the
            clip's `extent` and the extractor's `lag`.
    """

    def __init__(self, path: Path | str) -> None:
        super().__init__(path, KIND, VERSION)
        self.videos: dict[str, dict[str, Any]] = self.header["videos"]

    def chunks(self, key: str, columns: Collection[str]) -> Iterator[Rows]:
        """Some columns of one video, as stored."""
        for i in range(len(self.videos[key]["chunks"])):
            yield {name: self[f"{key}/{i}/{name}"] for name in columns}

    def priorities(self, key: str) -> np.ndarray:
        """Its features' priorities under a cap, (n,) uint32, over all of a video's chunks."""
        parts = (chunk["lot"] for chunk in self.chunks(key, ["lot"]))
        return np.concatenate([np.empty(0, np.uint32), *parts])


@contextmanager
def temporary_shards(
    steps: Iterable[int], write: Callable[[Writer, int], None]
) -> Iterator[list[Shard]]:
    """A shard for each frame step, as `write(shard, step)` fills it, until the block ends."""
    with temporary_folder() as folder, ExitStack() as stack:
        levels = []
        for step in steps:
            with write_shard(folder / f"{step}.npz") as shard:
                write(shard, step)
            levels.append(stack.enter_context(Shard(folder / f"{step}.npz")))
        yield levels
