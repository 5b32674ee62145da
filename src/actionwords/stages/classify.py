"""Rule classify: each cell's scores for the test videos."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from actionwords.classify.fusion import fuse_scores
from actionwords.classify.svm import train
from actionwords.datasets.manifest import Manifest
from actionwords.features.enough import check_enough
from actionwords.stages.inputs import read_array
from actionwords.stages.progress import progress
from actionwords.stages.settings import Classify, Input
from actionwords.storage import write_archive


def run(output: Path, batch: Mapping[str, Classify]) -> None:
    """Write `result/scores/split`, (videos of that split, classes), and `result/counts`."""
    data = Manifest.load(next(iter(batch.values())).manifest.path)
    trained: dict[tuple[str, float | str], list[np.ndarray]] = {}  # score fusion uses them again
    with write_archive(output, "scores") as archive:
        for key in progress(batch, "cells"):
            settings, by_fold = batch[key], []
            kernels = settings.folds[0].kernels
            counts = np.max([read_array(each, "grams", "counts") for each in kernels], 0)[data.rows]
            check_enough(counts[:, 0], "videos")
            for served in settings.folds:
                for kernel in served.kernels:
                    if (kernel.key, settings.C) not in trained:
                        found = _scores(data, kernel, served.folds, settings.C)
                        trained[kernel.key, settings.C] = found
                parts = zip(*(trained[k.key, settings.C] for k in served.kernels), strict=True)
                by_fold += [fuse_scores(each, settings.score_mean) for each in parts]
            splits = [np.concatenate(by_fold)] if data.cross_validated else by_fold
            archive.add({f"scores/{i}": each for i, each in enumerate(splits)}, f"{key}/")
            archive.add({"counts": counts}, f"{key}/")


def _scores(
    data: Manifest, kernel: Input, folds: Sequence[int], C: float | str
) -> list[np.ndarray]:
    gram, scores = read_array(kernel, "grams", "gram"), []
    for fold in (data.folds[i] for i in folds):
        known, unknown = data.rows[fold.train], data.rows[fold.test]
        svm = train(gram[np.ix_(known, known)], data.truth[fold.train], data.units[fold.train], C)
        scores.append(svm.scores(gram[np.ix_(unknown, known)]))
    return scores
