"""A channel: the descriptors of a video that share one PCA and one codebook."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from actionwords.features.cap import lowest
from actionwords.features.extractor import Rows, count
from actionwords.features.mirror import mirrored
from actionwords.features.shard import Shard, dequantise


@dataclass(frozen=True)
class Channel:
    """A choice of stored features, and the way to read them.

    A level holds a video's features at one frame step. MIFS reads several levels together.

    Attributes:
        columns: descriptors, joined side by side; several mean descriptor fusion.
        xyt: whether each feature's place goes with it (Lan et al. 2015, section 6.4).
        cap: the most features of a video, over all its levels.
        mirror: 0 reads the features as they are. Any other value reads their mirror image, and is
            the number of histogram cells along x.
        cap_first_level: the rule of models that release 0.3.0 stored. The cap limits the first
            level, and every other level adds the same share of its features, up to the cap.
        match_first_level: under a cap, draw from all levels together exactly as many features as
            the first level alone would give. MIFS then has as many features as its control.
    """

    columns: Sequence[str]
    xyt: bool = False
    cap: int | None = None
    mirror: int = 0
    cap_first_level: bool = False
    match_first_level: bool = False

    def read(self, levels: Sequence[Shard], key: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Read a video's descriptors and their places, chunk by chunk.

        Args:
            levels: the video's shard at each frame step; several mean MIFS.
            key: the video's key in those shards.

        Yields:
            Descriptors, (n, M) float32, and places, which are (n, 3) with `xyt` and else (n, 0).
        """
        kept = self._kept(levels, key)
        place, start = ("x", "y", "frame") if self.xyt else (), 0
        for level in levels:
            entry = level.videos[key]
            chunks = level.chunks(key, [*self.columns, *place])
            for size, chunk in zip(entry["chunks"], chunks, strict=True):
                rows = slice(None) if kept is None else kept[start : start + size]
                start += size
                chosen = {name: column[rows] for name, column in chunk.items()}
                yield self.descriptors(chosen), self.places(chosen, entry, f"{key}/times" in level)

    def places(self, stored: Rows, entry: Mapping[str, Any], recording: bool) -> np.ndarray:
        """Give the places of some stored rows as shares of the video: (n, 3), or (n, 0) without `xyt`.

        Args:
            entry: the video's entry in its shard.
            recording: whether the video is a long recording. The time in it says nothing about what
                happens, and is given as zero.
        """
        if not self.xyt:
            return np.empty((count(stored), 0), np.float32)
        places = np.column_stack([stored[name] for name in ("x", "y", "frame")])
        shares = (places - (0, 0, entry["lag"])) / entry["extent"] * (1, 1, not recording)
        shares = (1, 0, 0) + shares * (-1, 1, 1) if self.mirror else shares
        return shares.clip(0, 0.999).astype(np.float32)

    def descriptors(self, stored: Mapping[str, np.ndarray]) -> np.ndarray:
        """Join the channel's columns of some stored rows side by side, as (n, M) float32."""
        parts = (stored[name] for name in self.columns)
        if self.mirror:
            parts = (mirrored(name, stored[name], self.mirror) for name in self.columns)
        return np.hstack(list(map(dequantise, parts)))

    def rows(self, levels: Sequence[Shard], key: str) -> Iterator[np.ndarray]:
        """Read a video's descriptors in chunks: (n, M), or (n, M + 3) with `xyt` appended."""
        return (np.hstack(chunk) if self.xyt else chunk[0] for chunk in self.read(levels, key))

    def counts(self, levels: Sequence[Shard], key: str) -> tuple[int, int]:
        """Count the features of a video that are read, and those that it had before any cap."""
        found = sum(level.videos[key]["found"] for level in levels)
        if (kept := self._kept(levels, key)) is None:
            return sum(sum(level.videos[key]["chunks"]) for level in levels), found
        return int(kept.sum()), found

    def _kept(self, levels: Sequence[Shard], key: str) -> np.ndarray | None:
        """Mark which stored features of all levels the cap keeps: (n,) bool, or None for all."""
        if self.cap is None:
            return None
        first, *others = (level.priorities(key) for level in levels)
        if not self.cap_first_level:
            cap = min(self.cap, len(first)) if self.match_first_level else self.cap
            return lowest(np.concatenate([first, *others]), cap)
        kept, exceeds_cap = lowest(first, self.cap), levels[0].videos[key]["found"] > self.cap
        limit = first[kept].max() if exceeds_cap else np.iinfo(np.uint32).max
        return np.concatenate(
            [kept, *(lowest(level, self.cap) & (level <= limit) for level in others)]
        )
