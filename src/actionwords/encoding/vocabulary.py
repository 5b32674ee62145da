"""A visual vocabulary: the PCA projection and the codebook that encode one kind of descriptor."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from actionwords.encoding.codebook import Codebook
from actionwords.encoding.encoder import Encoder, Statistics, accumulate
from actionwords.encoding.pca import Projection
from actionwords.support.storage import under


@dataclass(frozen=True)
class Vocabulary:
    """The PCA projection and the codebook, both learned from training videos without labels."""

    projection: Projection
    codebook: Codebook

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Rebuild a vocabulary from stored arrays named `projection/...` and `codebook/...`."""
        return cls(
            Projection(**under("projection/", arrays)), Codebook(**under("codebook/", arrays))
        )

    def statistics(
        self, encoders: Sequence[Encoder], chunks: Iterable[np.ndarray]
    ) -> list[Statistics]:
        """Apply PCA to a video's descriptors, encode them, and pool the codes of each encoder.

        `chunks` holds arrays with one descriptor in each row. The result has a dict for each
        encoder, which maps the kind of pooling, such as "sum", to the pooled codes.
        """
        return accumulate(encoders, self.codebook, map(self.projection, chunks))
