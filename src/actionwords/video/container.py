"""Opening a video file with PyAV, and reading its compressed packets."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition
from av.video import VideoStream

from actionwords.errors import InputError
from actionwords.video.timestamps import StreamClock

MOST_PIXELS = 8192 * 4320  # 8K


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
            raise undecodable(path) from None
        with container:
            if not (streams := moving_streams(container)):
                raise undecodable(path)
            if any(stream.width * stream.height > MOST_PIXELS for stream in streams):
                raise InputError(
                    f"{path} has frames larger than the limit of 8K. Export it at a smaller size."
                )
            if container.format.name == "tiff_pipe":
                _refuse_stack(path)
            yield container


def moving_streams(container: InputContainer) -> list[VideoStream]:
    """List a file's video streams that can be decoded, leaving out cover pictures."""
    return [
        stream
        for stream in container.streams.video
        if stream.codec_context and not stream.disposition & Disposition.attached_pic
    ]


def clock_may_jump(container: InputContainer) -> bool:
    """Tell whether a video file's format, such as MPEG-TS, allows its timestamps to jump."""
    return Flags.ts_discont in Flags(container.format.flags)


def is_reordered_avi(container: InputContainer, stream: VideoStream) -> bool:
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
    may_jump = clock_may_jump(container)
    with suppress(av.FFmpegError, IndexError):  # PyAV's, if a stream appears after the header
        for packet in container.demux(*streams):
            if may_jump:  # also empty packets, which stand for repeated frames in Ogg
                clocks[packet.stream.index].mend(packet)
            if packet.size:
                yield packet


def _refuse_stack(path: Path | str) -> None:
    """Refuse a TIFF file with several pages, of which FFmpeg would read only the first."""
    from PIL import Image

    with Image.open(path) as image:
        if getattr(image, "is_animated", False):
            raise InputError(
                f"{path} is a TIFF stack, which cannot be read. Save it as a video, or as a "
                "folder of numbered pictures (in ImageJ: Save As, Image Sequence)."
            )


def undecodable(path: Path | str) -> InputError:
    """Make the error for a file in which FFmpeg finds no video."""
    return InputError(f"{path} cannot be decoded as a video. Replace or remove it.")
