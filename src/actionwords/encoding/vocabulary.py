"""A visual vocabulary: the projection and the codebook by which a channel is encoded."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from actionwords.encoding.codebook import Codebook
from actionwords.encoding.encoder import Encoder, Statistics, accumulate
from actionwords.encoding.pca import Projection


@dataclass(frozen=True)
class Vocabulary:
    """What is learned from training videos' descriptors, without their labels."""

    projection: Projection
    codebook: Codebook

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """From the arrays `projection/...` and `codebook/...`."""

        def under(prefix: str) -> dict[str, np.ndarray]:
            return {n.removeprefix(prefix): a for n, a in arrays.items() if n.startswith(prefix)}

        return cls(Projection(**under("projection/")), Codebook(**under("codebook/")))

    def statistics(
        self, encoders: Sequence[Encoder], chunks: Iterable[np.ndarray]
    ) -> list[Statistics]:
        """Each encoder's pooled codes of one video's descriptors, which come (n, M) at a time."""
        return accumulate(encoders, self.codebook, map(self.projection, chunks))
