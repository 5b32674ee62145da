"""How a video's frames are cropped, resized and resampled before features are extracted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from actionwords.errors import InputError

if TYPE_CHECKING:  # slow to import, and most jobs decode nothing
    from av.video import VideoFrame


@dataclass(frozen=True)
class Preparation:
    """Says how frames are cropped, resized and resampled before features are extracted.

    This matters because the extractors' thresholds are measured in pixels and frames.

    Attributes:
        crop: left, top, width and height, in pixels of the video as it is displayed.
        short_side: frames whose short side, after the crop, exceeds this many pixels are shrunk.
        max_fps: videos with more frames per second than this lose frames, which are chosen by their
            timestamps.
        min_side: frames whose short side is below this many pixels are enlarged to it.
        fps: the frames per second of videos that state no frame rate, such as folders of pictures.
        stored: use the stored pixels, without deinterlacing, making them square or stretching
            their range, as the papers did with the public data sets.

    Example:
        >>> Preparation(short_side=240).size((1920, 1080))
        (427, 240)
    """

    crop: Sequence[int] | None = None
    short_side: int | None = None
    max_fps: float | None = None
    min_side: int | None = None
    fps: float | None = None
    stored: bool = False

    def __post_init__(self) -> None:
        crop, sides = self.crop or (0, 0, 1, 1), (self.short_side or 1, self.min_side or 1)
        rates = self.max_fps or 1, self.fps or 1
        if (
            len(crop) != 4
            or min(crop) < 0
            or not all(0 < n < 1e6 for n in (*crop[2:], *sides, *rates))
        ):
            raise InputError(
                "The settings for the frames' size (`short_side`, `min_side`) and rate "
                "(`max_fps`, `fps`) must be positive and below a million, and a crop must be four "
                f"numbers (left, top, width, height). Correct whichever is wrong among: {self}."
            )

    def size(self, displayed: Sequence[int]) -> tuple[int, int]:
        """Compute the width and height of the prepared frames from a video's displayed size."""
        size = np.array(self.crop[2:] if self.crop else displayed)
        side = np.clip(size.min(), self.min_side, self.short_side or np.inf)
        width, height = np.rint(size * side / size.min()).astype(int).tolist()
        return width, height

    def drops_frames(self, rate: float | None) -> bool:
        """Tell whether `max_fps` removes frames from a video with this frame rate."""
        return bool(rate and self.max_fps and rate > 1.01 * self.max_fps)

    def needed_for(self, displayed: Sequence[int], rate: float | None) -> dict[str, Any]:
        """Return those of the crop, size and rate settings that affect a given video, as a dict.

        `displayed` is the video's width and height in pixels, and `rate` is its frames per second.
        For example, `max_fps` is left out if the video has too low a rate to lose any frames.
        """
        needed: dict[str, Any] = {"crop": self.crop, "stored": self.stored}
        if (size := self.size(displayed)) != Preparation(self.crop).size(displayed):
            needed |= {"short_side": min(size), "min_side": min(size)}
        if self.drops_frames(rate):
            needed |= {"max_fps": self.max_fps, "fps": self.fps}
        return {name: value for name, value in needed.items() if value}

    def on_time(
        self, frames: Iterable["VideoFrame"], rate: float | None
    ) -> Iterator[tuple["VideoFrame", bool]]:
        """Yield each frame, together with whether it is kept under the limit `max_fps`."""
        stamped, rate, limit = bool(rate), rate or self.fps, self.max_fps
        if not (rate and limit and self.drops_frames(rate)):
            yield from ((frame, True) for frame in frames)
            return
        time = due = -np.inf  # in frames at the limit
        for frame in frames:
            stamp = (frame.time or 0) * limit * stamped
            time = stamp if stamp > time else time + limit / rate  # some frames have no stamp
            yield frame, (keep := time >= due - 0.25)
            if keep:
                due = (time if time > due + 1 else due) + 1
