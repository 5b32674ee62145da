"""Reads a user's list of clips or events: a table with a header, or lines of path and label."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from actionwords.datasets.manifest import Video
from actionwords.datasets.own.columns import (
    TIME_ROLES,
    Table,
    assign_columns,
    columns_called,
    is_header,
)
from actionwords.datasets.own.events import Event
from actionwords.datasets.own.folders import FEATURE_SUFFIXES, VIDEO_SUFFIXES
from actionwords.datasets.own.names import as_seen
from actionwords.datasets.own.regions import read_regions
from actionwords.datasets.own.splits import SPLITS
from actionwords.datasets.own.unused_columns import refuse_unread_times
from actionwords.datasets.source import Source
from actionwords.errors import InputError
from actionwords.support.table import Row, complete_rows, read_table, read_text
from actionwords.video.region import REGION_COLUMNS, Region, with_region

FILE = re.compile(rf"(?:{VIDEO_SUFFIXES.pattern}|{FEATURE_SUFFIXES.pattern})\b", re.IGNORECASE)
#: The columns that the labelling app adds to a table of events, and the newest version of that.
REVIEW_ROLES, FORMAT_VERSION = ("reviewed", "format_version"), 1


class EmptyTableError(InputError):
    """A user's table has a header, but no rows."""


def open_list(file: Path, source: Source) -> Table:
    """Read a user's table of clips or events, and decide what each of its columns means."""
    with_header = read_table(file, lambda cells: is_header(cells, source.columns))
    header, rows = with_header or (["path", "label"], _without_header(file))
    if not rows:
        raise EmptyTableError(f"{file} lists no videos. Add a row for each clip or bout.")
    rows = complete_rows(file, header, rows)
    dismissed = {i for name in source.ignore_columns for i in columns_called(header, name)}
    table = Table(file, header, rows, dismissed=dismissed)
    assign_columns(table, source.columns, has_group_pattern=bool(source.group_pattern))
    for line, cells in rows:
        check_quotes(file, line, cells, table.columns["path"], len(header))
    if "format_version" in table.columns:
        _check_version(table)
    if not table.has_events:
        refuse_unread_times(table, video_paths(table))
    return table


def video_paths(table: Table) -> list[str]:
    """Return the absolute path of each row's video."""
    cells = table.cells(table.columns["path"])
    paths = {cell: locate(table.file, cell)[1] for cell in dict.fromkeys(cells)}
    return [paths[cell] for cell in cells]


def recording_names(table: Table) -> list[str]:
    """Name the recording of each row: the absolute path of its video, and its region if any."""
    return list(map(with_region, video_paths(table), _regions(table)))


def read_clips(table: Table, multi_label: bool) -> Iterator[tuple[str, Video]]:
    """Yield each row of a table as a clip, with the row's file and line for error messages.

    If the table has a split column, its entry, such as "train", is stored in the clip's `roles`.
    """
    for where, row in _records(table):
        # Only a multi-label clip may show none of the classes.
        yield where, _video(table.file, where, row, needs_label=not multi_label)


def read_events(table: Table) -> Iterator[Event]:
    """Yield an annotated event for each row of a user's table.

    A row with only a path stands for a recording in which no action happens. In a table with the
    column `reviewed`, it stands for a recording of which nothing is known yet.
    """
    roles = ("start", "duration" if "duration" in table.columns else "end")
    videos: dict[object, Video] = {}  # a long table repeats each video in many rows
    for (where, row), region in zip(_records(table), _regions(table), strict=True):
        key = region, *map(row.get, ("path", "label", "group", "split"))
        if not (video := videos.get(key)):
            video = _video(table.file, where, row, needs_label=False)
            name = with_region(video.id, region)
            video = videos[key] = replace(video, id=name, region=region, partial=table.is_partial)
        if not any(row.get(role) for role in ("label", *roles)):
            yield Event(where, video, "", 0, 0) if table.is_partial else Event(where, video, "")
        elif lacking := [role for role in roles if not row.get(role)]:
            advice = f" Name its column with --column {lacking[0]}=HEADING (the setting `columns`)."
            raise InputError(
                f"{where}: the row has no {lacking[0]}, and each bout needs one."
                + advice * (lacking[0] not in row)
            )
        else:
            start, ending = (table.read_time(role, row[role], where) for role in roles)
            end = round(start + ending, 9) if "duration" in roles else ending
            yield Event(where, video, row["label"], start, end)


def _check_version(table: Table) -> None:
    """Refuse a table that a newer release of the labelling app has written in another format."""
    for version in set(table.filled_cells(table.columns["format_version"])):
        if not re.fullmatch(rf"{FORMAT_VERSION}([.,]0*)?", version):
            raise InputError(
                f"{table.file} has the format version '{version:.20}', and this release reads only "
                f"version {FORMAT_VERSION}. Upgrade actionwords."
            )


def _regions(table: Table) -> list[Region | None]:
    """List the region of each row of a table, with None for a row about the whole picture."""
    if "region" not in table.columns:
        return [None] * len(table.rows)
    rows = zip(_records(table), video_paths(table), strict=True)
    return read_regions([(where, path, row) for (where, row), path in rows])


def _records(table: Table) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield a pair for each row of a table: its file and line, and a dictionary of its entries.

    The dictionary's keys say what each entry holds, such as "path" or "label".
    """
    for line, cells in table.rows:
        yield f"{table.file}, line {line}", {role: cells[i] for role, i in table.columns.items()}


def _video(file: Path, where: str, row: dict[str, str], needs_label: bool) -> Video:
    optional = (*TIME_ROLES, *REGION_COLUMNS, *REVIEW_ROLES, *["label"] * (not needs_label))
    if empty := [role for role in row if not row[role] and role not in optional]:
        raise InputError(f"{where}: the {empty[0]} is empty. Fill it in, or remove the row.")
    roles = [row["split"].lower()] if "split" in row else []
    if roles and roles[0] not in SPLITS:
        raise InputError(
            f"{where}: the split is '{row['split']}', not train, val or test. Correct that cell."
        )
    name, path = locate(file, row["path"])
    labels = [row["label"]] if row["label"] else []
    return Video(name, path, labels, as_seen(row.get("group", "")), roles)


def locate(file: Path, cell: str) -> tuple[str, str]:
    """Return a video's path from a user's table as a pair: normalised, and made absolute."""
    if "\0" in cell:
        raise InputError(
            f"{file}: the path {cell!r:.80} holds a null character. Correct that cell."
        )
    name = os.path.normpath(cell.replace("\\", "/"))
    return name, os.path.abspath(file.parent / os.path.expanduser(name))


def check_quotes(file: Path, line: int, cells: list[str], path: int, columns: int) -> None:
    """Refuse a CSV field that contains the following rows, because a quote was not closed."""
    for later in (part for cell in cells for part in cell.splitlines()[1:]):
        parts = re.split(r"[,;\t]", later)
        if len(parts) > max(path, 1) and (FILE.search(later) or len(parts) >= columns - 1 > 1):
            raise InputError(
                f'{file}, line {line}: a " is not closed, so the rows after it would be lost. '
                "Close or remove it."
            )


def _without_header(file: Path) -> list[Row]:
    """Read lines that each hold a path and a label, with a separator or a space between them."""
    lines = [] if file.suffix.lower().startswith(".xls") else read_text(file).splitlines()
    rows = [
        (number, [cell.strip() for cell in _pair(line.strip())])
        for number, line in enumerate(lines, 1)
        if line.strip()
    ]
    if not rows or not (FILE.search(first := rows[0][1][0]) or os.path.isdir(file.parent / first)):
        raise InputError(
            f"{file} needs a header row: path,label and optionally start, end, group and split. If "
            "it has a header row with other headings, give --column path=HEADING and --column "
            "label=HEADING (the setting `columns`)."
        )
    for number, cells in rows:
        if len(cells) != 2 or re.search(rf"{FILE.pattern}[\s,;]", cells[0], re.IGNORECASE):
            raise InputError(
                f"{file}, line {number}: without a header row, a line may hold only a path and a "
                "label. To give more columns, begin the file with a header row such as "
                "path,label,group."
            )
    return rows


def _pair(line: str) -> list[str]:
    """Split a line into its path and its label."""
    separated = re.fullmatch(r'"?(.+?)"?\s*[,;\t]\s*"?([^,;\t]*?)"?', line)
    if separated and not FILE.search(separated[2]):
        return list(separated.groups())
    return line.rsplit(maxsplit=1)
