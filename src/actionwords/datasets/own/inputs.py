"""Recognises what kind of data each of a user's files and folders holds."""

import warnings
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from actionwords.datasets.formats.annotations import (
    annotation_files,
    annotation_format,
    read_annotations,
)
from actionwords.datasets.own.folders import read_folders
from actionwords.datasets.own.listed import open_list
from actionwords.datasets.source import ANNOTATIONS, MIXED, Source
from actionwords.errors import InputError
from actionwords.support.wording import counted


class Input(NamedTuple):
    """A file or folder, and the format in which it is read."""

    path: Path
    format: str


def inputs_of(source: Source) -> list[Input]:
    """List a data set's files and folders with their formats.

    A folder with the files of several annotation tools is listed once for each tool.
    """
    if source.format != MIXED:
        return [Input(path, source.format) for path in source.paths]
    return [Input(path, format) for path in source.paths for format in _formats(path, source)]


def has_bouts(source: Source) -> bool:
    """Tell whether a data set consists of long recordings with timed actions, and not of clips."""
    return any(
        format in ANNOTATIONS
        or (format == "csv" and path.is_file() and open_list(path, source).has_events)
        for path, format in inputs_of(source)
    )


def _formats(path: Path, source: Source) -> list[str]:
    if not path.exists():
        raise InputError(
            f"{path} does not exist. Correct the data set's `path`, or the path on the command "
            "line."
        )
    if not path.is_dir():
        return [annotation_format(path) or "csv"]
    files = annotation_files(path)
    formats = sorted({format for _, format in files})
    # A project of DeepEthogram keeps each video in a folder, and many of them are never labelled.
    if formats and "deepethogram" not in formats:
        _refuse_clips_beside_annotations(path, formats, len(files), source)
    return formats or ["folders"]


def _refuse_clips_beside_annotations(
    folder: Path, formats: list[str], file_count: int, source: Source
) -> None:
    """Refuse a folder that could be read either as class folders or as annotated recordings.

    That is the case if it has several subfolders, and videos that its annotation files do not name.
    The error asks the user to choose a format.
    """
    try:
        clips = read_folders(folder, precomputed=False)
    except InputError:
        return
    classes = {label for clip in clips for label in clip.labels}
    unannotated = {Path(clip.path).resolve() for clip in clips}
    # A stray file may be unreadable. If the files are meant, they are read again with warnings.
    with suppress(InputError), warnings.catch_warnings(action="ignore"):
        events = read_annotations([(folder, format) for format in formats], source)
        unannotated -= {Path(path).resolve() for path in {event.video.path for event in events}}
    if len(classes) > 1 and unannotated:
        choice = f"give --format {formats[0]}" if len(formats) == 1 else "name those files"
        raise InputError(
            f"{folder} holds {len(clips)} videos in {len(classes)} folders, and also "
            f"{counted(file_count, 'annotation file')}. No annotation file refers to "
            f"{len(unannotated)} of the videos, so it is not clear where the labels should come "
            "from. If each folder is a class of clips, give --format folders. To train on the "
            f"annotated recordings alone, {choice}."
        )
