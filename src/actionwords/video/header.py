"""What a video's file says about its length and frame rate, which is read without decoding it."""

from pathlib import Path
from typing import NamedTuple

from actionwords.video.container import naming_errors, open_container

STEADY_SLACK = 0.25  # seconds by which the number of frames may disagree with the stated length


class Header(NamedTuple):
    """The facts that a video's file states about itself.

    Attributes:
        rate: the frames per second, or 0 if the file states none.
        steady_seconds: the length of the video, if the stated number of frames fills that length at
            the stated rate. The recording then has no pauses. Otherwise the value is None.
    """

    rate: float
    has_audio: bool
    steady_seconds: float | None


def read_header(path: Path | str) -> Header:
    """Read the frame rate, the length and the presence of sound from the header of a video."""
    with naming_errors(path), open_container(path) as container:
        stream = max(container.streams.video, key=lambda stream: stream.frames)
        rate = float(stream.guessed_rate or 0)
        seconds = float((stream.duration or 0) * (stream.time_base or 0))
        is_steady = rate and stream.frames and abs(stream.frames / rate - seconds) <= STEADY_SLACK
        return Header(rate, bool(container.streams.audio), seconds if is_steady else None)
