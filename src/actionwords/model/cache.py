"""The cache of what has been extracted from recordings, so that none is tracked twice."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from actionwords.errors import InputError
from actionwords.support.digests import digest

FOLDER_VARIABLE, LIMIT_VARIABLE = "ACTIONWORDS_CACHE", "ACTIONWORDS_CACHE_GB"
USUAL_LIMIT = 20  # GB
#: Only files with such names are counted or deleted, whatever else the folder holds.
NAME = f"actionwords-*-{'[0-9a-f]' * 16}"


class Cache:
    """Files that are named by a digest of all that decides their contents.

    Attributes:
        folder: where the files lie.
        limit: in bytes. Above it, the files that were used longest ago are deleted.
    """

    def __init__(self) -> None:
        usual = Path(platformdirs.user_cache_dir(), "actionwords", "recordings")
        self.folder = Path(os.environ.get(FOLDER_VARIABLE) or usual).expanduser()
        given = os.environ.get(LIMIT_VARIABLE) or USUAL_LIMIT
        try:
            self.limit = max(int(float(given) * 1e9), 0)
        except (ValueError, OverflowError):
            raise InputError(
                f"{LIMIT_VARIABLE} must be a number of gigabytes, such as 20, and not '{given}'."
            ) from None

    def file(self, kind: str, *decided_by: object) -> Path:
        """Name the file for some contents, which may not exist yet, and mark it as used now."""
        path = self.folder / f"actionwords-{kind}-{digest(*decided_by)}"
        with suppress(FileNotFoundError):
            os.utime(path)
        return path

    @contextmanager
    def working_on(self, video: Path | str) -> Iterator[None]:
        """Let one process at a time work on a video, and keep to the limit afterwards.

        A file that is open stays readable even if it is deleted.
        """
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            # There are 256 locks for all videos, so that lock files do not pile up.
            name = f".actionwords-{digest(os.path.realpath(video))[:2]}.lock"
            (lock := FileLock(self.folder / name)).acquire()
        except OSError as error:
            raise InputError(
                f"The cache {self.folder} cannot be written to ({error.strerror}). Name another "
                f"folder in the environment variable {FOLDER_VARIABLE}."
            ) from None
        try:
            yield
        finally:
            lock.release()
            self.shrink(self.limit)

    def sizes(self) -> dict[Path, int]:
        """Measure each file in bytes, beginning with the one that was used longest ago."""
        found = []
        # A process that is killed leaves a partial file behind.
        for path in (*self.folder.glob(NAME), *self.folder.glob(f".partial.{NAME}")):
            with suppress(FileNotFoundError):
                found.append((path.stat().st_mtime_ns, path, path.stat().st_size))
        return {path: size for _, path, size in sorted(found)}

    def shrink(self, limit: int) -> None:
        """Delete the files that were used longest ago, until the rest take at most `limit` bytes."""
        sizes = self.sizes()
        total = sum(sizes.values())
        for path, size in sizes.items():
            if total > limit and not (path.name.startswith(".") and _is_recent(path)):
                path.unlink(missing_ok=True)
                total -= size


def _is_recent(path: Path) -> bool:
    """Tell whether another process may still be writing a file."""
    with suppress(FileNotFoundError):
        return time.time() - path.stat().st_mtime < 3600
    return False
