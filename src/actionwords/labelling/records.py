"""The labels that a labelling session is given, and the pieces and predictions that it returns.

All times are the seconds of the video's file, as a player shows them.
"""

from typing import NamedTuple

import numpy as np

from actionwords.search.videos import Footage

#: The origins of a label that a session treats specially. Any other word means that the user chose
#: the label herself, but may have seen the model's guess.
ACCEPTED, BLIND = "accepted", "blind"


class Label(NamedTuple):
    """A stretch of reviewed time, like a row of an events table.

    Attributes:
        name: the class that is active in this time, or "" if it only marks the time as reviewed.
        origin: `ACCEPTED` if the user accepted the model's guess as it was, `BLIND` if she labelled
            a randomly drawn piece without seeing a guess, and otherwise any other word.
    """

    footage: Footage
    name: str
    start: float
    end: float
    origin: str = ""


class Bout(NamedTuple):
    """A stretch of time in which the model finds a class, and the class's mean probability."""

    name: str
    start: float
    end: float
    probability: float


class Piece(NamedTuple):
    """A short stretch of a recording that the user is asked to label.

    Attributes:
        guess: the model's bouts, cut to the piece. An empty tuple guesses background throughout.
            It is None if there is no guess.
        reason: a sentence that tells the user why this piece was chosen.
    """

    footage: Footage
    start: float
    end: float
    guess: tuple[Bout, ...] | None
    reason: str


class Prediction(NamedTuple):
    """What the model finds in one recording, at each time step of five frames.

    Attributes:
        classes: the names of the model's classes. There are none until a model has been fitted.
        edges: (steps + 1,), when each time step begins and when the last one ends.
        probabilities: (steps, classes), which are NaN in unobserved time.
        bouts: the detected bouts, in the order of their starts.
        unobserved: the start, end and reason of each stretch that the camera did not show.
    """

    classes: tuple[str, ...]
    edges: np.ndarray
    probabilities: np.ndarray
    bouts: list[Bout]
    unobserved: list[tuple[float, float, str]]
