"""Rule pool: the Gram matrix of each channel's normalised vectors."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from actionwords.encoding.half import to_single
from actionwords.encoding.normalise import Normalisation
from actionwords.stages.progress import progress
from actionwords.stages.settings import Input, Pool
from actionwords.support.storage import Archive, write_archive


def read_vectors(settings: Pool) -> tuple[np.ndarray, np.ndarray]:
    """In the order of the keys: vectors (videos, K B); features encoded and found (videos, 2)."""
    counts: dict[str, list[int]] = {}
    for part in settings.statistics:
        with Archive(part.path, "statistics") as archive:
            counts |= archive.header["counts"][part.key]
    row = {video: i for i, video in enumerate(sorted(counts))}
    normalisation: Normalisation = settings.normalisation
    # Averaged embeddings have no encoder, and so nothing to finish.
    finish = settings.encoder.build().finish if settings.encoder else np.asarray
    vectors = np.empty(0)

    def each_vector(parts: Sequence[Input]) -> Iterator[tuple[int, np.ndarray]]:
        for part in parts:
            with Archive(part.path, "statistics") as archive:
                for video in archive.header["counts"][part.key]:
                    pooled = archive[f"{part.key}/{settings.member}/{settings.pooling}/{video}"]
                    yield row[video], normalisation.vector(finish, to_single(pooled))

    for i, vector in each_vector(settings.statistics):
        if not vectors.size:  # filled in place: a second copy might not fit
            vectors = np.empty((len(row), vector.size), np.float32)
        vectors[i] = vector
    for i, vector in each_vector(settings.mirrored):
        vectors[i] = normalisation.join(vectors[i], vector)
    return vectors, np.array([counts[video] for video in row])


def _gram(settings: Pool) -> dict[str, np.ndarray]:
    vectors, counts = read_vectors(settings)
    return {"gram": vectors @ vectors.T, "counts": counts}


def run(output: Path, batch: Mapping[str, Pool]) -> None:
    """Only one channel's vectors are held at a time."""
    with write_archive(output, "grams") as archive:
        for key in progress(batch, "channels"):
            archive.add(_gram(batch[key]), f"{key}/")
