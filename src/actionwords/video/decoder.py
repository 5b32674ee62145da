"""Decoding a video file, or a folder of pictures, into FFmpeg's frames with PyAV."""

import os
from collections import Counter, defaultdict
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
from actionwords.video.pictures import numbered_pictures
from actionwords.video.timestamps import StreamClock

MOST_PIXELS = 8192 * 4320  # 8K
#: An interval between frames that is this many times the median is a pause in the recording.
PAUSE = 10
#: A video with fewer pixels in a frame, and also fewer bits a second, is decoded on one thread.
#: Sharing out its frames would cost more than it saves.
FEWEST_THREADED_PIXELS, FEWEST_THREADED_BITS = 800 * 600, 800_000
UNSPECIFIED = 2  # FFmpeg's value for a colour tag that says nothing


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


class Decoder:
    """Decodes the frames of a video, and continues past damaged parts.

    Args:
        strict: whether to drop, and count as errors, even frames whose damage FFmpeg could conceal.
        threads: the number of threads for a large video. See `is_reliable`.

    Attributes:
        faultless: whether FFmpeg has decoded every packet so far without any complaint.
        errors: the number of damaged packets or missing pictures in the latest pass over the video.
        pixel_shape: a pixel's width divided by its height. It is known after the first frame.
        start: the timestamp, in seconds, that players show as zero. It is known after the first
            frame.
    """

    def __init__(self, path: Path | str, strict: bool = False, threads: int = 1) -> None:
        self.path, self._strict, self._threads = path, strict, threads
        self.errors, self.faultless, self.pixel_shape, self.start = 0, True, 1.0, 0.0

    @cached_property
    def timing(self) -> Timing:
        """The length in seconds and the frames per second of the file's main video stream.

        The main stream is the one with the most packets, because a cover picture may come first.
        """
        if os.path.isdir(self.path):
            return Timing(packets=len(numbered_pictures(self.path)))
        with open_container(self.path) as container:
            return _timing(container)

    @property
    def is_reliable(self) -> bool:
        """Whether the frames and errors so far are certainly those that one thread would give."""
        return self.faultless or self._threads == 1

    def __iter__(self) -> Iterator[VideoFrame]:
        self.errors, has_frames = 0, False
        for frame in self._pictures() if os.path.isdir(self.path) else self._frames(self.path):
            has_frames = True
            # We convert no colour by these tags, and PyAV 17 refuses frames with unusual ones.
            frame.color_trc = frame.color_primaries = UNSPECIFIED
            yield frame
        if not has_frames:
            raise _undecodable(self.path)

    def _pictures(self) -> Iterator[VideoFrame]:
        """Decode a folder's numbered pictures, and count missing or unreadable ones as errors."""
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
        """Decode the frames of one file, and count its damaged packets as errors."""
        with open_container(path) as container:
            stream, *others = _moving(container)
            if others:
                stream = next(s for s in (stream, *others) if s.index == self.timing.stream)
            self.pixel_shape = float(stream.sample_aspect_ratio or 1)
            self.start = (container.start_time or 0) / av.time_base
            is_large = stream.width * stream.height >= FEWEST_THREADED_PIXELS
            is_large |= (container.bit_rate or 0) >= FEWEST_THREADED_BITS
            stream.codec_context.thread_count = self._threads if is_large else 1
            stream.codec_context.thread_type = "FRAME"
            # Without bitexact, MPEG-4's pixels depend on the processor and on FFmpeg's version.
            options = {"max_pixels": str(MOST_PIXELS), "flags": "+bitexact"}
            if self._strict:
                options["err_detect"] = "crccheck+explode"
            stream.codec_context.options = options
            reordered = _is_reordered_avi(container, stream)
            for frame in self._decode(container, stream):
                if reordered:  # as FFmpeg's own programs do
                    frame.pts = frame.dts
                yield frame

    def _decode(self, container: InputContainer, stream: VideoStream) -> Iterator[VideoFrame]:
        """Decode all packets of a stream, and then the frames that the codec still holds back."""
        # A recording may begin before a key frame, and end within a packet: neither is damage.
        keys, damaged, awaited = 0, False, 0
        for packet in read_packets(container, stream):
            self.errors += damaged and keys > 0
            keys += packet.is_keyframe
            frames, damaged = self._decode_packet(stream, packet)
            awaited += (not packet.is_discard) - len(frames)
            yield from frames
        frames, _ = self._decode_packet(stream, None)
        # With threads, the last packets are decoded only now, and PyAV hides an error among them.
        self.faultless &= stream.codec_context.thread_count == 1 or len(frames) == awaited
        for frame in frames:
            frame.time_base = stream.time_base
            yield frame

    def _decode_packet(
        self, stream: VideoStream, packet: av.Packet | None
    ) -> tuple[list[VideoFrame], bool]:
        """Return the frames that a packet completes, and whether FFmpeg found any damage."""
        try:
            frames = stream.decode(packet)
            damaged = any(frame.is_corrupt for frame in frames)
        except av.FFmpegError:
            frames, damaged = [], True
        self.faultless &= not damaged
        return frames, damaged


def declared_seconds(path: Path | str) -> float:
    """Return a video's length in seconds, from its header if the header can be trusted."""
    with open_container(path) as container:
        declared = (container.duration or 0) / av.time_base
        if declared and not _may_jump(container):
            return declared
        timing = _timing(container)
        return declared if declared and not timing.mended else timing.seconds


@contextmanager
def naming_errors(path: Path | str) -> Iterator[None]:
    """Turn FFmpeg's errors, which name no file, into an error that names the video."""
    try:
        yield
    except av.FFmpegError as error:
        raise InputError(
            f"The frames of {path} cannot be converted to pictures (FFmpeg says: "
            f"{error.strerror}). It may use an unusual colour space. Export it again as an "
            "ordinary video, such as H.264, or remove it."
        ) from None


@contextmanager
def open_container(path: Path | str) -> Iterator[InputContainer]:
    """Open a file with PyAV; refuse it if it is unreadable, has no video or has huge frames."""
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
                raise InputError(
                    f"{path} has frames larger than the limit of 8K. Export it at a smaller size."
                )
            if container.format.name == "tiff_pipe":
                _refuse_stack(path)
            yield container


def _moving(container: InputContainer) -> list[VideoStream]:
    """List a file's video streams that can be decoded, leaving out cover pictures."""
    return [
        stream
        for stream in container.streams.video
        if stream.codec_context and not stream.disposition & Disposition.attached_pic
    ]


def _may_jump(container: InputContainer) -> bool:
    """Tell whether a video file's format, such as MPEG-TS, allows its timestamps to jump."""
    return Flags.ts_discont in Flags(container.format.flags)


def _is_reordered_avi(container: InputContainer, stream: VideoStream) -> bool:
    """Tell whether a stream has B-frames in an AVI file, which stores no times for showing them.

    FFmpeg's guesses of those times (pts) are out of order. The times of decoding (dts) are right.
    """
    return container.format.name == "avi" and bool(stream.codec_context.has_b_frames)


def read_packets(
    container: InputContainer, *streams: VideoStream, clocks: dict[int, StreamClock] | None = None
) -> Iterator[av.Packet]:
    """Yield a video file's compressed packets up to its end, or up to where it is cut off.

    Timestamps that jump are repaired, in the formats that allow such jumps.

    Args:
        streams: the streams to read; all by default.
        clocks: a defaultdict in which the caller can later look up each stream's `StreamClock`,
            which tells whether timestamps were repaired, by the stream's index.
    """
    clocks = defaultdict(StreamClock) if clocks is None else clocks
    may_jump = _may_jump(container)
    with suppress(av.FFmpegError, IndexError):  # PyAV's, if a stream appears after the header
        for packet in container.demux(*streams):
            if may_jump:  # also empty packets, which stand for repeated frames in Ogg
                clocks[packet.stream.index].mend(packet)
            if packet.size:
                yield packet


def _timing(container: InputContainer) -> Timing:
    """Measure a file's length in seconds and its frames per second by reading all its packets."""
    times: dict[int, list[float]] = {stream.index: [] for stream in _moving(container)}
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
    stream = max(_moving(container), key=lambda stream: len(times[stream.index]))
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
    if _may_jump(container):  # a broadcast stream promises no length
        promised = 0
        if clocks[index].jumped:  # a stream that begins after the jump cannot be mended
            end = ends.get(index, 0)
    elif format.name == "avi" and stream.average_rate:  # FFmpeg fits its duration to the size
        promised, end = float(stream.frames / stream.average_rate), ends.get(index, 0)
    elif promised > start and "mp4" not in format.name:  # some count from zero
        promised -= start
    mended, reordered = clocks[index].jumped, _is_reordered_avi(container, stream)
    return Timing(index, packets, rate, end - start, promised, mended, usual_rate, reordered)


def _refuse_stack(path: Path | str) -> None:
    """Refuse a TIFF file with several pages, of which FFmpeg would read only the first."""
    from PIL import Image

    with Image.open(path) as image:
        if getattr(image, "is_animated", False):
            raise InputError(
                f"{path} is a TIFF stack, which cannot be read. Save it as a video, or as a "
                "folder of numbered pictures (in ImageJ: Save As, Image Sequence)."
            )


def _undecodable(path: Path | str) -> InputError:
    return InputError(f"{path} cannot be decoded as a video. Replace or remove it.")
