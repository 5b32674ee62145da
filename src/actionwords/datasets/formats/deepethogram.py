"""Reads DeepEthogram's labels: a table with a row for each frame and a column for each class.

A cell is 1 if the frame shows the class, 0 if it does not, and -1 if nobody has labelled it yet.
The first column numbers the frames, and the column `background` is no class.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from actionwords.datasets.formats.media import VideoFinder
from actionwords.datasets.formats.notices import warn
from actionwords.datasets.manifest import Video
from actionwords.datasets.own.events import Event
from actionwords.datasets.own.folders import VIDEO_SUFFIXES
from actionwords.errors import InputError
from actionwords.support.stretches import runs
from actionwords.support.table import Row, read_table
from actionwords.video.frame_times import frame_edges

#: DeepEthogram leaves the heading of the frame numbers empty. People and pandas fill it in.
FRAME_HEADINGS = ("", "unnamed: 0", "frame", "index")
BACKGROUND_HEADINGS = ("background", "none")
#: A number, also as a spreadsheet may write it: 12, 12.0, 12,00 or 1.2E+01.
NUMBER = re.compile(r"-?\d{1,9}([.,]\d+)?([eE][-+]?\d{1,2})?", re.ASCII)
#: DeepEthogram takes the number of frames from the video's header, which can be this far off.
FRAME_SLACK = 2


def is_frame_table(file: Path) -> bool:
    """Tell whether a table has DeepEthogram's layout: a row per frame and a column per class."""
    if not (table := _table(file)):
        return False
    header, rows = table
    # A list of clips can have a row that looks like the header, but has text below that row.
    named = [column for column, heading in enumerate(header) if heading]
    columns = _column(header, BACKGROUND_HEADINGS) or named
    return any(
        all(_value(cells[column]) in (-1, 0, 1) for column in columns)
        for _, cells in rows[:3]
        if len(cells) > columns[-1]
    )


def is_prediction(file: Path) -> bool:
    """Tell whether a file's name marks it as DeepEthogram's predictions, not a person's labels."""
    return file.stem.lower().endswith("_predictions")


def read_deepethogram(file: Path, finder: VideoFinder, fps: float | None) -> Iterator[Event]:
    """Read a table of DeepEthogram labels, turning each run of frames of a class into an event.

    A frame that is unlabelled (-1) for any class is not covered by any event. It is therefore not
    used as an example of background, which is time in which no action happens.

    Args:
        fps: the frames per second to assume if the video states none.
    """
    if not (table := _table(file)) or not table[1]:
        raise InputError(
            f"{file} is not a table of DeepEthogram labels. It should have a row for each frame, "
            "under a header such as ',background,groom,rear'."
        )
    classes, labels = _labels(file, *table)
    # A frame counts only if it is labelled for every class, since its zeros mean absence.
    is_known = (labels != -1).all(axis=1)
    if not is_known.any():
        warn(f"{file} is left out, since none of its frames is labelled for all classes.")
        return
    if is_prediction(file):
        warn(f"{file} is named as the predictions of DeepEthogram's model, not as labels.")

    video = _find_video(file, finder)
    edges = frame_edges(video.path, fps).round(6)
    frames = len(edges) - 1
    if abs(frames - len(labels)) > FRAME_SLACK:
        raise InputError(
            f"{file} has {len(labels):,} rows, but {video.path} has {frames:,} frames. Use the "
            "video that was labelled, at its own frame rate and length, and all rows of its table."
        )
    labels, is_known = labels[:frames], is_known[:frames]
    video = replace(video, partial=not is_known.all())
    lines = [line for line, _ in table[1]]

    def events(label: str, is_shown: np.ndarray) -> Iterator[Event]:
        for first, after in runs(is_shown):
            where = f"{file}, line {lines[first]}"
            yield Event(where, video, label, float(edges[first]), float(edges[after]))

    yield from events("", is_known)
    for label, column in zip(classes, labels.T, strict=True):
        yield from events(label, is_known & (column == 1))


def _table(file: Path) -> tuple[list[str], list[Row]] | None:
    # A table that was made for import into DeepEthogram need not have a background column.
    is_named_labels = file.stem.lower().endswith("_labels")

    def is_header(cells: list[str]) -> bool:
        if _column(cells, BACKGROUND_HEADINGS):
            return bool(_column(cells, FRAME_HEADINGS))
        return is_named_labels and not cells[0]

    return read_table(file, is_header)


def _column(header: list[str], headings: tuple[str, ...]) -> list[int]:
    """Find the first column whose heading, in lower case, is one of `headings`.

    The result is always a list. It holds that column's index, or is empty if no column matches.
    """
    return [column for column, heading in enumerate(header) if heading.lower() in headings][:1]


@lru_cache(maxsize=64)
def _value(cell: str) -> float | None:
    """Parse the number in a spreadsheet cell, or return None if the text is not a number."""
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else None


def _labels(file: Path, header: list[str], rows: list[Row]) -> tuple[list[str], np.ndarray]:
    """Parse the rows of a DeepEthogram table into class names and a (frames, classes) array.

    The array holds 1 where a frame shows the class, 0 where it does not, and -1 if it is
    unlabelled.
    """
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(
                f"{file}, line {line}: the row has more cells than the header. Remove the extra "
                "cells, or give their columns headings."
            )

    def cells_of(column: int) -> list[str]:
        return [cells[column] if column < len(cells) else "" for _, cells in rows]

    numbers = cells_of(_column(header, FRAME_HEADINGS)[0])
    first_number = 1 if _value(numbers[0]) == 1 else 0
    for expected, (number, (line, _)) in enumerate(zip(numbers, rows, strict=True), first_number):
        if number != str(expected) and _value(number) != expected:
            raise InputError(
                f"{file}, line {line}: the frame's number should be {expected}, not "
                f"'{number:.40}'. The table needs one row for each frame, in order."
            )

    labels: dict[str, list[float | None]] = {}
    for column, heading in enumerate(header):
        if heading.lower() in (*FRAME_HEADINGS, *BACKGROUND_HEADINGS):
            continue
        if heading in labels:
            raise InputError(f"{file} has two columns named '{heading}'. Keep only one.")
        values = list(map(_value, cells := cells_of(column)))
        if set(values) == {None}:
            warn(f"The column '{heading}' of {file} is left out, since it holds no numbers.")
            continue
        if wrong := [frame for frame, value in enumerate(values) if value not in (-1, 0, 1)]:
            raise InputError(
                f"{file}, line {rows[wrong[0]][0]}: '{cells[wrong[0]]:.40}' under '{heading}' "
                "should be 1, 0, or -1 for an unlabelled frame."
            )
        labels[heading] = values
    if not labels:
        raise InputError(
            f"{file} has no column for a class, apart from background. Add a column of 0 and 1 for "
            "each behaviour."
        )
    return list(labels), np.array(list(labels.values()), np.int8).T


def _find_video(file: Path, finder: VideoFinder) -> Video:
    """Find the video that a DeepEthogram table labels, by its name or in the table's folder."""
    stem = re.sub(r"_(labels|predictions)$", "", file.stem, flags=re.IGNORECASE)
    beside = sorted(path for path in file.parent.iterdir() if VIDEO_SUFFIXES.fullmatch(path.suffix))
    names = [path.name for path in beside if path.stem == stem]
    # DeepEthogram keeps a record.yaml in each video's own folder, whatever the table's name is.
    if not names and len(beside) == 1 and file.with_name("record.yaml").exists():
        names = [beside[0].name]
    if not names:
        named = finder.with_stem(stem)
        names = sorted({path.name for path in named if VIDEO_SUFFIXES.fullmatch(path.suffix)})
    if not names:
        raise InputError(
            f"{file}: no video named {stem} is under {finder.folder}. Put the video there, or "
            "name the videos' folder in `videos` (--videos). Videos that DeepEthogram converted "
            "to HDF5 or to folders of pictures are not read, so use the original file."
        )
    if len(names) > 1:
        raise InputError(
            f"The labels in {file} could belong to the video {' or '.join(names)}. Rename or move "
            "the videos that were not labelled, so that only one has this name."
        )
    return finder.find(names, file, str(file))
