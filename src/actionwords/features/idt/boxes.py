"""Boxes around people, which keep their motion out of the camera's estimate."""

from pathlib import Path

import numpy as np

from actionwords.errors import InputError


class Boxes:
    """The authors' text format, one line for each frame of the video, in order.

    A line holds a frame number, then left, top, right, bottom and confidence for each
    person. Lines that begin with anything else are headings.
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
                        f"{path}, line {number}: after the frame number, give five numbers "
                        "for each box: left top right bottom confidence."
                    ) from None

    def of(self, frame: int) -> np.ndarray:
        """(people, 2, 2): the top left and bottom right corner of each box."""
        if frame >= len(self.frames):
            raise self._mismatch("more")
        return self.frames[frame].reshape(-1, 2, 2)

    def check_length(self, frames: int) -> None:
        """Refuse boxes that were made for a video of another length."""
        if frames != len(self.frames):
            raise self._mismatch(str(frames))

    def _mismatch(self, frames: str) -> InputError:
        return InputError(
            f"{self.path} has lines for {len(self.frames)} frames, but the video has {frames}. "
            "Give one line for each frame, also where it shows nobody."
        )
