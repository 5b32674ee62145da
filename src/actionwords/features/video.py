"""A video's frames as an extractor sees them: displayed, cropped, resized and resampled."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from av.video import VideoFrame

from actionwords.errors import InputError
from actionwords.features.decoder import Decoder
from actionwords.features.display import Display, deinterlaced, resize


@dataclass(frozen=True)
class Preparation:
    """What happens to frames before extraction, whose thresholds are in pixels and frames.

    Attributes:
        crop: left, top, width and height, in pixels of the video as it is displayed.
        short_side: frames with a longer short side are shrunk to this, after the crop.
        max_fps: faster videos lose frames, chosen by timestamp.
        min_side: frames with a shorter short side are enlarged to this.
        fps: the frame rate of videos that state none, such as folders of pictures.
        stored: use the stored pixels, without deinterlacing, making them square or stretching
            their range, as the papers did with the public data sets.
    """

    crop: Sequence[int] | None = None
    short_side: int | None = None
    max_fps: float | None = None
    min_side: int | None = None
    fps: float | None = None
    stored: bool = False

    def size(self, displayed: Sequence[int]) -> tuple[int, int]:
        """The width and height to which it brings a video of a displayed width and height."""
        size = np.array(self.crop[2:] if self.crop else displayed)
        side = np.clip(size.min(), self.min_side, self.short_side or np.inf)
        width, height = np.rint(size * side / size.min()).astype(int).tolist()
        return width, height

    def drops_frames(self, rate: float | None) -> bool:
        """Whether a video of this many frames a second loses some."""
        return bool(rate and self.max_fps and rate > 1.01 * self.max_fps)

    def needed_for(self, displayed: Sequence[int], rate: float | None) -> dict[str, Any]:
        """Those of its arguments that change a video of a displayed size and a frame rate."""
        needed: dict[str, Any] = {"crop": self.crop, "stored": self.stored}
        if (size := self.size(displayed)) != Preparation(self.crop).size(displayed):
            needed |= {"short_side": min(size), "min_side": min(size)}
        if self.drops_frames(rate):
            needed |= {"max_fps": self.max_fps, "fps": self.fps}
        return {name: value for name, value in needed.items() if value}

    def on_time(
        self, frames: Iterable[VideoFrame], rate: float | None
    ) -> Iterator[tuple[VideoFrame, bool]]:
        """Each frame, and whether `max_fps` has room for it."""
        stamped, rate, limit = bool(rate), rate or self.fps, self.max_fps
        if not (rate and limit and self.drops_frames(rate)):
            yield from ((frame, True) for frame in frames)
            return
        time = due = -np.inf  # in frames at the limit
        for frame in frames:
            stamp = (frame.time or 0) * limit * stamped
            time = stamp if stamp > time else time + limit / rate  # some frames have no stamp
            yield frame, (keep := time >= due - 0.25)
            if keep:
                due = (time if time > due + 1 else due) + 1


@dataclass
class Clip:
    """A video, or a range of its frames. Iterating gives (h, w, 3) uint8 BGR frames.

    Attributes:
        path: a file, or a folder of numbered pictures.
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

    def __iter__(self) -> Iterator[np.ndarray]:
        preparation, decoder = self.preparation, Decoder(self.path)
        frames = iter(decoder)
        display = Display(decoder, head := next(frames), preparation.stored)
        left, top, width, height = window(self.path, display.size, preparation)
        size = preparation.size(display.size)
        self._zoom = np.divide(size, (width, height))

        frames = chain([head], frames)
        rate = decoder.timing.rate if preparation.max_fps else None  # it takes a pass of its own
        timed = preparation.on_time(frames if preparation.stored else deinterlaced(frames), rate)
        end, count = None if self.last is None else self.last + 1, 0
        for index, (frame, keep) in islice(enumerate(timed), self.first, end):
            self.decoded = index + 1
            if keep:
                if count % self.step == 0:
                    self.index = index
                    yield resize(display(frame)[top : top + height, left : left + width], size)
                count += 1
                self.extent = (*size, count / self.step)

    def to_prepared(self, points: np.ndarray) -> np.ndarray:
        """Where points (..., 2) of the displayed frames lie in the prepared ones."""
        return (points - (self.preparation.crop or (0, 0))[:2]) * self._zoom


def window(path: Path | str, displayed: Sequence[int], preparation: Preparation) -> Sequence[int]:
    """The left, top, width and height of what is used of a video's displayed frames."""
    left, top, width, height = crop = preparation.crop or (0, 0, *displayed)
    if left + width > displayed[0] or top + height > displayed[1]:
        raise InputError(
            f"The crop {list(crop)} (left, top, width, height) does not fit {path}, which is "
            f"{displayed[0]}x{displayed[1]}."
        )
    return crop
