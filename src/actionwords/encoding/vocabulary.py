"""A visual vocabulary: the projection and the codebook by which a channel is encoded."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from actionwords.encoding.codebook import Codebook
from actionwords.encoding.encoder import Encoder, Statistics, accumulate
from actionwords.encoding.pca import Projection
from actionwords.support.storage import Archive, under


@dataclass(frozen=True)
class Vocabulary:
    """What is learned from training videos' descriptors, without their labels."""

    projection: Projection
    codebook: Codebook

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Make a vocabulary from the arrays `projection/...` and `codebook/...`."""
        return cls(
            Projection(**under("projection/", arrays)), Codebook(**under("codebook/", arrays))
        )

    @classmethod
    def read(cls, path: str) -> Self:
        """Read the file that the rule codebook wrote."""
        with Archive(path, "codebook") as archive:
            return cls.restore(archive.group())

    def statistics(
        self, encoders: Sequence[Encoder], chunks: Iterable[np.ndarray]
    ) -> list[Statistics]:
        """Each encoder's pooled codes of one video's descriptors, which come (n, M) at a time."""
        return accumulate(encoders, self.codebook, map(self.projection, chunks))
