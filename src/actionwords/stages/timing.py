"""Rule timing: how long encoders take, each by itself."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.encoding.encoder import accumulate
from actionwords.stages.encode import Task
from actionwords.stages.progress import progress
from actionwords.stages.sources import open_features
from actionwords.storage import write_archive


def run(output: Path, cells: Mapping[str, Mapping[str, Any]]) -> None:
    """Write each cell's CPU seconds, videos and descriptors. Reading and PCA are not timed."""
    with write_archive(output, "timing") as archive:
        for name in progress(cells, "cells"):
            task, totals = Task(**cells[name]["task"]), np.zeros(3)
            accumulate(task.encoders, task.codebook, [task.codebook.words[:8]])  # loads the kernels
            for key, levels in open_features(cells[name]["sources"]):
                chunks = list(task.descriptors(levels, key))
                start = time.process_time()
                [statistics] = accumulate(task.encoders, task.codebook, chunks)
                task.encoders[0].finish(statistics["sum"][None])
                totals += time.process_time() - start, 1, sum(map(len, chunks))
            archive.add({name: totals})
