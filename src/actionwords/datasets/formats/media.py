"""Finds the videos that annotation files refer to, even if their paths are of another computer."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import Path, PureWindowsPath

from actionwords.datasets.manifest import Video
from actionwords.datasets.stamps import visible_files
from actionwords.errors import InputError


class VideoFinder:
    """A search for annotated videos, first at their stated paths and then by name in one folder.

    Args:
        folder: the folder to search, at any depth.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = Path(os.path.abspath(folder))

    def find(self, names: Sequence[str], annotation: Path, where: str) -> Video:
        """Find the video file that an annotation refers to.

        Args:
            names: the paths that the annotation gives for the video, the most trusted first.
            annotation: the annotation's file, from whose folder a relative path starts.
            where: the place in that file, for errors.

        Returns:
            The video, without a group. Its id is its path within the folder, or its file's name
            if it lies elsewhere.
        """
        beside = Path(os.path.abspath(annotation)).parent
        stated = [PureWindowsPath(name) for name in names]  # it knows both kinds of slash
        if not stated or any("\0" in str(path) or not path.name for path in stated):
            raise InputError(
                f"{where}: the annotations do not say which video they belong to. Link the video "
                "in the annotation tool, and save or export the annotations again."
            )
        # A folder that the user named elsewhere outranks the annotation's own folder.
        is_inside = beside.is_relative_to(self.folder)
        bases = (beside, self.folder) if is_inside else (self.folder, beside)
        exact = (os.path.abspath(base / path.as_posix()) for path in stated for base in bases)
        path = Path(next(filter(os.path.isfile, exact), "") or self._search(stated, beside, where))
        name = str(path.relative_to(self.folder)) if path.is_relative_to(self.folder) else path.name
        return Video(name, str(path), [])

    def with_stem(self, stem: str) -> list[Path]:
        """List the files under the folder whose name, without its suffix, is `stem`."""
        return self._by_stem.get(_comparable(stem), [])

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        if not self.folder.is_dir():
            raise InputError(
                f"{self.folder} should be the videos' folder, but it is no folder. Correct "
                "`videos` (--videos)."
            )
        files = defaultdict(list)
        for file in visible_files(self.folder):
            files[_comparable(file.stem)].append(file)
        return files

    def _search(self, stated: Sequence[PureWindowsPath], beside: Path, where: str) -> Path:
        """Search the videos' folder for the file that best matches the paths in an annotation file.

        The best match shares the most trailing components (the file name, then its folders) with
        one of the `stated` paths. A tie goes to the file in `beside`, which is the annotation's own
        folder.
        """
        ranks: dict[Path, tuple[int, bool, bool]] = {}
        for path in stated:
            for file in self.with_stem(path.stem):
                if shared := _shared_ending(path.parts, file.parts):
                    rank = shared, file.name == path.name, file.parent == beside
                    ranks[file] = max(rank, ranks.get(file, rank))
        if not ranks:
            raise InputError(
                f"{where}: {stated[0].name} is not under {self.folder}. Put the video there, or "
                "name the videos' folder in `videos` (--videos)."
            )
        best_rank = max(ranks.values())
        first, *others = (file for file, rank in ranks.items() if rank == best_rank)
        if others:
            raise InputError(
                f"{where}: {stated[-1]} could be any of {len(others) + 1} files, such as {first} "
                f"and {others[0]}. Give the right video's folder the same name as in the annotated "
                "path, or name that folder in the setting `videos` (--videos)."
            )
        return first


def _shared_ending(first: Sequence[str], second: Sequence[str]) -> int:
    """Count how many trailing components (the file name, then its folders) two paths share."""
    pairs = zip(map(_comparable, reversed(first)), map(_comparable, reversed(second)), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _comparable(name: str) -> str:
    """Normalise a file name's case and Unicode form, so that equivalent names compare equal."""
    return unicodedata.normalize("NFC", name).casefold()
