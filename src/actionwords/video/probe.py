"""Decoding a whole video once, to measure its true size, frame rate, length and damage."""

import hashlib
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, takewhile
from pathlib import Path

import cv2
import numpy as np
from av.video import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.lib.stride_tricks import sliding_window_view

from actionwords.errors import InputError
from actionwords.video.clip import window
from actionwords.video.container import naming_errors
from actionwords.video.decoder import Decoder
from actionwords.video.display import Display
from actionwords.video.preparation import Preparation
from actionwords.video.timing import Timing

MOST_PREPARED_PIXELS = 2048 * 1152
MOST_HOURS = 4
# Headers are often a little wrong, so a video may be this much shorter than its header says.
SLACK_FRAMES, SLACK_SHARE = 5, 0.02
THUMBNAIL = 64, 48
#: A frame counts as a repeat if it changes by less than this share of the largest change nearby.
REPEAT = 0.1


@dataclass(frozen=True)
class Probe:
    """The properties of a video, as measured by decoding all of it.

    Attributes:
        size: the width and height in pixels of the video as it is displayed.
        rate: the frames per second, or None if neither the file nor the setting `fps` states them.
        decoded: the number of frames in the video.
        frames: the number of frames that are kept under the setting `max_fps`.
        repeats: how many consecutive frames show the same picture. It is 3 for a video that was
            filmed at 10 frames/s and saved at 30.
        pictures: a digest of the decoded pictures, which does not depend on the container format.
        plain: whether the video is the file's first stream, is undamaged, and is displayed exactly
            as it is stored, apart from a rotation.
        cut_off: a message if the file ends earlier than its header says, and otherwise "".
        damaged: a message if some frames cannot be read, and otherwise "".
        seconds: the length of the video in seconds by its timestamps, or 0 if it has none.
        mended: whether those timestamps jumped and were repaired.
        usual_rate: the frames per second in most of the video, or 0 if it has no timestamps.
        reordered: whether the file is an AVI file whose frames are stored out of order (B-frames).
    """

    size: Sequence[int]
    rate: float | None
    decoded: int
    frames: int
    repeats: int
    pictures: str
    plain: bool
    cut_off: str = ""
    damaged: str = ""
    seconds: float = 0
    mended: bool = False
    usual_rate: float = 0
    reordered: bool = False

    @property
    def faults(self) -> list[str]:
        """The messages that report that the video is cut off or damaged, if it is."""
        return [fault for fault in (self.cut_off, self.damaged) if fault]


def probe(path: Path | str, preparation: Preparation = Preparation(), threads: int = 1) -> Probe:
    """Decode a whole video and measure its properties. Raise InputError if it cannot be used."""
    with naming_errors(path):
        return Prober(path, preparation, threads).measured()


class Prober:
    """Measures a video's properties while it decodes the video. Iterating yields the frames.

    Creating it decodes only the first frame, and refuses a video that is too long or too large.

    Args:
        threads: the number of threads that may decode large frames.

    Attributes:
        decoder: the source of the frames. Unless the frames are to be used as they are stored, it
            drops every frame that is damaged in any way.
    """

    def __init__(self, path: Path | str, preparation: Preparation, threads: int = 1) -> None:
        self._path, self._preparation = path, preparation
        self.decoder = Decoder(path, not preparation.stored, threads)
        timing, frames = self.decoder.timing, iter(self.decoder)
        self._rate = timing.rate or preparation.fps
        if self._rate and timing.packets / self._rate > MOST_HOURS * 3600:
            raise InputError(
                f"{path} is longer than the limit of {MOST_HOURS} hours. Cut it into shorter files."
            )
        self._display = Display(self.decoder, head := next(frames), preparation.stored)
        check_size(path, self._display.size, preparation)
        self._frames = preparation.on_time(chain([head], frames), timing.rate)
        self._shrinker, self._pictures = VideoReformatter(), hashlib.sha256()
        self._thumbnail = np.zeros(THUMBNAIL[::-1])
        self._changes: list[float] = []
        self._kept, self._interlaced = 0, False

    def __iter__(self) -> Iterator[VideoFrame]:
        for frame, keep in self._frames:
            thumbnail = self._shrinker.reformat(
                frame, *THUMBNAIL, "gray16le", interpolation="AREA", threads=1
            ).to_ndarray()
            self._pictures.update(thumbnail.tobytes())
            before, self._thumbnail = self._thumbnail, thumbnail.astype(float)
            self._changes.append(cv2.norm(self._thumbnail, before))
            self._kept += keep
            self._interlaced |= frame.interlaced_frame
            yield frame

    def expected(self) -> Probe:
        """Estimate the properties from the file's packets, as if the video had no faults."""
        packets, rate = self.decoder.timing.packets, self._rate or 1
        kept = round(packets * min((self._preparation.max_fps or rate) / rate, 1))
        return self._described(self._rate, packets, kept)

    def measured(self) -> Probe:
        """Decode the frames that are left, and return the properties of the whole video."""
        deque(takewhile(lambda _: self.decoder.is_reliable, self), maxlen=0)
        if not self.decoder.is_reliable:
            return Prober(self._path, self._preparation).measured()
        path, display, timing, rate = self._path, self._display, self.decoder.timing, self._rate
        decoded, errors = len(self._changes), self.decoder.errors
        if decoded == 1 and timing.rate is None:
            raise InputError(
                f"{path} is one picture. To use numbered pictures as a video, give their folder."
            )
        if rate and self._interlaced and decoded < 0.6 * timing.packets:  # a packet for each field
            rate /= 2
        altered = self._interlaced or display.stretch != 1 or display.levels or display.mirrored
        lost = f"{errors:,} of its {timing.packets:,} frames cannot be read"
        return replace(
            self._described(rate, decoded, self._kept),
            repeats=_repeats(np.array(self._changes[1:])),
            pictures=self._pictures.hexdigest()[:16],
            plain=not (altered or timing.stream or errors or timing.mended),
            cut_off=_cut_off(path, timing),
            damaged=f"{path} is damaged: at least {lost}" if errors else "",
        )

    def _described(self, rate: float | None, decoded: int, kept: int) -> Probe:
        """Describe a video without faults that has this frame rate and these numbers of frames."""
        timing = self.decoder.timing
        return Probe(
            self._display.size,
            rate and round(rate, 2),
            decoded,
            kept,
            repeats=1,
            pictures="",
            plain=True,
            seconds=timing.seconds,
            mended=timing.mended,
            usual_rate=round(timing.usual_rate * (rate or 0) / (timing.rate or 1), 2),
            reordered=timing.reordered,
        )


def check_size(path: Path | str, displayed: Sequence[int], preparation: Preparation) -> None:
    """Raise an error if the crop does not fit a video, or its frames are too large to track."""
    window(path, displayed, preparation)
    width, height = preparation.size(displayed)
    if width * height > MOST_PREPARED_PIXELS:
        raise InputError(
            f"{path} would be tracked at {width}x{height}, above the limit of 2048x1152. "
            "Set a smaller short side with the setting `short_side`."
        )


def _cut_off(path: Path | str, timing: Timing) -> str:
    """Return a message if a video ends well before the length in its header, and otherwise ""."""
    slack = max(SLACK_FRAMES / (timing.rate or 25), SLACK_SHARE * timing.promised)
    if timing.promised - timing.seconds <= slack:
        return ""
    return f"{path} ends after {timing.seconds:.1f} of {timing.promised:.1f} seconds"


def _repeats(changes: np.ndarray) -> int:
    """Estimate how many times in a row a video shows each picture. Return 1 if that varies.

    Args:
        changes: (frames - 1,), the Euclidean distance between the thumbnails of consecutive frames.
    """
    if len(changes) < 12:
        return 1
    nearby = sliding_window_view(np.pad(changes, 5), 11).max(axis=1)
    gaps = np.diff(np.flatnonzero(changes > REPEAT * nearby))
    # A still scene changes only at key frames, which come further apart than this.
    if len(gaps) < 3 or not 1 < (usual := np.quantile(gaps, 0.25, method="lower")) <= 8:
        return 1
    return int(usual)
