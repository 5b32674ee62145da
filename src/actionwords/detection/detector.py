"""A trained detector, which finds when each class is active from a recording's feature vectors."""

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
from actionwords.support.stretches import runs

#: Hardly any trajectory has its centre in this many first and last steps of observed time, so they
#: look motionless whatever happens. They take the scores of the nearest other step. The end has one
#: more, since its last step may be a single frame.
BLIND_AT_START, BLIND_AT_END = 1, 2


@dataclass(frozen=True)
class Detector:
    """A linear classifier that scores each time step, and a decoder that joins steps into bouts.

    A step is a time step of five frames. A bout is a stretch of time in which one class is active.

    Attributes:
        spans: the ranges of steps, at and around the scored step, whose mean feature vectors the
            classifier sees.
        held_out_f1: (classes,), each class's F1 over steps in percent, on training recordings while
            they were held out.
        trivial_f1: (classes,), the F1 of answering that the class is active all the time.
    """

    spans: Sequence[Span]
    classifier: Linear
    decoder: SequenceDecoder
    familiarity: Familiarity
    held_out_f1: np.ndarray
    trivial_f1: np.ndarray

    @property
    def views(self) -> list[int]:
        """The numbers of the views (encodings of a recording) whose vectors this detector reads."""
        return sorted({span.view for span in self.spans})

    def detect(self, index: Index) -> tuple[np.ndarray, np.ndarray]:
        """Compute each class's probability at every time step, and find when each class is active.

        Returns:
            The probabilities, (steps, classes), which are NaN where frames are missing or the
                picture is black; and the bouts,
            (bouts, 4): the class, start, end and mean probability of each active stretch.
        """
        scores = np.zeros((len(index.status), len(self.classifier.intercept)), np.float32)
        for steps, vectors in context_vectors(index, self.spans, np.flatnonzero(index.observed)):
            scores[steps] = self.classifier.scores(vectors)
        for start, end in runs(index.observed, BLIND_AT_START + BLIND_AT_END + 1):
            inner = np.arange(start, end).clip(start + BLIND_AT_START, end - 1 - BLIND_AT_END)
            scores[start:end] = scores[inner]
        probabilities = self.decoder.probabilities(scores)
        probabilities[~index.observed] = np.nan
        active = self.decoder.active(scores, index.observed)
        return probabilities, bouts_of(active, probabilities, index.edges)

    def own_weights(self) -> dict[int, np.ndarray]:
        """Return the classifier's weights for the scored time step itself, without its context.

        The result maps the number of each view (an encoding of the recording) to an array (values,
        classes).
        """
        parts = np.split(
            self.classifier.weights, np.cumsum([span.size for span in self.spans])[:-1]
        )
        return {
            span.view: part for span, part in zip(self.spans, parts, strict=True) if not span.reach
        }

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """The detector's parameters as named arrays, for storing. `restore` reads them back."""
        arrays = {"spans": np.array(self.spans)}
        arrays |= {"held_out_f1": self.held_out_f1, "trivial_f1": self.trivial_f1}
        for part in ("classifier", "decoder", "familiarity"):
            arrays |= {f"{part}/{name}": array for name, array in vars(getattr(self, part)).items()}
        return arrays

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Rebuild a detector from the named arrays that its property `arrays` returned."""
        return cls(
            [Span(*row) for row in arrays["spans"].tolist()],
            Linear(**under("classifier/", arrays)),
            SequenceDecoder(**under("decoder/", arrays)),
            Familiarity(**under("familiarity/", arrays)),
            arrays["held_out_f1"],
            arrays["trivial_f1"],
        )
