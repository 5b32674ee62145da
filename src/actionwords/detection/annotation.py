"""Converting a recording's annotated start and end times into labels for its time steps.

A time step is five consecutive frames, and its label says which classes are active in it.
"""

from collections.abc import Sequence

import numpy as np

from actionwords.datasets.manifest import Video
from actionwords.detection.bouts import covers, intersection, merged, tally, time_within
from actionwords.index.stored import Index
from actionwords.support.stretches import runs


def true_bouts(video: Video, classes: Sequence[str]) -> list[np.ndarray]:
    """List for each class its annotated bouts in a recording: (bouts, 2), start and end seconds.

    A bout is a stretch of time in which one class is active.
    """
    return [merged([bout[1:] for bout in video.bouts if bout[0] == name]) for name in classes]


def judged_bouts(
    detected: np.ndarray, annotated: Sequence[np.ndarray], marked: np.ndarray
) -> np.ndarray:
    """Select the detected bouts that an annotation can call right or wrong.

    Bouts keep their detected boundaries. A bout is judged if at least half of it lies in marked
    time, if it touches a true bout of its class, or if it covers the middle of any marked stretch.

    Args:
        detected: a row for each bout, which begins with its class, start and end.
        annotated: the true bouts of each class, (bouts, 2).
        marked: (stretches, 2), the time that the user has annotated.
    """
    spans = detected[:, 1:3]
    judged = 2 * time_within(marked, spans) >= spans[:, 1] - spans[:, 0]
    judged |= np.diff(marked.mean(axis=1).searchsorted(spans))[:, 0] > 0
    for label, true_spans in enumerate(annotated):
        judged |= (detected[:, 0] == label) & (time_within(true_spans, spans) > 0)
    return detected[judged]


class Annotation:
    """The true labels of each time step (five frames) of one recording.

    A bout is a stretch of time in which one class is active. Time is observed unless frames are
    missing or the picture is black. Unobserved time counts as unlabelled.

    Args:
        partial: whether the time outside the recording's bouts is unknown, and not background.
        index: the recording's `Index`, which gives the times of its steps and needs no vectors.

    Attributes:
        bouts: the annotated bouts of each class, cut to the observed time.
        truth: (steps, classes) bool, which classes are active at each step.
        observed, known: (steps,) bool, which steps were observed, and which were also annotated.
        seen, marked: (stretches, 2), the starts and ends of the observed time, and of the part of
            it that was also annotated.
    """

    def __init__(self, video: Video, classes: Sequence[str], partial: bool, index: Index) -> None:
        self.observed, self._times, edges = index.observed, index.times, index.edges
        self.seen = seen = edges[runs(self.observed)]
        self.bouts = [intersection(bouts, seen) for bouts in true_bouts(video, classes)]
        self.marked = seen
        if partial or video.partial:
            self.marked = intersection(merged([bout[1:] for bout in video.bouts]), seen)
        # A step is labelled as at its middle, or as at the middle of a bout that it would miss.
        moments = (edges[:-1] + edges[1:]) / 2
        for bouts in self.bouts:
            missed = bouts[np.diff(moments.searchsorted(bouts))[:, 0] == 0].mean(axis=1)
            moments[edges[1:-1].searchsorted(missed, "right")] = missed
        self.truth = np.column_stack([covers(bouts, moments) for bouts in self.bouts])
        self.known = covers(self.marked, moments)

    def judged(self, detected: np.ndarray) -> np.ndarray:
        """Select the detected bouts, (n, 4), that can be called right or wrong (`judged_bouts`)."""
        return judged_bouts(detected, self.bouts, self.marked)

    def tallies(self, detected: np.ndarray) -> np.ndarray:
        """Count each class's correct, annotated and detected frames and bouts.

        Args:
            detected: (bouts, 4), the class, start and end in seconds, and probability of each
                detected bout, which is a stretch of time in which a class is active.

        Returns:
            (classes, 2, 3): those three counts, in a row for frames and a row for bouts.
        """
        return self.count(self.judged(detected))

    def count(self, judged: np.ndarray) -> np.ndarray:
        """Count as `tallies` does, given the detected bouts that `judged` has selected."""
        frames = self._frames()
        return np.array(
            [
                tally(annotated, judged[judged[:, 0] == label, 1:3], frames)
                for label, annotated in enumerate(self.bouts)
            ]
        )

    def _frames(self) -> np.ndarray:
        middles = (self._times[:-1] + self._times[1:]) / 2
        return middles[covers(self.marked, middles)]
