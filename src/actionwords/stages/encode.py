"""Rule encode: encode the descriptors of some hundreds of videos, and pool each video's codes."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from actionwords.encoding.half import to_half
from actionwords.encoding.vocabulary import Vocabulary
from actionwords.stages.features import channel_of, levels_of, open_features
from actionwords.stages.inputs import read_fitted
from actionwords.stages.settings import Encode
from actionwords.support.storage import write_archive


def run(output: Path, batch: Mapping[str, Encode]) -> None:
    """Encode each video, and write its pooled codes as `result/encoder/pooling/video`.

    Each array is (K, B), for K codewords and B values for each codeword.

    The header's `counts` say how many features of each video were encoded, and how many were found.
    """
    vocabularies = {
        key: Vocabulary.restore(read_fitted(settings.codebook, "codebook"))
        for key, settings in batch.items()
    }
    encoders = {key: [code.build() for code in batch[key].encoders] for key in batch}
    with write_archive(output, "statistics") as archive:
        for video, all_levels in open_features([settings.features for settings in batch.values()]):
            for key, settings in batch.items():
                channel, rows = channel_of(settings.features), dict[str, np.ndarray]()
                levels = levels_of(settings.features, all_levels)
                by_encoder = vocabularies[key].statistics(
                    encoders[key], channel.rows(levels, video)
                )
                for member, statistics in enumerate(by_encoder):
                    rows |= {f"{member}/{name}/{video}": part for name, part in statistics.items()}
                if settings.half_precision:
                    rows = {name: to_half(part) for name, part in rows.items()}
                archive.add(rows, f"{key}/")
                counts = archive.header.setdefault("counts", {}).setdefault(key, {})
                counts[video] = channel.counts(levels, video)
