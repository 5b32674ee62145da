"""The tracker: frames in; flow, and the trajectories that end on each frame, out."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise, starmap
from typing import NamedTuple

import cv2
import numpy as np

from actionwords.features.idt.camera import stabilise, without_camera
from actionwords.features.idt.corners import corner_score
from actionwords.features.idt.expansion import expand
from actionwords.features.idt.flow import pyramid_flow
from actionwords.features.idt.pyramid import Pyramid
from actionwords.features.idt.tracks import Tracks
from actionwords.support.threads import in_order

#: (t, corner score of frame t - 1, raw flow) -> the homography from frame t - 1 to frame t.
#: It may be called on any thread, and in any order.
Camera = Callable[[int, np.ndarray, np.ndarray], np.ndarray]
_Numbered = tuple[int, np.ndarray]
VOXELS = 900_000  # that a thread takes at a time


@dataclass(frozen=True)
class Step:
    """What the tracker learns from frame t, and from the one that it saw before, t - 1.

    Attributes:
        frame: t.
        grey: (h, w) uint8 a level, of frame t - 1.
        flow: (2, h, w) a level, stabilised if the camera's motion is known.
        level: (n,), ascending, of the trajectories that end on frame t.
        scale: (n,), the size of their levels' pixels.
        points: (n, L + 1, 2): x and y in those pixels.
        steps: (n, L, 2), the flow at each point but the last.
    """

    frame: int
    grey: list[np.ndarray]
    flow: list[np.ndarray]
    level: np.ndarray
    scale: np.ndarray
    points: np.ndarray
    steps: np.ndarray

    def patch_corners(self, patch: int) -> np.ndarray:
        """(n, L, 2) int: left and top of the patch around each point, shifted into its level."""
        room = np.array([grey.shape[::-1] for grey in self.grey]) - patch
        corners = np.rint(self.points[:, :-1]).astype(np.int64) - patch // 2
        return np.clip(corners, 0, room[self.level, None])


class _Frame(NamedTuple):
    """A frame's number, and for each level its grey values, corner score and expansion."""

    number: int
    grey: list[np.ndarray]
    score: list[np.ndarray]
    expansion: list[np.ndarray]


class _Pair(NamedTuple):
    """The later frame's number, the earlier one's levels, and the flow: raw, and stabilised."""

    number: int
    grey: list[np.ndarray]
    score: list[np.ndarray]
    raw: list[np.ndarray]
    flow: list[np.ndarray]


def track(
    frames: Iterable[np.ndarray],
    camera: Camera | None,
    length: int,
    stride: int,
    patch: int,
    scales: int,
    threads: int = 1,
    side: int | None = None,
    every: int = 1,
    warp: bool = True,
) -> Iterator[Step]:
    """Follow a dense grid of points through BGR frames, at every scale that holds a patch.

    Flow, which is most of the work, depends on two frames alone, and so is shared among threads.
    Each takes a stretch of frames, whose expansions then stay in its own core's cache.

    Args:
        side, every: larger frames are shrunk to this short side, and one in so many is used.
            Places and thresholds stay in the pixels and frames that were given.
        warp: the flow is computed again once the camera's motion is undone, as in the original.
            Otherwise that motion is subtracted from it.
    """
    greys = (cv2.cvtColor(f, cv2.COLOR_BGR2GRAY) for f in islice(frames, 0, None, every))
    head = list(islice(greys, length + 1))
    if len(head) <= length or min(shape := head[0].shape) < patch:
        deque(greys, maxlen=0)  # nothing to track, but the clip must learn its length
        return
    zoom = shrinking(shape, side)
    size = round(shape[1] / zoom), round(shape[0] / zoom)
    pyramid = Pyramid(*size, patch, scales)
    pixels = pyramid.scales * np.float32(zoom)
    levels = [Tracks(*level, length, stride) for level in zip(pyramid.sizes, pixels, strict=True)]

    def expansion(image: np.ndarray) -> list[np.ndarray]:
        return [expand(level) for level in pyramid.smooth(image)]

    def prepare(t: int, image: np.ndarray) -> _Frame:
        if image.shape != shape:
            raise ValueError(f"Frame {t} has shape {image.shape}, but frame 0 has {shape}.")
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA) if zoom > 1 else image
        grey = pyramid.grey(image)
        return _Frame(t, grey, [corner_score(level) for level in grey], expansion(image))

    def flows(earlier: _Frame, later: _Frame) -> _Pair:
        raw = flow = pyramid_flow(earlier.expansion, later.expansion)
        if camera:
            homography = camera(later.number * every, earlier.score[0], raw[0])
            if warp:
                steady = stabilise(earlier.grey[0], later.grey[0], homography)
                flow = pyramid_flow(earlier.expansion, expansion(steady))
            else:
                each = zip(raw, pyramid.scales.tolist(), strict=True)
                flow = [without_camera(level, homography, scale) for level, scale in each]
        return _Pair(later.number, earlier.grey, earlier.score, raw, flow)

    def along(stretch: Iterable[_Numbered]) -> Iterator[_Pair]:
        return starmap(flows, pairwise(starmap(prepare, stretch)))

    numbered = enumerate(chain(head, greys))
    if threads == 1:
        pairs = along(numbered)
    else:
        stretches = _stretches(numbered, int(np.clip(VOXELS // np.prod(size), 3, 16)))
        pairs = chain.from_iterable(in_order(lambda each: list(along(each)), stretches, threads))
    for t, grey, score, raw, flow in pairs:
        for k, tracks in enumerate(levels):
            tracks.seed(t - 1, score[k])
            tracks.advance(t, raw[k], flow[k])
        points, steps = zip(*(tracks.finished(t, bool(camera)) for tracks in levels), strict=True)
        level = np.repeat(np.arange(len(levels)), [len(part) for part in points])
        ended = level, pixels[level], np.concatenate(points), np.concatenate(steps)
        yield Step(t * every, grey, flow, *ended)


def shrinking(shape: Sequence[int], side: int | None) -> float:
    """The factor, 1 or more, by which frames of some height and width exceed a short side."""
    return max(min(shape[:2]) / (side or np.inf), 1)


def _stretches(frames: Iterator[_Numbered], pairs: int) -> Iterator[list[_Numbered]]:
    """So many pairs of frames at a time. Consecutive stretches share a frame."""
    stretch = [next(frames)]
    while len(stretch := stretch[-1:] + list(islice(frames, pairs))) > 1:
        yield stretch
