"""Rule pool: the Gram matrix of each channel's normalised vectors."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.components import Component, build
from actionwords.encoding.normalise import Normalisation
from actionwords.stages.progress import progress
from actionwords.storage import Archive, write_archive


def read_vectors(
    files: Sequence[str],
    task: int,
    member: int,
    encoder: Component,
    pooling: str,
    normalisation: Mapping[str, Any],
) -> tuple[np.ndarray, dict[str, list[int]]]:
    """(videos, K B) in the order of the keys, and each key's counts of features."""
    counts: dict[str, list[int]] = {}
    for file in files:
        with Archive(file, "statistics") as archive:
            counts |= archive.header["counts"][task]
    row = {key: i for i, key in enumerate(sorted(counts))}
    finish, normalise = build(encoder).finish, Normalisation(**normalisation)
    vectors = np.empty(0)
    for file in files:
        with Archive(file, "statistics") as archive:
            for key in archive.header["counts"][task]:
                vector = normalise(finish(archive[f"{task}/{member}/{pooling}/{key}"][None]))
                if not vectors.size:  # filled in place: a second copy might not fit
                    vectors = np.empty((len(row), vector.size), np.float32)
                vectors[row[key]] = vector
    return vectors, {key: counts[key] for key in row}


def _gram(channel: Mapping[str, Any]) -> dict[str, np.ndarray]:
    vectors, counts = read_vectors(**channel)
    return {"gram": vectors @ vectors.T, "counts": np.array(list(counts.values()))}


def run(output: Path, channels: Mapping[str, Mapping[str, Any]]) -> None:
    """Only one channel's vectors are held at a time."""
    with write_archive(output, "grams") as archive:
        for name in progress(channels, "channels"):
            archive.add(_gram(channels[name]), f"{name}/")
