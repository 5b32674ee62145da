"""A recording's true bouts, step by step and frame by frame."""

from collections.abc import Sequence

import numpy as np

from actionwords.datasets.manifest import Video
from actionwords.detection.bouts import covers, merged, tally


def true_bouts(video: Video, classes: Sequence[str]) -> list[np.ndarray]:
    """Each class's."""
    return [merged([bout[1:] for bout in video.bouts if bout[0] == name]) for name in classes]


class Annotation:
    """Of a recording whose steps have these `edges`, (steps + 1,), in seconds.

    Args:
        partial: whether time outside its bouts is unknown, and not background.

    Attributes:
        truth: (steps, classes) bool.
        known: (steps,) bool.
    """

    def __init__(
        self, video: Video, classes: Sequence[str], partial: bool, edges: np.ndarray
    ) -> None:
        self.edges, self._bouts = edges, true_bouts(video, classes)
        partial = partial or video.partial
        self._marked = merged([bout[1:] for bout in video.bouts] if partial else [(0, np.inf)])
        middles = (edges[:-1] + edges[1:]) / 2
        self.truth = np.column_stack([covers(each, middles) for each in self._bouts])
        for j, each in enumerate(self._bouts):  # also one that is shorter than a step
            self.truth[edges[1:-1].searchsorted(each.mean(axis=1)), j] = True
        self.known = covers(self._marked, middles) | self.truth.any(axis=1)

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Up to so many known steps, sorted: half background if there is enough, the rest alike."""
        background = self.known & ~self.truth.any(axis=1)
        weights = (self.truth / self.truth.sum(axis=0).clip(1)).sum(axis=1)
        weights = weights / max(weights.sum(), 1) + background / max(background.sum(), 1)
        if not self.known.any():
            return np.empty(0, int)
        return np.sort(
            rng.choice(len(weights), min(count, self.known.sum()), False, weights / weights.sum())
        )

    def tallies(self, found: np.ndarray, times: np.ndarray) -> np.ndarray:
        """(classes, 2, 3), for bouts (n, 4) as a Segmentation gives them, and the frames' edges."""
        frames = (times[:-1] + times[1:]) / 2
        frames = frames[covers(self._marked, frames)]
        return np.array(
            [
                tally(true, self._judged(found[found[:, 0] == j, 1:3], true), frames)
                for j, true in enumerate(self._bouts)
            ]
        )

    def _judged(self, found: np.ndarray, true: np.ndarray) -> np.ndarray:
        """Select the detected bouts of one class that the annotation can call right or wrong.

        Bouts keep their detected boundaries. A bout is judged if at least half of it lies in
        marked time, or if it touches a true bout, or if it covers the middle of a marked stretch.
        """
        starts, ends = found.T[:, :, None]
        marked = np.minimum(ends, self._marked[:, 1]) - np.maximum(starts, self._marked[:, 0])
        middles = self._marked.mean(axis=1)
        return found[
            (2 * marked.clip(0).sum(axis=1) >= found[:, 1] - found[:, 0])
            | ((starts < true[:, 1]) & (true[:, 0] < ends)).any(axis=1)
            | ((starts <= middles) & (middles < ends)).any(axis=1)
        ]
