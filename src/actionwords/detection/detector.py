"""A trained detector, which finds bouts in the index of a recording."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from actionwords.classify.linear import Linear
from actionwords.detection.bouts import bouts_of
from actionwords.detection.context import Span, context_vectors
from actionwords.detection.familiarity import Familiarity
from actionwords.detection.sequence import SequenceDecoder
from actionwords.index.stored import Index
from actionwords.support.storage import under


@dataclass(frozen=True)
class Detector:
    """A linear classifier of each step in its context, and a decoder for the sequence of steps.

    Attributes:
        spans: the parts of the vector that the classifier sees.
        held_out_f1: (classes,), each class's F1 over steps in percent, on training recordings while
            they were held out.
        trivial_f1: (classes,), the F1 of answering that the class goes on all the time.
    """

    spans: Sequence[Span]
    classifier: Linear
    decoder: SequenceDecoder
    familiarity: Familiarity
    held_out_f1: np.ndarray
    trivial_f1: np.ndarray

    @property
    def views(self) -> list[int]:
        """The numbers of the views that an index must have for this detector."""
        return sorted({span.view for span in self.spans})

    def detect(self, index: Index) -> tuple[np.ndarray, np.ndarray]:
        """Find each class's probability at every step, and the bouts.

        Returns:
            The probabilities, (steps, classes), which are NaN in unobserved time; and the bouts,
            (n, 4), as `bouts_of` gives them.
        """
        scores = np.zeros((len(index.status), len(self.classifier.intercept)), np.float32)
        for steps, vectors in context_vectors(index, self.spans, np.flatnonzero(index.observed)):
            scores[steps] = self.classifier.scores(vectors)
        probabilities = self.decoder.probabilities(scores)
        probabilities[~index.observed] = np.nan
        active = self.decoder.active(scores, index.observed)
        return probabilities, bouts_of(active, probabilities, index.edges)

    def own_weights(self) -> dict[int, np.ndarray]:
        """Give the weights, (values, classes), of the scored step's own vector in each view."""
        parts = np.split(
            self.classifier.weights, np.cumsum([span.size for span in self.spans])[:-1]
        )
        return {s.view: part for s, part in zip(self.spans, parts, strict=True) if not s.reach}

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """The arrays from which `restore` makes it again."""
        arrays = {"spans": np.array(self.spans)}
        arrays |= {"held_out_f1": self.held_out_f1, "trivial_f1": self.trivial_f1}
        for part in ("classifier", "decoder", "familiarity"):
            arrays |= {f"{part}/{name}": array for name, array in vars(getattr(self, part)).items()}
        return arrays

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Make a detector from its `arrays`."""
        return cls(
            [Span(*row) for row in arrays["spans"].tolist()],
            Linear(**under("classifier/", arrays)),
            SequenceDecoder(**under("decoder/", arrays)),
            Familiarity(**under("familiarity/", arrays)),
            arrays["held_out_f1"],
            arrays["trivial_f1"],
        )
