"""The files that hold the user's work, and the app's copies of what it last saw in them."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from actionwords.app.labels import tables
from actionwords.app.labels.work import Recording, Work
from actionwords.errors import InputError
from actionwords.support.digests import digest
from actionwords.support.storage import whole

EVENTS, SHEET = "events.csv", "actionwords-sheet.csv"
#: The app's table gets this name if events.csv is an annotation of the user's own.
OTHER_EVENTS = "events-reviewed.csv"
#: This folder holds the order of the classes, and copies. The labels never depend on it.
HIDDEN = ".actionwords-label"


class Contents(NamedTuple):
    """The bytes of the table of events and of the sheet. A file that is absent gives None."""

    events: bytes | None
    sheet: bytes | None


class ChangedMeanwhileError(InputError):
    """An edit was refused because it was made on labels that are no longer the latest."""


class LabelFiles:
    """Reads and writes the app's files in one folder.

    Attributes:
        paths: the table of events, and the sheet.
        copies: the copies of both that are made whenever the app has written or read them. They
            reveal a change that was made while the app was not running, and can undo it.
    """

    def __init__(self, folder: Path, videos: Sequence[str]) -> None:
        self._videos, self._hidden = videos, folder / HIDDEN
        self.paths = folder / self._events_name(folder), folder / SHEET
        self.copies = tuple(self._hidden / "last" / path.name for path in self.paths)
        self._classes = self._hidden / "classes.json"

    def contents(self, paths: Sequence[Path] = ()) -> Contents:
        """Read the bytes of the two files, or of other `paths` such as their copies."""
        return Contents(*(p.read_bytes() if p.exists() else None for p in paths or self.paths))

    def classes(self) -> tuple[str, ...]:
        """Read the order of the classes, including those that have no bouts yet."""
        with suppress(OSError, ValueError, TypeError):
            return tuple(map(str, json.loads(self._classes.read_bytes())))
        return ()

    def read(self, before: Work, paths: Sequence[Path] = ()) -> tuple[Work, bool]:
        """Read the work from the two files, and tell whether they disagree.

        Both files state a labelled recording's subject and region. Where they differ, the sheet
        counts only if the table of events still says what it said `before`.
        """
        events_file, sheet_file = paths or self.paths
        events = tables.read_events(events_file) if events_file.exists() else {}
        sheet = tables.read_sheet(sheet_file) if sheet_file.exists() else {}
        recordings, disagree = sheet | events, False
        for id in events.keys() & sheet.keys():
            labelled, listed = events[id], sheet[id]
            recordings[id] = replace(labelled, sheet_cells=listed.sheet_cells)
            for name in ("subject", "region"):
                value, other = getattr(labelled, name), getattr(listed, name)
                disagree |= value != other
                if not value or (
                    id in before.recordings and value == getattr(before.recordings[id], name)
                ):
                    recordings[id] = replace(recordings[id], **{name: other})
        # A video that has gone is forgotten, unless the user has entered something about it.
        present = set(self._videos)
        kept = [
            recording
            for recording in recordings.values()
            if recording.path in present or recording != Recording(recording.path)
        ]
        unlisted = present - {recording.path for recording in kept}
        return Work(before.classes).with_recordings([*kept, *map(Recording, unlisted)]), disagree

    def write(self, contents: Contents, expected: Contents, classes: Sequence[str]) -> None:
        """Replace the files that differ from `expected`, and return once they are on the disk.

        Each file is replaced whole or not at all, and only after all have been written in full.

        Raises:
            ChangedMeanwhileError: if another program has changed the files from `expected`.
        """
        new = {
            path: content
            for path, content, old in zip(self.paths, contents, expected, strict=True)
            if content is not None and content != old
        }
        if tuple(classes) != self.classes():
            new[self._classes] = json.dumps(classes).encode()
        with ExitStack() as stack:
            for path, content in new.items():
                stack.enter_context(whole(path)).write_bytes(content)
            if self.contents() != expected:
                raise ChangedMeanwhileError(
                    f"Another program has just changed {self.paths[0].name}, so your edit was not "
                    "saved. Look at the labels, and make the edit again."
                )
        directory = os.open(self.paths[0].parent, os.O_RDONLY)
        try:
            with suppress(OSError):  # some network drives cannot do this
                os.fsync(directory)  # so that the renaming outlasts a power cut too
        finally:
            os.close(directory)
        self.remember(contents)

    def remember(self, contents: Contents) -> None:
        """Update the copies. If that fails, the next start only reports a change that was ours."""
        with suppress(OSError):
            for copy, content, old in zip(
                self.copies, contents, self.contents(self.copies), strict=True
            ):
                if content is None:
                    copy.unlink(missing_ok=True)
                elif content != old:
                    _write({copy: content})

    def keep(self, contents: Contents) -> Path:
        """Save a version of the two files that is about to be superseded, and return its folder."""
        name = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{digest(repr(contents))[:4]}"
        folder = self._hidden / "earlier" / name
        files = zip(self.paths, contents, strict=True)
        _write({folder / path.name: content for path, content in files if content is not None})
        return folder

    def _events_name(self, folder: Path) -> str:
        """Choose the name of the app's table, so that an annotation of the user's is left alone."""
        last = self._hidden / "last"
        if (folder / OTHER_EVENTS).exists() or (last / OTHER_EVENTS).exists():
            return OTHER_EVENTS
        if not (folder / EVENTS).exists() or (last / EVENTS).exists():
            return EVENTS
        heading = (folder / EVENTS).read_bytes().partition(b"\n")[0]
        return EVENTS if tables.VERSION_COLUMN.encode() in heading else OTHER_EVENTS


def _write(files: Mapping[Path, bytes]) -> None:
    for path, content in files.items():
        with whole(path) as partial:
            partial.write_bytes(content)
