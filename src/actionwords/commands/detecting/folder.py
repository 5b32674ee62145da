"""The output folder of `detect`, which remembers its model and the recordings that are finished.

A hidden folder inside it holds a small JSON record of the results of each finished recording. The
CSV tables, such as bouts.csv, are written from those records once, when a command ends. Rewriting
the tables after every recording would take time quadratic in the number of recordings.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from actionwords.commands.detecting.names import location, path_from
from actionwords.commands.detecting.own_files import OwnFiles
from actionwords.commands.detecting.tables import COLUMNS, Rows, table_text, unfinished_rows
from actionwords.datasets.stamps import stamp
from actionwords.errors import InputError
from actionwords.support.digests import digest, file_digest
from actionwords.support.storage import read_json, write_json
from actionwords.video.pictures import video_digest

STATE, INCOMPLETE = ".actionwords", "INCOMPLETE.txt"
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
    """What the output folder of `detect` remembers of one finished recording.

    Attributes:
        path: the recording's path, as it appears in the output tables, such as bouts.csv.
        name: the name of its output files, without their endings.
        stamp, digest: the video file's size and timestamps, and the digest of its contents.
        fps: the value of --fps with which it was read.
        rows: its rows in each output table, without the column `path`.
    """

    path: str
    name: str
    stamp: list[int]
    digest: str
    fps: float | None
    rows: Rows


@contextmanager
def open_folder(path: Path, model: Path) -> Iterator["OutputFolder"]:
    """Create or reopen an output folder, and lock it against other commands."""
    is_usable = not path.exists() or (path.is_dir() and not any(path.glob("[!.]*")))
    if not (is_usable or (path / STATE).is_dir()):
        raise InputError(
            f"{path} exists, and is neither an empty folder nor one that `detect` can add to. "
            "Name a new folder with -o."
        )
    (path / STATE).mkdir(parents=True, exist_ok=True)
    try:
        (lock := FileLock(path / STATE / "lock", timeout=0)).acquire()
    except Timeout:
        raise InputError(
            f"Another `actionwords detect` is writing to {path}. Wait until it ends, or name "
            "another folder with -o. Nothing was changed."
        ) from None
    try:
        yield OutputFolder(path, model)
    finally:
        lock.release()


class OutputFolder:
    """The output folder of `detect`, with the results of one model on any number of recordings.

    Use `open_folder` to get one.

    Attributes:
        files: writes into the folder, without overwriting the user's work.
        records: the `Record` of results of each finished recording, by its absolute path.
        unfinished: the reason why a recording has no results, by its path as it appears in the
            output tables, such as bouts.csv.
    """

    def __init__(self, path: Path, model: Path) -> None:
        self.path, self._state, self._model = path, path / STATE, file_digest(model)
        self.files = OwnFiles(path, self._state / "written")
        record_files = sorted(self._state.glob("recordings/[!.]*.json"))
        earlier = self._earlier_state(bool(record_files))
        if record_files and earlier["model"] != self._model:
            raise InputError(
                f"{path} holds the results of another model than {model}, and results of two "
                "models must not be mixed. Name a new folder with -o."
            )
        self.unfinished: dict[str, str] = {}
        if (path / INCOMPLETE).exists():
            # A recording that was mistyped, or has been removed, is not waited for.
            waiting = earlier["unfinished"].items()
            self.unfinished = {video: why for video, why in waiting if (path / video).exists()}
        self.records: dict[Path, Record] = {}
        for file in record_files:
            with suppress(InputError):  # a recording with a damaged record is done again
                record = Record(**read_json(file))
                self.records[location(path / record.path)] = record
                self.unfinished.pop(record.path, None)
        #: The records of files that are gone, by their contents. They may appear under new paths.
        self._missing = {r.digest: r for place, r in self.records.items() if not place.exists()}

    def begin(self, videos: Iterable[str]) -> None:
        """Mark the output folder as incomplete, before `videos` are processed.

        The results of recordings whose files have changed are deleted. So are the tables of all
        recordings, such as bouts.csv, which `end` writes again.
        """
        changed = [record for record in self.records.values() if self._has_changed(record)]
        self.unfinished |= {record.path: "It has changed since it was read." for record in changed}
        paths = {location(video): path_from(self.path, video) for video in videos}
        # A recording may have been named by another path before.
        earlier = self.unfinished.items()
        self.unfinished = {p: why for p, why in earlier if location(self.path / p) not in paths}
        for place, path in paths.items():
            if place not in self.records or self.records[place] in changed:
                self.unfinished[path] = "The command was stopped before it was finished."
        self._save_state()
        self.files.write(INCOMPLETE, RUNNING.encode())
        for table in COLUMNS:
            self.files.delete(table)
        for record in changed:
            self._forget(record)

    def finished(self, video: str, fps: float | None) -> Record | None:
        """Return the stored results of a recording, or None if it has to be processed.

        A finished recording is processed again if it was read with another `fps`, or if the video,
        its table of probabilities or its timeline picture is missing.
        """
        record = self.records.get(place := location(video))
        if not (record and place.exists() and record.fps == fps):
            return None
        files = (self.path / f"{record.name}{ending}" for ending in (PROBABILITIES, PICTURE))
        return record if all(file.exists() for file in files) else None

    def forget_moved(self, contents: str) -> str | None:
        """Drop the results of a file that has moved, so that they are not counted twice.

        Args:
            contents: the digest of a recording that is about to be added.

        Returns:
            The output name that a vanished file with these contents had, if there was one.
        """
        if record := self._missing.pop(contents, None):
            self._forget(record)
        return record.name if record else None

    def add(self, record: Record) -> None:
        """Remember that a recording is finished."""
        write_json(self._record_file(record), asdict(record))
        self.records[location(self.path / record.path)] = record
        self.unfinished.pop(record.path, None)

    def end(self, classes: Iterable[str]) -> dict[str, Path]:
        """Write the CSV tables of all recordings, such as bouts.csv, and return their paths.

        The file that marks the folder as incomplete is deleted if every recording has results.
        Otherwise that file lists the recordings that have none.
        """
        rows = {record.path: record.rows for record in self.records.values()}
        for path, reason in self.unfinished.items():
            if location(self.path / path) not in self.records:
                rows[path] = unfinished_rows(classes, reason)
        self._save_state()
        written = {
            table: self.files.write(table, _encoded(table_text(table, rows))) for table in COLUMNS
        }
        if self.unfinished:
            listing = "".join(f"{path}: {reason}\n" for path, reason in self.unfinished.items())
            self.files.write(INCOMPLETE, _encoded(LACKING + listing))
        else:
            self.files.delete(INCOMPLETE)
        return written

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
        write_json(self._record_file(record), asdict(replace(record, stamp=current)))
        return False

    def _forget(self, record: Record) -> None:
        """Delete a recording's stored results, and the output files that the user left unedited."""
        for ending in (PROBABILITIES, PICTURE, ELAN):
            self.files.delete(record.name + ending)
        self._record_file(record).unlink(missing_ok=True)
        del self.records[location(self.path / record.path)]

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
        state = {"model": self._model, "unfinished": self.unfinished}
        write_json(self._state / "folder.json", state)


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
