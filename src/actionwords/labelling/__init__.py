"""Learning from labels while they are being made: the library under `actionwords label`.

A `Session` indexes recordings in the background, refits a detector after every change to the
labels, proposes what to label next, and reports how well each class is found.
"""

from actionwords.labelling.library import Indexing
from actionwords.labelling.records import ACCEPTED, BLIND, Bout, Label, Piece, Prediction
from actionwords.labelling.report import ClassReport, Report
from actionwords.labelling.session import Session, Status
from actionwords.search.videos import Footage

__all__ = [
    "ACCEPTED",
    "BLIND",
    "Bout",
    "ClassReport",
    "Footage",
    "Indexing",
    "Label",
    "Piece",
    "Prediction",
    "Report",
    "Session",
    "Status",
]
