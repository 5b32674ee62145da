"""Averaging embeddings into one vector for a video or time window, without PCA or a codebook.

An embedding is a vector that describes a whole frame or video, such as the output of a pretrained
image network.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from actionwords.encoding.normalise import Normalisation


def mean_embedding(chunks: Iterable[np.ndarray]) -> np.ndarray | None:
    """Average the row vectors of several (n, D) arrays into (D,). Return None if there are none."""
    total, rows = np.zeros(1), 0
    for chunk in chunks:
        total, rows = total + chunk.sum(axis=0, dtype=float), rows + len(chunk)
    return total / rows if rows else None


@dataclass(frozen=True)
class CentredAverage:
    """Averages embeddings, subtracts the training videos' mean embedding, and normalises.

    An embedding is a vector that describes a whole frame or video, such as the output of a
    pretrained image network.

    This class does for embeddings what a `Representation` does for local descriptors, and has
    the same methods. The vector of embeddings e_1 ... e_n is normalise(sum_i (e_i - centre) / n).

    Attributes:
        centre: (D,), the mean of all embeddings of the training videos.
    """

    centre: np.ndarray
    normalisation: Normalisation = Normalisation()  # noqa: RUF009

    def __call__(self, chunks: Iterable[np.ndarray]) -> np.ndarray:
        """Turn a video's frame vectors, given as arrays (n, D), into one vector, (D,)."""
        return self.vectors(self.average(chunks)[None])[0]

    def average(self, chunks: Iterable[np.ndarray]) -> np.ndarray:
        """Average a video's frame vectors and subtract the training mean, which gives (1, D).

        A video without any frame vectors gets zeros.
        """
        mean = mean_embedding(chunks)
        return ((self.centre if mean is None else mean) - self.centre).astype(np.float32)[None]

    def segment_sums(self, embeddings: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """Subtract the training mean from n frame vectors, (n, D), and sum them by segment.

        A segment is a run of consecutive rows. The result is (segments, 1, D).

        Args:
            bounds: (segments + 1,), the row at which each segment begins, and the number of rows.
        """
        centred = (embeddings - self.centre).astype(np.float32)
        return np.array([centred[start:end].sum(axis=0)[None] for start, end in pairwise(bounds)])

    def vectors(self, pooled: np.ndarray) -> np.ndarray:
        """Normalise the summed or averaged frame vectors of n time windows: (n, 1, D) to (n, D)."""
        return self.normalisation(pooled)
