"""The settings of ridge regression that cross-validation chooses, for clips and for recordings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from actionwords.classify.method import Candidate


@dataclass(frozen=True)
class Choice:
    """Which candidate representations of the videos ridge regression uses, and its penalty.

    Attributes:
        weights: the weight of each source of features, in order.
        penalty: the strength of the regularisation.
        mirror: whether the videos' mirror images are included.
        position: in recordings, whether the trajectories' places in the picture are used.
        reach: in recordings, how many time steps of context are used on each side.
    """

    weights: tuple[float, ...]
    penalty: float
    mirror: bool = False
    position: bool = False
    reach: int = 0

    @classmethod
    def default(cls, candidates: Sequence[Candidate], penalty: float) -> Self:
        """Make the simplest choice, in which each source has its default weight."""
        return cls(tuple(_default_weights(candidates).values()), penalty)

    def shares(self, candidates: Sequence[Candidate]) -> np.ndarray:
        """Give each candidate its source's share of the weights, or zero if it is not used."""
        shares = self._source_shares(candidates)
        return np.array(
            [
                shares[candidate.source]
                * (candidate.mirrored in (None, self.mirror))
                * (candidate.position in (None, self.position))
                for candidate in candidates
            ]
        )

    def in_words(self, candidates: Sequence[Candidate]) -> dict[str, str]:
        """Describe the settings for the report, leaving out those that the candidates lack."""
        shares = self._source_shares(candidates)
        settings = {f"weight of {source}": f"{share:.2f}" for source, share in shares.items()}
        if any(candidate.mirrored for candidate in candidates):
            settings["mirror"] = str(self.mirror).lower()
        if any(candidate.position for candidate in candidates):
            settings["position"] = str(self.position).lower()
        return settings | {"penalty": f"{self.penalty:g}"}

    def _source_shares(self, candidates: Sequence[Candidate]) -> dict[str, float]:
        pairs = zip(_default_weights(candidates), self.weights, strict=True)
        return {source: weight / sum(self.weights) for source, weight in pairs}


def _default_weights(candidates: Sequence[Candidate]) -> dict[str, float]:
    return {candidate.source: candidate.weight for candidate in candidates}
