"""Rule classify: train classifiers, and store each experiment's predictions for test videos."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from actionwords.classify.training import fit, in_words
from actionwords.datasets.manifest import Manifest
from actionwords.features.enough import check_classes
from actionwords.stages.inputs import read_array
from actionwords.stages.progress import progress
from actionwords.stages.settings import Classify
from actionwords.stages.writing import Outcome, add_scores
from actionwords.support.storage import write_archive


def run(output: Path, batch: Mapping[str, Classify]) -> None:
    """Train and test the classifier of each experiment in the batch on every fold.

    For each train/test split, the output holds an experiment's `scores`, `labels` and any
    `probabilities`, each of the shape (test videos, classes).
    """
    data = Manifest.load(next(iter(batch.values())).manifest.path)
    with write_archive(output, "scores") as archive:
        for key in progress(batch, "cells"):
            kernels = batch[key].folds[0].kernels
            counts = np.max([read_array(kernel, "grams", "counts") for kernel in kernels], 0)
            counts = counts[data.rows]
            check_classes(counts[:, 0], data.truth)
            add_scores(archive, key, data, _test_folds(data, batch[key]), counts)


def _test_folds(data: Manifest, settings: Classify) -> Iterator[Outcome]:
    """Yield for each fold a pair: its test predictions, and the settings that training chose."""
    for served in settings.folds:
        grams = [read_array(kernel, "grams", "gram") for kernel in served.kernels]
        for fold in (data.folds[i] for i in served.folds):
            known, unknown = data.rows[fold.train], data.rows[fold.test]
            training = [gram[np.ix_(known, known)] for gram in grams]
            truth, units = data.truth[fold.train], data.units[fold.train]
            trained = fit(training, truth, units, data.multi_label, settings.method)
            testing = [gram[np.ix_(unknown, known)] for gram in grams]
            answers = trained.answers(testing, pooled=data.cross_validated)
            yield answers, in_words(trained.chosen, data.classes)
