"""Reading the stored descriptors of one feature channel.

A feature channel is a group of descriptors, such as HOG alone, with its own PCA and codebook.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from actionwords.features.cap import lowest
from actionwords.features.extractor import Rows, count, scaled_places
from actionwords.features.mirror import mirrored
from actionwords.features.shard import Shard, dequantise


@dataclass(frozen=True)
class Channel:
    """A feature channel: a group of descriptors, such as HOG alone, with one PCA and codebook.

    The channel reads its descriptors from shards, the files that store features. A level is a shard
    that holds a video's features at one frame step, such as every second frame. Multi-skip feature
    stacking (MIFS) reads several levels together.

    Attributes:
        columns: the names of the descriptors. Several are concatenated, which is descriptor fusion.
        xyt: whether each feature's position is read with it (Lan et al. 2015, section 6.4).
        cap: the greatest number of features to read for a video, over all its levels.
        mirror: 0 to read the features as they are. To read those of the left-right mirrored video,
            give the number of columns in the spatial grid of histograms that a descriptor has.
        cap_first_level: whether `cap` applies to each level separately, as in models that were
            saved by actionwords 0.3.0, and not to all levels together. The first level then keeps
            at most `cap` features. Every other level keeps about the same fraction of its features
            as the first did, and also at most `cap`, so a video's total can exceed `cap`.
        match_first_level: whether all levels together give only as many features as the first
            level alone would give. An experiment with MIFS then has as many features as the same
            experiment without it.
    """

    columns: Sequence[str]
    xyt: bool = False
    cap: int | None = None
    mirror: int = 0
    cap_first_level: bool = False
    match_first_level: bool = False

    def read(self, levels: Sequence[Shard], key: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Read a video's descriptors and the positions of its features, chunk by chunk.

        Args:
            levels: the feature files (shards) that hold the video, one for each frame step. There
                are several only with multi-skip feature stacking (MIFS).
            key: the name under which the video is stored in those files.

        Yields:
            A pair of arrays for each chunk of n features: the descriptors of M values, (n, M)
            float32, and the positions x, y and t, (n, 3). Without `xyt` the positions are (n, 0).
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
        """Express the positions of features as fractions of the video's width, height and duration.

        Args:
            entry: the video's entry in `Shard.videos`, which gives the video's width and height in
                pixels and its number of frames.
            recording: whether the video is a long recording. The time within a recording says
                nothing about what happens, and is given as zero.

        Returns:
            The x, y and t of the n features, (n, 3) float32, or (n, 0) if the option `xyt` is off.
        """
        if not self.xyt:
            return np.empty((count(stored), 0), np.float32)
        shares = scaled_places(stored, entry["lag"], entry["extent"]) * (1, 1, not recording)
        shares = (1, 0, 0) + shares * (-1, 1, 1) if self.mirror else shares
        return shares.clip(0, 0.999).astype(np.float32)

    def descriptors(self, stored: Mapping[str, np.ndarray]) -> np.ndarray:
        """Concatenate the descriptors that `columns` names, such as HOG and HOF, for n features.

        The result is (n, M) float32, where M is the total number of values in those descriptors.
        """
        parts = (stored[name] for name in self.columns)
        if self.mirror:
            parts = (mirrored(name, stored[name], self.mirror) for name in self.columns)
        first, *others = map(dequantise, parts)
        return np.hstack([first, *others]) if others else first

    def rows(self, levels: Sequence[Shard], key: str) -> Iterator[np.ndarray]:
        """Yield a video's descriptors in chunks of n features, as arrays (n, M) of M values each.

        With the option `xyt`, each feature's position is appended, which gives (n, M + 3).
        """
        return (np.hstack(chunk) if self.xyt else chunk[0] for chunk in self.read(levels, key))

    def counts(self, levels: Sequence[Shard], key: str) -> tuple[int, int]:
        """Return how many features are read for a video, and how many were extracted from it.

        The first number is smaller if a cap (a limit on the features for each video) applies.
        """
        uncapped = sum(level.videos[key]["found"] for level in levels)
        if self.cap_first_level and (kept := self._kept(levels, key)) is not None:
            return int(kept.sum()), uncapped  # only this rule depends on the priorities
        return self._number_to_read(levels, key), uncapped

    def _number_to_read(self, levels: Sequence[Shard], key: str) -> int:
        """Count the features to read for a video, when the limit is for all levels together."""
        counted = levels[:1] if self.match_first_level else levels
        stored = sum(sum(level.videos[key]["chunks"]) for level in counted)
        return stored if self.cap is None else min(self.cap, stored)

    def _kept(self, levels: Sequence[Shard], key: str) -> np.ndarray | None:
        """Mark which of a video's features are read, if their number is limited.

        Each of the files `levels` holds features of the video at another speed, such as from every
        second frame. The mask is (n,) bool, and covers the features of one file after another. The
        result is None if there is no limit.
        """
        if self.cap is None and not self.match_first_level:
            return None
        first, *others = (level.priorities(key) for level in levels)
        if self.cap is None or not self.cap_first_level:
            return lowest(np.concatenate([first, *others]), self._number_to_read(levels, key))
        kept, exceeds_cap = lowest(first, self.cap), levels[0].videos[key]["found"] > self.cap
        limit = first[kept].max() if exceeds_cap else np.iinfo(np.uint32).max
        return np.concatenate(
            [kept, *(lowest(level, self.cap) & (level <= limit) for level in others)]
        )
