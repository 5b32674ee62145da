"""Writing into a folder whose files the user may correct, without ever overwriting their work."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from actionwords.commands.common import note
from actionwords.datasets.own.folders import OUTPUT_MARK
from actionwords.errors import InputError
from actionwords.support.digests import digest, file_digest
from actionwords.support.storage import read_json, whole, write_json


def check_output_folder(path: Path) -> None:
    """Refuse a path that is neither new, nor an empty folder, nor an earlier output folder."""
    is_usable = not path.exists() or (path.is_dir() and not any(path.glob("[!.]*")))
    if not (is_usable or (path / OUTPUT_MARK).is_dir()):
        raise InputError(
            f"{path} exists, and is neither an empty folder nor an output folder that actionwords "
            "can add to. Name a new folder with -o."
        )


@contextmanager
def open_own_files(path: Path) -> Iterator["OwnFiles"]:
    """Create or reopen an output folder, and lock it against other commands."""
    check_output_folder(path)
    (path / OUTPUT_MARK).mkdir(parents=True, exist_ok=True)
    try:
        (lock := FileLock(path / OUTPUT_MARK / "lock", timeout=0)).acquire()
    except Timeout:
        raise InputError(
            f"Another actionwords command is writing to {path}. Wait until it ends, or name "
            "another folder with -o. Nothing was changed."
        ) from None
    try:
        yield OwnFiles(path)
    finally:
        lock.release()


class OwnFiles:
    """Writes and deletes files in a folder, but only those that are still as it wrote them.

    The digests of the written files are kept in a hidden subfolder.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self._ledger = folder, folder / OUTPUT_MARK / "written"

    def write(self, name: str, content: bytes) -> Path:
        """Write a file and return its path. If the user's file has that name, use another name."""
        content_digest = hashlib.sha256(content).hexdigest()
        for path in self._alternatives(name):
            if (replaced := self._own_digest(path)) or not _exists(path):
                break
            if self._digests(path)[-1:] == [content_digest]:
                return path  # the user has corrected this very content, so nothing is new
        if path != self.folder / name:
            note(f"You changed or added {self.folder / name}, so the new one is {path.name}.")
        # Both digests are noted first, so that the file is known whenever the process is killed.
        write_json(self._entry(path), [*filter(None, [replaced]), content_digest])
        with whole(path) as partial:
            partial.write_bytes(content)
        return path

    def delete(self, name: str) -> None:
        """Delete the file `name` that `write` wrote, unless the user has changed it.

        The same goes for files that `write` put under a substitute name, such as bouts.new.csv.
        """
        for path in self._alternatives(name):
            if self._own_digest(path):
                path.unlink()
            elif not (_exists(path) or self._digests(path)):
                return

    def _alternatives(self, name: str) -> Iterator[Path]:
        """Yield the paths to try for a name: bouts.csv, bouts.new.csv, bouts.new2.csv and so on."""
        yield (path := self.folder / name)
        for number in count(1):
            yield path.with_stem(f"{path.stem}.new{number if number > 1 else ''}")

    def _own_digest(self, path: Path) -> str | None:
        """Return a file's digest if it has the contents that `write` gave it, or else None."""
        if not path.is_file() or path.is_symlink():
            return None
        return current if (current := file_digest(path)) in self._digests(path) else None

    def _digests(self, path: Path) -> list[str]:
        """Read the digests of the contents that were last written to a path, the newest last."""
        try:
            return list(read_json(self._entry(path)))
        except (InputError, FileNotFoundError):
            return []

    def _entry(self, path: Path) -> Path:
        return self._ledger / f"{digest(path.relative_to(self.folder).as_posix())}.json"


def _exists(path: Path) -> bool:
    return path.exists() or path.is_symlink()
