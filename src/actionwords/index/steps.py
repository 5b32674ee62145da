"""The time steps of a recording, of five frames each, and which of them are observed.

A step is observed unless it has a gap between frames, a low frame rate or a black picture.
"""

from enum import IntEnum

import numpy as np

from actionwords.features.pieces import STEP
from actionwords.support.stretches import runs

#: An interval between frames is a gap if it exceeds this many usual intervals, and so many seconds.
GAP_INTERVALS, GAP_SECONDS = 10, 0.5
#: The frame rate is too low where this many steps in a row last this many times as long as usual.
SLOW_STEPS, SLOW_RATIO = 3, 1.5
#: A picture is black if its brightest spot is darker than this, on a scale from 0 to 255.
BLACK_LEVEL = 12


class Status(IntEnum):
    """Whether a time step of a recording shows what happened, or else why it does not."""

    OBSERVED, GAP, LOW_FRAME_RATE, BLACK_PICTURE = range(4)


def step_edges(times: np.ndarray) -> np.ndarray:
    """Find when each time step of five frames begins, and when the last step ends.

    Args:
        times: (frames + 1,), when each frame begins and when the last one ends, in seconds.

    Returns:
        (steps + 1,) seconds. The last step may have fewer frames than the others.
    """
    return np.append(times[:-1:STEP], times[-1])


def step_status(times: np.ndarray, brightest: np.ndarray) -> np.ndarray:
    """Decide for each time step of five frames whether the recording shows what happened.

    Args:
        times: (frames + 1,), when each frame begins and when the last one ends, in seconds.
        brightest: (steps,), the grey level (0 to 255) of the brightest spot in each step's first
            frame.

    Returns:
        (steps,) uint8, each a value of `Status`.
    """
    intervals, first_frames = np.diff(times), np.arange(0, len(times) - 1, STEP)
    mean_intervals = np.diff(step_edges(times)) / np.diff(first_frames, append=len(intervals))
    usual = np.quantile(mean_intervals, 0.5, method="lower")
    status = np.full(len(first_frames), Status.OBSERVED, np.uint8)
    # A single dropped frame slows one step, and hides nothing.
    for start, end in runs(mean_intervals > SLOW_RATIO * usual, SLOW_STEPS):
        status[start:end] = Status.LOW_FRAME_RATE
    longest = np.maximum.reduceat(intervals, first_frames)
    status[longest > max(GAP_INTERVALS * usual, GAP_SECONDS)] = Status.GAP
    status[brightest < BLACK_LEVEL] = Status.BLACK_PICTURE
    return status
