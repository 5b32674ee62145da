"""Rule encode: pooled statistics of some hundreds of videos."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.components import Component, build
from actionwords.encoding.codebook import Codebook
from actionwords.encoding.encoder import Statistics, accumulate
from actionwords.encoding.pca import Projection
from actionwords.features.channel import Channel
from actionwords.features.shard import Shard
from actionwords.stages.sources import Sources, open_features
from actionwords.storage import Archive, write_archive


class Task:
    """One channel, one codebook, and encoders that share their search of it."""

    def __init__(
        self, channel: Mapping[str, Any], codebook: str, encoders: list[Component]
    ) -> None:
        self.channel, self.encoders = Channel(**channel), [build(each) for each in encoders]
        with Archive(codebook, "codebook") as archive:
            self.projection = Projection(**archive.group("projection/"))
            self.codebook = Codebook(**archive.group("codebook/"))

    def descriptors(self, levels: Sequence[Shard], key: str) -> Iterator[np.ndarray]:
        """A video's descriptors, (n, D) at a time, as the codebook knows them."""
        return self.channel.projected(levels, key, self.projection)

    def statistics(self, levels: Sequence[Shard], key: str) -> list[Statistics]:
        """What each encoder makes of a video."""
        return accumulate(self.encoders, self.codebook, self.descriptors(levels, key))


def run(output: Path, sources: Sources, tasks: Sequence[Mapping[str, Any]]) -> None:
    """Write `task/encoder/pooling/key`, (K, B), and each task's counts of features by key."""
    work = [Task(**task) for task in tasks]
    with write_archive(output, "statistics") as archive:
        counts = archive.header["counts"] = [{} for _ in work]
        for key, levels in open_features(sources):
            for i, task in enumerate(work):
                counts[i][key] = task.channel.counts(levels, key)
                for j, statistics in enumerate(task.statistics(levels, key)):
                    archive.add(
                        {f"{i}/{j}/{name}/{key}": part for name, part in statistics.items()}
                    )
