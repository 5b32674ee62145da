"""Warning of the faults of a video that is used all the same."""

import warnings
from pathlib import Path

from actionwords.errors import VideoWarning
from actionwords.video.probe import Probe


def warn_of_faults(
    video: Path | str, probed: Probe, assumed_rate: float | None, remedy: str = ""
) -> None:
    """Warn if a video is cut off or damaged, or if it states no frame rate.

    Args:
        assumed_rate: the frames per second that are used if the video states none, or None if its
            frame rate does not matter.
        remedy: a sentence that tells the user how to give another frame rate.
    """
    notes = [f"{fault}." for fault in probed.faults]
    if assumed_rate and not probed.rate:
        notes.append(
            f"{video} states no frame rate, so it is taken to be {assumed_rate:g}. {remedy}"
        )
    for note in notes:
        warnings.warn(note.rstrip(), VideoWarning, stacklevel=3)
