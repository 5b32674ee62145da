"""The one decoder: from a file or a folder of pictures to FFmpeg's frames, through PyAV."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition
from av.video import VideoFrame, VideoStream

from actionwords.errors import InputError
from actionwords.features.pictures import numbered_pictures

MOST_PIXELS = 8192 * 4320  # 8K
#: An interval between frames that is this many times the median is a pause in the recording.
PAUSE = 10


@dataclass(frozen=True)
class Timing:
    """What a video's packets say, before any is decoded.

    Attributes:
        stream: the index of the moving picture among the file's streams.
        packets: how many of it are to be shown.
        rate: packets a second, pauses aside; None if the file states none.
        seconds, promised: how long the file lasts, and how long its header says that it does.
    """

    stream: int = 0
    packets: int = 0
    rate: float | None = None
    seconds: float = 0
    promised: float = 0


class Decoder:
    """Decodes on one thread, and reads on past damage.

    Args:
        strict: also count, and lose, the frames whose errors FFmpeg could conceal.

    Attributes:
        errors: the damaged packets or missing pictures that the last pass met.
        pixel_shape: a pixel's width over its height, known from the first frame on.
        start: likewise, the timestamp in seconds from which players count.
    """

    def __init__(self, path: Path | str, strict: bool = False) -> None:
        self.path, self._strict = path, strict
        self.errors, self.pixel_shape, self.start = 0, 1.0, 0.0

    @cached_property
    def timing(self) -> Timing:
        """Of the stream that has most packets, since a cover or a thumbnail may come first."""
        if os.path.isdir(self.path):
            return Timing(packets=len(numbered_pictures(self.path)))
        with _open(self.path) as container:
            return _timing(container)

    def __iter__(self) -> Iterator[VideoFrame]:
        self.errors, found = 0, False
        for frame in self._pictures() if os.path.isdir(self.path) else self._frames(self.path):
            found = True
            yield frame
        if not found:
            raise _undecodable(self.path)

    def _pictures(self) -> Iterator[VideoFrame]:
        pictures = numbered_pictures(self.path)
        steps = np.diff(np.array(list(pictures), float))
        if len(steps) and np.median(steps) == 1:  # other numbers may be times
            self.errors += int((steps - 1).sum())
        for picture in pictures.values():
            before = self.errors
            if frames := list(self._frames(picture)):
                yield frames[0]
            self.errors = before + (not frames)

    def _frames(self, path: Path | str) -> Iterator[VideoFrame]:
        with _open(path) as container:
            stream, *others = _moving(container)
            if others:
                stream = next(s for s in (stream, *others) if s.index == self.timing.stream)
            self.pixel_shape = float(stream.sample_aspect_ratio or 1)
            self.start = (container.start_time or 0) / av.time_base
            stream.codec_context.thread_count = 1
            stream.codec_context.options = {"max_pixels": str(MOST_PIXELS)} | (
                {"err_detect": "crccheck+explode"} if self._strict else {}
            )
            # A recording may begin before a key frame, and end within a packet: neither is damage.
            keys, damaged = 0, False
            for packet in _packets(container, stream):
                self.errors += damaged
                keys += packet.is_keyframe
                try:
                    frames = stream.decode(packet)
                    damaged = any(frame.is_corrupt for frame in frames)
                except av.FFmpegError:
                    frames, damaged = [], True
                damaged = damaged and keys > 0
                yield from frames
            with suppress(av.FFmpegError):
                for frame in stream.decode(None):
                    frame.time_base = stream.time_base
                    yield frame


def declared_seconds(path: Path | str) -> float:
    """How long a file's header says that it lasts; or else how long it does."""
    with _open(path) as container:
        return (container.duration or 0) / av.time_base or _timing(container).seconds


@contextmanager
def _open(path: Path | str) -> Iterator[InputContainer]:
    # FFmpeg gets no name, which it might take for an address or a pattern, and opens nothing else.
    with open(path, "rb") as named, open(named.fileno(), "rb", closefd=False) as file:
        try:
            container = av.open(
                file, "r", metadata_errors="ignore", container_options={"protocol_whitelist": ""}
            )
        except (av.FFmpegError, OSError):
            raise _undecodable(path) from None
        with container:
            if not (streams := _moving(container)):
                raise _undecodable(path)
            if any(stream.width * stream.height > MOST_PIXELS for stream in streams):
                raise InputError(f"{path} is larger than the limit of 8K. Shrink it.")
            if container.format.name == "tiff_pipe":
                _refuse_stack(path)
            yield container


def _moving(container: InputContainer) -> list[VideoStream]:
    return [
        stream
        for stream in container.streams.video
        if stream.codec_context and not stream.disposition & Disposition.attached_pic
    ]


def _packets(container: InputContainer, *streams: VideoStream) -> Iterator[av.Packet]:
    """Up to the end, or to where the container breaks off."""
    with suppress(av.FFmpegError, IndexError):  # PyAV's, if a stream appears after the header
        yield from (packet for packet in container.demux(*streams) if packet.size)


def _timing(container: InputContainer) -> Timing:
    times: dict[int, list[float]] = {stream.index: [] for stream in _moving(container)}
    ends: dict[int, float] = {}
    hidden: Counter[int] = Counter()
    for packet in _packets(container):
        index, unit = packet.stream.index, float(packet.time_base or 0)
        if index in times:
            times[index].append(np.nan if packet.dts is None else packet.dts * unit)
        if packet.is_discard:  # trimmed away
            hidden[index] += 1
            continue
        end = (max(packet.pts or 0, packet.dts or 0) + (packet.duration or 0)) * unit
        ends[index] = max(end, ends.get(index, 0))
    stream = max(_moving(container), key=lambda each: len(times[each.index]))
    index, format, stamps = stream.index, container.format, times[stream.index]
    packets = len(stamps) - hidden[index]

    if Flags.no_timestamps in Flags(format.flags) or format.name.endswith("_pipe"):
        stated = stream.codec_context.framerate  # the container's 25 is FFmpeg's guess
        return Timing(index, packets, float(stated) if stated else None)
    intervals = np.diff(stamps)
    intervals = intervals[intervals > 0]
    rate = None
    if len(intervals):
        rate = float(1 / intervals[intervals < PAUSE * np.median(intervals)].mean())

    start = (container.start_time or 0) / av.time_base
    promised, end = (container.duration or 0) / av.time_base, max(ends.values(), default=0)
    if Flags.ts_discont in Flags(format.flags):  # a broadcast stream promises no length
        promised = 0
    elif format.name == "avi" and stream.average_rate:  # FFmpeg fits its duration to the size
        promised, end = float(stream.frames / stream.average_rate), ends.get(index, 0)
    elif promised > start and "mp4" not in format.name:  # some count from zero
        promised -= start
    return Timing(index, packets, rate, end - start, promised)


def _refuse_stack(path: Path | str) -> None:
    """FFmpeg would read its first page alone."""
    from PIL import Image

    with Image.open(path) as image:
        if getattr(image, "is_animated", False):
            raise InputError(
                f"{path} is a TIFF stack, which cannot be read. Save it as a video, or as a "
                "folder of numbered pictures (in ImageJ: Save As, Image Sequence)."
            )


def _undecodable(path: Path | str) -> InputError:
    return InputError(f"{path} cannot be decoded as a video. Replace or remove it.")
