"""Applying a model to the sessions of `detect`, and storing the results of each recording."""

import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from actionwords.commands.common import Meter, note, video_warnings
from actionwords.commands.detecting import tables
from actionwords.commands.detecting.folder import (
    PICTURE,
    PROBABILITIES,
    OutputFolder,
    Record,
    played_with,
)
from actionwords.commands.detecting.names import path_from, recording_names
from actionwords.datasets.sheet import Place, SheetRow
from actionwords.datasets.stamps import stamp
from actionwords.errors import InputError
from actionwords.figures.style import DPI
from actionwords.figures.timelines import timeline as draw_timeline
from actionwords.model.model import Model
from actionwords.model.session import Findings, IndexedRecording, find_bouts
from actionwords.model.timeline import index_regions
from actionwords.video.region import with_region


class _Read(NamedTuple):
    """One region of a video that has been read, with the file's stamp and what is wrong with it."""

    indexed: IndexedRecording
    stamp: list[int]
    warnings: list[str]


class Processor:
    """Finds the bouts of sessions, each of which is one or more recordings that follow each other.

    A video is decoded once for all of its regions, even if they belong to different sessions.

    Args:
        videos: how the user named each video, by its absolute path.
        fps: the value of --fps, which is stored with the results.

    Attributes:
        failures: why a video has no results, by its absolute path.
    """

    def __init__(
        self, model: Model, folder: OutputFolder, videos: Mapping[Path, str], fps: float | None
    ) -> None:
        self._model, self._folder, self._videos, self._fps = model, folder, videos, fps
        self.failures: dict[Path, str] = {}
        self._unread: dict[Path, list[SheetRow]] = defaultdict(list)
        self._read: dict[Place, _Read] = {}
        self._unusable: set[Path] = set()

    def process(self, sessions: Sequence[Sequence[SheetRow]]) -> Iterator[Sequence[SheetRow]]:
        """Store the results of each session, and yield it. A session that fails is passed over."""
        rows = [row for session in sessions for row in session]
        for row in rows:
            self._unread[row.path].append(row)
        earlier = {place: record.name for place, record in self._folder.records.items()}
        names = recording_names([row.place for row in rows], earlier)
        for session in sessions:
            for row in session:
                self._read_video(row.path)
            read = [self._read.pop(row.place) for row in session if row.place in self._read]
            if unusable := [row.path for row in session if row.path in self._unusable]:
                reason = (
                    f"It is in one session with {self._videos[unusable[0]]}, which cannot be used."
                )
                for row in session:
                    self.failures.setdefault(row.path, reason)
                continue
            found = find_bouts(self._model, [one.indexed for one in read])
            played = played_with([findings.digest for findings in found])
            for row, one, findings in zip(session, read, found, strict=True):
                self._store(row, names[row.place], one, findings, played)
            yield session

    def _read_video(self, path: Path) -> None:
        """Track and index all regions of a video that are needed, unless that has been done."""
        if not (rows := self._unread.pop(path, None)):
            return
        video, regions = self._videos[path], [row.region for row in rows]
        try:
            stamp_before = stamp(video)
            with video_warnings() as warnings:
                indexed = index_regions(self._model, video, regions, Meter(video))
        except (InputError, OSError) as error:
            note(f"Error: {error}")
            self.failures[path] = str(error)
            self._unusable.add(path)
        else:
            for row, one in zip(rows, indexed, strict=True):
                self._read[row.place] = _Read(one, stamp_before, warnings)

    def _store(
        self, row: SheetRow, name: str, read: _Read, findings: Findings, played: str
    ) -> None:
        """Write one recording's files, and record it as finished."""
        model, folder, video = self._model, self._folder, self._videos[row.path]
        if not (earlier := folder.records.get(row.place)):
            name = folder.forget_moved(findings.digest, row.place[1]) or name
        probabilities = tables.probabilities_text(findings, model.classes)
        folder.files.write(name + PROBABILITIES, probabilities.encode())
        title = with_region(video, row.region)
        folder.files.write(name + PICTURE, _picture(title, model.classes, findings))
        path = earlier.path if earlier else path_from(folder.path, video)
        rows = tables.recording_rows(model, findings, read.warnings)
        folder.add(
            Record(path, name, read.stamp, findings.digest, self._fps, rows, row.region, played)
        )


def _picture(title: str, classes: Sequence[str], findings: Findings) -> bytes:
    """Draw a recording's class probabilities and detections over time, and return the PNG bytes."""
    edges, probabilities = findings.index.edges, findings.probabilities
    figure = draw_timeline(
        title, classes, edges, probabilities, findings.bouts, findings.unfamiliar
    )
    figure.savefig(image := io.BytesIO(), dpi=DPI)
    return image.getvalue()
