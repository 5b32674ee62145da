"""Joins the recordings of each session on one clock, so that a bout can cross between files."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from actionwords.datasets.sheet import Place, Sheet, grouping_columns, sessions_of
from actionwords.detection.bouts import intersection, time_within
from actionwords.errors import InputError
from actionwords.summary.recording import NO_TIME, Recording, filmed_time, without
from actionwords.video.region import with_region

#: Bouts of one class at the end of a file and at the start of the next are one bout, if at most
#: this many seconds lie between them. People cannot mark a time beyond a file's last frame.
JOINING_GAP = 0.1
ACTOR = "actor"
DECIMALS = 6  # sums of times are rounded, so that a bout on the border of two bins stays on it


class Bouts(NamedTuple):
    """Some bouts of a session, as arrays of the shape (bouts,) that are sorted by class and time.

    Attributes:
        label: the number of each bout's class.
        start, end: in seconds since the session began.
        owner: the number, within the session, of the recording in which the bout begins.
    """

    label: np.ndarray
    start: np.ndarray
    end: np.ndarray
    owner: np.ndarray


class Session:
    """Recordings of one subject that are played one after the other, or a single recording.

    All times are seconds since the session began. Only the observed parts of bouts are kept.

    Args:
        name: the session's name in the sheet, or else the name of its recording.
        classes: the names of all classes, in the order of their numbers.

    Attributes:
        extents: (recordings, 2), when each recording begins and ends.
        shifts: (recordings,), what is added to a time in each file to give the session's time.
        observed: (stretches, 2), the observed time of all recordings.
        pieces: the bouts, cut at the borders between files.
        bouts: the bouts, of which each may cross those borders.
        lengths: (bouts,), the summed seconds of the pieces of each of `bouts`.
    """

    def __init__(
        self, subject: str, name: str, recordings: Sequence[Recording], classes: Sequence[str]
    ) -> None:
        self.subject, self.name, self.recordings = subject, name, recordings
        spans = np.array([recording.span or (0, 0) for recording in recordings], float)
        spans[0, 0] = 0  # a session of one file has that file's clock
        ends = np.diff(spans)[:, 0].cumsum().round(DECIMALS)
        self.extents, self.shifts = np.column_stack([[0, *ends[:-1]], ends]), ends - spans[:, 1]
        self.observed = np.concatenate(
            [self.on_clock(owner, one.observed) for owner, one in enumerate(recordings)]
        )
        parts = [
            (label, owner, self.on_clock(owner, intersection(one.bouts[name], one.observed)))
            for label, name in enumerate(classes)
            for owner, one in enumerate(recordings)
            if len(one.bouts.get(name, ()))
        ]
        numbers = np.array([part[:2] for part in parts], int).reshape(-1, 2)
        label, owner = numbers.repeat([len(part[2]) for part in parts], axis=0).T
        start, end = np.concatenate([NO_TIME, *(part[2] for part in parts)]).T
        self.pieces = Bouts(label, start, end, owner)

        is_first, is_last = np.ones((2, len(label)), bool)
        is_first[1:] = is_last[:-1] = (
            (np.diff(label) != 0)
            | (np.diff(owner) != 1)
            | (start[1:] - end[:-1] > JOINING_GAP + 10**-DECIMALS)
        )
        self.bouts = Bouts(label[is_first], start[is_first], end[is_last], owner[is_first])
        self.lengths = np.bincount(is_first.cumsum() - 1, end - start)

    def on_clock(self, owner: int, times: np.ndarray) -> np.ndarray:
        """Convert times in the file of the recording with the number `owner` to session times."""
        return (times + self.shifts[owner]).round(DECIMALS)

    def unobserved_between(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Measure the unobserved seconds between each of some starts and its end."""
        return ends - starts - time_within(self.observed, np.column_stack([starts, ends]))

    @property
    def unobserved(self) -> np.ndarray:
        """The stretches after the session's first frame that were not observed, (stretches, 2)."""
        first_frame, _ = self.recordings[0].span or (0, 0)
        return without((first_frame, self.extents[-1, 1]), self.observed)

    @property
    def is_truncated(self) -> np.ndarray:
        """Which `bouts` touch unobserved time or an end of the session, and so may be longer."""
        start, end, margin = self.bouts.start, self.bouts.end, JOINING_GAP / 2
        before = self.unobserved_between(start - margin, start)
        return np.maximum(before, self.unobserved_between(end, end + margin)) > 10**-DECIMALS


class Experiment:
    """All recordings that are summarised together, gathered into sessions.

    A recording without a subject is its own subject, under the name of its session or its video.
    If an annotation names several individuals that act in one session, every session is repeated
    for each of its individuals, whose name stands in the added column `actor`.

    Attributes:
        classes: the names of all classes, sorted so that "G2" comes before "G10".
        columns: the sheet's columns by which the rows of a summary are told apart.
        sessions: in the order of the recordings.
    """

    def __init__(self, recordings: Sequence[Recording]) -> None:
        rows = [recording.row for recording in recordings]
        self.classes = sorted(
            {name for one in recordings for name in (*one.bouts, *one.notes)}, key=_natural_order
        )
        self.columns = grouping_columns({name: None for row in rows for name in row.columns})
        by_place = {recording.row.place: recording for recording in recordings}
        root = os.path.commonpath([row.path.parent for row in rows])
        sessions = [[by_place[row.place] for row in members] for members in sessions_of(rows)]
        actors = [sorted({name for one in played for name in one.actors}) for played in sessions]
        if any(len(names) > 1 for names in actors):
            self.columns = list(dict.fromkeys([*self.columns, ACTOR]))
            sessions = [
                [_of_actor(recording, actor) for recording in played]
                for played, names in zip(sessions, actors, strict=True)
                for actor in names or [""]
            ]
        self.sessions = []
        for played in sessions:
            first = played[0].row
            name = first.session or str(first.path.relative_to(root))
            subject = first.subject or with_region(name, first.region)
            self.sessions.append(Session(subject, name, played, self.classes))

    def values_of(self, recording: Recording, columns: Sequence[str]) -> tuple[str, ...]:
        """List what the sheet says about a recording in some of its columns."""
        return tuple(recording.row.columns.get(name, "") for name in columns)


def _natural_order(name: str) -> tuple[str, str]:
    """Make a key by which names sort alphabetically, and the numbers in them by their values."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name.casefold()), name


def _of_actor(recording: Recording, actor: str) -> Recording:
    """Keep only one individual's bouts of a recording, and name it in the column `actor`."""
    row = replace(recording.row, columns={**recording.row.columns, ACTOR: actor})
    if not recording.actors:
        return replace(recording, row=row)
    no_bouts = dict.fromkeys(recording.bouts, NO_TIME)
    return replace(recording, row=row, bouts=recording.actors.get(actor, no_bouts))


def described_by(sheet: Sheet, recordings: Sequence[Recording]) -> list[Recording]:
    """Give recordings the subjects, sessions and other columns of a sheet, in the sheet's order.

    A video that only the sheet names becomes a recording in which nothing was observed. Where the
    sheet gives no subjects or no sessions at all, those of the annotation are kept.
    """
    by_place = {recording.row.place: recording for recording in recordings}
    sheet.require_files(exempt=by_place)
    listed = {row.place for row in sheet.rows}
    sheet.refuse_left_out([one.row.title for place, one in by_place.items() if place not in listed])
    has_sessions, described = any(row.session for row in sheet.rows), []
    for row in sheet.rows:
        recording = by_place.get(row.place) or Recording(row)
        if row.region and recording.row.region and row.region != recording.row.region:
            raise InputError(
                f"{row.where}: the region '{row.region.name}' is {row.region.crop}, but its bouts "
                f"were found in {recording.row.region.crop}. Correct the sheet, or find them again."
            )
        session = row.session if has_sessions else recording.row.session
        subject = row.subject or recording.row.subject
        described.append(replace(recording, row=replace(row, session=session, subject=subject)))
    return described if has_sessions else _in_played_order(described, by_place)


def with_lengths(recordings: Sequence[Recording], fps: float | None) -> list[Recording]:
    """Read the lengths of videos without results, where later files of a session depend on them."""
    by_place = {recording.row.place: recording for recording in recordings}
    for session in sessions_of(recording.row for recording in recordings):
        is_followed = False
        for recording in (by_place[row.place] for row in reversed(session)):
            if is_followed and not recording.span:
                length = float(filmed_time(recording.row.path, fps)[-1, 1])
                by_place[recording.row.place] = replace(recording, span=(0, length))
            is_followed |= bool(recording.span)
    return list(by_place.values())


def _in_played_order(
    recordings: Sequence[Recording], played: Mapping[Place, Recording]
) -> list[Recording]:
    """Put the recordings of each session in the order that they have in `played`."""
    position = {place: i for i, place in enumerate(played)}
    by_place = {recording.row.place: recording for recording in recordings}
    return [
        by_place[row.place]
        for session in sessions_of(recording.row for recording in recordings)
        for row in sorted(session, key=lambda row: position.get(row.place, 0))
    ]
