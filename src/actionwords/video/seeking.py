"""Reading single frames from anywhere in a long video, without decoding all that comes before."""

import os
from collections.abc import Sequence
from contextlib import suppress

import av
import numpy as np

from actionwords.video.clip import Clip, window
from actionwords.video.decoder import UNSPECIFIED, Decoder, open_container
from actionwords.video.display import Display, resize
from actionwords.video.preparation import Preparation


def frames_at(path: str, preparation: Preparation, times: Sequence[float]) -> list[np.ndarray]:
    """Decode the first frame at or after each of some ascending times, to show it to a person.

    A video in which FFmpeg cannot seek reliably is decoded from its start. Frames that are found by
    seeking are not deinterlaced.

    Returns:
        BGR frames, each (height, width, 3). A time after the last frame gets none.
    """
    decoder = Decoder(path)
    if not os.path.isdir(path) and decoder.timing.rate and not decoder.timing.mended:
        with suppress(av.FFmpegError, LookupError):
            return _by_seeking(decoder, preparation, times)
    return _by_decoding(Clip(path, preparation), times)


def _by_decoding(clip: Clip, times: Sequence[float]) -> list[np.ndarray]:
    frames: list[np.ndarray] = []
    for frame in clip:
        frames += [frame for time in times[len(frames) :] if clip.time >= time]
        if len(frames) == len(times):
            break
    return frames


def _by_seeking(
    decoder: Decoder, preparation: Preparation, times: Sequence[float]
) -> list[np.ndarray]:
    """Seek to the key frame before each time and decode from there, or raise LookupError."""
    display, frames = Display(decoder, next(iter(decoder)), preparation.stored), []
    left, top, width, height = window(decoder.path, display.size, preparation)
    with open_container(decoder.path) as container:
        stream = next(s for s in container.streams.video if s.index == decoder.timing.stream)
        for time in np.add(times, decoder.start):
            container.seek(int(time / (stream.time_base or 1)), stream=stream)
            for count, frame in enumerate(container.decode(stream)):
                if frame.time is None or (not count and frame.time > time):
                    raise LookupError  # the seek went too far, as it does in MPEG-TS
                if frame.time >= time:
                    frame.color_trc = frame.color_primaries = UNSPECIFIED
                    picture = display(frame)[top : top + height, left : left + width]
                    frames.append(resize(picture, preparation.size(display.size)))
                    break
    return frames
