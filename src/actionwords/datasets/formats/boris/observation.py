"""The types that hold a BORIS observation (one coding session), from a project or an export."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from actionwords.errors import InputError


class Bout(NamedTuple):
    """One occurrence of a behaviour. A point event starts and ends at the same time.

    The `actor` is the focal subject that BORIS names for the behaviour, or "" if it names none.
    """

    where: str
    label: str
    start: float
    end: float
    actor: str = ""


@dataclass(frozen=True)
class Observation:
    """A BORIS observation: one person's coding of videos that play one after the other.

    Times are in seconds on the observation's clock. That clock reads `offset` when the first
    video begins, and runs on through the later videos.

    Attributes:
        file: the project or export that holds the observation.
        where: the file and the observation's name or line, for error messages.
        videos: the paths of the videos in BORIS's first player (camera), as they were on the
            coder's computer.
        lengths: the length in seconds that BORIS states for each video; empty if it states none.
        total_length: the summed length of the videos of the camera that runs longest. Old exports
            state this total in place of `lengths`.
        starts: the clock's reading at the start of each video, minus `offset`. The list is empty if
            each video begins when the one before it ends.
        offset: the time offset, or None if the file does not state it.
        interval: the start and end of the time that was coded, if not all of it was.
        coded_seconds: how many seconds an export covers. It does not say where they begin.
        without_video: for an observation that has no video, its kind, such as "a live observation".
        regions: for an observation that `detect` exported, the text that gives its videos' regions.
    """

    name: str
    file: Path
    where: str
    bouts: list[Bout] = field(default_factory=list)
    videos: list[str] = field(default_factory=list)
    lengths: list[float] = field(default_factory=list)
    total_length: float | None = None
    starts: list[float] = field(default_factory=list)
    offset: float | None = None
    interval: tuple[float, float] | None = None
    coded_seconds: float | None = None
    without_video: str = ""
    regions: str = ""


class Mark(NamedTuple):
    """One key press in BORIS, which marks an instant, or the start or stop of a behaviour.

    Attributes:
        variant: the subject and the modifiers, which are details that the coder added to the
            behaviour, such as "left paw". A stop ends only a start of the same behaviour and the
            same variant.
        status: POINT (an instant), START or STOP. It is STATE if the mark is a start or a stop, and
            the file does not say which.
    """

    where: str
    label: str
    variant: tuple[str, Hashable]
    status: str
    time: float


def pair_marks(marks: Iterable[Mark], advice: str) -> Iterator[Bout]:
    """Pair each start of a behaviour with its next stop, and yield the pair as a bout.

    A point event becomes a bout that starts and ends at the same time.

    Args:
        advice: what to tell the user if a start or a stop is missing.
    """
    running: dict[Hashable, Mark] = {}
    for mark in sorted(marks, key=lambda mark: mark.time):
        if mark.status == "POINT":
            yield Bout(mark.where, mark.label, mark.time, mark.time, mark.variant[0])
        elif started := running.pop((mark.label, mark.variant), None):
            if mark.status == "START":
                raise InputError(
                    f"{mark.where}: '{mark.label}' starts again before it has stopped. {advice}"
                )
            yield Bout(started.where, mark.label, started.time, mark.time, mark.variant[0])
        elif mark.status == "STOP":
            raise InputError(f"{mark.where}: '{mark.label}' stops, but never started. {advice}")
        else:
            running[mark.label, mark.variant] = mark
    for mark in running.values():
        raise InputError(f"{mark.where}: '{mark.label}' starts, and never stops. {advice}")
