"""Measuring a video's length and frame rate from its packets, without decoding them."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags

from actionwords.video.container import (
    clock_may_jump,
    is_reordered_avi,
    moving_streams,
    open_container,
    read_packets,
)
from actionwords.video.timestamps import StreamClock

#: An interval between frames that is this many times the median is a pause in the recording.
PAUSE = 10


@dataclass(frozen=True)
class Timing:
    """The length and frame rate of a video, read from its packets without decoding them.

    Attributes:
        stream: the index of the video stream among the file's streams.
        packets: the number of that stream's packets that are meant to be shown.
        rate: the number of packets a second, not counting pauses, or None if the file states none.
        seconds: how long the file really lasts, in seconds.
        promised: how long the file's header says that it lasts, in seconds.
        mended: whether the timestamps jumped and were repaired, as in two joined MPEG-TS files.
        usual_rate: frames per second, as 1 / the median time between frames, after averaging those
            times in fives. Unlike `rate`, it is not lowered by a short part with fewer frames a
            second.
        reordered: whether the file is an AVI file whose frames are stored out of order (B-frames).
    """

    stream: int = 0
    packets: int = 0
    rate: float | None = None
    seconds: float = 0
    promised: float = 0
    mended: bool = False
    usual_rate: float = 0
    reordered: bool = False


def declared_seconds(path: Path | str) -> float:
    """Return a video's length in seconds, from its header if the header can be trusted."""
    with open_container(path) as container:
        declared = (container.duration or 0) / av.time_base
        if declared and not clock_may_jump(container):
            return declared
        timing = read_timing(container)
        return declared if declared and not timing.mended else timing.seconds


def read_timing(container: InputContainer) -> Timing:
    """Measure a file's length in seconds and its frames per second by reading all its packets."""
    times: dict[int, list[float]] = {stream.index: [] for stream in moving_streams(container)}
    ends: dict[int, float] = {}
    hidden: Counter[int] = Counter()
    clocks: dict[int, StreamClock] = defaultdict(StreamClock)
    for packet in read_packets(container, clocks=clocks):
        index, unit = packet.stream.index, float(packet.time_base or 0)
        if index in times:
            times[index].append(np.nan if packet.dts is None else packet.dts * unit)
        if packet.is_discard:  # trimmed away
            hidden[index] += 1
            continue
        end = (max(packet.pts or 0, packet.dts or 0) + (packet.duration or 0)) * unit
        ends[index] = max(end, ends.get(index, 0))
    stream = max(moving_streams(container), key=lambda stream: len(times[stream.index]))
    index, format, stamps = stream.index, container.format, times[stream.index]
    packets = len(stamps) - hidden[index]

    if Flags.no_timestamps in Flags(format.flags) or format.name.endswith("_pipe"):
        stated = stream.codec_context.framerate  # the container's 25 is FFmpeg's guess
        return Timing(index, packets, float(stated) if stated else None)
    intervals = np.diff(stamps)
    intervals = intervals[intervals > 0]
    rate, usual_rate = None, 0.0
    if len(intervals):
        rate = float(1 / intervals[intervals < PAUSE * np.median(intervals)].mean())
        # Means over five frames, since single intervals may alternate between short and long.
        usual_rate = float(1 / np.median(np.convolve(intervals, np.full(5, 0.2), "valid")))

    start = (container.start_time or 0) / av.time_base
    promised, end = (container.duration or 0) / av.time_base, max(ends.values(), default=0)
    if clock_may_jump(container):  # a broadcast stream promises no length
        promised = 0
        if clocks[index].jumped:  # a stream that begins after the jump cannot be mended
            end = ends.get(index, 0)
    elif format.name == "avi" and stream.average_rate:  # FFmpeg fits its duration to the size
        promised, end = float(stream.frames / stream.average_rate), ends.get(index, 0)
    elif promised > start and "mp4" not in format.name:  # some count from zero
        promised -= start
    mended, reordered = clocks[index].jumped, is_reordered_avi(container, stream)
    return Timing(index, packets, rate, end - start, promised, mended, usual_rate, reordered)
