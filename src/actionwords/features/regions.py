"""Extracting the features of several regions of one recording, while decoding it only once."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from actionwords.features.extractor import Extractor, Rows
from actionwords.features.pieces import Piece, add_recording
from actionwords.support.storage import Writer
from actionwords.video.clip import Clip, JointClip


class RegionJob(NamedTuple):
    """What to extract from one region of a recording, or from its whole picture.

    The attributes are the arguments of `add_recording` that have the same names.
    """

    shards: Sequence[Writer]
    key: str
    clip: Clip
    extractors: Sequence[Extractor]
    describe: Callable[[Piece], Sequence[tuple[Rows, int]]]


class _Entry(Writer):
    """Writes one recording's arrays to a feature file, and keeps its part of the header apart."""

    def __init__(self, shard: Writer, key: str) -> None:
        self._shard, self._key = shard, key
        self.header: dict[str, Any] = {}

    def add(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
        """Store each array under the recording's key, followed by the prefix and its name."""
        self._shard.add(arrays, self._key + prefix)

    def finish(self, clip: Clip) -> None:
        """Enter the recording, with the size of its own frames, in the feature file's header."""
        entry = self.header["videos"][""] | {"extent": clip.extent}
        self._shard.header.setdefault("videos", {})[self._key] = entry


def add_regions(jobs: Sequence[RegionJob], threads: int, advance: Callable[[int], object]) -> None:
    """Decode a recording once, and store the features of each of its regions.

    The features are the same as if `add_recording` had been called for each region in turn.

    Args:
        jobs: their clips must differ only in the crop and the size of their frames.
        advance: a progress callback, which receives the number of frames in each finished piece.
    """

    def describe(piece: Piece) -> list[tuple[Rows, int]]:
        return [
            described
            for number, job in enumerate(jobs)
            for described in job.describe(
                piece._replace(frames=[regions[number] for regions in piece.frames])
            )
        ]

    entries = [(_Entry(shard, job.key), job.clip) for job in jobs for shard in job.shards]
    extractors = [extractor for job in jobs for extractor in job.extractors]
    clip = JointClip([job.clip for job in jobs])
    add_recording([entry for entry, _ in entries], "", clip, extractors, describe, threads, advance)
    for entry, region_clip in entries:
        entry.finish(region_clip)
