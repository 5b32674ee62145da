"""Clips, which give an extractor a video's frames after cropping, resizing and resampling."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from av.video import VideoFrame

from actionwords.errors import InputError
from actionwords.video.container import naming_errors
from actionwords.video.decoder import Decoder
from actionwords.video.display import Display, deinterlaced, resize
from actionwords.video.preparation import Preparation

ASSUMED_RATE = 25  # frames a second for a video that states no rate; used only to compute times


@dataclass
class Clip:
    """A video, or a range of its frames. Iterating yields (h, w, 3) uint8 BGR frames.

    Attributes:
        path: a video file, or a folder of numbered pictures.
        preparation: how the frames are cropped, resized and resampled.
        boxes: a file of bounding boxes around people, if there is one.
        first, last: the range of the file's frames to use, counted from 0 and both included.
        step: only one in this many of the prepared frames is yielded.
        threads: the number of threads that an extractor may use. It does not affect the features.
        span: a start and an end in seconds. If given, only the frames in that time are yielded.
        needed_steps: only the yielded frames whose number is a multiple of one of these steps are
            converted to pictures. In place of any other frame, the picture before it is repeated.
        decoder: the source of the decoded frames, if the caller needs a special one.
        index: the number, in the file, of the frame that was yielded last.
        time: the time of that frame in the file, in seconds.
        decoded: the number of the file's frames that have been decoded so far.
        extent: the width, height and number of the yielded frames, known after iterating.

    Example:
        >>> [frame.shape for frame in Clip("wave.avi", Preparation(short_side=36), last=1)]
        [(36, 48, 3), (36, 48, 3)]
    """

    path: Path | str
    preparation: Preparation = Preparation()
    boxes: Path | str | None = None
    first: int = 0
    last: int | None = None
    step: int = 1
    threads: int = 1
    span: Sequence[float] = ()
    needed_steps: Collection[int] = (1,)
    decoder: Decoder | None = None

    def __post_init__(self) -> None:
        self.index = self.decoded = 0
        self.time, self.extent = 0.0, (0.0, 0.0, 0.0)
        self._zoom = np.ones(2)

    def __iter__(self) -> Iterator[np.ndarray]:
        with naming_errors(self.path):
            yield from self._prepared_frames()

    def _prepared_frames(self) -> Iterator[np.ndarray]:
        preparation, decoder = self.preparation, self.decoder or Decoder(self.path)
        frames, self.time = iter(decoder), 0.0
        display = Display(decoder, head := next(frames), preparation.stored)
        prepare = self.frame_preparer(display)

        frames = chain([head], frames)
        rate = decoder.timing.rate if preparation.max_fps else None  # costs a pass over the file
        timed = preparation.on_time(frames if preparation.stored else deinterlaced(frames), rate)
        end, count = None if self.last is None else self.last + 1, 0
        for index, (frame, keep) in islice(enumerate(timed), self.first, end):
            self.decoded, stamp = index + 1, (frame.time or 0) - decoder.start
            if index and stamp <= self.time:  # some frames have no stamp
                stamp = self.time + 1 / (decoder.timing.rate or preparation.fps or ASSUMED_RATE)
            self.time = max(stamp, 0)
            if self.span and self.time >= self.span[1]:
                return
            if keep and not (self.span and self.time < self.span[0]):
                if count % self.step == 0:
                    self.index, number = index, count // self.step
                    if any(number % needed_step == 0 for needed_step in self.needed_steps):
                        picture = prepare(frame)
                    yield picture
                count += 1
                self.extent = (*self.extent[:2], count / self.step)

    def frame_preparer(self, display: Display) -> Callable[[VideoFrame], Any]:
        """Make the function that converts, crops and resizes a decoded frame."""
        prepare, size = self.picture_preparer(display.size), self.preparation.size(display.size)
        if self.preparation.crop:
            return lambda frame: prepare(display(frame))
        return lambda frame: display.resized(frame, size)

    def picture_preparer(self, displayed: Sequence[int]) -> Callable[[np.ndarray], np.ndarray]:
        """Make the function that crops and resizes a picture of the `displayed` size."""
        left, top, width, height = window(self.path, displayed, self.preparation)
        size = self.preparation.size(displayed)
        self._zoom, self.extent = np.divide(size, (width, height)), (*size, 0.0)
        return lambda picture: resize(picture[top : top + height, left : left + width], size)

    def to_prepared(self, points: np.ndarray) -> np.ndarray:
        """Convert points, (..., 2), from displayed pixels to pixels of the prepared frames."""
        return (points - (self.preparation.crop or (0, 0))[:2]) * self._zoom


class RegionFrames(list[np.ndarray]):
    """The prepared pictures of several regions of one frame."""

    @property
    def nbytes(self) -> int:
        """The memory that the pictures take together, in bytes."""
        return sum(picture.nbytes for picture in self)


class JointClip(Clip):
    """Several clips of one video that are decoded together. Iterating yields `RegionFrames`.

    Args:
        clips: they must differ only in the crop and the size of their frames. The `extent` of each
            is known once this clip has been iterated to its end.
    """

    def __init__(self, clips: Sequence[Clip]) -> None:
        super().__init__(**{field.name: getattr(clips[0], field.name) for field in fields(Clip)})
        self._clips = clips

    def __iter__(self) -> Iterator[np.ndarray]:
        yield from super().__iter__()
        for clip in self._clips:
            clip.extent = (*clip.extent[:2], self.extent[2])

    def frame_preparer(self, display: Display) -> Callable[[VideoFrame], Any]:
        """Make the function that cuts a decoded frame into the pictures of all clips."""
        preparers = [clip.frame_preparer(display) for clip in self._clips]
        return lambda frame: RegionFrames(prepare(frame) for prepare in preparers)


def window(path: Path | str, displayed: Sequence[int], preparation: Preparation) -> Sequence[int]:
    """Return the crop of a video as (left, top, width, height), and check that it fits.

    Without a crop, the window is the whole displayed frame.
    """
    left, top, width, height = crop = preparation.crop or (0, 0, *displayed)
    if left + width > displayed[0] or top + height > displayed[1]:
        raise InputError(
            f"The crop {list(crop)} (left, top, width, height) does not fit {path}, which is "
            f"{displayed[0]}x{displayed[1]}. Choose a crop that lies inside the picture."
        )
    return crop
