"""Writing files atomically, and reading them with a clear error if they are damaged.

An atomic write means that the file appears either complete or not at all.
"""

import json
import os
import shutil
import sys
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, Self

import numpy as np

from actionwords.errors import InputError
from actionwords.support.digests import digest
from actionwords.support.interrupt import UNFINISHED

HEADER = "header.json"
#: The largest header, in bytes, of a model (which may come from anyone) and of any other archive.
MOST_MODEL_HEADER, MOST_HEADER = 2e6, 2e8
LIBRARIES = ("actionwords", "numpy", "scipy", "numba", "av", "cv2", "sklearn", "matplotlib")
#: The job that this process runs, if any: its `code`, `inputs`, and the settings of its `results`.
PROVENANCE: dict[str, Any] = {}
READ_BYTES = 2**18  # a large array is read in pieces of this size, so that it is never held twice
KEYS = b"keys:"  # an archive's zip comment is this marker, followed by the keys of its results


@contextmanager
def whole(path: Path | str) -> Iterator[Path]:
    """Write a file atomically, so that it appears either complete or not at all.

    Yields:
        A hidden path to write to. It is renamed to `path` if the block ends without an error.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial.{path.name}")
    UNFINISHED.add(partial)
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
        UNFINISHED.discard(partial)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """Create a temporary folder that is removed after the block, or after Ctrl-C."""
    with TemporaryDirectory(prefix="actionwords-") as name:
        UNFINISHED.add(folder := Path(name))
        yield folder
    UNFINISHED.discard(folder)


def write_text(path: Path | str, text: str) -> None:
    """Write a UTF-8 text file atomically, so that it appears complete or not at all."""
    with whole(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


def write_folder(path: Path, files: Mapping[str, str | bytes]) -> None:
    """Write a folder atomically, given the contents of its files by their names."""
    partial = path.with_name(f".partial.{path.name}")
    shutil.rmtree(partial, ignore_errors=True)
    for name, content in {**files, ".made_by.json": json.dumps(_made_by(""))}.items():
        with whole(partial / name) as file:
            file.write_bytes(
                content if isinstance(content, bytes) else content.encode(errors="backslashreplace")
            )
    shutil.rmtree(path, ignore_errors=True)
    partial.rename(path)


def library_versions() -> dict[str, str]:
    """List the versions of Python and of the main libraries that this process imported."""
    loaded = {name: sys.modules[name].__version__ for name in LIBRARIES if name in sys.modules}
    return {"Python": sys.version.split()[0], **loaded}


def _made_by(kind: str) -> dict[str, Any]:
    """Describe the software and the workflow job that write a file, for the file's header."""
    if kind in ("model", "vectors"):  # people pass these on, so they name no file
        return {"versions": library_versions(), "code": PROVENANCE.get("code")}
    return {"versions": library_versions(), **PROVENANCE}


def keys_in(path: Path) -> list[str]:
    """Read from an .npz file's zip comment the keys of the results that the file holds.

    A result is one output of a workflow stage, such as one video's features. Its key is the hash of
    all its inputs and settings. A result whose key is found in a file is not computed again.
    """
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 2**16, 0))
        _, marker, keys = file.read().rpartition(KEYS)
    return keys.decode(errors="replace").split() if marker else []


def write_json(path: Path | str, content: Any) -> None:
    """Write values to a JSON file, with a checksum by which `read_json` detects damage."""
    write_text(path, json.dumps({"digest": digest(content), "content": content}))


def read_json(path: Path | str) -> Any:
    """Read the values that `write_json` stored, or raise an error if the file is damaged."""
    try:
        stored = json.loads(Path(path).read_bytes())
        if stored["digest"] == digest(stored["content"]):
            return stored["content"]
    except (ValueError, KeyError, TypeError):
        pass
    raise damaged(path)


def damaged(path: Path | str, kind: str = "") -> InputError:
    """Build the error that tells the user that a stored file is damaged, and what to do."""
    cure = "Copy it again, or build it anew with the target `models`."
    return InputError(
        f"{path} is damaged, or was not written by actionwords. "
        + (cure if kind == "model" else "Delete it, and the next run will make it again.")
    )


class Writer:
    """Adds arrays one by one to a new archive, which is an .npz file with a JSON header.

    Attributes:
        header: a dictionary that the caller may add to. It is stored as JSON after the arrays.
        keys: the keys of the results that the file holds. By default, those of the running job.
    """

    def __init__(self, file: zipfile.ZipFile, kind: str, version: int) -> None:
        self._file = file
        self.header: dict[str, Any] = {"kind": kind, "version": version}
        self.keys = list(PROVENANCE.get("results", ()))

    def add(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
        """Store each array in the archive, with the prefix put before its name."""
        for name, array in arrays.items():
            with self._file.open(f"{prefix}{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


@contextmanager
def write_archive(path: Path | str, kind: str, version: int = 1) -> Iterator[Writer]:
    """Create an archive, which is an .npz file of plain arrays with a JSON header.

    The arrays can be added one by one. The file appears only when it is complete.
    """
    with whole(path) as partial, zipfile.ZipFile(partial, "w") as file:
        writer = Writer(file, kind, version)
        yield writer
        writer.header["made_by"] = _made_by(kind)
        file.comment = KEYS + " ".join(writer.keys).encode()
        file.writestr(zipfile.ZipInfo(HEADER), json.dumps(writer.header))


class Archive:
    """Reads an archive (an .npz file with a JSON header), one array at a time.

    A damaged or forged file cannot make the reader allocate much more memory than the file's size.

    Args:
        kind: the kind of archive that the caller expects, such as "model" or "features".
        version: the newest format version that the caller can read.
    """

    def __init__(self, path: Path | str, kind: str, version: int = 1) -> None:
        self.path, self._kind, size = path, kind, os.path.getsize(path)
        with self._reading():
            self._file = zipfile.ZipFile(path)
            # Ours are not compressed, but a user may have packed one again.
            if sum(member.file_size for member in self._file.infolist()) > 10 * size + 1e6:
                raise ValueError
            most = MOST_MODEL_HEADER if kind == "model" else MOST_HEADER
            if self._file.getinfo(HEADER).file_size > most:
                raise ValueError
            self.header: dict[str, Any] = json.loads(self._file.read(HEADER))
            other, newer = self.header["kind"] != kind, self.header["version"] > version
        if other:
            raise InputError(
                f"{path} is a file of kind '{self.header['kind']}', not '{kind}'. "
                "Check that you gave the right file."
            )
        if newer:
            raise InputError(
                f"{path} has format version {self.header['version']}, and this release reads "
                f"up to {version}. Upgrade actionwords."
            )

    def __getitem__(self, name: str) -> np.ndarray:
        with self._reading(), self._file.open(info := self._file.getinfo(f"{name}.npy")) as member:
            start = member.read(10)  # which ends with the length of the array's header
            header = start + member.read(int.from_bytes(start[8:], "little"))
            shape, order, dtype = _array_layout(header)
            if len(header) + (size := prod(shape) * dtype.itemsize) != info.file_size:
                raise ValueError
            values = np.empty(size, np.uint8)
            pieces = (values.data[i : i + READ_BYTES] for i in range(0, size, READ_BYTES))
            if sum(map(member.readinto, pieces)) != size:  # type: ignore[attr-defined]
                raise ValueError
            return np.ndarray(shape, dtype, values, order=order)

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self._file.NameToInfo

    def group(self, prefix: str = "") -> dict[str, np.ndarray]:
        """Read all arrays whose names begin with a prefix, and remove the prefix from the names."""
        return {name: self[prefix + name] for name in self._names(prefix)}

    def checked_names(self, prefix: str) -> list[str]:
        """List the names of the arrays that begin with a prefix, without that prefix.

        A zip file stores each name twice, and opening a member compares the two. So a name that
        was damaged raises an error here, and is not mistaken for an array that was never stored.
        """
        with self._reading():
            for member in self._file.infolist():
                self._file.open(member).close()
        return self._names(prefix)

    def _names(self, prefix: str) -> list[str]:
        names = (name[:-4] for name in self._file.namelist() if name != HEADER)
        return [name.removeprefix(prefix) for name in names if name.startswith(prefix)]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Turn any failure to read the archive into the error that calls the file damaged."""
        try:
            yield
        except (MemoryError, PermissionError, IsADirectoryError):
            raise
        except Exception:  # zip, zlib, JSON and NumPy each fail in several ways
            raise damaged(self.path, self._kind) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()


@lru_cache(maxsize=4096)
def _array_layout(header: bytes) -> tuple[tuple[int, ...], Literal["C", "F"], np.dtype]:
    """Parse the header of an .npy file into the array's shape, memory order and type.

    Parsing takes longer than reading a small array, and many arrays have the same header.
    """
    if np.lib.format.read_magic(stream := BytesIO(header)) != (1, 0):
        raise ValueError
    shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.hasobject:
        raise ValueError
    return shape, "F" if is_fortran else "C", dtype


def under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Select the arrays whose names begin with a prefix, and remove the prefix from the names."""
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
