"""Normalisation of a video's pooled codes (Peng et al. 2014, section 2.5).

The pooled codes are the sum or maximum of the video's encoded descriptors. They are
power-normalised, optionally L2-normalised for each visual word, and then divided by their L1 or L2
norm.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

#: If all of a word's values are below this share of the video's largest, they are rounding error.
NOISE = 1e-6


@dataclass(frozen=True)
class Normalisation:
    """The three normalisation steps that turn pooled codes into a video's vector.

    Attributes:
        power: the exponent of the first step, sign(x) |x|^power.
        intra: whether the values of each word are then L2-normalised on their own
            (intra-normalisation; Peng et al. 2014, Eq. 33).
        norm: "l1" or "l2", the norm by which the whole vector is finally divided.
    """

    power: float = 0.5
    intra: bool = False
    norm: str = "l2"

    @property
    def order(self) -> int:
        """The order of the final norm: 1 for L1, and 2 for L2."""
        return {"l1": 1, "l2": 2}[self.norm]

    def vector(self, finish: Callable[[np.ndarray], np.ndarray], pooled: np.ndarray) -> np.ndarray:
        """Turn one video's pooled codes, (K, B), into its normalised vector, (K B,).

        K is the number of visual words, and B is the number of values that the encoder gives for
        each word. `finish` is the encoder's method of that name, which is applied first.
        """
        return self(finish(pooled[None]))[0]

    def join(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Add the vectors of videos to those of their mirror images, and normalise the sums.

        Both arrays have the shape (..., values).
        """
        total = first + second
        return _divide(total, np.linalg.norm(total, self.order, -1, keepdims=True))

    def with_mirror(self, encode: Callable[[int], np.ndarray], mirror: int) -> np.ndarray:
        """Compute some videos' vectors, optionally combined with those of their mirror images.

        Args:
            encode: a function of one integer. `encode(0)` must return the videos' vectors, and
                `encode(mirror)` those of the videos flipped left to right.
            mirror: 0 to leave out the mirror images. Any other value includes them, and is only
                passed on to `encode`. Callers that flip histogram descriptors pass the number of
                columns in the descriptor's spatial grid.
        """
        return self.join(encode(0), encode(mirror)) if mirror else encode(0)

    def __call__(self, blocks: np.ndarray) -> np.ndarray:
        """Normalise pooled codes, (videos, K, B), into float32 vectors, (videos, K B).

        K is the number of visual words, and B is the number of values that the encoder gives for
        each word. A vector of zeros remains zero.
        """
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
