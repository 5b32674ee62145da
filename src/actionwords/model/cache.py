"""The cache of what has been extracted from recordings, so that no recording is tracked twice."""

import os
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import platformdirs
from filelock import FileLock

from actionwords.errors import InputError
from actionwords.support.digests import digest

FOLDER_VARIABLE, LIMIT_VARIABLE = "ACTIONWORDS_CACHE", "ACTIONWORDS_CACHE_GB"
DEFAULT_LIMIT = 20  # GB
#: Only files with such names are counted or deleted, whatever else the folder holds.
NAME = f"actionwords-*-{'[0-9a-f]' * 16}"
#: Damage in the middle of a cache file shows only when that part is read. One attempt may find
#: damaged features, and the next one a damaged index.
ATTEMPTS = 3
Result = TypeVar("Result")


class Cache:
    """A folder of files, each named by a digest of everything that decides its contents.

    Environment variables set the folder and the size limit.

    Attributes:
        folder: where the files lie.
        limit: the size in bytes above which the least recently used files are deleted.
    """

    def __init__(self) -> None:
        default = Path(platformdirs.user_cache_dir(), "actionwords", "recordings")
        self.folder = Path(os.environ.get(FOLDER_VARIABLE) or default).expanduser()
        self._used: set[Path] = set()
        self._may_exceed_limit = True
        given = os.environ.get(LIMIT_VARIABLE) or DEFAULT_LIMIT
        try:
            self.limit = max(int(float(given) * 1e9), 0)
        except (ValueError, OverflowError):
            raise InputError(
                f"{LIMIT_VARIABLE} must be a number of gigabytes, such as 20, and not '{given}'."
            ) from None

    def file(self, kind: str, *decided_by: object) -> Path:
        """Return the path of a cache file, which may not exist yet, and mark it as just used.

        Args:
            kind: a word for what the file holds, such as "features".
            decided_by: all values that the file's contents depend on.
        """
        path = self.folder / f"actionwords-{kind}-{digest(*decided_by)}"
        self._used.add(path)
        try:
            os.utime(path)
        except FileNotFoundError:
            self._may_exceed_limit = True
        return path

    @contextmanager
    def working_on(self, video: Path | str) -> Iterator[None]:
        """Lock a video against other processes, and shrink the cache to its limit afterwards.

        Shrinking cannot harm a running command, since an open file stays readable when deleted.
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
            if self._may_exceed_limit:  # measuring all files after each of many clips is slow
                self.shrink(self.limit)
                self._may_exceed_limit = False

    def repairing(self, work: Callable[[], Result]) -> Result:
        """Call `work`, and call it again if it fails and damaged cache files could be deleted."""
        for _ in range(ATTEMPTS - 1):
            try:
                return work()
            except InputError:
                if not self.delete_damaged():
                    raise
        return work()

    def delete_damaged(self) -> bool:
        """Delete the damaged archives among the files that were used, and tell if there were any.

        This reads those files whole, so it is meant for use after an error.
        """
        damaged = list(filter(_is_damaged_archive, self._used))
        for path in damaged:
            path.unlink(missing_ok=True)
        return bool(damaged)

    def sizes(self) -> dict[Path, int]:
        """Measure each cache file in bytes, beginning with the least recently used file."""
        files = []
        # A process that is killed leaves a partial file behind.
        for path in (*self.folder.glob(NAME), *self.folder.glob(f".partial.{NAME}")):
            with suppress(FileNotFoundError):
                files.append((path.stat().st_mtime_ns, path, path.stat().st_size))
        return {path: size for _, path, size in sorted(files)}

    def shrink(self, limit: int) -> None:
        """Delete the least recently used files until the cache takes at most `limit` bytes.

        The small files that this command has used, such as indexes, go last. So a search can keep
        the index of every video even if the features of all videos do not fit.
        """
        sizes = self.sizes()
        total = sum(sizes.values())
        for path in sorted(sizes, key=lambda p: p in self._used and "-features-" not in p.name):
            if total > limit and not _may_be_in_progress(path):
                path.unlink(missing_ok=True)
                total -= sizes[path]


def _is_damaged_archive(path: Path) -> bool:
    """Tell whether a file is a zip archive whose contents do not match their checksums."""
    if not zipfile.is_zipfile(path):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is not None
    except (zipfile.BadZipFile, EOFError, NotImplementedError, RuntimeError, ValueError):
        return True


def _may_be_in_progress(path: Path) -> bool:
    """Tell whether a file is a partial one that another process may still be writing."""
    with suppress(FileNotFoundError):
        return path.name.startswith(".") and time.time() - path.stat().st_mtime < 3600
    return False
