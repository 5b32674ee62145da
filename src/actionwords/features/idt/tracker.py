"""The tracker, which follows a dense grid of points through a video by optical flow."""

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

#: A function that estimates the camera's motion. It takes t, the corner score of frame t - 1 and
#: the raw flow, and returns the homography from frame t - 1 to frame t.
#: It may be called on any thread, and in any order.
Camera = Callable[[int, np.ndarray, np.ndarray], np.ndarray]
_Numbered = tuple[int, np.ndarray]
VOXELS = 900_000  # the pixels, summed over frames, that a thread takes at a time


@dataclass(frozen=True)
class Step:
    """The tracker's output for frame t: the optical flow, and the trajectories that end there.

    Below, frame t - 1 is the frame that the tracker saw before frame t, n is the number of
    trajectories, and L is the number of steps in a trajectory.

    Attributes:
        frame: the frame number t.
        grey: frame t - 1, as an (h, w) uint8 image for each pyramid level.
        flow: the flow from frame t - 1 to frame t, as a (2, h, w) array for each level. The
            camera's motion is removed from it if that motion is known.
        level: (n,), the pyramid level of each trajectory, in ascending order.
        scale: (n,), the size of a pixel at each trajectory's level.
        points: (n, L + 1, 2), the x and y of each trajectory's points, in its level's pixels.
        steps: (n, L, 2), the flow at each point but the last.
        plain: if it was asked for, the output that the tracker would give for a fixed camera.
    """

    frame: int
    grey: list[np.ndarray]
    flow: list[np.ndarray]
    level: np.ndarray
    scale: np.ndarray
    points: np.ndarray
    steps: np.ndarray
    plain: "Step | None" = None

    def patch_corners(self, patch: int) -> np.ndarray:
        """Return the left and top of the patch around each trajectory point, as (n, L, 2) int.

        There are n trajectories of L steps each. A patch that would cross the edge of the image is
        shifted inside.
        """
        room = np.array([grey.shape[::-1] for grey in self.grey]) - patch
        corners = np.rint(self.points[:, :-1]).astype(np.int64) - patch // 2
        return np.clip(corners, 0, room[self.level, None])


class _Frame(NamedTuple):
    """A frame's number, and its grey image, corner score and polynomial expansion at each scale."""

    number: int
    grey: list[np.ndarray]
    score: list[np.ndarray]
    expansion: list[np.ndarray]


class _Pair(NamedTuple):
    """The optical flow between two consecutive frames, at each pyramid level.

    `number` is the later frame's number. `grey` is the earlier frame's image, and `score` is its
    corner score, which measures the texture at each pixel. `raw` is the flow as measured, and
    `flow` has the camera's motion removed.
    """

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
    with_plain: bool = False,
    warp: bool = True,
) -> Iterator[Step]:
    """Follow a dense grid of points through BGR frames, at several levels of an image pyramid.

    Levels are used only if their short side is at least `patch` pixels.

    Most of the work is optical flow, which depends on only two frames and so can be shared among
    threads. Each thread takes a stretch of consecutive frames, whose intermediate results then stay
    in the cache of its own core.

    Args:
        camera: a function that estimates the camera's motion, or None for a fixed camera.
        side: larger frames are shrunk to this short side. Positions and thresholds still count in
            the pixels of the given frames.
        every: only one frame in this many is used. Frame numbers still count the given frames.
        with_plain: whether each step also gets the attribute `plain`. That costs little, because
            the points follow the measured flow whether or not the camera's motion is removed.
        warp: whether to compute the flow again after undoing the camera's motion, as the original
            program does. Otherwise the camera's motion is subtracted from the flow.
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
            raise ValueError(
                f"Frame {t} has shape {image.shape}, but frame 0 has {shape}. "
                "All frames must have the same size."
            )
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
                scaled_flows = zip(raw, pyramid.scales.tolist(), strict=True)
                flow = [without_camera(level, homography, scale) for level, scale in scaled_flows]
        return _Pair(later.number, earlier.grey, earlier.score, raw, flow)

    def along(stretch: Iterable[_Numbered]) -> Iterator[_Pair]:
        return starmap(flows, pairwise(starmap(prepare, stretch)))

    numbered = enumerate(chain(head, greys))
    if threads == 1:
        pairs = along(numbered)
    else:
        stretches = _stretches(numbered, int(np.clip(VOXELS // np.prod(size), 3, 16)))
        pairs = chain.from_iterable(in_order(lambda part: list(along(part)), stretches, threads))

    def step(pair: _Pair, stabilised: bool, plain: Step | None = None) -> Step:
        finished = (tracks.finished(pair.number, stabilised) for tracks in levels)
        points, steps = zip(*finished, strict=True)
        level = np.repeat(np.arange(len(levels)), [len(part) for part in points])
        ended = level, pixels[level], np.concatenate(points), np.concatenate(steps)
        flow = pair.flow if stabilised else pair.raw
        return Step(pair.number * every, pair.grey, flow, *ended, plain)

    for pair in pairs:
        for k, tracks in enumerate(levels):
            tracks.seed(pair.number - 1, pair.score[k])
            tracks.advance(pair.number, pair.raw[k], pair.flow[k])
        yield step(pair, bool(camera), step(pair, False) if with_plain else None)


def shrinking(shape: Sequence[int], side: int | None) -> float:
    """Return the factor, at least 1, by which a frame must shrink to have this short side."""
    return max(min(shape[:2]) / (side or np.inf), 1)


def _stretches(frames: Iterator[_Numbered], pairs: int) -> Iterator[list[_Numbered]]:
    """Split frames into stretches that each hold the given number of consecutive pairs.

    The last frame of a stretch is also the first frame of the next stretch.
    """
    stretch = [next(frames)]
    while len(stretch := stretch[-1:] + list(islice(frames, pairs))) > 1:
        yield stretch
