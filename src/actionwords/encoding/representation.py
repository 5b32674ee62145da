"""The complete pipeline that turns one kind of local descriptor into a video's vector.

A descriptor type, such as HOG, goes through PCA, encoding with a codebook, pooling and
normalisation.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from actionwords.encoding.encoder import Encoder
from actionwords.encoding.normalise import Normalisation
from actionwords.encoding.vocabulary import Vocabulary


@dataclass(frozen=True)
class Representation:
    """A fitted pipeline of PCA, encoding, pooling and normalisation for one kind of descriptor.

    The workflow's rules `encode` and `pool` compute the same thing in two steps, and store the
    pooled codes in between.
    """

    vocabulary: Vocabulary
    encoder: Encoder
    pooling: str
    normalisation: Normalisation

    def __call__(self, chunks: Iterable[np.ndarray]) -> np.ndarray:
        """Turn one video's descriptors, given as arrays (n, M), into its vector, (K B,).

        M is the number of values in a descriptor. K is the number of visual words, and B is the
        number of values that the encoder gives for each word. A video without descriptors gives
        zeros.
        """
        [statistics] = self.vocabulary.statistics([self.encoder], chunks)
        return self.normalisation.vector(self.encoder.finish, statistics[self.pooling])

    def segment_sums(self, descriptors: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """Encode descriptors, (n, M), and sum the codes within each run of consecutive rows.

        Args:
            bounds: (segments + 1,), the row at which each segment begins, and the number of rows.

        Returns:
            An array (segments, K, B), where each run of rows is one segment. K is the number of
            visual words, and B is the number of values that the encoder gives for each word.
        """
        projected = self.vocabulary.projection(descriptors)
        return self.encoder.segment_sums(self.vocabulary.codebook, projected, bounds)

    def vectors(self, pooled: np.ndarray) -> np.ndarray:
        """Turn the pooled codes of n time windows, (n, K, B), into normalised vectors, (n, K B).

        K is the number of visual words, and B is the number of values that the encoder gives for
        each word.
        """
        return self.normalisation(self.encoder.finish(pooled))
