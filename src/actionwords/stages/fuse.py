"""Rule fuse: the Gram matrix that each SVM sees."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from actionwords.classify.fusion import fuse_grams
from actionwords.stages.inputs import read_array
from actionwords.stages.settings import Fuse
from actionwords.support.storage import write_archive


def run(output: Path, batch: Mapping[str, Fuse]) -> None:
    """Write `result/gram`, (videos, videos), and `result/counts`, the greatest of its channels'."""
    with write_archive(output, "grams") as archive:
        for key, settings in batch.items():
            grams = (read_array(each, "grams", "gram") for each in settings.grams)
            counts = np.max([read_array(each, "grams", "counts") for each in settings.grams], 0)
            archive.add({"gram": fuse_grams(grams, settings.order), "counts": counts}, f"{key}/")
