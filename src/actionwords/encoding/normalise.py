"""Normalisation of pooled codes (section 2.5)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

NOISE = 1e-6  # a block below this share of a video's largest holds only rounding error


@dataclass(frozen=True)
class Normalisation:
    """Signed power, then L2 within each word's block (Eq. 33), then "l1" or "l2" over all."""

    power: float = 0.5
    intra: bool = False
    norm: str = "l2"

    @property
    def order(self) -> int:
        """The p of the final norm."""
        return {"l1": 1, "l2": 2}[self.norm]

    def vector(self, finish: Callable[[np.ndarray], np.ndarray], pooled: np.ndarray) -> np.ndarray:
        """One video's pooled statistics, (K, B), as its vector, by an encoder's `finish`."""
        return self(finish(pooled[None]))[0]

    def join(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The sum of vectors and their mirror images', (..., values) each, normalised again."""
        total = first + second
        return _divide(total, np.linalg.norm(total, self.order, -1, keepdims=True))

    def with_mirror(self, encode: Callable[[int], np.ndarray], mirror: int) -> np.ndarray:
        """Give the vectors `encode(0)`, joined with those of the mirror images if `mirror` is not 0."""
        return self.join(encode(0), encode(mirror)) if mirror else encode(0)

    def __call__(self, blocks: np.ndarray) -> np.ndarray:
        """(videos, K, B) to (videos, K B) float32. A vector of zeros stays one."""
        # Scaling a video changes nothing in the end, and keeps its squares within float32.
        size = _divide(np.abs(blocks), np.abs(blocks).max(axis=(1, 2), keepdims=True))
        if self.intra:
            size *= size.max(axis=2, keepdims=True) > NOISE
        size **= self.power
        if self.intra:
            size = _divide(size, np.sqrt(np.einsum("vkb,vkb->vk", size, size))[..., None])
        total = (size**self.order).sum(axis=(1, 2), keepdims=True) ** (1 / self.order)
        vectors = np.copysign(_divide(size, total), blocks)
        return vectors.reshape(len(blocks), -1).astype(np.float32, copy=False)


def _divide(values: np.ndarray, by: np.ndarray) -> np.ndarray:
    return values / np.where(by > 0, by, 1)
