"""Super vector coding (Eq. 18, 26 and 28)."""

from dataclasses import dataclass

import numpy as np

from actionwords.encoding.block import Block
from actionwords.encoding.encoder import SUPER_VECTOR, Encoder, Statistics
from actionwords.encoding.vlad import VLAD, VLADall, VLADk


@dataclass(frozen=True)
class SVC(Encoder):
    """VLAD with each word's weight in front, divided by N sqrt(p).

    p is the video's own mean assignment to the word, and an empty word gives zeros. alpha
    scales the weight alone, as in Eq. 18; on both terms, as in Eq. 26, it would do nothing.
    """

    alpha: float = 0.1

    name, title, family, dimension = "svc", "SVC", SUPER_VECTOR, "K(1+D)"
    formula = r"S_i = \frac{s_i}{N \sqrt{p_i}} [\alpha, x - d_i],\ s \text{ from VQ}"

    @property
    def accumulator(self) -> Encoder:
        return VLAD()

    def statistics(self, block: Block) -> Statistics:
        return self.accumulator.statistics(block)

    def finish(self, pooled: np.ndarray) -> np.ndarray:
        mass = pooled[..., :1]
        divisor = np.sqrt(mass * mass.sum(axis=-2, keepdims=True))  # weights sum to N
        blocks = np.divide(pooled, divisor, out=np.zeros_like(pooled), where=divisor > 0)
        blocks[..., 0] *= self.alpha
        return blocks


@dataclass(frozen=True)
class SVCk(SVC):
    """Over the k nearest words, weighted as in SA-k."""

    k: int = 5
    beta: float = 1.0

    name, title = "svc-k", "SVC-k"
    formula = r"S_i = \frac{\omega'_i}{N \sqrt{p_i}} [\alpha, x - d_i]"

    @property
    def accumulator(self) -> Encoder:
        return VLADk(self.k, self.beta)


@dataclass(frozen=True)
class SVCall(SVC):
    """Over all words, weighted as in SA."""

    beta: float = 1.0

    name, title = "svc-all", "SVC-all"
    formula = r"S_i = \frac{\omega_i}{N \sqrt{p_i}} [\alpha, x - d_i]"

    @property
    def accumulator(self) -> Encoder:
        return VLADall(self.beta)
