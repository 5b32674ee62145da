"""Building a detector's input for one time step from the feature vectors of the steps around it.

A time step is five frames of a recording. The input joins the mean feature vectors of several
ranges of steps at, before and after the step that is scored.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from actionwords.index.stored import Index
from actionwords.support.stretches import runs

#: By the number of steps that a span reaches to one side, how many leading values it keeps. The
#: mean over a long span varies along few axes.
REACHES = {0: 256, 5: 96, 15: 96, 45: 48, 135: 32, 405: 32}
BATCH = 2048  # steps


class Span(NamedTuple):
    """One part of a detector's input: the mean feature vector over a range of time steps.

    For the scored step t, the range runs from t + `first` to t + `last`. Only the leading `size`
    values of the vectors are used, from the view (the encoding of the recording) with the number
    `view`.
    """

    view: int
    first: int
    last: int
    size: int

    @property
    def reach(self) -> int:
        """The number of time steps from the scored step to the farthest step that is averaged."""
        return max(-self.first, self.last)


def spans_of(sizes: Mapping[int, int], reach: int, share: float = 1) -> list[Span]:
    """List the spans of a detector's input, up to `reach` time steps before and after a step.

    A span is a range of time steps, at or around the scored step, whose feature vectors are
    averaged. A view is one way of encoding a recording, such as with or without mirror images.

    Args:
        sizes: the number of values in each view's feature vectors, by the view's number.
        share: multiplies the number of values that each span keeps. A span keeps only the first
            principal components of the vectors, as many as `REACHES` gives for its length in time
            steps.
    """
    return [
        Span(view, first, last, min(size, int(share * kept)))
        for view, size in sizes.items()
        for steps, kept in REACHES.items()
        if steps <= reach
        for first, last in ([(-steps, -1), (1, steps)] if steps else [(0, 0)])
    ]


def context_vectors(
    index: Index, spans: Sequence[Span], steps: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Compute the classifier's input for some observed time steps, given in ascending order.

    The input concatenates the mean feature vector of each span, which is a range of steps at or
    around the scored step. A step is observed unless its frames are missing or its picture is
    black. A span is cut to the run of observed steps that holds the scored step. A span that lies
    wholly outside that run takes the vector of the run's nearest step, and not zeros, so that a
    detector learns little about where recordings begin and end.

    Yields:
        A batch of the steps, (n,), and their vectors, (n, values) float32.
    """
    stretches, reach = runs(index.observed), max(span.reach for span in spans)
    batches = np.split(steps, np.flatnonzero(np.diff(steps // BATCH)) + 1) if len(steps) else []
    for batch in batches:
        first, end = stretches[stretches[:, 0].searchsorted(batch, "right") - 1].T
        offset, running, parts = max(batch[0] - reach, 0), {}, []
        for span in spans:
            if not span.reach:
                parts.append(index.vectors[span.view][batch, : span.size].astype(np.float32))
                continue
            if span.view not in running:
                size = max(other.size for other in spans if other.reach and other.view == span.view)
                near = index.vectors[span.view][offset : batch[-1] + reach + 1, :size]
                running[span.view] = np.pad(near.cumsum(axis=0, dtype=np.float32), ((1, 0), (0, 0)))
            low, high = ((batch + shift).clip(first, end - 1) - offset for shift in span[1:3])
            sums = running[span.view][:, : span.size]
            parts.append(
                (sums[high + 1] - sums[low]) / (high + 1 - low)[:, None].astype(np.float32)
            )
        yield batch, np.hstack(parts)
