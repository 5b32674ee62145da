"""Reads DeepEthogram's labels: a table with a row for each frame and a column for each class.

A cell is 1 if the frame shows the class, 0 if it does not, and -1 if nobody has labelled it yet.
The first column numbers the frames, and the column `background` is no class.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from actionwords.datasets.events import Event
from actionwords.datasets.folders import VIDEO_SUFFIXES
from actionwords.datasets.formats.frames import frame_edges
from actionwords.datasets.formats.media import VideoFinder
from actionwords.datasets.formats.notices import warn
from actionwords.datasets.manifest import Video
from actionwords.errors import InputError
from actionwords.table import Row, read_table

#: DeepEthogram leaves the heading of the frame numbers empty. People and pandas fill it in.
FRAME_HEADINGS = ("", "unnamed: 0", "frame", "index")
BACKGROUND_HEADINGS = ("background", "none")
CELL_VALUES = {
    f"{value}{decimals}": value for value in (-1, 0, 1) for decimals in ("", ".0", ",0", ".00")
}
#: DeepEthogram takes the number of frames from the video's header, which can be this far off.
FRAME_SLACK = 2


def is_frame_table(file: Path) -> bool:
    """Tell whether a table has DeepEthogram's layout."""
    table = _table(file)
    if not (table and table[1]):
        return False
    number, *cells = table[1][0][1]
    return number.isdigit() and any(cells[:1]) and cells[0] in CELL_VALUES


def is_prediction(file: Path) -> bool:
    """Tell whether a table is named as the output of DeepEthogram's own model."""
    return file.stem.lower().endswith("_predictions")


def read_deepethogram(file: Path, finder: VideoFinder, fps: float | None) -> Iterator[Event]:
    """Read each run of frames of a class as a bout. Unlabelled frames are unknown time.

    Args:
        fps: the frame rate to use if the video states none.
    """
    if not (table := _table(file)) or not table[1]:
        raise InputError(
            f"{file} is no table of DeepEthogram. It should have a row for each frame, under a "
            "header such as ',background,groom,rear'."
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
        changes = np.flatnonzero(np.diff(is_shown, prepend=False, append=False))
        for first, after in changes.reshape(-1, 2):
            where = f"{file}, line {lines[first]}"
            yield Event(where, video, label, float(edges[first]), float(edges[after]))

    yield from events("", is_known)
    for label, column in zip(classes, labels.T, strict=True):
        yield from events(label, is_known & (column == 1))


def _table(file: Path) -> tuple[list[str], list[Row]] | None:
    # A table that was made for import into DeepEthogram need not have a background column.
    is_named_labels = file.stem.lower().endswith("_labels")

    def is_header(cells: list[str]) -> bool:
        first, *others = (cell.lower() for cell in cells)
        has_background = any(heading in BACKGROUND_HEADINGS for heading in others)
        return first in FRAME_HEADINGS and any(others) and (has_background or is_named_labels)

    return read_table(file, is_header)


def _labels(file: Path, header: list[str], rows: list[Row]) -> tuple[list[str], np.ndarray]:
    """Give the classes, and their (frames, classes) array of -1, 0 and 1."""
    columns = [
        column
        for column, heading in enumerate(header)
        if column and heading and heading.lower() not in BACKGROUND_HEADINGS
    ]
    classes = [header[column] for column in columns]
    if len(set(classes)) < len(classes):
        repeated = max(classes, key=classes.count)
        raise InputError(f"{file} has two columns named '{repeated}'. Keep only one.")
    first_number = 1 if rows[0][1][0] == "1" else 0
    labels = np.empty((len(rows), len(columns)), np.int8)
    for frame, (line, cells) in enumerate(rows):
        if cells[0] != str(frame + first_number):
            raise InputError(
                f"{file}, line {line}: the frame's number should be {frame + first_number}, not "
                f"'{cells[0]}'. The table needs one row for each frame, in order."
            )
        cells = cells + [""] * (len(header) - len(cells))
        if any(cells[len(header) :]):
            raise InputError(f"{file}, line {line}: the row has more cells than the header.")
        try:
            labels[frame] = [CELL_VALUES[cells[column]] for column in columns]
        except KeyError as error:
            raise InputError(
                f"{file}, line {line}: {error} should be 1, 0, or -1 for an unlabelled frame."
            ) from None
    return classes, labels


def _find_video(file: Path, finder: VideoFinder) -> Video:
    """Find the video that the table is named after, or that shares its folder in a project."""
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
        raise InputError(f"{file} could belong to {' or '.join(names)}. Keep only one of them.")
    return finder.find(names, file, str(file))
