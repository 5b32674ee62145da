"""The extractors of dense trajectories and of improved dense trajectories."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from actionwords.compiled.simd import LANES
from actionwords.errors import InputError
from actionwords.features.extractor import Extractor, Rows
from actionwords.features.idt.boxes import Boxes
from actionwords.features.idt.camera import estimate_homography
from actionwords.features.idt.describe import Describer
from actionwords.features.idt.histograms import BINS
from actionwords.features.idt.stillness import moving_part
from actionwords.features.idt.tracker import Camera, Step, shrinking, track
from actionwords.video.clip import Clip


@dataclass(frozen=True)
class DenseTrajectories(Extractor):
    """Dense trajectories (Wang et al. 2013), for a fixed camera.

    Points on a grid are tracked by dense optical flow, at several scales. Each trajectory has a
    `frame` (its last), `x`, `y` and `scale`, and by default the descriptors `shape` (30 values),
    `hog` (96), `hof` (108), `mbhx` and `mbhy` (96 each).

    Args:
        length: L, the number of frame-to-frame steps in a trajectory.
        stride: W, the distance in pixels between the points that are sampled.
        patch: N, the side in pixels of the patch that is described around each point.
        cells, time_cells: the patches along a trajectory are divided into a grid of cells x cells
        in space and time_cells in time, and each part gets its own histogram.
        scales: the greatest number of spatial scales.
        side: larger frames are tracked at this short side, and W and N then count its pixels.
        every: only one frame in this many is tracked, so that a step lasts this many frames.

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
        for name in (option.name for option in fields(DenseTrajectories)):
            if (value := getattr(self, name)) is None and name == "side":
                continue
            if not isinstance(value, int) or not 0 < value <= 512:
                raise InputError(
                    f"The trajectories' option `{name}` must be a whole number from 1 to 512, "
                    f"not {value!r}. Correct it in `feature_options`."
                )
        if self.patch < max(LANES, self.cells) or self.length < self.time_cells:
            raise InputError(
                f"The trajectories' patch must be at least {LANES} pixels wide. It is divided into "
                "`cells` parts along each side, so `patch` must be no smaller than `cells`. "
                "Likewise `length`, a trajectory's number of steps, must be no smaller than "
                "`time_cells`. Change these options in `feature_options`."
            )
        if (self.side or self.patch) < self.patch or self.every > 5:
            raise InputError(
                "The trajectories' option `side` (the frames' short side for tracking) must be at "
                "least `patch` (the side of the square that is described around a point). The "
                "option `every` (one frame in this many is tracked) must be at most 5. Change "
                "these options in `feature_options`."
            )

    @property
    def descriptors(self) -> dict[str, int]:
        """The number of values in each descriptor, by the descriptor's name."""
        grid = self.cells**2 * self.time_cells
        sizes = {name: grid * (BINS[name].stop - BINS[name].start) for name in self.histograms}
        return {"shape": 2 * self.length, **sizes}

    @property
    def span(self) -> int:
        """The number of frames from a trajectory's first point to its last."""
        return self.length * self.every

    @property
    def lag(self) -> float:
        """The number of frames by which the centre of a trajectory precedes its last frame."""
        return self.span / 2

    @property
    def frame_step(self) -> int:
        """Only one frame in this many is tracked, so no other frame is looked at."""
        return self.every if self._is_built_in else 1

    @property
    def _is_built_in(self) -> bool:
        """Whether this is not a plugin's subclass, for which our short cuts might be wrong."""
        return type(self).__module__ == __name__

    def frames_with_features(self, frames: Sequence[np.ndarray]) -> slice:
        """Leave out the frames at both ends of a piece of a recording in which nothing moves."""
        return moving_part(frames, self.span, self.every) if self._is_built_in else slice(0, None)

    def stream(self, clip: Clip) -> Iterator[Rows]:
        """Track a clip, and yield the described trajectories that end on each frame."""
        return self.describe(self.steps(clip))

    def steps(self, clip: Clip) -> Iterator[Step]:
        """Track a clip, and yield the tracker's output for each pair of consecutive frames."""
        return self.track(clip, None, clip.threads)

    def track(
        self,
        frames: Iterable[np.ndarray],
        camera: Camera | None,
        threads: int = 1,
        with_plain: bool = False,
    ) -> Iterator[Step]:
        """Track points through BGR frames, and yield the flow and finished tracks of each frame.

        `camera` is a function that estimates the camera's motion between two frames as a
        homography. That motion is removed from the flow. For a fixed camera, give None. With
        `with_plain`, each step's attribute `plain` is the step that a fixed camera would give.
        """
        sampling = self.length, self.stride, self.patch, self.scales
        return track(
            frames, camera, *sampling, threads, self.side, self.every, with_plain, self.warp
        )

    def describe(self, steps: Iterable[Step]) -> Iterator[Rows]:
        """Compute the shape, HOG, HOF, MBHx and MBHy descriptors of tracked trajectories."""
        describer = self._describer()
        for step in steps:
            yield from describer.add(step)
        yield from describer.finish()

    def _describer(self) -> Describer:
        return Describer(self.length, self.patch, self.cells, self.time_cells)


@dataclass(frozen=True)
class ImprovedTrajectories(DenseTrajectories):
    """Improved dense trajectories (Wang and Schmid 2013), with the camera's motion removed.

    A homography between consecutive frames cancels the background's flow, and trajectories that
    only follow it are dropped. The options and columns are those of DenseTrajectories.

    Args:
        warp: whether to compute the optical flow a second time, after undoing the camera's motion.
            If false, that motion is subtracted from the first flow, which is faster.

    Example:
        >>> ImprovedTrajectories(length=9).extract("wave.avi")["shape"].shape[1]
        18
    """

    warp: bool = True

    name = "idt"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.warp, bool):
            raise InputError(
                f"The trajectories' option `warp` must be true or false, not {self.warp!r}. "
                "Correct it in `feature_options`."
            )

    @property
    def companion(self) -> DenseTrajectories | None:
        """The extractor of plain dense trajectories that has the same options as this one."""
        options = {option.name: getattr(self, option.name) for option in fields(DenseTrajectories)}
        return DenseTrajectories(**options) if self._is_built_in else None

    def stream_with_companion(self, clip: Clip) -> Iterator[tuple[int, Rows]]:
        """Track a clip once, and yield both its improved and its plain dense trajectories.

        The two kinds share their image pyramids, their first optical flow and their points. Each
        batch of trajectories comes with a number: 0 for improved ones, and 1 for plain ones.
        """
        describers = self._describer(), self._describer()
        for step in self.steps(clip, with_plain=True):
            assert step.plain
            yield from ((0, rows) for rows in describers[0].add(step))
            yield from ((1, rows) for rows in describers[1].add(step.plain))
        for number, describer in enumerate(describers):
            yield from ((number, rows) for rows in describer.finish())

    def steps(self, clip: Clip, with_plain: bool = False) -> Iterator[Step]:
        """Track a clip, and yield each frame's optical flow and the trajectories that end on it.

        The camera's motion is removed from the flow. If the clip has bounding boxes around people,
        that motion is estimated outside those boxes. The method `track` explains `with_plain`.
        """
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

        yield from self.track(frames(), camera, clip.threads, with_plain)
        if boxes and clip.last is None:
            boxes.check_length(clip.decoded)
