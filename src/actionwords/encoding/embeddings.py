"""The way from embeddings to the vector of a video or window, which needs no PCA or codebook."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from actionwords.encoding.normalise import Normalisation


def mean_embedding(chunks: Iterable[np.ndarray]) -> np.ndarray | None:
    """Average the rows of some chunks, (n, D) each, giving (D,); or None if there are no rows."""
    total, rows = np.zeros(1), 0
    for chunk in chunks:
        total, rows = total + chunk.sum(axis=0, dtype=float), rows + len(chunk)
    return total / rows if rows else None


@dataclass(frozen=True)
class CentredAverage:
    """Averages embeddings, subtracts the training videos' mean embedding, and normalises.

    It does for a source of embeddings what a `Representation` does for local descriptors, and has
    the same methods. The vector of embeddings e_1 ... e_n is normalise(sum_i (e_i - centre) / n).

    Attributes:
        centre: (D,), the mean of all embeddings of the training videos.
    """

    centre: np.ndarray
    normalisation: Normalisation = Normalisation()  # noqa: RUF009

    def __call__(self, chunks: Iterable[np.ndarray]) -> np.ndarray:
        """Turn a video's embeddings, (n, D) at a time, into the video's vector, (D,)."""
        return self.vectors(self.average(chunks)[None])[0]

    def average(self, chunks: Iterable[np.ndarray]) -> np.ndarray:
        """Average a video's centred embeddings, giving (1, D). A video without any gets zeros."""
        mean = mean_embedding(chunks)
        return ((self.centre if mean is None else mean) - self.centre).astype(np.float32)[None]

    def segment_sums(self, embeddings: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """Sum the centred embeddings, (n, D), within each segment, giving (segments, 1, D).

        Args:
            bounds: (segments + 1,), the row at which each segment begins, and the number of rows.
        """
        centred = (embeddings - self.centre).astype(np.float32)
        return np.array([centred[start:end].sum(axis=0)[None] for start, end in pairwise(bounds)])

    def vectors(self, pooled: np.ndarray) -> np.ndarray:
        """Normalise the sums or averages of some windows, (n, 1, D), giving (n, D)."""
        return self.normalisation(pooled)
