"""Bounding boxes around people, which keep their motion out of the estimated camera motion."""

from pathlib import Path

import numpy as np

from actionwords.errors import InputError


class Boxes:
    """The bounding boxes of the people in a video, read from Wang and Schmid's text format.

    The file has one line for each frame of the video, in order. A line holds a frame number, and
    then left, top, right, bottom and confidence for each person. Lines that do not begin with a
    number are headings, and are skipped.
    """

    def __init__(self, path: Path | str) -> None:
        self.path = path
        self.frames: list[np.ndarray] = []
        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
        for number, line in enumerate(text.splitlines(), 1):
            first, *values = line.split() or [""]
            if first.lstrip("+-").isdecimal():
                try:
                    self.frames.append(np.asarray_chkfinite(values, float).reshape(-1, 5)[:, :4])
                except ValueError:
                    raise InputError(
                        f"{path}, line {number}: after the frame number, give five numbers for the "
                        "bounding box of each person in that frame: left top right bottom "
                        "confidence."
                    ) from None

    def of(self, frame: int) -> np.ndarray:
        """Return the top left and bottom right corner of each box in a frame, as (people, 2, 2)."""
        if frame >= len(self.frames):
            raise self._mismatch("more")
        return self.frames[frame].reshape(-1, 2, 2)

    def check_length(self, frames: int) -> None:
        """Raise an error unless the file of people's bounding boxes has one line for each frame."""
        if frames != len(self.frames):
            raise self._mismatch(str(frames))

    def _mismatch(self, frames: str) -> InputError:
        return InputError(
            f"{self.path} lists the bounding boxes of people for {len(self.frames)} frames, but "
            f"the video has {frames}. Give one line for each frame. For a frame without people, "
            "give only the frame's number."
        )
