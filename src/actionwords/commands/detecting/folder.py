"""The output folder of `detect`, which remembers its model and the recordings that are finished.

A hidden folder inside it holds a small JSON record of the results of each finished recording. The
CSV tables, such as bouts.csv, are written from those records once, when a command ends. Rewriting
the tables after every recording would take time quadratic in the number of recordings.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from actionwords.commands.detecting.own_files import OwnFiles, open_own_files
from actionwords.commands.detecting.tables import Rows, table_text, unfinished_rows
from actionwords.commands.summarising.files import delete_summary
from actionwords.datasets.own.folders import OUTPUT_MARK
from actionwords.datasets.sheet import Place, Sheet, SheetRow, sessions_of
from actionwords.datasets.stamps import stamp
from actionwords.errors import InputError
from actionwords.summary.detected import COLUMNS
from actionwords.support.digests import digest, file_digest
from actionwords.support.paths import location
from actionwords.support.storage import read_json, write_json
from actionwords.video.pictures import video_digest
from actionwords.video.region import Region

INCOMPLETE = "INCOMPLETE.txt"
#: The endings of the files that each recording has, after its name.
PROBABILITIES, PICTURE, ELAN = ".probabilities.csv", ".png", ".eaf"
RUNNING = """\
This folder is incomplete: `actionwords detect` is still running, or it was stopped.
Run the same command again, and it goes on where it stopped.
The tables, such as bouts.csv, are written when it ends.
"""
LACKING = """\
This folder is incomplete: the recordings below have no results.
Run `actionwords detect` on them again, with the same model and this folder as -o.
To do without them, delete this file.

"""


@dataclass(frozen=True)
class Record:
    """What the output folder of `detect` remembers of one finished recording or region.

    Attributes:
        path: the recording's path, as it appears in the output tables, such as bouts.csv.
        name: the name of its output files, without their endings.
        stamp, digest: the video file's size and timestamps, and the digest of its contents.
        fps: the value of --fps with which it was read.
        rows: its rows in each output table, without the column `path`.
        session: a digest of the files that were played together with it, or "" if it was alone.
    """

    path: str
    name: str
    stamp: list[int]
    digest: str
    fps: float | None
    rows: Rows
    region: Region | None = None
    session: str = ""


def played_with(digests: Sequence[str]) -> str:
    """Digest the contents of a session's files in their order. A single file gives ""."""
    return digest(list(digests)) if len(digests) > 1 else ""


@contextmanager
def open_folder(path: Path, model: Path) -> Iterator["OutputFolder"]:
    """Create or reopen an output folder, and lock it against other commands."""
    with open_own_files(path) as files:
        yield OutputFolder(files, model)


class OutputFolder:
    """The output folder of `detect`, with the results of one model on any number of recordings.

    Use `open_folder` to get one.

    Attributes:
        files: writes into the folder, without overwriting the user's work.
        records: the `Record` of results of each finished recording, by its absolute path and the
            name of its region.
        has_sheet: whether a sheet was given for the results in the folder.
        unfinished: the reason why a recording has no results, by its path as it appears in the
            output tables, such as bouts.csv.
    """

    def __init__(self, files: OwnFiles, model: Path) -> None:
        self.files, self.path = files, (path := files.folder)
        self._state, self._model = path / OUTPUT_MARK, file_digest(model)
        record_files = sorted(self._state.glob("recordings/[!.]*.json"))
        earlier = self._earlier_state(bool(record_files))
        if record_files and earlier["model"] != self._model:
            raise InputError(
                f"{path} holds the results of another model than {model}, and results of two "
                "models must not be mixed. Name a new folder with -o."
            )
        self.has_sheet = bool(record_files and earlier.get("has_sheet"))
        self.unfinished: dict[str, str] = {}
        if (path / INCOMPLETE).exists():
            # A recording that was mistyped, or has been removed, is not waited for.
            waiting = earlier["unfinished"].items()
            self.unfinished = {video: why for video, why in waiting if (path / video).exists()}
        self.records: dict[Place, Record] = {}
        for file in record_files:
            with suppress(InputError):  # a recording with a damaged record is done again
                record = Record(**read_json(file))
                record = replace(record, region=record.region and Region(*record.region))
                self.records[self._place(record)] = record
                self.unfinished.pop(record.path, None)
        #: The recordings whose files are gone, by their contents. They may appear under new paths.
        self._missing: dict[str, list[Place]] = {}
        for place, record in self.records.items():
            if not place[0].exists():
                self._missing.setdefault(record.digest, []).append(place)

    def begin(
        self, sessions: Sequence[Sequence[SheetRow]], paths: Mapping[Path, str], sheet: Sheet | None
    ) -> None:
        """Mark the output folder as incomplete, before some sessions are processed.

        The results of recordings whose files have changed are deleted, and so are those that were
        found in other regions or sessions than the sheet gives now. So are the tables of all
        recordings, such as bouts.csv, which `end` writes again.

        Args:
            paths: how the output tables name each video of the sessions, by its absolute path.
        """
        changed = list(filter(self._has_changed, [*self.records.values()]))
        self.unfinished |= {record.path: "It has changed since it was read." for record in changed}
        self.has_sheet = bool(sheet)
        self._save_state()
        self.files.write(INCOMPLETE, RUNNING.encode())
        for table in COLUMNS:
            self.files.delete(table)
        delete_summary(self.files)
        for record in changed:
            self._forget(record)
        for record in self._outdated(sheet) if sheet else ():
            self._forget(record)
        # A recording may have been named by another path before.
        earlier = self.unfinished.items()
        self.unfinished = {p: why for p, why in earlier if location(self.path / p) not in paths}
        for row in (row for session in sessions for row in session):
            if row.place not in self.records:
                self.unfinished[paths[row.path]] = "The command was stopped before it was finished."
        self._save_state()

    def _outdated(self, sheet: Sheet) -> list[Record]:
        """List the results for the sheet's videos that do not fit its regions and sessions."""
        fitting = {
            row.place for rows in sessions_of(sheet.rows) if self._fits(rows) for row in rows
        }
        videos = {row.path for row in sheet.rows}
        records = self.records.items()
        return [record for place, record in records if place[0] in videos and place not in fitting]

    def finished(self, session: Sequence[SheetRow], fps: float | None) -> bool:
        """Tell whether the results of a session's recordings are stored, and need no more work.

        A recording is processed again if it was read with another `fps`, or if its table of
        probabilities or its timeline picture is missing.
        """
        return self._fits(session) and all(
            record.fps == fps and (self.path / f"{record.name}{ending}").exists()
            for record in (self.records[row.place] for row in session)
            for ending in (PROBABILITIES, PICTURE)
        )

    def forget_moved(self, contents: str, region: str) -> str | None:
        """Drop the results of a file that has moved, so that they are not counted twice.

        Args:
            contents: the digest of a recording that is about to be added.
            region: the name of its region, or "".

        Returns:
            The output name that this region of a vanished file with these contents had, if any.
        """
        places = (place for place in self._missing.get(contents, ()) if place in self.records)
        moved = {place[1]: self.records[place] for place in places}
        for record in moved.values():
            self._forget(record)
        return moved[region].name if region in moved else None

    def add(self, record: Record) -> None:
        """Remember that a recording is finished."""
        write_json(self._record_file(record), asdict(record))
        self.records[self._place(record)] = record

    def settle(self, paths: Mapping[Path, str], failures: Mapping[Path, str]) -> None:
        """Mark the videos that were given to `begin` as finished, except those that failed.

        Args:
            failures: why a video has no results, by its absolute path.
        """
        for path in paths.values():
            self.unfinished.pop(path, None)
        self.unfinished |= {paths[video]: reason for video, reason in failures.items()}

    def results(
        self, classes: Sequence[str], sheet: Sheet | None
    ) -> list[tuple[str, SheetRow, Rows]]:
        """List every recording of the folder, in the order of the sheet or else of their paths.

        Each has its path as the tables give it, its row of the sheet, and its rows of the tables.
        """
        rows = {row.place: row for row in sheet.rows} if sheet else {}
        results = {
            place: (record.path, rows.get(place) or SheetRow(place[0], record.region), record.rows)
            for place, record in self.records.items()
        }
        for path, reason in self.unfinished.items():
            video = location(self.path / path)
            for row in [row for row in rows.values() if row.path == video] or [SheetRow(video)]:
                results.setdefault(row.place, (path, row, unfinished_rows(classes, reason)))
        listed = [results.pop(place) for place in rows if place in results]
        return listed + sorted(results.values(), key=lambda result: result[0])

    def write_tables(self, results: Sequence[tuple[str, SheetRow, Rows]]) -> dict[str, Path]:
        """Write the CSV tables of all recordings, such as bouts.csv, and return their paths."""
        self._save_state()
        return {
            table: self.files.write(table, _encoded(table_text(table, results)))
            for table in COLUMNS
        }

    def end(self) -> None:
        """Delete the file that marks the folder as incomplete, or list in it what is missing."""
        if self.unfinished:
            listing = "".join(f"{path}: {reason}\n" for path, reason in self.unfinished.items())
            self.files.write(INCOMPLETE, _encoded(LACKING + listing))
        else:
            self.files.delete(INCOMPLETE)

    def _fits(self, session: Sequence[SheetRow]) -> bool:
        """Tell whether a session's recordings have results, in these regions and this order."""
        records = [self.records[row.place] for row in session if row.place in self.records]
        played = played_with([record.digest for record in records])
        return len(records) == len(session) and all(
            (record.region, record.session) == (row.region, played)
            for record, row in zip(records, session, strict=True)
        )

    def _place(self, record: Record) -> Place:
        return SheetRow(location(self.path / record.path), record.region).place

    def _has_changed(self, record: Record) -> bool:
        """Tell whether a recording's file has other contents now. A missing file has not."""
        video = self.path / record.path
        if (current := stamp(video)) in ([], record.stamp):
            return False
        try:
            if video_digest(video) != record.digest:
                return True
        except (InputError, OSError):
            return True
        # The file was only copied or touched. The new stamp saves reading it next time.
        self.add(replace(record, stamp=current))
        return False

    def _forget(self, record: Record) -> None:
        """Delete a recording's stored results, and the output files that the user left unedited."""
        for ending in (PROBABILITIES, PICTURE, ELAN):
            self.files.delete(record.name + ending)
        self._record_file(record).unlink(missing_ok=True)
        del self.records[self._place(record)]

    def _record_file(self, record: Record) -> Path:
        return self._state / "recordings" / f"{digest(record.name)}.json"

    def _earlier_state(self, has_results: bool) -> dict[str, Any]:
        """Read the digest of the folder's model, and its unfinished recordings."""
        try:
            return dict(read_json(self._state / "folder.json"))
        except (InputError, FileNotFoundError):
            if not has_results:
                return {"unfinished": {}}
            raise InputError(
                f"{self._state} is damaged, so it is not known which model made the results in "
                f"{self.path}. Name a new folder with -o."
            ) from None

    def _save_state(self) -> None:
        state = {"model": self._model, "unfinished": self.unfinished, "has_sheet": self.has_sheet}
        write_json(self._state / "folder.json", state)


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
