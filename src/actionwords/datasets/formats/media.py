"""Finds the videos that an annotation file names."""

import os
from pathlib import Path, PureWindowsPath

from actionwords.datasets.manifest import Video
from actionwords.datasets.stamps import visible_files
from actionwords.errors import InputError


class Media:
    """Finds here the videos that an annotation names by their paths on another computer.

    Args:
        folder: where to look, at any depth.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = Path(os.path.abspath(folder))
        self._files: list[Path] = []

    def find(self, name: str, where: str, group: str) -> Video:
        """The file at that path if there is one; else the one whose path ends most like it."""
        parts = PureWindowsPath(name).parts  # which knows both kinds of slash
        path = Path(os.path.abspath(self.folder / name.replace("\\", "/")))
        if "\0" in name or not parts:
            raise InputError(f"{where}: it names no video.")
        if not os.path.isfile(path):
            self._files = self._files or list(visible_files(self.folder))
            found = [file for file in self._files if file.name == parts[-1]]
            for count in range(2, len(parts) + 1):
                found = [each for each in found if each.parts[-count:] == parts[-count:]] or found
            if len(found) != 1:
                problem = f"could be any of {len(found)} files" if found else "is not"
                raise InputError(
                    f"{where}: {parts[-1]} {problem} under {self.folder}. Put it there once, or "
                    "name the videos' folder in `videos` (--videos)."
                )
            path = found[0]
        inside = path.is_relative_to(self.folder)
        return Video(
            str(path.relative_to(self.folder)) if inside else path.name, str(path), [], group
        )
