"""A coarse description of the colour and texture of a whole frame.

It serves to flag the parts of a recording that are black, or that look unlike any training video.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from actionwords.features.extractor import Extractor, Rows
from actionwords.features.pieces import STEP
from actionwords.video.clip import Clip

THUMBNAIL = 64, 64
GRID = 4, 4
#: A change of colour by this many levels counts as much as a faint texture on a blank surface.
COLOUR_UNIT = 32


@dataclass(frozen=True)
class Scene(Extractor):
    """Describes each frame by the colour and the amount of texture in a 4 x 4 grid over it.

    The descriptor `layout` holds each grid cell's mean blue, green and red, and the square root of
    its mean gradient magnitude. `brightest` is the pixel value of the brightest spot, from 0 to
    255.
    """

    name = "scene"
    place, embeds = ("frame",), True

    @property
    def descriptors(self) -> dict[str, int]:
        """The number of values of each descriptor."""
        return {"layout": 4 * GRID[0] * GRID[1], "brightest": 1}

    @property
    def frame_step(self) -> int:
        """In a long recording, only every fifth frame is described."""
        return STEP

    def stream(self, clip: Clip) -> Iterator[Rows]:
        """Yield the coarse colour and texture, and the peak brightness, of every fifth frame."""
        return (_describe_frame(t, frame) for t, frame in enumerate(clip) if t % STEP == 0)

    def describe(self, clip: Clip, frames: int, places: np.ndarray) -> Iterator[Rows]:
        """Describe a piece of a long recording in the same way as a clip."""
        return self.stream(clip)


def _describe_frame(number: int, frame: np.ndarray) -> Rows:
    """Compute the colour and texture layout of one frame, and its brightest pixel value."""
    thumbnail = cv2.resize(frame, THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)
    gradient = np.hypot(*np.gradient(cv2.cvtColor(thumbnail, cv2.COLOR_BGR2GRAY)))
    colour, texture = (
        cv2.resize(image, GRID, interpolation=cv2.INTER_AREA) for image in (thumbnail, gradient)
    )
    # The blur removes the sensor's noise, and keeps a small bright animal on a dark field.
    brightest = cv2.blur(frame, (3, 3)).max()
    return {
        "frame": np.array([number], np.float32),
        "layout": np.append(colour / COLOUR_UNIT, np.sqrt(texture))[None],
        "brightest": np.array([[brightest]], np.float32),
    }
