"""The text of the app's two tables: the events, and the sheet of recordings.

Both are ordinary CSV files. `train` reads the events, and `detect --sheet` reads the sheet. Users
may edit them in a spreadsheet, and may add columns, which are kept.
"""

import csv
import io
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from actionwords.app.labels.work import DRAWN, OwnCells, Recording, Row, Work
from actionwords.datasets.own.columns import Table
from actionwords.datasets.own.listed import FORMAT_VERSION
from actionwords.datasets.own.names import as_seen
from actionwords.datasets.own.regions import read_regions
from actionwords.errors import InputError
from actionwords.support.spreadsheet import spreadsheet
from actionwords.support.table import read_table
from actionwords.video.region import REGION_COLUMNS

VERSION_COLUMN = "format_version"
EVENT_COLUMNS = ("path", "label", "start", "end", "group", "reviewed", VERSION_COLUMN)
SHEET_COLUMNS = ("path", "subject")


def events_text(work: Work) -> str:
    """Write the table of events. A recording without labels has no row in it."""
    rows = []
    for recording in work.recordings.values():
        shared = _place(recording) | {
            "group": recording.subject,
            VERSION_COLUMN: str(FORMAT_VERSION),
        }
        if recording.listing_cells is not None:
            rows.append((shared, recording.listing_cells))
        for label, start, end, how, own_cells in recording.rows:
            cells = {"label": label, "start": _time(start), "end": _time(end), "reviewed": how}
            rows.append((shared | cells, own_cells))
    return _text(EVENT_COLUMNS, rows)


def sheet_text(work: Work) -> str:
    """Write the sheet, which has a row for every recording."""
    rows = [
        (_place(recording) | {"subject": recording.subject}, recording.sheet_cells)
        for recording in work.recordings.values()
    ]
    return _text(SHEET_COLUMNS, rows)


def read_events(file: Path) -> dict[str, Recording]:
    """Read the app's table of events, and return its recordings by their ids."""
    table = _open(file, EVENT_COLUMNS, required=EVENT_COLUMNS)
    recordings: dict[str, Recording] = {}
    rows: dict[str, list[Row]] = {}
    for where, cells, own_cells, listed in _rows(table, "group"):
        _check_version(where, cells[VERSION_COLUMN])
        known = recordings.setdefault(listed.id, listed)
        if len({known.subject, listed.subject} - {""}) > 1:
            raise InputError(
                f"{where}: {listed.name} is in the group '{listed.subject}' here, and in "
                f"'{known.subject}' above. A recording has one subject, so correct one of the two."
            )
        if listed.subject and not known.subject:
            known = recordings[listed.id] = replace(known, subject=listed.subject)
        own_cells = tuple(cell for cell in own_cells if cell[1])
        if not (cells["label"] or cells["start"] or cells["end"]):
            recordings[listed.id] = replace(known, listing_cells=own_cells)
            continue
        start, end = (table.read_time(role, cells[role], where) for role in ("start", "end"))
        if end <= start:
            raise InputError(f"{where}: the row must end after it starts. Correct its times.")
        row = Row(as_seen(cells["label"]), start, end, cells["reviewed"] or DRAWN, own_cells)
        rows.setdefault(listed.id, []).append(row)
    return {id: recording.with_rows(rows.get(id, ())) for id, recording in recordings.items()}


def read_sheet(file: Path) -> dict[str, Recording]:
    """Read the sheet, and return its recordings by their ids."""
    recordings: dict[str, Recording] = {}
    for where, _, own_cells, listed in _rows(_open(file, SHEET_COLUMNS, ["path"]), "subject"):
        if listed.id in recordings:
            raise InputError(f"{where}: {listed.name} is listed twice. Remove one of its rows.")
        recordings[listed.id] = replace(listed, sheet_cells=own_cells)
    return recordings


def _place(recording: Recording) -> dict[str, str]:
    """Return the cells that say which video, and which part of its picture, a row is about."""
    path = recording.path
    # With "./", a spreadsheet runs no formula, and a reader strips no space from the name.
    if spreadsheet(path) != path or path[0] in " '":
        path = f"./{path}"
    region = zip(REGION_COLUMNS, map(str, recording.region or ()), strict=False)
    return {"path": path, **dict(region)}


def _time(seconds: float) -> str:
    """Write a time with no more decimals than it has."""
    return f"{seconds:.9f}".rstrip("0").removesuffix(".")


def _text(columns: Sequence[str], rows: Sequence[tuple[Mapping[str, str], OwnCells]]) -> str:
    """Format one of the labelling app's tables (the events or the sheet) as CSV text.

    The header begins with `columns`. The columns that describe a region (a rectangle of the
    picture) follow if any row has a region. Columns that the user has added come last.

    Args:
        rows: for each row, the cells that the app fills in, and the cells that the user has added.
    """
    has_regions = any("region" in cells for cells, _ in rows)
    own_columns = dict.fromkeys(heading for _, own_cells in rows for heading, _ in own_cells)
    header = [*columns, *REGION_COLUMNS * has_regions, *own_columns]
    writer = csv.DictWriter(text := io.StringIO(), header, lineterminator="\n")
    writer.writeheader()
    for cells, own_cells in rows:
        writer.writerow({name: spreadsheet(cell) for name, cell in cells.items()} | dict(own_cells))
    return text.getvalue()


def _open(file: Path, columns: Iterable[str], required: Sequence[str]) -> Table:
    """Read a table's cells, and find the app's columns in it by their exact headings."""
    header, rows = read_table(file, lambda cells: "path" in cells) or ([], [])
    if lacking := [name for name in required if name not in header]:
        raise InputError(f"{file} has no column `{lacking[0]}`. Put that column back.")
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise InputError(f"{file} has two columns `{twice[0]}`. Rename one of them.")
    width = max([len(header), *(len(cells) for _, cells in rows)])
    padded = [(line, cells + [""] * (width - len(cells))) for line, cells in rows]
    known = {name: header.index(name) for name in (*columns, *REGION_COLUMNS) if name in header}
    return Table(file, header + [""] * (width - len(header)), padded, known)


def _rows(
    table: Table, subject_column: str
) -> Iterator[tuple[str, dict[str, str], OwnCells, Recording]]:
    """Yield each row's file and line, the app's cells, the user's cells, and its recording."""
    own = [i for i, name in enumerate(table.header) if name and name not in table.columns]
    own = sorted({*own, *table.unused})
    records = []
    for line, row in table.rows:
        where = f"{table.file}, line {line}"
        cells = {name: _unprotected(row[column]) for name, column in table.columns.items()}
        if not cells["path"]:
            raise InputError(f"{where}: the path is empty. Fill it in, or remove the row.")
        if any("\n" in cell for cell in cells.values()):
            raise InputError(f'{where}: a " is not closed, so rows would be lost. Close it.')
        records.append((where, posixpath.normpath(cells["path"].replace("\\", "/")), cells))
    for (where, path, cells), region, (_, row) in zip(
        records, read_regions(records), table.rows, strict=True
    ):
        own_cells = tuple((table.heading(column), row[column]) for column in own)
        yield where, cells, own_cells, Recording(path, region, cells.get(subject_column, ""))


def _unprotected(cell: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from running a text as a formula."""
    return cell[1:] if cell[:1] == "'" and spreadsheet(cell[1:]) == cell else cell


def _check_version(where: str, text: str) -> None:
    """Refuse a row of a later format. A row that the user has added need not state its format."""
    if text and not re.fullmatch(rf"{FORMAT_VERSION}([.,]0*)?", text):
        raise InputError(
            f"{where}: the {VERSION_COLUMN} is '{text:.20}', and this release reads "
            f"{FORMAT_VERSION}. If a later release wrote the file, upgrade actionwords. Otherwise "
            "correct that cell."
        )
