"""The tracker: frames in; flow, and the trajectories that end on each frame, out."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from actionwords.features.idt.camera import stabilise
from actionwords.features.idt.corners import corner_score
from actionwords.features.idt.expansion import expand
from actionwords.features.idt.flow import pyramid_flow
from actionwords.features.idt.pyramid import Pyramid
from actionwords.features.idt.tracks import Tracks

#: (t, corner score of frame t - 1, raw flow) -> the homography from frame t - 1 to frame t.
Camera = Callable[[int, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Step:
    """What the tracker learns from frames t - 1 and t.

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


def track(
    frames: Iterable[np.ndarray],
    camera: Camera | None,
    length: int,
    stride: int,
    patch: int,
    scales: int,
) -> Iterator[Step]:
    """Follow a dense grid of points through BGR frames, at every scale that holds a patch."""
    greys = (cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in frames)
    if (first := next(greys, None)) is None:
        return
    if min(first.shape) < patch:
        deque(greys, maxlen=0)  # nothing to track, but the clip must learn its length
        return
    pyramid = Pyramid(first.shape[1], first.shape[0], patch, scales)
    levels = [
        Tracks(*level, length, stride) for level in zip(pyramid.sizes, pyramid.scales, strict=True)
    ]

    def expansion(image: np.ndarray) -> list[np.ndarray]:
        return [expand(level) for level in pyramid.smooth(image)]

    grey, earlier = pyramid.grey(first), expansion(first)
    for t, image in enumerate(greys, 1):
        if image.shape != first.shape:
            raise ValueError(f"Frame {t} has shape {image.shape}, but frame 0 has {first.shape}.")
        scores = [corner_score(level) for level in grey]
        later = expansion(image)
        flow = raw = pyramid_flow(earlier, later)
        if camera:
            homography = camera(t, scores[0], raw[0])
            flow = pyramid_flow(earlier, expansion(stabilise(grey[0], image, homography)))
        for k, tracks in enumerate(levels):
            tracks.seed(t - 1, scores[k])
            tracks.advance(t, raw[k], flow[k])
        points, steps = zip(*(tracks.finished(t, bool(camera)) for tracks in levels), strict=True)
        level = np.repeat(np.arange(len(levels)), [len(part) for part in points])
        scale = pyramid.scales[level]
        yield Step(t, grey, flow, level, scale, np.concatenate(points), np.concatenate(steps))
        grey, earlier = pyramid.grey(image), later
