"""Volumes: the grey values or the flow in the patches along a trajectory, at its own scale."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from actionwords.compiled.jit import kernel
from actionwords.features.extractor import Rows, count, select
from actionwords.features.idt.tracker import Step
from actionwords.features.idt.trajectories import DenseTrajectories
from actionwords.video.clip import Clip

STREAMS = ("grey", "flow")
BATCH = 128  # trajectories; a burst of thousands would need gigabytes


def with_volumes(
    extractor: DenseTrajectories,
    clip: Clip,
    streams: Sequence[str],
    wanted: Callable[[Step], np.ndarray],
) -> Iterator[Rows]:
    """The extractor's rows with a column for each stream, for the trajectories that are wanted.

    `grey` is (n, 1, L, N, N) uint8, and `flow` is (n, 2, L, N, N) float32, stabilised if the
    extractor stabilises. They are the very patches that the histograms describe.

    Args:
        wanted: says which of the trajectories that end on a frame, (n,) bool.
    """
    recent: deque[Step] = deque(maxlen=2 * extractor.length)  # histograms come up to L frames late

    def chosen() -> Iterator[Step]:
        for step in extractor.steps(clip):
            kept = wanted(step)
            recent.append(
                replace(
                    step,
                    level=step.level[kept],
                    scale=step.scale[kept],
                    points=step.points[kept],
                    steps=step.steps[kept],
                )
            )
            yield recent[-1]

    for rows in extractor.describe(chosen()):
        end = rows["frame"][0]
        window = [step for step in recent if end - extractor.span < step.frame <= end]
        level, corners = window[-1].level, window[-1].patch_corners(extractor.patch)
        for start in range(0, count(rows), BATCH):
            part = slice(start, start + BATCH)
            volumes = {
                name: _cut(window, name, level[part], corners[part], extractor.patch)
                for name in streams
            }
            yield {**select(rows, part), **volumes}


def as_input(volumes: np.ndarray) -> np.ndarray:
    """float32, with grey values in [0, 1]."""
    return (
        volumes / np.float32(255)
        if volumes.dtype == np.uint8
        else volumes.astype(np.float32, copy=False)
    )


def _cut(
    window: list[Step], stream: str, level: np.ndarray, corners: np.ndarray, patch: int
) -> np.ndarray:
    channels, dtype = (1, np.uint8) if stream == "grey" else (2, np.float32)
    out = np.empty((len(level), channels, len(window), patch, patch), dtype)
    for k in np.unique(level):
        rows = np.flatnonzero(level == k)
        for t, step in enumerate(window):
            _copy(step.grey[k][None] if stream == "grey" else step.flow[k], corners, rows, t, out)
    return out


@kernel
def _copy(
    image: np.ndarray, corners: np.ndarray, rows: np.ndarray, t: int, out: np.ndarray
) -> None:
    for i in rows:
        left, top = corners[i, t, 0], corners[i, t, 1]
        for c in range(len(image)):
            for y in range(out.shape[3]):
                for x in range(out.shape[4]):
                    out[i, c, t, y, x] = image[c, top + y, np.uint64(left + x)]
