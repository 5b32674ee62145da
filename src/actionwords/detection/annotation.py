"""A recording's annotated bouts, laid over its time steps and frames."""

from collections.abc import Sequence

import numpy as np

from actionwords.datasets.manifest import Video
from actionwords.detection.bouts import covers, intersection, merged, tally, time_within
from actionwords.index.steps import runs
from actionwords.index.stored import Index


def true_bouts(video: Video, classes: Sequence[str]) -> list[np.ndarray]:
    """List the annotated bouts, (n, 2), of each class in a recording."""
    return [merged([bout[1:] for bout in video.bouts if bout[0] == name]) for name in classes]


class Annotation:
    """What is known to happen at each step of one recording. Unobserved time is never known.

    Args:
        partial: whether the time outside the recording's bouts is unknown, and not background.
        index: the recording's index, which needs no vectors.

    Attributes:
        bouts: the annotated bouts of each class, cut to the observed time.
        truth: (steps, classes) bool, which classes go on at each step.
        observed, known: (steps,) bool, which steps were observed, and which were also annotated.
    """

    def __init__(self, video: Video, classes: Sequence[str], partial: bool, index: Index) -> None:
        self.observed, self._times, edges = index.observed, index.times, index.edges
        seen = edges[runs(self.observed)]
        self.bouts = [intersection(bouts, seen) for bouts in true_bouts(video, classes)]
        self._marked = seen
        if partial or video.partial:
            self._marked = intersection(merged([bout[1:] for bout in video.bouts]), seen)
        # A step is labelled as at its middle, or as at the middle of a bout that it would miss.
        moments = (edges[:-1] + edges[1:]) / 2
        for bouts in self.bouts:
            missed = bouts[np.diff(moments.searchsorted(bouts))[:, 0] == 0].mean(axis=1)
            moments[edges[1:-1].searchsorted(missed, "right")] = missed
        self.truth = np.column_stack([covers(bouts, moments) for bouts in self.bouts])
        self.known = covers(self._marked, moments)

    def judged(self, found: np.ndarray) -> np.ndarray:
        """Select the detected bouts, (n, 4), that the annotation can call right or wrong.

        Bouts keep their detected boundaries. A bout is judged if at least half of it lies in marked
        time, if it touches a true bout of its class, or if it covers the middle of any marked
        stretch.
        """
        spans = found[:, 1:3]
        judged = 2 * time_within(self._marked, spans) >= spans[:, 1] - spans[:, 0]
        judged |= np.diff(self._marked.mean(axis=1).searchsorted(spans))[:, 0] > 0
        for label, true in enumerate(self.bouts):
            judged |= (found[:, 0] == label) & (time_within(true, spans) > 0)
        return found[judged]

    def tallies(self, found: np.ndarray) -> np.ndarray:
        """Count each class's correct, annotated and detected frames and bouts.

        Args:
            found: (n, 4), the detected bouts, as `bouts_of` gives them.

        Returns:
            (classes, 2, 3): those three counts, in a row for frames and a row for bouts.
        """
        frames, found = self._frames(), self.judged(found)
        return np.array(
            [
                tally(true, found[found[:, 0] == label, 1:3], frames)
                for label, true in enumerate(self.bouts)
            ]
        )

    def _frames(self) -> np.ndarray:
        middles = (self._times[:-1] + self._times[1:]) / 2
        return middles[covers(self._marked, middles)]
