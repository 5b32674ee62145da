"""A channel: the descriptors of a video that share one PCA and one codebook."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from actionwords.features.cap import lowest
from actionwords.features.mirror import mirrored
from actionwords.features.shard import Shard, dequantise


@dataclass(frozen=True)
class Channel:
    """How to read stored features.

    Attributes:
        columns: descriptors, joined side by side; several mean descriptor fusion.
        xyt: whether each feature's place goes with it (Lan et al. 2015, section 6.4).
        cap: the most features of a video, over all its levels.
        mirror: if not 0, trajectories with so many cells along x are read as in a mirror.
        cap_first_level: the cap is instead that of the first level. The others keep the same share
            of their features, up to as many, so that MIFS adds features and replaces none.
    """

    columns: Sequence[str]
    xyt: bool = False
    cap: int | None = None
    mirror: int = 0
    cap_first_level: bool = False

    def read(self, levels: Sequence[Shard], key: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """A video's descriptors, (n, M) float32, and places, (n, 3) or (n, 0), chunk by chunk.

        Args:
            levels: the video's shard at each frame step; several mean MIFS.
        """
        kept = self._kept(levels, key)
        place, start = ("x", "y", "frame") if self.xyt else (), 0
        for level in levels:
            entry = level.videos[key]
            chunks = level.chunks(key, [*self.columns, *place])
            for size, chunk in zip(entry["chunks"], chunks, strict=True):
                rows = slice(None) if kept is None else kept[start : start + size]
                start += size
                descriptors = self.descriptors({name: chunk[name][rows] for name in self.columns})
                xyt = np.empty((len(descriptors), 0))
                if self.xyt:
                    places = np.column_stack([chunk[name][rows] for name in place])
                    xyt = (places - (0, 0, entry["lag"])) / entry["extent"]
                    xyt = ((1, 0, 0) + xyt * (-1, 1, 1) if self.mirror else xyt).clip(0, 0.999)
                yield descriptors, xyt.astype(np.float32)

    def descriptors(self, stored: Mapping[str, np.ndarray]) -> np.ndarray:
        """Its columns of some stored rows, side by side: (n, M) float32."""
        parts = (stored[name] for name in self.columns)
        if self.mirror:
            parts = (mirrored(name, stored[name], self.mirror) for name in self.columns)
        return np.hstack(list(map(dequantise, parts)))

    def rows(self, levels: Sequence[Shard], key: str) -> Iterator[np.ndarray]:
        """A video's descriptors with any places appended, (n, M) or (n, M + 3) at a time."""
        return (np.hstack(each) if self.xyt else each[0] for each in self.read(levels, key))

    def counts(self, levels: Sequence[Shard], key: str) -> tuple[int, int]:
        """How many features of a video are read, and how many it has."""
        found = sum(level.videos[key]["found"] for level in levels)
        if (kept := self._kept(levels, key)) is None:
            return sum(sum(level.videos[key]["chunks"]) for level in levels), found
        return int(kept.sum()), found

    def _kept(self, levels: Sequence[Shard], key: str) -> np.ndarray | None:
        """(n,) bool, over the stored features of all levels; None without a cap."""
        if self.cap is None:
            return None
        first, *others = (level.priorities(key) for level in levels)
        if not self.cap_first_level:
            return lowest(np.concatenate([first, *others]), self.cap)
        kept, bites = lowest(first, self.cap), levels[0].videos[key]["found"] > self.cap
        limit = first[kept].max() if bites else np.iinfo(np.uint32).max
        return np.concatenate(
            [kept, *(lowest(each, self.cap) & (each <= limit) for each in others)]
        )
