"""The whole way from a channel's descriptors to a video's vector."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from actionwords.encoding.encoder import Encoder
from actionwords.encoding.normalise import Normalisation
from actionwords.encoding.vocabulary import Vocabulary


@dataclass(frozen=True)
class Representation:
    """Projection, encoding, pooling and normalisation.

    The rules encode and pool take the same two steps, and store what lies between.
    """

    vocabulary: Vocabulary
    encoder: Encoder
    pooling: str
    normalisation: Normalisation

    def __call__(self, chunks: Iterable[np.ndarray]) -> np.ndarray:
        """One video's descriptors, (n, M) at a time, as its vector (K B,); zeros for none."""
        [statistics] = self.vocabulary.statistics([self.encoder], chunks)
        return self.normalisation.vector(self.encoder.finish, statistics[self.pooling])

    def segment_sums(self, descriptors: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """Sum the codes within each segment of some descriptors, (n, M), giving (segments, K, B).

        Args:
            bounds: (segments + 1,), the row at which each segment begins, and the number of rows.
        """
        projected = self.vocabulary.projection(descriptors)
        return self.encoder.segment_sums(self.vocabulary.codebook, projected, bounds)

    def vectors(self, pooled: np.ndarray) -> np.ndarray:
        """Turn the pooled statistics of some windows, (n, K, B), into their vectors, (n, K B)."""
        return self.normalisation(self.encoder.finish(pooled))
