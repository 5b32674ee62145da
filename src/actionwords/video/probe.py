"""Decoding a whole video once, to measure its true size, frame rate, length and damage."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.lib.stride_tricks import sliding_window_view

from actionwords.errors import InputError
from actionwords.video.clip import window
from actionwords.video.decoder import Decoder, Timing, naming_errors
from actionwords.video.display import Display
from actionwords.video.preparation import Preparation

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

    @property
    def faults(self) -> list[str]:
        """The messages that report that the video is cut off or damaged, if it is."""
        return [fault for fault in (self.cut_off, self.damaged) if fault]


def probe(path: Path | str, preparation: Preparation = Preparation()) -> Probe:
    """Decode a whole video and measure its properties. Raise InputError if it cannot be used."""
    with naming_errors(path):
        return _probe(path, preparation)


def _probe(path: Path | str, preparation: Preparation) -> Probe:
    decoder = Decoder(path, strict=not preparation.stored)
    timing, frames = decoder.timing, iter(decoder)
    rate = timing.rate or preparation.fps
    if rate and timing.packets / rate > MOST_HOURS * 3600:
        raise InputError(
            f"{path} is longer than the limit of {MOST_HOURS} hours. Cut it into shorter files."
        )
    display = Display(decoder, head := next(frames), preparation.stored)
    check_size(path, display.size, preparation)

    shrink, pictures = VideoReformatter(), hashlib.sha256()
    changes, before, kept, interlaced = [], np.zeros(THUMBNAIL[::-1]), 0, False
    for frame, keep in preparation.on_time(chain([head], frames), timing.rate):
        small = shrink.reformat(frame, *THUMBNAIL, "gray16le", interpolation="AREA", threads=1)
        pictures.update((thumbnail := small.to_ndarray()).tobytes())
        changes.append(np.square(thumbnail - before).mean())
        before, kept = thumbnail.astype(float), kept + keep
        interlaced |= frame.interlaced_frame
    if len(changes) == 1 and timing.rate is None:
        raise InputError(
            f"{path} is one picture. To use numbered pictures as a video, give their folder."
        )
    if rate and interlaced and len(changes) < 0.6 * timing.packets:  # a packet for each field
        rate /= 2
    altered = interlaced or display.stretch != 1 or display.levels or display.mirrored
    lost = f"{decoder.errors:,} of its {timing.packets:,} frames cannot be read"
    return Probe(
        display.size,
        rate and round(rate, 2),
        len(changes),
        kept,
        _repeats(np.sqrt(changes[1:])),
        pictures.hexdigest()[:16],
        not (altered or timing.stream or decoder.errors or timing.mended),
        _cut_off(path, timing),
        f"{path} is damaged: at least {lost}" if decoder.errors else "",
        timing.seconds,
        timing.mended,
        round(timing.usual_rate * (rate or 0) / (timing.rate or 1), 2),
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
        changes: (frames - 1,), the root mean square difference between the pixels of consecutive
            frames' thumbnails.
    """
    if len(changes) < 12:
        return 1
    nearby = sliding_window_view(np.pad(changes, 5), 11).max(axis=1)
    gaps = np.diff(np.flatnonzero(changes > REPEAT * nearby))
    # A still scene changes only at key frames, which come further apart than this.
    if len(gaps) < 3 or not 1 < (usual := np.quantile(gaps, 0.25, method="lower")) <= 8:
        return 1
    return int(usual)
