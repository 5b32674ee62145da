"""The two extractors."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields

import numpy as np

from actionwords.compiled.simd import LANES
from actionwords.errors import InputError
from actionwords.features.extractor import Extractor, Rows
from actionwords.features.idt.boxes import Boxes
from actionwords.features.idt.camera import estimate_homography
from actionwords.features.idt.describe import describe
from actionwords.features.idt.histograms import BINS
from actionwords.features.idt.tracker import Camera, Step, shrinking, track
from actionwords.video.clip import Clip


@dataclass(frozen=True)
class DenseTrajectories(Extractor):
    """Dense trajectories (Wang et al. 2013), for a fixed camera.

    Points on a grid are tracked by dense optical flow, at several scales. Each trajectory has a
    `frame` (its last), `x`, `y` and `scale`, and by default the descriptors `shape` (30 values),
    `hog` (96), `hof` (108), `mbhx` and `mbhy` (96 each).

    Args:
        length: L, steps in a trajectory.
        stride: W, pixels between the points that are sampled.
        patch: N, the side of the patch that is described.
        cells, time_cells: the histograms' grid is cells x cells x time_cells.
        scales: the greatest number of spatial scales.
        side: larger frames are tracked at this short side, in whose pixels W and N then count.
        every: one frame in so many is tracked, so that a step lasts that long.

    Example:
        >>> features = DenseTrajectories().extract("wave.avi")
        >>> features["hof"].shape == (len(features["frame"]), 108)
        True
    """

    length: int = 15
    stride: int = 5
    patch: int = 32
    cells: int = 2
    time_cells: int = 3
    scales: int = 8
    side: int | None = None
    every: int = 1

    name = "dt"
    warp = True  # an option only where the camera's motion is removed
    place = ("frame", "x", "y", "scale")
    histograms = ("hog", "hof", "mbhx", "mbhy")

    def __post_init__(self) -> None:
        for name in (each.name for each in fields(DenseTrajectories)):
            if (value := getattr(self, name)) is None and name == "side":
                continue
            if not isinstance(value, int) or not 0 < value <= 512:
                raise InputError(f"{name} must be a whole number from 1 to 512, not {value!r}.")
        if self.patch < max(LANES, self.cells) or self.length < self.time_cells:
            raise InputError(
                f"patch must be at least {LANES} and cells; length at least time_cells."
            )
        if (self.side or self.patch) < self.patch or self.every > 5:
            raise InputError("side must be at least patch, and every at most 5.")

    @property
    def descriptors(self) -> dict[str, int]:
        grid = self.cells**2 * self.time_cells
        sizes = {name: grid * (BINS[name].stop - BINS[name].start) for name in self.histograms}
        return {"shape": 2 * self.length, **sizes}

    @property
    def span(self) -> int:
        """The frames from a trajectory's first point to its last."""
        return self.length * self.every

    @property
    def lag(self) -> float:
        return self.span / 2

    def stream(self, clip: Clip) -> Iterator[Rows]:
        return self.describe(self.steps(clip))

    def steps(self, clip: Clip) -> Iterator[Step]:
        """The tracker's output for each pair of frames."""
        return self.track(clip, None, clip.threads)

    def track(
        self, frames: Iterable[np.ndarray], camera: Camera | None, threads: int = 1
    ) -> Iterator[Step]:
        """Track through BGR frames, removing the motion that `camera` reports."""
        sampling = self.length, self.stride, self.patch, self.scales
        return track(frames, camera, *sampling, threads, self.side, self.every, self.warp)

    def describe(self, steps: Iterable[Step]) -> Iterator[Rows]:
        """Shape, HOG, HOF, MBHx and MBHy of the tracker's trajectories."""
        return describe(steps, self.length, self.patch, self.cells, self.time_cells)


@dataclass(frozen=True)
class ImprovedTrajectories(DenseTrajectories):
    """Improved dense trajectories (Wang and Schmid 2013), with the camera's motion removed.

    A homography between consecutive frames cancels the background's flow, and trajectories that
    only follow it are dropped. The options and columns are those of DenseTrajectories.

    Args:
        warp: false subtracts the camera's motion from the flow, which saves computing a second.

    Example:
        >>> ImprovedTrajectories(length=9).extract("wave.avi")["shape"].shape[1]
        18
    """

    warp: bool = True

    name = "idt"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.warp, bool):
            raise InputError(f"warp must be true or false, not {self.warp!r}.")

    def steps(self, clip: Clip) -> Iterator[Step]:
        boxes = Boxes(clip.boxes) if clip.boxes else None

        people: dict[int, np.ndarray] = {}

        def frames() -> Iterator[np.ndarray]:
            for t, frame in enumerate(clip):
                if boxes and t % self.every == 0:
                    zoom = shrinking(frame.shape, self.side)
                    people[t] = clip.to_prepared(boxes.of(clip.index)) / zoom
                yield frame

        def camera(t: int, score: np.ndarray, flow: np.ndarray) -> np.ndarray:
            # As in the original, the later frame's boxes mask the earlier frame's corners.
            return estimate_homography(score, flow, people.pop(t, ()))

        yield from self.track(frames(), camera, clip.threads)
        if boxes and clip.last is None:
            boxes.check_length(clip.decoded)
