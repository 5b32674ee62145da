"""Rule pca: fit each descriptor type's PCA, and project the sample that codebooks learn from."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from actionwords.encoding.pca import PLACE, Projection
from actionwords.encoding.sample import Draw
from actionwords.features.enough import NEARLY_ALL, check_enough
from actionwords.stages.features import channel_of, levels_of, open_features
from actionwords.stages.settings import Pca
from actionwords.support.storage import Writer, write_archive

FEWEST = 1000  # the fewest descriptors that an optional source's vocabulary is fitted on


def run(output: Path, batch: Mapping[str, Pca]) -> None:
    """Fit each requested PCA on a sample of descriptors, and write it with the projected sample.

    Only training videos are read. Descriptors that are not stored share one tracking pass. Stored
    descriptors are read for one PCA after the other, so that only one sample is in memory.
    """
    is_tracked = any(settings.features.tracking for settings in batch.values())
    with write_archive(output, "pca") as archive:
        for together in [batch] if is_tracked else ({key: batch[key]} for key in batch):
            _fit_in_one_pass(together, archive)


def _fit_in_one_pass(batch: Mapping[str, Pca], archive: Writer) -> None:
    """Draw the samples of some PCAs in one pass over the videos, then fit and store the PCAs."""
    draws = {key: Draw(settings.samples, settings.seed) for key, settings in batch.items()}
    counts: dict[str, list[int]] = {key: [] for key in batch}
    widths: dict[str, list[int]] = {}
    for video, all_levels in open_features([settings.features for settings in batch.values()]):
        for key, settings in batch.items():
            channel = channel_of(settings.features)
            levels = levels_of(settings.features, all_levels)
            counts[key].append(channel.counts(levels, video)[0])
            for chunk in channel.rows(levels, video):
                draws[key].add(chunk)
            if settings.balance and key not in widths:
                for stored in levels[0].chunks(video, channel.columns):
                    widths[key] = [stored[name].shape[1] for name in channel.columns]
                    break
    for key, settings in batch.items():
        if not settings.stand_in:
            check_enough(counts[key], "training videos", NEARLY_ALL)
        elif sum(counts[key]) < FEWEST:
            rng = np.random.default_rng(settings.seed)
            draws[key].add(rng.random((FEWEST, settings.stand_in), np.float32))
        sample = draws.pop(key).sample()
        descriptors = sample[:, :-PLACE] if settings.features.xyt else sample
        projection = (
            Projection.fit_balanced(descriptors, widths[key], settings.pca, settings.whiten)
            if key in widths
            else Projection.fit(descriptors, settings.pca, settings.whiten)
        )
        archive.add(projection.arrays, f"{key}/projection/")
        archive.add({"sample": projection(sample)}, f"{key}/")
