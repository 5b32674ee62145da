"""Rule timing: measure how long each encoder takes by itself."""

import time
from pathlib import Path

import numpy as np

from actionwords.encoding.encoder import accumulate
from actionwords.encoding.vocabulary import Vocabulary
from actionwords.stages.features import channel_of, open_features
from actionwords.stages.inputs import read_fitted
from actionwords.stages.progress import progress
from actionwords.stages.settings import Timing
from actionwords.support.storage import write_archive


def run(output: Path, settings: Timing) -> None:
    """Time each experiment's encoder, and write an array (videos, 2) for it.

    A row holds the CPU seconds that one video took, and its number of descriptors. Reading the
    descriptors and applying PCA are not timed.
    """
    with write_archive(output, "timing") as archive:
        for name, cell in progress(settings.cells.items(), "cells"):
            vocabulary = Vocabulary.restore(read_fitted(cell.codebook, "codebook"))
            encoder = cell.encoders[0].build()
            codebook, channel, rows = vocabulary.codebook, channel_of(cell.features), []
            accumulate([encoder], codebook, [codebook.words[:8]])  # loads the kernels
            for key, levels in open_features([cell.features]):
                chunks = list(map(vocabulary.projection, channel.rows(levels, key)))
                start = time.process_time()
                [statistics] = accumulate([encoder], codebook, chunks)
                encoder.finish(statistics["sum"][None])
                rows.append((time.process_time() - start, sum(map(len, chunks))))
            archive.add({name: np.array(rows)})
