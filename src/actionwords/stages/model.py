"""Rule model: train a classifier on all of a data set's videos, and write it as one file."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from actionwords.classify.fusion import fuse_grams
from actionwords.classify.training import fit, in_words
from actionwords.datasets.manifest import Manifest
from actionwords.features.enough import check_classes
from actionwords.model.training import training_record
from actionwords.stages.pool import read_vectors
from actionwords.stages.settings import Model, Pool
from actionwords.stages.writing import write_model


def run(output: Path, settings: Model) -> None:
    """Train a classifier on all videos, and write it with its PCA, codebooks and ConvISA layers."""
    data, channels = Manifest.load(settings.manifest.path), settings.channels
    row = data.rows
    with write_model(output, settings.header, settings.fitted) as model:
        kernels = settings.header["kernels"]
        filled, grams = np.zeros((len(kernels), row.max() + 1)), []
        for kernel, count in zip(kernels, filled, strict=True):
            parts = _grams([channels[i] for i in kernel["channels"]], count)
            grams.append(fuse_grams(parts, kernel["order"])[np.ix_(row, row)])
        check_classes(filled.sum(axis=0)[row], data.truth)
        trained = fit(grams, data.truth, data.units, data.multi_label, settings.method)
        model.header |= {
            "score_mean": trained.score_mean,
            "chosen": in_words(trained.chosen, data.classes),
            "training": training_record(data, asdict(settings.method)),
        }
        model.add(vars(trained.calibration) if trained.calibration else {}, "calibration/")
        for k, (kernel, classifier) in enumerate(zip(kernels, trained.classifiers, strict=True)):
            model.add(
                {"intercept": classifier.intercept, "empty": np.asarray(classifier.empty)},
                f"kernels/{k}/",
            )
            # w = sum of dual coefficients times the vectors, as fusion scaled them.
            dual = np.zeros((row.max() + 1, len(data.classes)), np.float32)
            np.add.at(dual, row, classifier.dual)
            dual /= np.maximum(filled[k], 1)[:, None] ** (1 / kernel["order"])
            if dual.any():
                weights = [read_vectors(channels[i])[0].T @ dual for i in kernel["channels"]]
                model.add({"weights": np.vstack(weights)}, f"kernels/{k}/")


def _grams(channels: Sequence[Pool], filled: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the Gram matrix of each feature channel (one descriptor type, such as HOG).

    `filled`, (videos,), is changed in place: it gains 1 for each channel in which a video's vector
    is not zero.
    """
    for channel in channels:
        vectors, _ = read_vectors(channel)
        filled += vectors.any(axis=1)
        gram = vectors @ vectors.T
        del vectors  # two channels at once might not fit
        yield gram
