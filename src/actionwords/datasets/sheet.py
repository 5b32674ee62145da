"""Reads a sheet: a user's table that says which subject and condition each recording shows.

A sheet has a row for each recording, or for each region of one. docs/summaries.md describes it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from actionwords.datasets.own.columns import IDENTIFIER, SUBJECT, SYNONYMS, plain
from actionwords.datasets.own.listed import check_quotes, locate
from actionwords.datasets.own.names import as_seen, check_spelling
from actionwords.datasets.own.regions import read_regions
from actionwords.errors import InputError
from actionwords.support.paths import location
from actionwords.support.table import Row, complete_rows, read_table
from actionwords.support.wording import first_few
from actionwords.video.region import REGION_COLUMNS, Region, with_region

#: What tells recordings apart: the absolute path of the file, and the region's name or "".
Place = tuple[Path, str]
#: Other headings for each column that has a meaning. They count only if no heading is its own name.
OTHER_HEADINGS = {
    "path": f"{SYNONYMS['path']}|recording",
    "session": f"session ?{IDENTIFIER}",
    "subject": f"{SUBJECT}( ?{IDENTIFIER})?",
    "condition": "conditions",
    "region": f"region ?{IDENTIFIER}",
    **{side: f"{side} (px|pixels)" for side in REGION_COLUMNS[1:]},
}
#: The output tables use these headings, or give them a meaning when they are read for training. A
#: sheet's column of such a name is carried with "sheet_" before its name.
RESERVED = {
    *("label", "start", "end", "duration", "probability", "note", "reviewed", "width", "height"),
    *("count", "total", "share", "mean", "latency", "observed", "unfamiliar", "length", "rate"),
    *("bin start", "bin end", "truncated", "from", "to"),
}
FREE_TEXT = re.compile(r"(sheet )?(note|comment|remark|description)s?")
#: How R, pandas, spreadsheets and people write that a cell has no value.
NO_VALUE = {"na", "n/a", "#n/a", "nan", "<na>", "null", "none", "-", "\u2013", "\u2014"}


@dataclass(frozen=True)
class SheetRow:
    """What a sheet says about one recording, or about one region of it. An empty text says nothing.

    Attributes:
        path: the absolute path of the video, as `location` spells it.
        session: the name that this recording shares with those that are played before or after it.
        columns: the text in each of the sheet's other columns, such as `condition`.
        where: the file and the line of the row, for error messages.
    """

    path: Path
    region: Region | None = None
    session: str = ""
    subject: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    where: str = ""

    @property
    def place(self) -> Place:
        """The video's path and the region's name, which tell recordings apart."""
        return self.path, self.region.name if self.region else ""

    @property
    def title(self) -> str:
        """The video's path with the region's name, for messages."""
        return with_region(str(self.path), self.region)


@dataclass(frozen=True)
class Sheet:
    """A user's sheet, with its rows in their order.

    Attributes:
        notices: what the user should know about how the sheet was read.
    """

    file: Path
    rows: list[SheetRow]
    notices: list[str]

    def require_files(self, exempt: Collection[Place] = ()) -> None:
        """Refuse a sheet that names a missing video, unless its results are at hand (`exempt`)."""
        if missing := [
            f"{row.where}: {row.path}"
            for row in self.rows
            if row.place not in exempt and not row.path.exists()
        ]:
            advice = "Correct or remove those rows. A relative path starts from the sheet's folder."
            raise InputError.listing("files of the sheet do not exist", missing, advice)

    def refuse_left_out(self, recordings: Sequence[str], advice: str = "") -> None:
        """Raise an error that names the `recordings` without a row, if there are any."""
        if recordings:
            what = f"recordings have no row in {self.file}"
            raise InputError.listing(what, recordings, advice or "Add a row for each.")


def read_sheet(file: Path) -> Sheet:
    """Read a sheet from a CSV file or an Excel workbook. Its videos need not exist."""
    if not (table := read_table(file, lambda cells: bool(_headed(cells, "path")))):
        raise InputError(
            f"{file} needs a header row with the column `path`, such as path,subject,condition."
        )
    header, rows = table
    return sheet_of(file, header, complete_rows(file, header, rows))


def sheet_of(file: Path, header: list[str], rows: Sequence[Row]) -> Sheet:
    """Interpret the header and the rows of a table as a sheet, and check it for contradictions."""
    if not rows:
        raise InputError(f"{file} lists no recordings. Add a row for each.")
    columns, notices = _name_columns(file, header, rows)
    records = []
    for line, cells in rows:
        check_quotes(file, line, cells, columns["path"], len(header))
        if not (path := cells[columns["path"]]):
            raise InputError(f"{file}, line {line}: the path is empty. Every row needs its own.")
        record = {name: as_seen(cells[column]) for name, column in columns.items()}
        for name in record.keys() & {"session", "subject", *REGION_COLUMNS}:
            record[name] = "" if record[name].lower() in NO_VALUE else record[name]
        if record.get("left") and not record.get("region"):
            record["region"] = record.get("subject") or f"at {record['left']} {record['top']}"
        records.append((f"{file}, line {line}", str(location(locate(file, path)[1])), record))
    others = [
        name for name in columns if name not in ("path", "session", "subject", *REGION_COLUMNS)
    ]
    sheet_rows = [
        SheetRow(
            Path(path),
            region,
            record.get("session", ""),
            record.get("subject", ""),
            {name: record[name] for name in others},
            where,
        )
        for (where, path, record), region in zip(records, read_regions(records), strict=True)
    ]
    for name in ("session", "subject", *grouping_columns(others)):
        values = [record.get(name, "") for _, _, record in records]
        check_spelling(f"values of `{name}` in {file}", values)
        lines = [str(line) for (line, _), value in zip(rows, values, strict=True) if not value]
        if name != "session" and 0 < len(lines) < len(rows):
            effect = "gets a subject of its own" if name == "subject" else "is summarised apart"
            notices.append(
                f"`{name}` is empty in {file}, line {first_few(lines, 5)}. Such a row {effect}, "
                "and does not take the value of the row above."
            )
    _check_rows(sheet_rows)
    for name in grouping_columns(others):
        sessions = sessions_of(sheet_rows)
        if varied := [one[0] for one in sessions if len({row.columns[name] for row in one}) > 1]:
            notices.append(
                f"`{name}` changes within the session '{varied[0].session}' ({varied[0].where}), "
                "so the parts of that session are summarised apart."
            )
    return Sheet(file, sheet_rows, notices)


def grouping_columns(headings: Iterable[str]) -> list[str]:
    """Leave free text, such as `notes`, out of the headings of a sheet's other columns."""
    return [heading for heading in headings if not FREE_TEXT.fullmatch(plain(heading))]


def sessions_of(rows: Iterable[SheetRow]) -> list[list[SheetRow]]:
    """Gather the rows that are played one after the other, and keep their order.

    Those are the rows that share a session and a subject, or a session and a region's name if they
    have no subject. So "day 1" can be the name of every subject's first session. A row without a
    session is played alone.
    """
    sessions: dict[object, list[SheetRow]] = defaultdict(list)
    for row in rows:
        sessions[(row.session, row.subject or row.place[1]) if row.session else row.place].append(
            row
        )
    return list(sessions.values())


def _headed(header: Sequence[str], role: str) -> list[int]:
    """List the indices of the columns that are headed `role`, or else by one of its other names."""
    # A separator in a heading shows that the table was split at the wrong character.
    names = ["" if re.search("[;\t]", heading) else plain(heading) for heading in header]
    exact = [i for i, name in enumerate(names) if name == role]
    return exact or [i for i, name in enumerate(names) if re.fullmatch(OTHER_HEADINGS[role], name)]


def _name_columns(
    file: Path, header: list[str], rows: Sequence[Row]
) -> tuple[dict[str, int], list[str]]:
    """Give each filled column of a sheet the name under which it is used or carried.

    Returns:
        The index of each column by that name, and notices of the columns that changed their names
        or were left out.
    """
    filled = [i for i in range(len(header)) if any(cells[i] for _, cells in rows)]
    names, notices = {i: as_seen(header[i]) for i in filled}, []
    roles = {role: _headed(header, role) for role in OTHER_HEADINGS}
    if not roles["left"] and not roles["top"]:
        if roles["width"] and {"x", "y"} <= set(map(plain, header)):
            raise InputError(
                f"{file} seems to give regions by `x` and `y`, which could be a corner or the "
                "centre. Give the top left corner, in columns called `left` and `top`."
            )
        roles["width"] = roles["height"] = []  # they are those of the video
    elif lacking := [side for side in REGION_COLUMNS[1:] if not roles[side]]:
        raise InputError(
            f"{file} has no column `{lacking[0]}`. Regions need left, top, width and height."
        )
    for role, candidates in roles.items():
        if role == "subject" and candidates and plain(header[candidates[0]]) != role:
            candidates = [i for i in candidates if i in filled][:1]  # the others are carried
        names |= dict.fromkeys(candidates, role)
    columns: dict[str, int] = {}
    for i, name in sorted(names.items()):
        if re.fullmatch(r"|Unnamed: \d+", name):  # as the row numbers of R and pandas
            notices.append(f"Column {i + 1} of {file} has no heading, and is left out.")
            continue
        if plain(name) in RESERVED and i not in roles["width"] + roles["height"]:
            name = f"sheet_{name}"
            notices.append(f"The column '{header[i]}' of {file} is only carried along, as {name}.")
        if columns.setdefault(name, i) != i:
            raise InputError(
                f"{file} has two columns for `{name}`: '{header[columns[name]]}' and "
                f"'{header[i]}'. Rename or remove one."
            )
    return columns, notices


def _check_rows(rows: Sequence[SheetRow]) -> None:
    """Refuse rows that would count a recording twice, or leave the members of a session unclear."""
    first_rows: dict[Place, SheetRow] = {}
    rectangles: dict[object, SheetRow] = {}
    for row in rows:
        rectangle = row.path, row.region and row.region._replace(name="")
        for first in first_rows.setdefault(row.place, row), rectangles.setdefault(rectangle, row):
            if first is not row:
                raise InputError(
                    f"{row.where}: {row.title} is already listed in {first.where}. Remove one of "
                    "the rows. If the video shows several subjects, give each its own region, in "
                    "the columns region, left, top, width and height."
                )
    for session in sessions_of(replace(row, subject="") for row in rows):
        members = [first_rows[row.place] for row in session]
        if len({bool(row.subject) for row in members}) > 1:
            row = next(row for row in members if not row.subject)
            raise InputError(
                f"{row.where}: the subject is empty, though other rows of the session "
                f"'{row.session}' have one. Fill it in."
            )
    for session in sessions_of(rows):
        by_file: dict[Path, SheetRow] = {}
        for row in session:
            if (first := by_file.setdefault(row.path, row)) is not row:
                raise InputError(
                    f"{row.where}: this region and the one in {first.where} are filmed at the same "
                    "time, so they cannot follow each other in one session of one subject. Give "
                    "them different subjects or sessions."
                )
