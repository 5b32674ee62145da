"""Rule pca: a channel's projection, and the projected sample that its codebooks learn from."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from actionwords.encoding.pca import fit_projection
from actionwords.features.enough import NEARLY_ALL, check_enough
from actionwords.stages.features import channel_of, open_features
from actionwords.stages.settings import Pca
from actionwords.storage import write_archive

FEWEST = 1000  # descriptors, to fit a vocabulary on


def run(output: Path, settings: Pca) -> None:
    """The settings name the videos of one vocabulary set, and no others are read."""
    channel = channel_of(settings.features)

    def chunks() -> Iterator[np.ndarray]:
        counts = []
        for key, levels in open_features([settings.features]):
            counts.append(channel.counts(levels, key)[0])
            yield from channel.rows(levels, key)
        if not settings.stand_in:
            check_enough(counts, "training videos", NEARLY_ALL)
        elif sum(counts) < FEWEST:
            yield np.random.default_rng(settings.seed).random(
                (FEWEST, settings.stand_in), np.float32
            )

    projection, sample = fit_projection(
        chunks(), settings.samples, settings.seed, settings.pca, settings.whiten, 3 * channel.xyt
    )
    with write_archive(output, "pca") as archive:
        archive.add(projection.arrays, "projection/")
        archive.add({"sample": sample})
