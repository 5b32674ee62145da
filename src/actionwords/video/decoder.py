"""Decoding a video file, or a folder of pictures, into FFmpeg's frames with PyAV."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video import VideoFrame, VideoStream

from actionwords.video.container import (
    MOST_PIXELS,
    is_reordered_avi,
    moving_streams,
    open_container,
    read_packets,
    undecodable,
)
from actionwords.video.pictures import numbered_pictures
from actionwords.video.timing import Timing, read_timing

#: A video with fewer pixels in a frame, and also fewer bits a second, is decoded on one thread.
#: Sharing out its frames would cost more than it saves.
FEWEST_THREADED_PIXELS, FEWEST_THREADED_BITS = 800 * 600, 800_000
UNSPECIFIED = 2  # FFmpeg's value for a colour tag that says nothing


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
            return read_timing(container)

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
            raise undecodable(self.path)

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
            stream, *others = moving_streams(container)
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
            reordered = is_reordered_avi(container, stream)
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
