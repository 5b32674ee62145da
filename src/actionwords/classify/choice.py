"""The class `Choice`, which holds the settings that cross-validation picks for ridge regression.

They are each feature extractor's weight, the penalty, and whether mirror images are used. For long
recordings they also say whether the features' positions and neighbouring time steps are used.
"""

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
        mirror: whether the videos' left-right mirror images are included.
        position: in recordings, whether the features include where in the picture each motion
            trajectory lies.
        reach: in recordings, how many time steps (of five frames) before and after a step also
            contribute to that step's features.
    """

    weights: tuple[float, ...]
    penalty: float
    mirror: bool = False
    position: bool = False
    reach: int = 0

    @classmethod
    def default(cls, candidates: Sequence[Candidate], penalty: float) -> Self:
        """Make the default settings: each feature extractor's default weight, and no extras.

        The extras that are left out are the videos' mirror images, the features' positions in the
        picture, and the features of neighbouring time steps. `candidates` describes the sets of
        feature vectors on offer, each with its extractor (such as iDT) and that extractor's weight.
        """
        return cls(tuple(_default_weights(candidates).values()), penalty)

    def shares(self, candidates: Sequence[Candidate]) -> np.ndarray:
        """Compute the weight of each set of feature vectors in the regression, (candidates,).

        A candidate describes one such set. It gets its feature extractor's fraction of the total
        weight. An extractor may offer variants with and without the videos' mirror images, or the
        features' positions in the picture. The variants that were not chosen get zero.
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

        `candidates` describes the sets of feature vectors that training could choose from. The
        setting "mirror" is listed only if one of them includes the videos' mirror images, and
        "position" only if one includes the features' positions in the picture.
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
