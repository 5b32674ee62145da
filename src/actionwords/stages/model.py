"""Rule model: a classifier trained on all of a data set's videos, in one file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from actionwords.classify.fusion import fuse_grams
from actionwords.classify.svm import train
from actionwords.datasets.manifest import Manifest
from actionwords.model_format import KIND, VERSION
from actionwords.stages.pool import read_vectors
from actionwords.stages.settings import Model, Pool
from actionwords.storage import Archive, write_archive


def run(output: Path, settings: Model) -> None:
    """Train the SVMs, and gather all that was fitted before them."""
    data, channels = Manifest.load(settings.manifest.path), settings.channels
    row = data.rows
    with write_archive(output, KIND, VERSION) as model:
        model.header |= settings.header
        for prefix, fitted in settings.fitted.items():
            kind = "codebook" if prefix.startswith("channels/") else "learn"
            with Archive(fitted.path, kind) as archive:
                model.add(archive.group(), prefix)
        for k, kernel in enumerate(settings.header["kernels"]):
            filled = np.zeros(row.max() + 1)
            parts = _grams([channels[i] for i in kernel["channels"]], filled)
            gram = fuse_grams(parts, kernel["order"])[np.ix_(row, row)]
            svm = train(gram, data.truth, data.units, settings.C)
            model.add({"intercept": svm.intercept}, f"kernels/{k}/")
            # w = sum of dual coefficients times the vectors, as fusion scaled them.
            dual = np.zeros((len(filled), len(data.classes)), np.float32)
            np.add.at(dual, row, svm.dual)
            dual /= np.maximum(filled, 1)[:, None] ** (1 / kernel["order"])
            for i in kernel["channels"]:
                model.add({"weights": read_vectors(channels[i])[0].T @ dual}, f"channels/{i}/")


def _grams(channels: Sequence[Pool], filled: np.ndarray) -> Iterator[np.ndarray]:
    """Each channel's Gram matrix. `filled` counts the channels in which a video is not empty."""
    for channel in channels:
        vectors, _ = read_vectors(channel)
        filled += vectors.any(axis=1)
        gram = vectors @ vectors.T
        del vectors  # two channels at once might not fit
        yield gram
