"""Jumping to a frame, by its number, in a video file whose timestamps identify its frames."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

import av
import numpy as np
from av.video import VideoFrame

from actionwords.errors import InputError
from actionwords.video.clip import Clip
from actionwords.video.container import naming_errors, open_container, read_packets
from actionwords.video.decoder import UNSPECIFIED, Decoder
from actionwords.video.display import Display, deinterlaced
from actionwords.video.preparation import Preparation

#: These containers store when each frame is shown. AVI stores only the order of decoding.
STAMPED_FORMATS = {"mp4", "matroska", "mpegts"}
COMPARED_FRAMES = 12
OPEN_FILES = 8


@dataclass(frozen=True, eq=False)
class FrameTable:
    """Lists the frames of a video file in the order in which they are shown.

    Attributes:
        stream: the index of the video stream among the file's streams.
        stamps: (frames,), each frame's timestamp in the stream's own unit.
        times: (frames,), each frame's time in seconds.
        keys: the numbers of the key frames, at which decoding can begin.
    """

    path: Path
    stream: int
    stamps: np.ndarray
    times: np.ndarray
    keys: np.ndarray
    display: Display


def frame_table(path: Path) -> FrameTable | None:
    """List a video's frames from its packets, or return None if seeking would be unreliable.

    A table is returned only if its times are those that training gives to the same frames.
    """
    decoder = Decoder(path)
    if path.is_dir() or decoder.timing.mended:
        return None
    with open_container(path) as container:
        [stream] = (s for s in container.streams.video if s.index == decoder.timing.stream)
        formats = set(container.format.name.split(","))
        is_plain_avi = "avi" in formats and not decoder.timing.reordered
        if not (formats & STAMPED_FORMATS or is_plain_avi):
            return None
        unit = float(stream.time_base or 0)
        packets = [
            (packet.pts, packet.is_keyframe)
            for packet in read_packets(container, stream)
            if not packet.is_discard
        ]
    if not packets or any(stamp is None for stamp, _ in packets):
        return None
    stamps, is_key = np.array(sorted(packets)).T
    with naming_errors(path):
        display = Display(decoder, next(iter(decoder)), stored=False)
    times, keys = stamps * unit - decoder.start, np.union1d(0, np.flatnonzero(is_key))
    if (np.diff(stamps) == 0).any() or not _agree_with_training(path, times):
        return None
    return FrameTable(path, decoder.timing.stream, stamps, times.clip(0), keys, display)


def read_frames(table: FrameTable, numbers: Sequence[int]) -> list[np.ndarray]:
    """Decode the frames with some ascending numbers, as (height, width, 3) uint8 BGR pictures."""
    return _reader_of(table).read(numbers)


def frames_at(path: str, preparation: Preparation, times: Sequence[float]) -> list[np.ndarray]:
    """Decode the first frame at or after each of some ascending times, to show it to a person.

    A video that has no frame table is decoded from its start.

    Returns:
        BGR frames, each (height, width, 3). A time after the last frame gets none.
    """
    clip = Clip(path, preparation)
    if not (table := frame_table(Path(path))):
        return _by_decoding(clip, times)
    numbers = [number for number in table.times.searchsorted(times) if number < len(table.times)]
    return list(map(clip.picture_preparer(table.display.size), _Reader(table).read(numbers)))


def _by_decoding(clip: Clip, times: Sequence[float]) -> list[np.ndarray]:
    frames: list[np.ndarray] = []
    for frame in clip:
        frames += [frame for time in times[len(frames) :] if clip.time >= time]
        if len(frames) == len(times):
            break
    return frames


def _agree_with_training(path: Path, times: np.ndarray) -> bool:
    """Tell whether decoding a video's first frames in order gives them the same times."""
    clip = Clip(path)
    decoded = [clip.time for _ in islice(clip, COMPARED_FRAMES)]
    expected = times[:COMPARED_FRAMES]
    return len(decoded) == len(expected) and np.allclose(decoded, expected, rtol=0, atol=1e-5)


class _Reader:
    """Keeps a video open, so that a request for the following frames need not seek again."""

    def __init__(self, table: FrameTable) -> None:
        self._table, self._lock = table, threading.Lock()
        self._frames: Iterator[tuple[int, VideoFrame]] = iter(())
        self._latest: tuple[int, VideoFrame] | None = None

    def read(self, numbers: Sequence[int]) -> list[np.ndarray]:
        with self._lock, naming_errors(self._table.path):
            return [self._table.display(self._frame(number)) for number in numbers]

    def _frame(self, number: int) -> VideoFrame:
        """Decode up to a frame. If that frame is damaged, return the next one that can be read."""
        keys = self._table.keys
        key = int(keys.searchsorted(number, "right")) - 1
        if not self._latest or not keys[key] - 1 <= self._latest[0] <= number:
            # Some containers seek too far, and some frames need the key frame before their own.
            for earlier in (key, key - 1, key - 2, -1):
                self._frames = self._decode_from(int(keys[earlier]) if earlier > 0 else 0)
                self._latest = next(self._frames, None)
                if earlier <= 0 or (self._latest and self._latest[0] <= number):
                    break
        if not self._latest:
            raise InputError(f"{self._table.path} cannot be decoded. Replace or remove it.")
        while self._latest[0] < number and (following := next(self._frames, None)):
            self._latest = following
        return self._latest[1]

    def _decode_from(self, key: int) -> Iterator[tuple[int, VideoFrame]]:
        """Yield the number and the picture of every frame from about a key frame on."""
        stamps = self._table.stamps
        return (
            (int(stamps.searchsorted(frame.pts)), frame)
            for frame in deinterlaced(_decoded(self._table, key))
            if frame.pts is not None and frame.pts >= stamps[0]
        )


def _decoded(table: FrameTable, key: int) -> Iterator[VideoFrame]:
    """Seek to the key frame with a given number, and decode the frames from there on."""
    with open_container(table.path) as container:
        [stream] = (stream for stream in container.streams.video if stream.index == table.stream)
        if key:
            container.seek(int(table.stamps[key]), stream=stream)
        # After None, the decoder gives out the frames that it was holding back.
        for packet in chain(read_packets(container, stream), [None]):
            with suppress(av.FFmpegError):
                for frame in stream.decode(packet):
                    frame.time_base = stream.time_base
                    frame.color_trc = frame.color_primaries = UNSPECIFIED
                    yield frame


_reader_of = lru_cache(OPEN_FILES)(_Reader)
