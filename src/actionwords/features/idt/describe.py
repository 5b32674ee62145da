"""Computing the hand-crafted descriptors of finished trajectories: shape, HOG, HOF and MBH."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from actionwords.features.extractor import Rows
from actionwords.features.idt.histograms import ALL_BINS, BINS, patch_histograms
from actionwords.features.idt.tracker import Step


class _Waiting(NamedTuple):
    """The trajectories that end on one frame, whose descriptors are not complete yet.

    `sums` accumulates the HOG, HOF and MBH histograms of the patches along each trajectory, one
    video frame at a time.
    """

    step: Step
    corners: np.ndarray  # (n, L, 2)
    sums: np.ndarray  # (time cells, n, x cells, y cells, bins)


def locate(step: Step) -> Rows:
    """Compute the position of each trajectory that ends on a frame.

    Returns:
        Four columns, each (n,): the last `frame`, the mean `x` and `y` in pixels of the full-size
        frame, and the `scale`.
    """
    x, y = step.points.mean(axis=1).T * step.scale
    return {"frame": np.full(len(x), step.frame, np.float32), "x": x, "y": y, "scale": step.scale}


def shape(step: Step) -> np.ndarray:
    """Compute the shape descriptor, (n, 2 L), of the n trajectories that end on a frame.

    The descriptor is a trajectory's L frame-to-frame displacements in x and y, divided by the sum
    of their lengths.
    """
    total = np.linalg.norm(step.steps, axis=2).sum(axis=1, keepdims=True)
    return step.steps.reshape(len(total), -1) / total


class Describer:
    """Computes the positions and descriptors of trajectories from the tracker's steps.

    Most tracked points are discarded at the end of their track, for example because they did not
    move. To spend no time on them, each frame is held in memory until all tracks through it have
    ended, which takes at most `length` frames. Only then are histograms computed in that frame, for
    the patches around the points that were kept.
    """

    def __init__(self, length: int, patch: int, cells: int, time_cells: int) -> None:
        self._length, self._patch, self._cells, self._time_cells = length, patch, cells, time_cells
        self._span = length // time_cells  # steps in a temporal cell; any remainder is unused
        self._waiting: deque[_Waiting] = deque()

    def add(self, step: Step) -> Iterator[Rows]:
        """Take the tracker's next step, and yield the trajectories that are now fully described."""
        grid = self._cells, self._cells, ALL_BINS
        sums = np.zeros((self._time_cells, len(step.level), *grid), np.float32)
        self._waiting.append(_Waiting(step, step.patch_corners(self._patch), sums))
        if len(self._waiting) == self._length:
            yield from self._finish_oldest()

    def finish(self) -> Iterator[Rows]:
        """Yield the trajectories that are still waiting after the video's last step."""
        while self._waiting:
            yield from self._finish_oldest()

    def _finish_oldest(self) -> Iterator[Rows]:
        _add_oldest_frame(self._waiting, self._span, self._patch)
        step, _, sums = self._waiting.popleft()
        if n := len(step.level):
            means = sums.swapaxes(0, 1) / self._span
            histograms = {name: means[..., bins].reshape(n, -1) for name, bins in BINS.items()}
            yield {**locate(step), "shape": shape(step), **histograms}


def _add_oldest_frame(waiting: deque[_Waiting], span: int, patch: int) -> None:
    """Compute the histograms of one frame's patches, and add them to their trajectories' sums.

    `waiting` has an entry for each recent frame, with the trajectories that end on it. The
    histograms are computed in the oldest of those frames, for every trajectory that passes it.

    A trajectory of L steps that ends i frames later is at its step L - 1 - i in that frame.
    """
    oldest, corners, sums = waiting[0]
    ages = zip(reversed(range(corners.shape[1])), waiting, strict=False)
    passing = [(age, item) for age, item in ages if age // span < len(sums)]
    if not passing:
        return
    level = np.concatenate([item.step.level for _, item in passing])
    corners = np.concatenate([item.corners[:, age] for age, item in passing])
    histograms = np.empty((len(level), *sums.shape[2:]), np.float32)
    for k in np.unique(level):
        rows = np.flatnonzero(level == k)
        patch_histograms(oldest.grey[k], oldest.flow[k], corners[rows], patch, rows, histograms)
    start = 0
    for age, item in passing:
        item.sums[age // span] += histograms[start : start + len(item.corners)]
        start += len(item.corners)
