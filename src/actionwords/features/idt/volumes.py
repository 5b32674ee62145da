"""Cutting out the volume of a trajectory, which is the stack of patches along it.

A volume holds either grey values or optical flow, at the trajectory's own scale.
"""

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
BATCH = 128  # trajectories at a time; the thousands that may end together would need gigabytes


def with_volumes(
    extractor: DenseTrajectories,
    clip: Clip,
    streams: Sequence[str],
    wanted: Callable[[Step], np.ndarray],
) -> Iterator[Rows]:
    """Extract a clip's trajectories together with their volumes of grey values or flow.

    A volume is the stack of image patches (grey values or optical flow) along a trajectory. It has
    L frames of N x N pixels. Each kind of volume adds a column to the yielded tables of n
    trajectories. `grey` is (n, 1, L, N, N) uint8, and `flow` is (n, 2, L, N, N) float32, without
    the camera's motion if the extractor removes it. The volumes consist of exactly the patches from
    which the HOG, HOF and MBH descriptors are computed.

    Args:
        streams: the kinds of volume to cut out, among "grey" and "flow".
        wanted: a function that marks which of the trajectories that end on a frame to keep, as (n,)
            bool.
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
    """Convert stacks of patches to a descriptor's float32 input, with grey values in [0, 1]."""
    return (
        volumes / np.float32(255)
        if volumes.dtype == np.uint8
        else volumes.astype(np.float32, copy=False)
    )


def _cut(
    window: list[Step], stream: str, level: np.ndarray, corners: np.ndarray, patch: int
) -> np.ndarray:
    """Cut out the patches along each trajectory, as volumes of the shape (n, channels, L, N, N).

    Each of the n volumes has L frames of N x N pixels, with one channel for grey values or two for
    optical flow.
    """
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
    """Cut a square patch out of one frame for each trajectory whose index is in `rows`.

    The patch of trajectory i has its left and top at corners[i, t], and is written to out[i, :, t].
    """
    for i in rows:
        left, top = corners[i, t, 0], corners[i, t, 1]
        for c in range(len(image)):
            for y in range(out.shape[3]):
                for x in range(out.shape[4]):
                    out[i, c, t, y, x] = image[c, top + y, np.uint64(left + x)]
