"""Converting decoded frames to what a video player would show.

The pictures are deinterlaced and upright, and have square pixels and 8 bits for each colour.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction

import av
import cv2
import numpy as np
from av.filter import Graph
from av.video import VideoFrame
from av.video.reformatter import VideoReformatter

from actionwords.video.decoder import Decoder

SQUARE = 0.02  # pixels that are this nearly square are left alone
#: A frame that shrinks by more than this factor is shrunk before its colours are converted, which
#: is about five times as fast for 1080p. OpenCV halves a converted frame just as quickly.
SHRUNK_FIRST = 2
OUTLIERS = 1e-4  # the share of a sensor's values, at either end, that may be dead or hot pixels


class Display:
    """Converts the decoded frames of one video to (h, w, 3) uint8 BGR arrays.

    Args:
        first: the first frame of the video.
        stored: whether to keep the pixels as they are stored, and only turn the picture upright.

    Attributes:
        stretch: the factor by which the width is scaled to make the pixels square.
        levels: the two 16-bit values that become black and white, if the camera used only a small
            part of the 16-bit range. Otherwise None.
    """

    def __init__(self, decoder: Decoder, first: VideoFrame, stored: bool) -> None:
        self._reformatter, self._shrinker = VideoReformatter(), VideoReformatter()
        self._latest: tuple[VideoFrame, np.ndarray] | None = None
        self._size = first.width, first.height  # some streams change size on the way
        self.stretch = 1.0
        if not stored and abs(decoder.pixel_shape - 1) > SQUARE:
            self.stretch = decoder.pixel_shape
        matrix = first.side_data.get("DISPLAYMATRIX")
        (a, b), (c, d) = (
            np.eye(2) if matrix is None else np.frombuffer(matrix, np.int32).reshape(3, 3)[:2, :2]
        ).tolist()
        # The matrix takes (x, y) to (a x + c y, b x + d y).
        self._transposed = abs(b) > abs(a)
        signs = (b, c) if self._transposed else (d, a)
        self._flips = [axis for axis, sign in enumerate(signs) if sign < 0]
        components = first.format.components
        self._deep_format = "gray16le" if len(components) == 1 else "bgr48le"
        sensor = components[0].bits > (8 if len(components) == 1 else 12)
        self.levels = self._used_levels(Decoder(decoder.path)) if sensor and not stored else None

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the displayed frames."""
        width, height = max(round(self._size[0] * self.stretch), 1), self._size[1]
        return (height, width) if self._transposed else (width, height)

    @property
    def mirrored(self) -> bool:
        """Whether the file's metadata says that the picture must be shown mirrored."""
        return (self._transposed + len(self._flips)) % 2 == 1

    def __call__(self, frame: VideoFrame) -> np.ndarray:
        """Convert one decoded frame to a BGR uint8 image, as a video player would show it.

        The image is rotated and flipped as the file asks, and stretched to square pixels. Levels of
        more than 8 bits are scaled to the range from 0 to 255.
        """
        # Several regions of one frame share its conversion.
        if not self._latest or self._latest[0] is not frame:
            self._latest = frame, resize(self._upright(self._colours(frame)), self.size)
        return self._latest[1]

    def resized(self, frame: VideoFrame, size: tuple[int, int]) -> np.ndarray:
        """Convert one decoded frame as a video player would, to an image of (width, height)."""
        stored_size = size[::-1] if self._transposed else size
        shrinking = min(np.divide(self._size, stored_size))
        if shrinking <= SHRUNK_FIRST or self.levels or not frame.format.name.startswith("yuv"):
            return resize(self(frame), size)
        small = self._shrinker.reformat(frame, *stored_size, interpolation="AREA", threads=1)
        return np.ascontiguousarray(self._upright(self._convert(small, "bgr24", stored_size)))

    def _colours(self, frame: VideoFrame) -> np.ndarray:
        """Convert a decoded frame to BGR with 8 bits for each colour, at its stored size."""
        if not self.levels:
            return self._convert(frame, "bgr24", self._size)
        low, high = self.levels
        values = self._convert(frame, self._deep_format, self._size).astype(np.float32)
        image = np.rint((values - low) * (255 / (high - low))).clip(0, 255).astype(np.uint8)
        return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)

    def _upright(self, image: np.ndarray) -> np.ndarray:
        """Rotate and flip an image as the file asks."""
        if self._transposed:
            image = cv2.transpose(image)
        for axis in self._flips:
            image = cv2.flip(image, axis)
        return image

    def _convert(self, frame: VideoFrame, format: str, size: tuple[int, int]) -> np.ndarray:
        converted = self._reformatter.reformat(
            frame, *size, format, interpolation="BICUBIC", threads=1
        )
        return converted.to_ndarray()

    def _used_levels(self, frames: Iterable[VideoFrame]) -> tuple[int, int] | None:
        """Find the lowest and highest 16-bit value that a video uses, ignoring a few outliers.

        These values will be shown as black and white. The result is None if the contrast is to stay
        as it is, because the video uses at least half of the 16-bit range or only one value. The
        range is measured over the whole video, so that the brightness does not flicker.
        """
        counts = np.zeros(2**16, int)
        for frame in frames:
            values = self._convert(frame, self._deep_format, self._size)[::2, ::2]
            counts += np.bincount(values.ravel(), minlength=len(counts))
        low, high = np.searchsorted(counts.cumsum() / counts.sum(), [OUTLIERS, 1 - OUTLIERS])
        return (int(low), int(high)) if 0 < high - low < len(counts) / 2 else None


def resize(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Resize an image to (width, height), shrinking by averaging and enlarging bicubically."""
    if size == image.shape[1::-1]:
        return np.ascontiguousarray(image)
    larger = size[0] > image.shape[1] or size[1] > image.shape[0]
    return cv2.resize(image, size, interpolation=cv2.INTER_CUBIC if larger else cv2.INTER_AREA)


def deinterlaced(frames: Iterable[VideoFrame]) -> Iterator[VideoFrame]:
    """Deinterlace frames, beginning with the first frame that is marked as interlaced.

    Many cameras store a progressive picture as two fields. FFmpeg's idet filter tells such pictures
    from truly interlaced ones, so that only the latter are interpolated.
    """
    graph, layout = None, None
    waiting: list[tuple[int | None, Fraction]] = []  # the filter changes timestamps

    def pull(graph: Graph, frame: VideoFrame | None) -> Iterator[VideoFrame]:
        graph.vpush(frame)
        while True:
            try:
                whole = graph.vpull()
            except (av.BlockingIOError, av.EOFError):
                return
            whole.pts, whole.time_base = waiting.pop(0)
            yield whole

    for frame in frames:
        if graph and layout != (frame.width, frame.height, frame.format.name):
            yield from pull(graph, None)
            graph = None
        if frame.interlaced_frame and not graph:
            graph, layout = _deinterlacer(frame), (frame.width, frame.height, frame.format.name)
        if graph:
            waiting.append((frame.pts, frame.time_base or Fraction(1)))
            yield from pull(graph, frame)
        else:
            yield frame
    if graph:
        yield from pull(graph, None)


def _deinterlacer(like: VideoFrame) -> Graph:
    """Build FFmpeg's deinterlacing filters for frames with the size and format of `like`."""
    graph = Graph()
    graph.threads = 1
    graph.link_nodes(
        graph.add_buffer(
            width=like.width, height=like.height, format=like.format, time_base=Fraction(1, 25)
        ),
        graph.add("idet"),
        graph.add("bwdif", "mode=send_frame:deint=interlaced"),
        graph.add("buffersink"),
    ).configure()
    return graph
