"""Rule pool: normalise the videos' vectors of each descriptor type, and compute the Gram matrix."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from actionwords.encoding.half import to_single
from actionwords.encoding.normalise import Normalisation
from actionwords.stages.inputs import read_array, read_header
from actionwords.stages.progress import progress
from actionwords.stages.settings import Input, Pool
from actionwords.support.storage import write_archive


def read_vectors(settings: Pool) -> tuple[np.ndarray, np.ndarray]:
    """Read and normalise the videos' vectors for one descriptor and encoder, sorted by video key.

    Returns:
        The vectors, (videos, dimensions); and how many features of each video were encoded and
        how many were found, (videos, 2).
    """
    counts: dict[str, list[int]] = {}
    for part in settings.statistics:
        counts |= read_header(part, "statistics")["counts"][part.key]
    rows, vectors = {video: row for row, video in enumerate(sorted(counts))}, np.empty(0)
    mirrored = [settings.mirrored] if settings.mirrored else []
    for parts in zip(settings.statistics, *mirrored, strict=True):
        for video, vector in _normalised(settings, parts):
            if not vectors.size:  # filled in place, since a second copy might not fit in memory
                vectors = np.empty((len(rows), vector.size), np.float32)
            vectors[rows[video]] = vector
    return vectors, np.array([counts[video] for video in rows])


def _normalised(settings: Pool, parts: tuple[Input, ...]) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each video's key and normalised vector, computed from its pooled codes.

    `parts` holds the pooled codes of the videos, followed by those of their left-right mirror
    images if the settings ask for mirror images.
    """
    # Averaged embeddings have no encoder, and so nothing to finish.
    finish = settings.encoder.build().finish if settings.encoder else np.asarray
    # The class is imported here so that an edit to its code changes this stage's key.
    normalisation: Normalisation = settings.normalisation
    prefix = f"{settings.member}/{settings.pooling}"

    def encode(video: str, mirror: int) -> np.ndarray:
        pooled = read_array(parts[mirror], "statistics", f"{prefix}/{video}")
        return normalisation.vector(finish, to_single(pooled))

    for video in read_header(parts[0], "statistics")["counts"][parts[0].key]:
        yield video, normalisation.with_mirror(partial(encode, video), bool(settings.mirrored))


def _gram(settings: Pool) -> dict[str, np.ndarray]:
    vectors, counts = read_vectors(settings)
    return {"gram": vectors @ vectors.T, "counts": counts}


def run(output: Path, batch: Mapping[str, Pool]) -> None:
    """Write the Gram matrix of each feature channel (one descriptor type, such as HOG).

    Only one channel's vectors are in memory at a time.
    """
    with write_archive(output, "grams") as archive:
        for key in progress(batch, "channels"):
            archive.add(_gram(batch[key]), f"{key}/")
