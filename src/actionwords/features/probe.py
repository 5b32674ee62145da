"""Checking that a file is a whole video of a size that we can handle."""

from dataclasses import dataclass
from pathlib import Path

import cv2

from actionwords.errors import InputError
from actionwords.features.video import Clip, Preparation, open_video

MOST_PIXELS = 8192 * 4320  # 8K
MOST_PREPARED_PIXELS = 2048 * 1152
MOST_HOURS = 4
# Headers are often a little off.
SLACK_FRAMES, SLACK_SHARE = 5, 0.02


@dataclass(frozen=True)
class Probe:
    """What decoding a whole file showed.

    Attributes:
        frames, pixels: their number and size after preparation, the first approximately.
        missing: how far the file falls short of its header, if it is cut off.
    """

    frames: int
    pixels: int
    missing: str = ""


def probe(path: Path | str, preparation: Preparation) -> Probe:
    """Decode a file, or say at once why it is refused."""
    with open_video(path) as capture:
        width, height = (
            int(capture.get(p)) for p in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT)
        )
        promised, fps = capture.get(cv2.CAP_PROP_FRAME_COUNT), max(capture.get(cv2.CAP_PROP_FPS), 1)
        if width * height > MOST_PIXELS:
            raise InputError(f"{path} is {width}x{height}, above the limit of 8K. Shrink it.")
        if promised / fps > MOST_HOURS * 3600:
            raise InputError(f"{path} is longer than the limit of {MOST_HOURS} hours. Cut it up.")
        height, width, _ = next(iter(Clip(path, preparation))).shape
        if width * height > MOST_PREPARED_PIXELS:
            raise InputError(
                f"{path} would be tracked at {width}x{height}, above the limit of 2048x1152. "
                "Set a smaller short side."
            )
        frames, seconds = 0, 0.0
        while capture.grab():
            frames, seconds = frames + 1, max(seconds, capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)
    # At a variable frame rate the header's count is a guess, but its duration holds.
    short = promised - max(frames, seconds * fps + 1) > max(SLACK_FRAMES, SLACK_SHARE * promised)
    missing = f"{path} ends after {frames} of {promised:.0f} frames" if short else ""
    return Probe(
        round(frames * min(1, (preparation.max_fps or fps) / fps)), width * height, missing
    )
