"""Rule fuse: add the Gram matrices of feature channels, such as HOG and HOF, for a classifier."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from actionwords.classify.fusion import fuse_grams
from actionwords.stages.inputs import read_array
from actionwords.stages.settings import Fuse
from actionwords.support.storage import write_archive


def run(output: Path, batch: Mapping[str, Fuse]) -> None:
    """Write each sum of feature channels' Gram matrices, of the shape (videos, videos).

    A feature channel is one descriptor type, such as HOG. Each video's counts of encoded and found
    features are stored too, as the maximum over the channels.
    """
    with write_archive(output, "grams") as archive:
        for key, settings in batch.items():
            grams = (read_array(channel, "grams", "gram") for channel in settings.grams)
            counts = np.max(
                [read_array(channel, "grams", "counts") for channel in settings.grams], 0
            )
            archive.add({"gram": fuse_grams(grams, settings.order), "counts": counts}, f"{key}/")
