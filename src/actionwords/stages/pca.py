"""Rule pca: a channel's projection, and the projected sample that its codebooks learn from."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.encoding.pca import Projection
from actionwords.encoding.sample import draw
from actionwords.features.channel import Channel
from actionwords.stages.sources import Sources, check_enough, open_features
from actionwords.storage import write_archive


def run(
    output: Path,
    sources: Sources,
    channel: Mapping[str, Any],
    pca: bool | int,
    whiten: bool,
    samples: int,
    seed: int,
) -> None:
    """`sources` name the videos of one vocabulary pool, and no others are read."""
    reader = Channel(**channel)

    def chunks() -> Iterator[np.ndarray]:
        counts = []
        for key, levels in open_features(sources):
            counts.append(reader.counts(levels, key)[0])
            yield from map(np.hstack, reader.read(levels, key))
        check_enough(counts, "training videos")

    sample = draw(chunks(), samples, np.random.default_rng(seed))
    descriptors, places = np.hsplit(sample, [sample.shape[1] - 3 * reader.xyt])
    projection = Projection.fit(descriptors, pca, whiten)
    with write_archive(output, "pca") as archive:
        archive.add(projection.arrays, "projection/")
        archive.add({"sample": np.hstack([projection(descriptors), places])})
