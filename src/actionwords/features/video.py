"""Decoding: a video's frames, one at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from actionwords.errors import InputError


@contextmanager
def open_video(path: Path | str) -> Iterator[cv2.VideoCapture]:
    """A decoder on one thread that turns phone videos upright."""
    # Given a name, FFmpeg would read some as addresses or patterns.
    with open(path, "rb") as file:
        capture = cv2.VideoCapture(file, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])  # type: ignore[call-overload]
        try:
            capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
            yield capture
        finally:
            capture.release()


@dataclass(frozen=True)
class Preparation:
    """What happens to frames before extraction, whose thresholds are in pixels and frames.

    Attributes:
        crop: left, top, width and height, in pixels of the upright video.
        short_side: larger frames are shrunk to this, after the crop.
        max_fps: faster videos lose frames, chosen by timestamp.
    """

    crop: Sequence[int] | None = None
    short_side: int | None = None
    max_fps: float | None = None


@dataclass
class Clip:
    """A video, or a range of its frames. Iterating gives (h, w, 3) uint8 BGR frames.

    Attributes:
        boxes: a file of boxes around people, if there is one.
        first, last: frames of the file, counted from 0 and both included.
        step: of the prepared frames, only every step-th is given.
        index: the file's frame that was given last.
        decoded: frames of the file decoded so far.
        extent: width, height and length of what was given, known after iterating.
    """

    path: Path | str
    preparation: Preparation = Preparation()
    boxes: Path | str | None = None
    first: int = 0
    last: int | None = None
    step: int = 1

    def __post_init__(self) -> None:
        self.index = self.decoded = 0
        self.extent = (0.0, 0.0, 0.0)
        self._zoom = np.ones(2)
        self._size: list[int] = []

    def __iter__(self) -> Iterator[np.ndarray]:
        self.decoded = 0
        with open_video(self.path) as capture:
            end = None if self.last is None else self.last + 1
            wanted = islice(self._on_time(capture), self.first, end)
            for count, _ in enumerate(filter(None, wanted)):
                if count % self.step == 0:
                    self.index = self.decoded - 1
                    frame = self._prepare(capture.retrieve()[1])
                    yield frame
                self.extent = (frame.shape[1], frame.shape[0], (count + 1) / self.step)
        if not self.decoded:
            raise InputError(f"{self.path} cannot be decoded as a video. Replace or remove it.")

    def to_prepared(self, points: np.ndarray) -> np.ndarray:
        """Where points (..., 2) of the file's frames lie in the prepared ones."""
        return (points - (self.preparation.crop or (0, 0))[:2]) * self._zoom

    def _on_time(self, capture: cv2.VideoCapture) -> Iterator[bool]:
        """Decode each frame, and say whether the frame rate has room for it."""
        fps, limit = capture.get(cv2.CAP_PROP_FPS), self.preparation.max_fps
        time = due = -np.inf  # in frames at the limit
        while capture.grab():
            self.decoded += 1
            if limit is None or fps <= 1.01 * limit:
                yield True
                continue
            stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 * limit
            time = stamp if stamp > time else time + limit / fps  # some frames have no stamp
            yield (keep := time >= due - 0.25)
            if keep:
                due = (time if time > due + 1 else due) + 1

    def _prepare(self, frame: np.ndarray) -> np.ndarray:
        if self.preparation.crop:
            left, top, width, height = self.preparation.crop
            if left + width > frame.shape[1] or top + height > frame.shape[0]:
                raise InputError(
                    f"The crop {list(self.preparation.crop)} (left, top, width, height) does not "
                    f"fit {self.path}, which is {frame.shape[1]}x{frame.shape[0]}."
                )
            frame = frame[top : top + height, left : left + width]
        size = np.array(frame.shape[1::-1])
        if self.preparation.short_side and size.min() > self.preparation.short_side:
            shrunk = np.rint(size * self.preparation.short_side / size.min()).astype(int)
            self._zoom = shrunk / size
            size = shrunk
        self._size = self._size or size.tolist()  # some streams change size on the way
        return cv2.resize(frame, self._size, interpolation=cv2.INTER_AREA)
