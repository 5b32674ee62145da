"""Files that appear whole or not at all, and archives of plain arrays with a JSON header."""

import json
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np

from actionwords.errors import InputError

HEADER = "header.json"


@contextmanager
def whole(path: Path | str) -> Iterator[Path]:
    """Give a hidden path to write to, which becomes `path` if nothing goes wrong."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial.{path.name}")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path | str, text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with whole(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


class Writer:
    """Adds arrays to an archive one by one. `header` is written last."""

    def __init__(self, file: zipfile.ZipFile, kind: str, version: int) -> None:
        self._file = file
        self.header: dict[str, Any] = {"kind": kind, "version": version}

    def add(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
        """Store each array under the prefix and its name."""
        for name, array in arrays.items():
            with self._file.open(f"{prefix}{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


@contextmanager
def write_archive(path: Path | str, kind: str, version: int = 1) -> Iterator[Writer]:
    """Write an .npz file piecewise, whole or not at all."""
    with whole(path) as partial, zipfile.ZipFile(partial, "w") as file:
        writer = Writer(file, kind, version)
        yield writer
        file.writestr(zipfile.ZipInfo(HEADER), json.dumps(writer.header))


class Archive:
    """Reads what `write_archive` wrote, an array at a time."""

    def __init__(self, path: Path | str, kind: str, version: int = 1) -> None:
        try:
            self._file = zipfile.ZipFile(path)
            self.header: dict[str, Any] = json.loads(self._file.read(HEADER))
        except (zipfile.BadZipFile, KeyError):
            raise InputError(f"{path} is damaged, or was not written by actionwords.") from None
        if self.header["kind"] != kind:
            raise InputError(f"{path} is a file of kind '{self.header['kind']}', not '{kind}'.")
        if self.header["version"] > version:
            raise InputError(
                f"{path} has format version {self.header['version']}, and this release reads "
                f"up to {version}. Upgrade actionwords."
            )

    def __getitem__(self, name: str) -> np.ndarray:
        with self._file.open(f"{name}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    def group(self, prefix: str = "") -> dict[str, np.ndarray]:
        """All arrays under a prefix, by the rest of their names."""
        names = [name[:-4] for name in self._file.namelist() if name != HEADER]
        return {name.removeprefix(prefix): self[name] for name in names if name.startswith(prefix)}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
