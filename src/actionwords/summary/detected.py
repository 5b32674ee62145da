"""Reads the tables that `detect` wrote: the bouts, and the time that was observed.

bouts.csv alone does not show a recording without bouts, a class that never occurred or a black
picture. Those come from budget.csv and stretches.csv beside it.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from actionwords.datasets.manifest import Video
from actionwords.datasets.own import events
from actionwords.datasets.own.columns import plain
from actionwords.datasets.own.listed import EmptyTableError, locate, open_list, read_events
from actionwords.datasets.own.names import as_seen, check_spelling
from actionwords.datasets.sheet import Place, SheetRow, sheet_of
from actionwords.datasets.source import Source
from actionwords.errors import InputError
from actionwords.summary.annotated import bouts_within, by_class, refuse_late_bouts
from actionwords.summary.recording import Recording, filmed_time, without
from actionwords.support.paths import location
from actionwords.support.table import Row, complete_rows, read_table
from actionwords.video.region import REGION_COLUMNS

BOUTS, BUDGET, STRETCHES = "bouts.csv", "budget.csv", "stretches.csv"
#: The columns that `detect` writes in each table, between `path` and the sheet's columns.
COLUMNS = {
    BOUTS: ["label", "start", "end", "probability", "note"],
    BUDGET: [
        *("label", "count", "total", "share", "mean", "latency"),
        *("observed", "unfamiliar", "length", "note"),
    ],
    STRETCHES: ["start", "end", "status", "reason"],
}
NUMBERS = ("count", "observed", "unfamiliar", "length", "start", "end")  # that are read back
ROUNDING = 0.01  # seconds by which sums of the tables' rounded times may be off
#: stretches.csv lists the time before a video's first frame, if that is more than so many seconds.
UNLISTED_SECONDS, BEFORE_FIRST_FRAME = 0.5, "before the first frame"
UNRELIABLE = "could not reliably find"  # in the note on a class that the model finds poorly
#: A row of one of the tables. It lacks the columns whose cells are empty.
Cells = Mapping[str, Any]


def is_detected(file: Path) -> bool:
    """Tell whether a file is a table of bouts that `detect` wrote, whatever it is called now."""
    is_table = file.is_file() and file.suffix.lower() in (".csv", ".tsv", ".txt", ".xlsx")
    is_named_so = file.name.startswith("bouts") and file.with_name(BUDGET).is_file()
    headings = {"path", "label", "start", "end", "probability"}
    return is_table and (
        is_named_so or bool(read_table(file, lambda cells: headings <= set(map(plain, cells))))
    )


def detected_recording(
    row: SheetRow,
    budget: Sequence[Cells],
    bouts: Iterable[Sequence[Any]],
    stretches: Sequence[Cells],
) -> Recording:
    """Describe one recording by its rows in the tables of `detect`.

    Args:
        bouts: the label, start and end of each bout.
    """
    notes = {cells["label"]: cells.get("note", "") for cells in budget}
    if "observed" not in budget[0]:  # the video could not be used
        return Recording(row, notes=notes)

    def spans(status: str) -> np.ndarray:
        chosen = (cells for cells in stretches if cells["status"] == status)
        return np.reshape(sorted((cells["start"], cells["end"]) for cells in chosen), (-1, 2))

    unobserved = spans("unobserved")
    accounted = budget[0]["observed"] + float(np.diff(unobserved).sum())
    length = budget[0].get("length", accounted)
    # The first frame may come a moment after the file begins, as when the sound starts earlier.
    first = round(length - accounted, 3)
    slack = ROUNDING + 0.001 * len(unobserved)
    if not -slack <= first <= UNLISTED_SECONDS + slack:
        raise InputError(
            f"{row.title} lasts {length:g} s, but {BUDGET} and {STRETCHES} account for "
            f"{accounted:g} s. Move both away, and run the same `detect` command again."
        )
    for cells in stretches:
        first = cells["end"] if cells.get("reason") == BEFORE_FIRST_FRAME else first
    span = first if first > slack else 0, length
    unfamiliar = spans("unfamiliar") if "unfamiliar" in budget[0] else None
    return Recording(
        row, span, without(span, unobserved), by_class(bouts, notes), unfamiliar, notes
    )


def read_detected(file: Path, fps: float | None = None) -> list[Recording]:
    """Read a table of bouts, which the user may have corrected, with the tables beside it."""
    if not file.with_name(BUDGET).is_file():
        raise InputError(
            f"{file} holds detected bouts, but {BUDGET} is not beside it. That table says which "
            "recordings had no bouts and how long each was observed. Put the bouts back in the "
            "folder that `detect` wrote, or let `detect` finish. To read them as a plain "
            "annotation, give --format csv."
        )
    rows, budget = _read_output(file.with_name(BUDGET), BUDGET)
    stretches: dict[Place, list[Cells]] = {}
    if newer := [*file.parent.glob("budget.new*.csv"), *file.parent.glob("stretches.new*.csv")]:
        raise InputError(
            f"{newer[0]} is newer than the table of the usual name beside it. Move both away, and "
            "run the same `detect` command again, which writes the table anew."
        )
    if not any("observed" in cells for table in budget.values() for cells in table):
        rows = [_with_length(row, file.parent, budget[row.place], fps) for row in rows]
    else:
        _, stretches = _read_output(file.with_name(STRETCHES), STRETCHES)
    videos, recordings, late = _corrected_bouts(file), [], []
    _check_bouts(file, videos, budget)
    # A class that the user added counts as looked for in all recordings, as in an annotation.
    labels = {label for video in videos.values() for label in video.labels}
    for row, (place, own_budget) in zip(rows, budget.items(), strict=True):
        recording = detected_recording(row, own_budget, [], stretches.get(place, []))
        if recording.span:
            video = videos.get(place) or Video("", "", [])
            bouts, late_bouts = bouts_within(video, recording.span[1])
            late += late_bouts
            recording = replace(recording, bouts=by_class(bouts, {*labels, *recording.bouts}))
        recordings.append(recording)
    refuse_late_bouts(late)
    return recordings


def _read_output(file: Path, table: str) -> tuple[list[SheetRow], dict[Place, list[Cells]]]:
    """Read budget.csv or stretches.csv, as `table` says.

    Returns:
        What the sheet's columns say about each recording, and each recording's rows of the table.
        Both are in the order of the table.
    """
    own_columns = COLUMNS[table]
    needed = {"path", *own_columns[:3]}
    content = file.is_file() and read_table(file, lambda cells: needed <= set(map(plain, cells)))
    if not content:
        raise InputError(
            f"{file} is missing, or is not as `detect` wrote it. Remove it if it is there, and run "
            "the same `detect` command again, which writes it anew."
        )
    known = {*own_columns, "path", "region"}
    header = [plain(heading) if plain(heading) in known else heading for heading in content[0]]
    rows = complete_rows(file, *content)
    by_place: dict[tuple[str, str], list[Cells]] = defaultdict(list)
    first_rows: dict[tuple[str, str], Row] = {}
    for line, row in rows:
        cells: dict[str, Any] = {
            name: text for name, text in zip(header, row, strict=False) if text
        }
        if lacking := needed - {"count", "total"} - cells.keys():
            raise InputError(f"{file}, line {line}: the {min(lacking)} is empty. Restore that row.")
        for name in cells.keys() & NUMBERS:
            # `detect` writes no thousands separators, so a spreadsheet's comma is a decimal mark.
            text = cells[name] if "." in cells[name] else cells[name].replace(",", ".")
            cells[name] = events.seconds(text, f"{file}, line {line}")
        cells["label"] = as_seen(cells.get("label", ""))
        key = cells["path"], as_seen(cells.get("region", ""))
        by_place[key].append(cells)
        first_rows.setdefault(key, (line, row))
    places = {
        (location(locate(file, path)[1]), name): own for (path, name), own in by_place.items()
    }
    if table != BUDGET:
        return [], places
    carried = [i for i, heading in enumerate(header) if heading not in own_columns]
    sheet_rows = [(line, [row[i] for i in carried]) for line, row in first_rows.values()]
    return sheet_of(file, [header[i] for i in carried], sheet_rows).rows, places


def _corrected_bouts(file: Path) -> dict[Place, Video]:
    """Read a table of bouts as tolerantly as any table of events, by each recording's place."""
    source = Source("csv", str(file), recordings=True)
    try:
        table = open_list(file, source)
    except EmptyTableError:  # nothing was detected
        return {}
    roles = ("path", "label", "start", "end", "duration", *REGION_COLUMNS)
    table.columns = {role: column for role, column in table.columns.items() if role in roles}
    bouts = (event._replace(label=as_seen(event.label)) for event in read_events(table))
    return {(location(v.path), v.place[1]): v for v in events.recordings(bouts, source)}


def _check_bouts(
    file: Path, videos: Mapping[Place, Video], budget: Mapping[Place, Sequence[Cells]]
) -> None:
    """Refuse a table of bouts that does not belong to the budget.csv beside it."""
    measured = {place for place, rows in budget.items() if "observed" in rows[0]}
    if unknown := [video.id for place, video in videos.items() if place not in measured]:
        what = f"recordings are in {file}, but have no results in {BUDGET} beside it"
        raise InputError.listing(what, unknown, "Run `detect` on them, or remove their rows.")
    classes = {cells["label"] for rows in budget.values() for cells in rows}
    check_spelling("labels", classes.union(*(video.labels for video in videos.values())))
    newer = sorted(set(file.parent.glob("bouts.new*.csv")) - {file})
    if newer and (
        absent := [
            str(place[0])
            for place, rows in budget.items()
            if place not in videos and any(cells.get("count") for cells in rows)
        ]
    ):
        what = f"recordings have detected bouts, but no row in {file}"
        advice = f"Copy their rows from {newer[-1]}, and then delete that file."
        raise InputError.listing(what, absent, advice)


def _with_length(row: SheetRow, folder: Path, budget: Sequence[Any], fps: float | None) -> SheetRow:
    """Find the video of a row that release 0.3.0 wrote, and enter its length in its `budget`.

    That release wrote no observed time, and its paths start from where the command was run.
    """
    if "count" not in budget[0]:  # a later release wrote it, for a video that could not be used
        return row
    written = os.path.relpath(row.path, folder.resolve())
    candidates = [base / written for base in (*folder.resolve().parents, Path.cwd())]
    video = location(next(filter(Path.exists, [row.path, *candidates]), row.path))
    budget[0]["observed"] = float(filmed_time(video, fps)[-1, 1])
    return replace(row, path=video)
