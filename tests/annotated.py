"""What the tests of the annotation tools' formats share."""

from fractions import Fraction

import av
import numpy as np
from helpers import list_own

from actionwords.datasets.source import Source


def blank_video(path, seconds=20, times=None, codec="ffv1"):
    """Write a tiny video with a frame each second, or at each of the given times."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=1, width=16, height=16)
        if times is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        for index, time in enumerate(range(seconds) if times is None else times):
            frame = av.VideoFrame.from_ndarray(np.full((16, 16), index % 256, np.uint8), "gray")
            frame.time_base = Fraction(1) if times is None else Fraction(1, 1000)
            frame.pts = round(time / frame.time_base)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def read(first, *others, format="mixed", **settings):
    """Read annotation files or folders together, and give their recordings."""
    more_paths = list(map(str, others))
    return list_own(Source(format, str(first), more_paths=more_paths, recordings=True, **settings))


def bouts(*paths, **settings):
    """Give each recording's labels, starts and ends, by the recording's id."""
    return {video.id: spans(video) for video in read(*paths, **settings)}


def spans(video):
    return [tuple(bout[:3]) for bout in video.bouts]
