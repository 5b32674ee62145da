"""Recognises which annotation tool wrote a file, and reads the events of such files."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from actionwords.datasets.formats.boris.exports import is_header
from actionwords.datasets.formats.boris.project import is_project
from actionwords.datasets.formats.boris.reading import read_boris
from actionwords.datasets.formats.deepethogram import (
    is_frame_table,
    is_prediction,
    read_deepethogram,
)
from actionwords.datasets.formats.elan import read_elan
from actionwords.datasets.formats.media import VideoFinder
from actionwords.datasets.formats.notices import some_names, warn
from actionwords.datasets.own.events import Event
from actionwords.datasets.source import Source
from actionwords.datasets.stamps import visible_files
from actionwords.errors import InputError
from actionwords.support.table import read_table

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
#: Files that people may take for annotations that can be read, by suffix.
UNSUPPORTED = {
    ".annot": "an annotation file of Bento",
    ".json": "a JSON file",
    ".jsonl": "a JSON file",
    ".xls": "a workbook in Excel's old format",
    ".ods": "an OpenDocument spreadsheet",
    ".mat": "a MATLAB file",
    ".h5": "an HDF5 file",
}
#: Unsupported kinds of file that are recognised by their first bytes, whatever their names are.
UNSUPPORTED_BEGINNINGS = {
    rb"Bento annotation file": UNSUPPORTED[".annot"],
    rb'\{\s*["}]|\[\s*[\[\]{"]': UNSUPPORTED[".json"],
}


def annotation_format(file: Path) -> str | None:
    """Name the format of one file: "boris", "elan", "deepethogram", or None for a plain table.

    Raises:
        InputError: if the file is of a known kind that cannot be read.
    """
    if not file.is_file():
        raise InputError(f"{file} is not a file. Give the path of a table or an annotation file.")
    if file.suffix.lower() == ".eaf":
        return "elan"
    if is_project(file):
        return "boris"
    if kind := _unsupported_kind(file):
        raise InputError(
            f"{file} is {kind}, which is not supported. Save its events as a CSV table with the "
            "columns path,label,start,end. The files of BORIS, ELAN and DeepEthogram are read too."
        )
    if is_frame_table(file):
        return "deepethogram"
    return "boris" if read_table(file, is_header) else None


def annotation_files(folder: Path) -> list[tuple[Path, str]]:
    """List the annotation tools' files under a folder, at any depth, each with its format."""
    return [(file, format) for file, format in _candidates(folder) if format]


def read_annotations(given: Sequence[tuple[Path, str]], source: Source) -> Iterator[Event]:
    """Yield the annotated events of several BORIS, ELAN and DeepEthogram files.

    Args:
        given: files with their formats. A folder stands for all its files of that format.
        source: the data set's settings, which say which ELAN tiers (rows of annotations) and BORIS
            observations (coding sessions) to read, and where the videos are.
    """
    finder_for = cache(VideoFinder)
    files: dict[str, dict[Path, VideoFinder]] = defaultdict(dict)
    for path, format in given:
        finder = finder_for(Path(source.videos or (path if path.is_dir() else path.parent)))
        for file in _files_of_format(path, format) if path.is_dir() else [path]:
            files[format][file] = finder

    if files["boris"]:
        yield from read_boris(list(files["boris"].items()), source)
    table_of_video: dict[str, Path] = {}
    for file, finder in files["deepethogram"].items():
        for event in read_deepethogram(file, finder, source.fps):
            if (earlier := table_of_video.setdefault(event.video.path, file)) != file:
                raise InputError(
                    f"{event.video.id} is labelled in both {earlier} and {file}, so an action that "
                    "both mark would count twice. Leave one of the two files out of the data set."
                )
            yield event
    if files["elan"]:
        # Each file's group is its path from the common folder, so no two files share a group.
        above_all = os.path.commonpath([finder.folder for finder in files["elan"].values()])
        for file, finder in files["elan"].items():
            yield from read_elan(file, finder, source, os.path.relpath(file, above_all))


def _unsupported_kind(file: Path) -> str | None:
    with file.open("rb") as opened:
        beginning = opened.read(200).removeprefix(b"\xef\xbb\xbf").lstrip()
    by_content = (
        kind for start, kind in UNSUPPORTED_BEGINNINGS.items() if re.match(start, beginning)
    )
    return next(by_content, None) or UNSUPPORTED.get(file.suffix.lower())


def _candidates(folder: Path) -> Iterator[tuple[Path, str | None]]:
    """Yield (file, format) for each file under a folder whose suffix an annotation file may have.

    The format is None if the file cannot be read as one of BORIS, ELAN or DeepEthogram.
    """
    for file in visible_files(folder):
        is_named_so = is_project(file) or file.suffix.lower() in (".eaf", *TABLE_SUFFIXES)
        is_excel_lock = file.name.startswith("~$")
        if is_named_so and not is_excel_lock and not is_prediction(file):
            try:
                yield file, annotation_format(file)
            except InputError:
                yield file, None


def _files_of_format(folder: Path, format: str) -> list[Path]:
    """List a folder's annotation files of one format, such as "boris".

    Unless the format is "elan", a warning names the tables in the folder that are left out because
    they cannot be read as the output of any supported annotation tool.
    """
    candidates = list(_candidates(folder))
    others = [
        str(file.relative_to(folder)) for file, file_format in candidates if file_format is None
    ]
    if others and format != "elan":
        warn(
            f"These tables in {folder} are left out, since they cannot be read as an annotation "
            f"tool's: {some_names(others)}. Give one by itself to read it, or to see the cause."
        )
    return [file for file, file_format in candidates if file_format == format]
