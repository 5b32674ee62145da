"""Writing into a folder whose files the user may correct, without ever overwriting their work."""

import hashlib
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from actionwords.commands.common import note
from actionwords.errors import InputError
from actionwords.support.digests import digest, file_digest
from actionwords.support.storage import read_json, whole, write_json


class OwnFiles:
    """Writes and deletes files in a folder, but only those that are still as it wrote them.

    Args:
        ledger: a folder in which the digests of the written files are kept.
    """

    def __init__(self, folder: Path, ledger: Path) -> None:
        self._folder, self._ledger = folder, ledger

    def write(self, name: str, content: bytes) -> Path:
        """Write a file and return its path. If the user's file has that name, use another name."""
        content_digest = hashlib.sha256(content).hexdigest()
        for path in self._alternatives(name):
            if not _exists(path) or self._is_unchanged(path):
                break
            if self._digests(path)[-1:] == [content_digest]:
                return path  # the user has corrected this very content, so nothing is new
        if path.name != name:
            note(f"You changed or added {self._folder / name}, so the new one is {path.name}.")
        # Both digests are noted first, so that the file is known whenever the process is killed.
        replaced = [file_digest(path)] if path.exists() else []
        write_json(self._entry(path), [*replaced, content_digest])
        with whole(path) as partial:
            partial.write_bytes(content)
        return path

    def delete(self, name: str) -> None:
        """Delete the file `name` that `write` wrote, unless the user has changed it.

        The same goes for files that `write` put under a substitute name, such as bouts.new.csv.
        """
        for path in self._alternatives(name):
            if self._is_unchanged(path):
                path.unlink()
            elif not (_exists(path) or self._digests(path)):
                return

    def _alternatives(self, name: str) -> Iterator[Path]:
        """Yield the paths to try for a name: bouts.csv, bouts.new.csv, bouts.new2.csv and so on."""
        yield (path := self._folder / name)
        for number in count(1):
            yield path.with_stem(f"{path.stem}.new{number if number > 1 else ''}")

    def _is_unchanged(self, path: Path) -> bool:
        """Tell whether a file exists, and has the contents that `write` gave it."""
        return path.is_file() and not path.is_symlink() and file_digest(path) in self._digests(path)

    def _digests(self, path: Path) -> list[str]:
        """Read the digests of the contents that were last written to a path, the newest last."""
        try:
            return list(read_json(self._entry(path)))
        except (InputError, FileNotFoundError):
            return []

    def _entry(self, path: Path) -> Path:
        return self._ledger / f"{digest(path.name)}.json"


def _exists(path: Path) -> bool:
    return path.exists() or path.is_symlink()
