"""The settings of ridge regression that cross-validation chooses, for clips and for recordings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from actionwords.classify.method import Candidate


@dataclass(frozen=True)
class Choice:
    """The settings of ridge regression: which features it uses, their weights, and its penalty.

    Attributes:
        weights: the weight of each feature source (an extractor such as iDT or a pretrained
            network), in order.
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
        """Make the default settings: no mirror images, positions or context, and default weights.

        Each feature source (an extractor such as iDT) gets the weight that its `candidates` state.
        """
        return cls(tuple(_default_weights(candidates).values()), penalty)

    def shares(self, candidates: Sequence[Candidate]) -> np.ndarray:
        """Compute the weight of each candidate encoding of the videos, (candidates,).

        A candidate gets its feature extractor's fraction of the total weight. It gets zero if its
        use of mirror images or of positions differs from these settings.
        """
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
        """Describe the chosen settings for the report, as text by the setting's name.

        Mirror images and positions are mentioned only if some candidate encoding offers them.
        """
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
