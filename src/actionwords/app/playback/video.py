"""One video as the page's player sees it: the time of every frame, and the frames as JPEG."""

import threading
from collections.abc import Sequence
from itertools import groupby
from math import prod
from pathlib import Path

import av
import cv2
import numpy as np

from actionwords.app.playback.conversion import PART, Conversion
from actionwords.datasets.stamps import stamp
from actionwords.errors import InputError
from actionwords.video.clip import ASSUMED_RATE
from actionwords.video.container import naming_errors
from actionwords.video.decoder import Decoder
from actionwords.video.display import Display, resize
from actionwords.video.seeking import FrameTable, frame_table, read_frames

LONGEST_SIDE = 1280  # of the pictures that the page gets
JPEG_QUALITY = 85
#: A file beyond one of these limits could be read directly, but too slowly for a player.
MOST_FRAMES_BETWEEN_KEYS, MOST_PIXELS = 600, 1920 * 1200


class NotConvertedYetError(Exception):
    """The frames that were asked for will exist once the video's conversion has reached them."""


class Playback:
    """Gives the player a video's frames, from the file itself or from a converted copy.

    Attributes:
        stamp: the file's size and timestamps when it was opened.
        size: the width and height in pixels of the video as it is displayed.
        seconds: the video's length. It is an estimate until the conversion is complete.
        rate: the usual number of frames in a second.
        complete: whether all frames can be read.
        error: why the conversion failed, or "".
    """

    def __init__(self, path: Path) -> None:
        self.path, self.stamp, self.error = path, stamp(path), ""
        table = frame_table(path)
        self._table = table if table and _seeks_quickly(table) else None
        self._times: Sequence[float] | np.ndarray = []
        self._converting: threading.Thread | None = None
        self._lock, self._stopped = threading.Lock(), False
        if self._table:
            self.size = self._table.display.size
            self._finish(self._table.times)
            return
        decoder = Decoder(path)
        with naming_errors(path):
            self.size = Display(decoder, next(iter(decoder)), stored=False).size
        self.rate = decoder.timing.rate or ASSUMED_RATE
        self.seconds = decoder.timing.seconds or decoder.timing.packets / self.rate
        self.complete, self._conversion = False, Conversion(path)

    @property
    def is_converted(self) -> bool:
        """Whether the frames come from a converted copy, and not from the file itself."""
        return self._table is None

    def edges(self) -> np.ndarray:
        """Return when each frame that can be read begins, and when the last of them ends.

        Returns:
            (frames + 1,), in whole milliseconds. They are rounded down, so a bout from one edge to
            another holds exactly the frames between those edges.
        """
        times = np.append(self._times, self.seconds) if self.complete else np.array(self._times)
        return np.floor(times * 1000 + 1e-4).astype(int)

    def can_play(self, second: float) -> bool:
        """Tell whether the frames up to a time can be read without waiting for the conversion."""
        return self.complete or (len(self._times) > 0 and self._times[-1] >= second)

    def convert(self, wait: bool = False) -> None:
        """Begin the conversion on another thread, if the video needs one and none is running."""
        with self._lock:
            is_running = self._converting and self._converting.is_alive()
            if not (self.complete or self.error or is_running or self._stopped):
                self._converting = threading.Thread(target=self._convert, daemon=True)
                self._converting.start()
        if wait and self._converting:
            self._converting.join()

    def stop(self) -> None:
        """End the conversion, and wait until its current part has been written."""
        self._stopped = True
        self.convert(wait=True)

    def pictures(self, numbers: range, rectangle: Sequence[int] | None) -> list[bytes]:
        """Encode some frames as JPEG. Numbers after the video's last frame are left out.

        Args:
            rectangle: the part of the picture to show, as left, top, width and height in pixels.
        """
        is_complete, available = self.complete, len(self._times)
        if not is_complete and numbers[-1] >= available:
            raise InputError(self.error) if self.error else NotConvertedYetError
        wanted = [number for number in numbers if number < available]
        return [self._jpeg(picture, rectangle) for picture in self._read(wanted)]

    def _read(self, numbers: Sequence[int]) -> list[np.ndarray]:
        if self._table:
            return read_frames(self._table, numbers)
        pictures = []
        for part, in_part in groupby(numbers, lambda number: number // PART):
            try:
                table = self._conversion.part(part)
                pictures += read_frames(table, [number % PART for number in in_part])
            except FileNotFoundError:  # the cache was cleared, or has outgrown its limit
                self.complete, self._times = False, []
                self.convert()
                raise NotConvertedYetError from None
        return pictures

    def _jpeg(self, picture: np.ndarray, rectangle: Sequence[int] | None) -> bytes:
        if rectangle:
            left, top, width, height = rectangle
            scale = picture.shape[1] / self.size[0]  # a converted copy may be smaller
            rows = slice(int(top * scale), int(np.ceil((top + height) * scale)))
            picture = picture[rows, int(left * scale) : int(np.ceil((left + width) * scale))]
            if not picture.size:
                raise InputError(f"The region lies outside the picture of {self.path.name}.")
        height, width = picture.shape[:2]
        shrink = min(LONGEST_SIDE / max(width, height), 1)
        picture = resize(picture, (max(round(width * shrink), 1), max(round(height * shrink), 1)))
        return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()

    def _convert(self) -> None:
        times: list[float] = []
        self._times = times
        try:
            for part_times in self._conversion.run():
                times += part_times
                if self._stopped:
                    return
        except (InputError, OSError, av.FFmpegError) as error:
            self.error = f"{self.path.name} could not be converted for playing: {error}"
        else:
            self._finish(times)

    def _finish(self, times: Sequence[float] | np.ndarray) -> None:
        """Record all frames' times. As in training, the last frame lasts the usual interval."""
        interval = np.median(np.diff(times)) if len(times) > 1 else 1 / ASSUMED_RATE
        self._times, self.seconds = times, float(times[-1] + interval)
        self.rate, self.complete = float(1 / interval), True


def _seeks_quickly(table: FrameTable) -> bool:
    """Tell whether a player can jump to any frame of a video without a noticeable wait."""
    most_between_keys = np.diff(table.keys, append=len(table.stamps)).max()
    return most_between_keys <= MOST_FRAMES_BETWEEN_KEYS and prod(table.display.size) <= MOST_PIXELS
