"""Reads the tables that BORIS exports: aggregated events, and tabular starts and stops.

The columns have changed between versions of BORIS:

| Versions | The videos are in | Their lengths are in |
|---|---|---|
| before 8 | `Media file`, or `Media file path` and rows above the table | `Total length` |
| early 8 | `Source` | `Total length` |
| later | `Source` | `Media duration (s)` |
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from actionwords.datasets.formats.boris.observation import Bout, Mark, Observation, pair_marks
from actionwords.datasets.own.events import seconds
from actionwords.errors import InputError
from actionwords.support.table import read_table

#: A row's cells by column. A column that the export lacks gives an empty cell.
Row = dict[str, str]
WHERE = "\0"  # the key of a row's place in its file, which no column can have
TIME_COLUMNS = ("Start (s)", "Stop (s)", "Time")
VIDEO_COLUMNS = ("Media file name", "Media file path", "Media file")
CODED_COLUMNS = ("Coding duration", "Total duration", "Observation duration")
#: The columns that are read, by their names in lower case.
COLUMNS = {
    column.lower(): column
    for column in (
        *("Observation id", "Observation type", "Source", "Time offset (s)"),
        *("Media duration (s)", "Total length", "Subject", "Behavior", "Behavior type", "Status"),
        *TIME_COLUMNS,
        *VIDEO_COLUMNS,
        *CODED_COLUMNS,
    )
}
#: An export has one of these sets of columns, beside `Behavior` and a column of videos.
LAYOUTS = (
    {"Start (s)", "Stop (s)", "Observation id"},
    {"Start (s)", "Stop (s)", "Behavior type"},
    {"Time", "Status"},
    {"Time", "Behavior type"},
)
UNPAIRED = "Export the whole observation, after Fix unpaired events in BORIS."


def is_header(cells: list[str]) -> bool:
    """Tell whether a row is the header of a table of events that the tool BORIS exported.

    Both of BORIS's layouts count: aggregated events, and tabular starts and stops.
    """
    if not any(cell.lower() == "behavior" for cell in cells):
        return False
    columns = set(_as_boris_spells(cells))
    names_videos = not columns.isdisjoint(("Source", *VIDEO_COLUMNS))
    return names_videos and any(layout <= columns for layout in LAYOUTS)


def _as_boris_spells(header: list[str]) -> list[str]:
    """Restore BORIS's capitalisation to the column headings of an export.

    A heading is left alone if BORIS's spelling is there too, as when a user's variable `subject`
    stands beside `Subject`.
    """
    spelled = (COLUMNS.get(cell.lower(), cell) for cell in header)
    return [cell if name in header else name for cell, name in zip(header, spelled, strict=True)]


def read_export(file: Path, is_chosen: Callable[[str], bool]) -> Iterator[Observation]:
    """Read from a table that BORIS exported the observations whose names `is_chosen` accepts.

    An observation is one coding session in the annotation tool BORIS.
    """
    if not (table := read_table(file, is_header)):
        raise InputError(
            f"{file} is no export of BORIS. In BORIS, choose Export events, then aggregated "
            "events, and give the file that it writes."
        )
    header, lines = _as_boris_spells(table[0]), table[1]
    preamble = _preamble(file) if "Observation id" not in header else {}
    default_name = preamble.get("Observation id", [file.stem])[0]
    observations: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for line, cells in lines:
        if is_header(cells):  # several exports were joined into one file
            header = _as_boris_spells(cells)
            continue
        row: Row = defaultdict(str, zip(header, map(_composed, cells), strict=False))
        row[WHERE] = f"{file}, line {line}"
        if any(cells[len(header) :]):
            raise InputError(
                f"{row[WHERE]}: the row has more cells than the header, so its columns cannot be "
                "told apart. Export the events again."
            )
        for column in ("Observation id", "Behavior"):
            if column in header and not row[column]:
                raise InputError(
                    f"{row[WHERE]}: the cell under '{column}' is empty. Fill it in, or remove the "
                    "row."
                )
        # Joined exports of two projects may use one name for observations of different videos.
        observations[row["Observation id"] or default_name, row["Source"]].append(row)
    for (name, _), rows in observations.items():
        if is_chosen(name):
            yield _observation(name, file, rows, preamble)


def _preamble(file: Path) -> dict[str, list[str]]:
    """Read the settings, such as the time offset, that an old BORIS export lists above its table.

    The result maps each setting's name to the list of its values.
    """
    values = defaultdict(list)
    names = re.compile(r"Observation id|Player #\d|Time offset \(s\)")
    if table := read_table(file, lambda cells: len(cells) > 1 and bool(names.fullmatch(cells[0]))):
        for cells in (table[0], *(cells for _, cells in table[1])):
            if names.fullmatch(cells[0]) and any(cells[1:2]):
                values[cells[0]].append(cells[1])
    return dict(values)


def _observation(
    name: str, file: Path, rows: list[Row], preamble: dict[str, list[str]]
) -> Observation:
    first = rows[0]
    where = first[WHERE]
    if without_video := _without_video(first):
        return Observation(name, file, where, without_video=without_video)

    bouts = _bouts(rows)
    videos, has_other_players = _listed_videos(first, preamble)
    # The total is the longest player's, so it says nothing about player 1 if there are others.
    total = "" if has_other_players else first["Total length"]
    if not videos:
        videos = _videos_of_events(rows, bouts)
    durations = first["Media duration (s)"].split("|")[0]
    lengths = [_number(length, where) for length in durations.split(";") if durations]
    if lengths and len(lengths) != len(videos):
        raise InputError(
            f"{where}: the BORIS export gives {len(lengths)} durations for {len(videos)} files. "
            "Export the events again, or give the project's .boris file instead."
        )
    stated_offsets = (row["Time offset (s)"] for row in rows)
    offsets = {
        _number(text, where)
        for text in (*stated_offsets, *preamble.get("Time offset (s)", ()))
        if text
    }
    if len(offsets) > 1:
        raise InputError(
            f"{where}: the rows of '{name}' give different time offsets, but a BORIS observation "
            "has only one. Export the events again, or give the project's .boris file instead."
        )
    coded = next((first[column] for column in CODED_COLUMNS if first[column]), "")
    return Observation(
        name,
        file,
        where,
        bouts=bouts,
        videos=videos,
        lengths=lengths,
        total_length=_number(total, where) if total not in ("", "NA") else None,
        offset=min(offsets, default=None),
        coded_seconds=_number(coded, where) if coded not in ("", "NA") else None,
    )


def _without_video(row: Row) -> str:
    """Name the kind of a BORIS coding session that has no video, such as "a live observation".

    The result is "" if the session in this row of an export does have a video.
    """
    kind = row["Observation type"]
    if kind.startswith("Live") or "LIVE" in (row["Media file"], row["Media file path"]):
        return "a live observation"
    return "an observation of pictures" if kind.startswith("From") else ""


def _bouts(rows: list[Row]) -> list[Bout]:
    is_aggregated = "Start (s)" in rows[0]
    columns = TIME_COLUMNS[:2] if is_aggregated else TIME_COLUMNS[2:]
    decimal_comma = _have_decimal_commas(row[column] for row in rows for column in columns)

    def time(row: Row, column: str) -> float:
        return _seconds(row[column], row[WHERE], decimal_comma)

    if is_aggregated:
        ends = ("Start (s)" if row["Behavior type"] == "POINT" else "Stop (s)" for row in rows)
        return [
            Bout(
                row[WHERE], row["Behavior"], time(row, "Start (s)"), time(row, end), row["Subject"]
            )
            for row, end in zip(rows, ends, strict=True)
        ]
    marks = []
    for row in rows:
        # Beside `Behavior type`, a column named `Status` is one of the user's own variables.
        status = (row["Behavior type"] or row["Status"]).upper()
        if status not in ("START", "STOP", "POINT"):
            raise InputError(
                f"{row[WHERE]}: '{status}' should be START, STOP or POINT. Correct the row's "
                "`Behavior type` or `Status`, or export the events from BORIS again."
            )
        modifiers = [cell for column, cell in row.items() if re.match(r"Modifier #?\d", column)]
        variant = row["Subject"], "|".join(modifiers).rstrip("|")
        marks.append(Mark(row[WHERE], row["Behavior"], variant, status, time(row, "Time")))
    return list(pair_marks(marks, UNPAIRED))


def _listed_videos(row: Row, preamble: dict[str, list[str]]) -> tuple[list[str], bool]:
    """List the videos that a BORIS export names for the first player (the first camera).

    Returns:
        A pair: the list of the videos' paths, which may be empty, and whether other players
        (cameras) have videos too.
    """
    if "Player #1" in preamble:
        return preamble["Player #1"], sum(name.startswith("Player") for name in preamble) > 1
    before, *players = re.split(r"\|?player #\d:", row["Source"])
    # An export without `Observation type` has no `Source` either, but the user's variable may.
    listed = players[0] if players else before if row["Observation type"] else ""
    return [name.strip() for name in listed.split(";") if name.strip()], len(players) > 1


def _videos_of_events(rows: list[Row], bouts: list[Bout]) -> list[str]:
    """List the video files in which the events of a BORIS export begin, ordered by time."""
    named = {
        row[WHERE]: next((row[column] for column in VIDEO_COLUMNS if row[column]), "")
        for row in rows
    }
    in_order = sorted(bouts, key=lambda bout: bout.start)
    return list(dict.fromkeys(named[bout.where] for bout in in_order))


def _composed(cell: str) -> str:
    """Normalise a spreadsheet cell to Unicode NFC, so that names that look alike compare equal."""
    return unicodedata.normalize("NFC", cell)


def _have_decimal_commas(times: Iterable[str]) -> bool:
    """Tell whether commas in these times are decimal marks, and not thousands separators.

    They are decimal marks unless one of the times has a decimal point. The annotation tool BORIS
    writes three decimals, so 1,800 is then read as 1.8.
    """
    return not any(re.search(r"\.[^,]*$", time) for time in times)


def _number(text: str, where: str) -> float:
    """Parse a video's length or a time offset from a BORIS export, in seconds."""
    return _seconds(text.strip(), where, _have_decimal_commas([text]))


def _seconds(text: str, where: str, decimal_comma: bool) -> float:
    """Parse a time from a BORIS export, in seconds.

    A time offset can make the time negative, or as large as a Unix timestamp.
    """
    if re.fullmatch(r"-?\d{1,3}([\s.,]\d{3})+[.,]\d+", text):  # it has separators of thousands
        text = re.sub(r"[\s.]" if decimal_comma else r"[\s,]", "", text)
    if decimal_comma:
        text = text.replace(",", ".")
    if re.fullmatch(r"-?\d{1,10}(\.\d+)?([eE][-+]?\d{1,2})?", text, re.ASCII):
        return float(text)
    return seconds(text, where)
