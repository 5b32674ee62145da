"""All that the user has entered, as values that never change. An edit makes a new value."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

from actionwords.support.digests import digest
from actionwords.video.region import Region, with_region

#: How a row came about: on the timeline, as the user's own answer to a piece, as the model's guess,
#: in the blind check, or in another annotation. The column `reviewed` holds these words.
DRAWN, ANSWERED, ACCEPTED, BLIND, IMPORTED = "drawn", "answered", "accepted", "blind", "imported"
#: The headings and cells of the columns that the user has added to a table.
OwnCells = tuple[tuple[str, str], ...]


class Row(NamedTuple):
    """A bout of a class or, if the label is "", a stretch of time that the user has reviewed.

    Bouts may lie inside reviewed time. The rest of that time is background.

    Attributes:
        start, end: in seconds of the recording.
        how: how the row came about, such as DRAWN.
    """

    label: str
    start: float
    end: float
    how: str = DRAWN
    own_cells: OwnCells = ()

    def overlaps(self, start: float, end: float) -> bool:
        """Tell whether the row shares some time with a span."""
        return self.start < end and start < self.end


@dataclass(frozen=True)
class Recording:
    """A video, or one region of its picture, with its subject and its labels.

    Attributes:
        path: the video's path, relative to the folder.
        region: None for the whole picture.
        sheet_cells: what the user has added to this recording's row in the sheet of recordings.
        listing_cells: the same for a row without times in events.csv, or None if it has none.
    """

    path: str
    region: Region | None = None
    subject: str = ""
    rows: tuple[Row, ...] = ()
    sheet_cells: OwnCells = ()
    listing_cells: OwnCells | None = None

    @cached_property
    def id(self) -> str:
        """The name by which the page refers to the recording, so that it never sends a path."""
        return digest(self.path, self.region and self.region.name)

    @property
    def name(self) -> str:
        """The recording's name in messages, such as "day1.mp4" or "day1.mp4 [left cage]"."""
        return with_region(self.path, self.region)

    def with_rows(self, rows: Iterable[Row]) -> Self:
        """Return the recording with other rows, which are put in the order of time."""
        return replace(self, rows=tuple(sorted(rows, key=lambda row: (row.start, -row.end, row))))


@dataclass(frozen=True)
class Work:
    """The classes, in the order of their keys, and the recordings by their ids."""

    classes: tuple[str, ...] = ()
    recordings: Mapping[str, Recording] = field(default_factory=dict)

    def with_recordings(self, changed: Iterable[Recording], removed: Iterable[str] = ()) -> Self:
        """Return the work with recordings added or replaced, and with their labels as classes.

        Args:
            removed: the ids of recordings to leave out.
        """
        changed, removed = list(changed), set(removed)
        kept = [recording for recording in self.recordings.values() if recording.id not in removed]
        ordered = sorted([*kept, *changed], key=lambda recording: recording.name)
        labels = sorted({row.label for recording in changed for row in recording.rows} - {""})
        classes = tuple(dict.fromkeys([*self.classes, *labels]))
        return type(self)(classes, {recording.id: recording for recording in ordered})
