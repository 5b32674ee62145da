"""Rule classify: each cell's scores for the test videos."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.classify.fusion import fuse_scores
from actionwords.classify.svm import train
from actionwords.datasets.manifest import Manifest
from actionwords.stages.progress import progress
from actionwords.stages.sources import check_enough
from actionwords.storage import Archive, write_archive


def run(
    output: Path,
    manifest: str,
    vocabularies: Sequence[Mapping[str, Any]],
    cells: Mapping[str, Mapping[str, Any]],
) -> None:
    """Write `cell/scores/split`, (videos of that split, classes), and `cell/counts`, (videos, 2).

    Args:
        vocabularies: a file of `grams` for each, and the `folds` that it serves, in order.
        cells: each has `kernels` (several for score fusion), their `mean`, and `C`.
    """
    data = Manifest.load(manifest)
    row = data.rows

    @cache  # score fusion uses the SVMs of the single descriptors again
    def scores(kernel: str, C: float | str) -> list[np.ndarray]:
        by_fold = []
        for vocabulary in vocabularies:
            with Archive(vocabulary["grams"], "grams") as source:
                gram = source[f"{kernel}/gram"]
            for fold in (data.folds[i] for i in vocabulary["folds"]):
                known, unknown = row[fold.train], row[fold.test]
                svm = train(
                    gram[np.ix_(known, known)], data.truth[fold.train], data.units[fold.train], C
                )
                by_fold.append(svm.decision_function(gram[np.ix_(unknown, known)]))
        return [np.concatenate(by_fold)] if data.cross_validated else by_fold

    with write_archive(output, "scores") as archive:
        for name in progress(cells, "cells"):
            cell = cells[name]
            with Archive(vocabularies[0]["grams"], "grams") as source:
                counts = source[f"{cell['kernels'][0]}/counts"][row]
            check_enough(counts[:, 0], "videos")
            archive.add({"counts": counts}, f"{name}/")
            splits = zip(*(scores(kernel, cell["C"]) for kernel in cell["kernels"]), strict=True)
            for i, parts in enumerate(splits):
                archive.add({f"scores/{i}": fuse_scores(parts, cell["mean"])}, f"{name}/")
