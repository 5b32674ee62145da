"""Rule model: a classifier trained on all of a data set's videos, in one file."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.classify.fusion import fuse_grams
from actionwords.classify.svm import train
from actionwords.datasets.manifest import Manifest
from actionwords.model import KIND, VERSION
from actionwords.stages.pool import read_vectors
from actionwords.storage import Archive, write_archive


def run(
    output: Path,
    manifest: str,
    header: Mapping[str, Any],
    channels: Sequence[Mapping[str, Any]],
    files: Mapping[str, Sequence[str]],
    C: float | str,
) -> None:
    """Train the SVMs, and gather all that was fitted before them.

    Args:
        channels: the arguments of `read_vectors`, in the order of the header's channels.
        files: archives to copy in, each with its kind, by the prefix that their arrays get.
    """
    data = Manifest.load(manifest)
    row = data.rows
    with write_archive(output, KIND, VERSION) as model:
        model.header |= {
            **header,
            "classes": data.classes,
            "multi_label": data.multi_label,
            "caveats": data.caveats,
        }
        for prefix, (file, kind) in files.items():
            with Archive(file, kind) as archive:
                model.add(archive.group(), prefix)
        for k, kernel in enumerate(header["kernels"]):
            filled = np.zeros(row.max() + 1)
            parts = _grams([channels[i] for i in kernel["channels"]], filled)
            svm = train(
                fuse_grams(parts, kernel["order"])[np.ix_(row, row)], data.truth, data.units, C
            )
            model.add({"intercept": svm.intercept_}, f"kernels/{k}/")
            # w = sum of dual coefficients times the vectors, as fusion scaled them.
            dual = np.zeros((len(filled), len(data.classes)), np.float32)
            np.add.at(dual, row, svm.dual_coef_)
            dual /= np.maximum(filled, 1)[:, None] ** (1 / kernel["order"])
            for i in kernel["channels"]:
                model.add({"weights": read_vectors(**channels[i])[0].T @ dual}, f"channels/{i}/")


def _grams(channels: Sequence[Mapping[str, Any]], filled: np.ndarray) -> Iterator[np.ndarray]:
    """Each channel's Gram matrix. `filled` counts the channels in which a video is not empty."""
    for channel in channels:
        vectors, _ = read_vectors(**channel)
        filled += vectors.any(axis=1)
        gram = vectors @ vectors.T
        del vectors  # two channels at once might not fit
        yield gram
