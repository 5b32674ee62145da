"""The extractor of space-time interest points: Harris3D at twelve scales, with HOG and HOF."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from actionwords.errors import InputError
from actionwords.features.extractor import Extractor, Rows, concatenate, count, select
from actionwords.features.stip import cells
from actionwords.features.stip.gaussian import (
    smooth_in_space,
    smooth_in_time,
    spatial_taps,
    temporal_taps,
)
from actionwords.features.stip.harris import BORDER, Room, maxima, response
from actionwords.features.stip.motion import Motion
from actionwords.support.threads import in_order
from actionwords.video.clip import Clip

SIGMA2, TAU2 = (4, 8), (2, 4)
SPATIAL_EXTENT, TEMPORAL_EXTENT = 18, 8  # the size of a patch, in standard deviations
HALO = 16  # frames on either side that a point depends on
VOXELS = 4_000_000  # the pixels, summed over frames, that are searched at a time


@dataclass(frozen=True)
class InterestPoints(Extractor):
    """Space-time interest points (Laptev 2005): maxima of the Harris3D response, at twelve scales.

    The extractor computes what the program stip-2.0 does, but continues to the end of the clip,
    whereas stip-2.0 stops 12 to 16 frames early. Each point has a `frame`, `x`, `y`, the scales
    `sigma2` and `tau2`, and the descriptors `hog` (72 values) and `hof` (90).

    Args:
        levels: the number of pyramid levels, each half the size of the one before.
        k, threshold: a point needs det M - k trace(M)^3 above the threshold.
        flow_window: the side of the Lucas-Kanade window, in pixels. The original program uses 5
            with OpenCV 2.4, and probably used 11 with earlier versions.

    Example:
        >>> InterestPoints().extract("wave.avi")["hof"].shape[1]
        90
    """

    levels: int = 3
    k: float = 0.0005
    threshold: float = 1e-9
    flow_window: int = 5

    name = "stip"
    place = ("frame", "x", "y", "sigma2", "tau2")
    histograms = ("hog", "hof")

    def __post_init__(self) -> None:
        for name, least in {"levels": 1, "flow_window": 3, "k": 0.0, "threshold": 0.0}.items():
            value = getattr(self, name)
            if not isinstance(value, int | type(least)) or not least <= value < 100:
                kind = "whole number" if isinstance(least, int) else "number"
                raise InputError(
                    f"The interest points' option `{name}` must be a {kind} from {least} to 99, "
                    f"not {value!r}. Correct it in `feature_options`."
                )

    @property
    def descriptors(self) -> dict[str, int]:
        """The number of values in each descriptor, by the descriptor's name."""
        return {"hog": 18 * cells.HOG_BINS, "hof": 18 * cells.HOF_BINS}

    def stream(self, clip: Iterable[np.ndarray] | Clip) -> Iterator[Rows]:
        """Find and describe a clip's interest points, and yield them in the order of time."""
        # The original swaps red and blue.
        greys = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in clip)
        rooms = threading.local()

        def search(stretch: tuple[int, np.ndarray, int]) -> Rows | None:
            (start, frames, last), points = stretch, list[Rows]()
            room = vars(rooms).setdefault("room", Room())
            for level in range(self.levels):
                frames = np.stack([halve(frame) for frame in frames]) if level else frames
                if min(frames.shape[1:]) <= 2 * BORDER:
                    break
                for rows in self._search(frames, start, last, room):
                    rows["x"], rows["y"] = rows["x"] * 2**level, rows["y"] * 2**level
                    points.append({**rows, "sigma2": rows["sigma2"] * 4**level})
            return concatenate(points) if points else None

        for rows in in_order(search, _stretches(greys), getattr(clip, "threads", 1)):
            if rows and count(rows):
                yield select(rows, np.argsort(rows["frame"], kind="stable"))

    def _search(self, frames: np.ndarray, start: int, last: int, room: Room) -> Iterator[Rows]:
        """Find and describe the interest points of one level of the image pyramid.

        Every combination of a spatial and a temporal smoothing scale is searched. The first and
        last HALO (16) frames are not searched, and only give the filters their context in time.
        """
        (n, h, w), motion, pending = frames.shape, Motion(frames, self.flow_window), []
        video = np.divide(frames, np.float32(255), out=room("video", n, h, w))
        for sigma2 in SIGMA2:
            smooth_in_space(
                video, spatial_taps(sigma2), blurred := room("blurred", n, h + 2, w + 2)
            )
            for tau2 in TAU2:
                taps = temporal_taps(tau2)
                r1, r2 = len(taps) - 1, len(temporal_taps(2 * tau2)) - 1
                # The original waits until its filters are full, and a maximum needs a next frame.
                begin, end = HALO + max(r2 + 1 - start, 0), min(n - HALO, last)
                if begin >= end:
                    continue
                origin, length = begin - r2 - 2, end - begin + 2 * (r2 + 2)
                smoothed = room("smoothed", length, h + 2, w + 2)
                smooth_in_time(blurred[origin - r1 : origin + length + r1], taps, smoothed)
                t, y, x = maxima(
                    response(smoothed, sigma2, tau2, self.k, room), float(self.threshold)
                ).T
                t += begin
                xs, ys = (cells.edges(c, SPATIAL_EXTENT * np.sqrt(sigma2), 3) for c in (x, y))
                ts, first = cells.edges(t, TEMPORAL_EXTENT * np.sqrt(tau2), 2), t + 1 - r2
                place = np.broadcast_arrays(start + t - HALO, x, y, sigma2, tau2)
                rows = dict(zip(self.place, np.array(place, np.float32), strict=True))
                rows["hog"] = cells.normalise(
                    cells.hog(smoothed, xs, ys, ts - origin, first - origin)
                )
                # As in the original, HOF describes the motion r1 frames later.
                motion.need(xs, ys, ts + r1)
                pending.append((rows, (xs, ys, ts + r1, first + r1)))
        labels = motion.labels(last)
        for rows, patches in pending:
            yield {**rows, "hof": cells.normalise(cells.hof(labels, h, w, *patches))}


def halve(image: np.ndarray) -> np.ndarray:
    """Shrink a uint8 image to half its size, which gives the next level of its pyramid.

    The image is blurred with the filter (1, 2, 1) / 4, and its even rows and columns are kept.
    """
    h, w = image.shape
    taps = np.array([0.25, 0.5, 0.25], np.float32)
    blurred = cv2.sepFilter2D(image, cv2.CV_32F, taps, taps, borderType=cv2.BORDER_REPLICATE)
    return np.rint(blurred[: h - 1 : 2, : w - 1 : 2]).astype(np.uint8)


def _stretches(frames: Iterator[np.ndarray]) -> Iterator[tuple[int, np.ndarray, int]]:
    """Split a clip into consecutive stretches, each with 16 frames of context on either side.

    Beyond the ends of the clip, its first and last frame are repeated.

    Yields:
        The number in the clip of the first of the stretch's own n frames; the frames with their
        context, (16 + n + 16, h, w); and the index among them of the last frame that is not such a
        repeat.
    """
    if (first := next(frames, None)) is None:
        return
    length = int(np.clip(VOXELS // first.size, 8, 64))
    held, start = [first] * (HALO + 1), 0
    while len(held := held + list(islice(frames, length + 2 * HALO - len(held)))) > HALO:
        size = min(length, len(held) - HALO)
        yield start, np.stack(held + held[-1:] * (size + 2 * HALO - len(held))), len(held) - 1
        held, start = held[length:], start + length
