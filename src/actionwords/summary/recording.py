"""The bouts of one recording, together with the time in which they could have been seen."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from actionwords.datasets.sheet import SheetRow
from actionwords.errors import InputError
from actionwords.index.steps import GAP_INTERVALS, GAP_SECONDS
from actionwords.video.frame_times import frame_edges
from actionwords.video.header import read_header
from actionwords.video.pictures import numbered_pictures

NO_TIME = np.empty((0, 2))


@dataclass(frozen=True)
class Recording:
    """The bouts of one video, or of one region of it.

    All times are the file's own seconds. Each array has a row of start and end for each stretch of
    time. Its rows are sorted and do not overlap.

    Attributes:
        row: which video this is, and its subject, session and condition.
        span: when the first frame begins and the last one ends, or None if that is not known.
        observed: the time in which a bout would have been detected or annotated.
        bouts: the bouts of each class that was looked for. A class that is not among the keys was
            not measured, whereas a class with an empty array was measured and did not occur.
        unfamiliar: the time that looked unlike a detector's training videos, or None if unknown.
        notes: for each class, the reasons to doubt its bouts.
        actors: if an annotation says who acts, each individual's `bouts` by the individual's name.
    """

    row: SheetRow
    span: tuple[float, float] | None = None
    observed: np.ndarray = field(default_factory=NO_TIME.copy)
    bouts: Mapping[str, np.ndarray] = field(default_factory=dict)
    unfamiliar: np.ndarray | None = None
    notes: Mapping[str, str] = field(default_factory=dict)
    actors: Mapping[str, Mapping[str, np.ndarray]] = field(default_factory=dict)


def without(span: tuple[float, float], gaps: Iterable[Iterable[float]]) -> np.ndarray:
    """Find the stretches of a span that lie outside some sorted gaps, as (stretches, 2)."""
    times = np.array([span[0], *(time for gap in gaps for time in gap), span[1]])
    stretches = times.clip(*span).reshape(-1, 2)
    return stretches[stretches[:, 0] < stretches[:, 1]]


def filmed_time(video: Path, fps: float | None) -> np.ndarray:
    """Find the stretches of a video, (stretches, 2) seconds, between the pauses in its recording.

    Nothing is decoded, and only a file whose header leaves room for a pause is read to its end.

    Args:
        fps: the frames per second to assume if the file states none.
    """
    if not video.exists():
        raise InputError(f"{video} does not exist, and its length is needed. Correct its path.")
    if video.is_dir() and fps:
        return np.array([[0, len(numbered_pictures(video)) / fps]])
    if not video.is_dir() and (seconds := read_header(video).steady_seconds):
        return np.array([[0, seconds]])
    edges = frame_edges(str(video), fps)
    intervals = np.diff(edges)
    usual = float(np.median(intervals))
    pauses = np.flatnonzero(intervals > max(GAP_INTERVALS * usual, GAP_SECONDS))
    return without((0, edges[-1]), zip(edges[pauses] + usual, edges[pauses + 1], strict=True))
