"""The CSV tables that the command `detect` writes about the actions that it found in recordings.

For example, bouts.csv has a row for each occurrence of an action, and stretches.csv lists the times
at which frames are missing or the picture is unfamiliar. Notes say which numbers to doubt.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from actionwords.commands.common import one_line
from actionwords.datasets.sheet import SheetRow
from actionwords.detection.bouts import time_within
from actionwords.figures.text import as_csv
from actionwords.index.steps import Status
from actionwords.model.file import ModelFile
from actionwords.model.session import Findings
from actionwords.summary.detected import (
    BEFORE_FIRST_FRAME,
    BOUTS,
    BUDGET,
    COLUMNS,
    STRETCHES,
    UNLISTED_SECONDS,
    UNRELIABLE,
    detected_recording,
)
from actionwords.summary.recording import Recording
from actionwords.support.spreadsheet import spreadsheet
from actionwords.support.stretches import runs
from actionwords.video.region import REGION_COLUMNS

#: One recording's rows in each table, by the table's name. A row maps columns to values, and a
#: column that a row lacks is left empty.
Rows = dict[str, list[dict[str, Any]]]

UNOBSERVED = {
    Status.GAP: "gap in the recording",
    Status.LOW_FRAME_RATE: "low frame rate",
    Status.BLACK_PICTURE: "black picture",
}
UNFAMILIAR = "unlike the training videos"
NO_BACKGROUND = (
    "The model learned from trimmed clips, so it knows no background and may give a class to time "
    "in which nothing happens."
)


def unreliable_classes(model: ModelFile) -> dict[str, str]:
    """Find the classes that a detector could not find reliably, and write a note for each.

    A class is unreliable if its F1 in held-out training recordings is nearer to the F1 of always
    answering "yes" than to 100%.
    """
    if not (detector := model.detector):
        return {}
    scores = zip(model.classes, detector.held_out_f1, detector.trivial_f1, strict=True)
    return {
        label: f"The model {UNRELIABLE} '{label}' in held-out training recordings "
        f"(F1 of {f1:.0f}%), so neither its bouts nor their absence can be trusted."
        for label, f1, trivial_f1 in scores
        if f1 < (trivial_f1 + 100) / 2
    }


def recording_rows(model: ModelFile, findings: Findings, warnings: Sequence[str]) -> Rows:
    """Make one recording's rows of bouts.csv, budget.csv and stretches.csv, by the table's name.

    Args:
        warnings: what is wrong with the video, such as that it is cut off. They are repeated in the
            column `note` of each of its rows in bouts.csv and budget.csv.
    """
    unreliable = unreliable_classes(model)
    general = [*warnings, *([] if model.header.for_recordings else [NO_BACKGROUND])]
    notes = {label: [*general, unreliable.get(label, "")] for label in model.classes}
    bouts = _bouts(findings, model.classes, notes)
    budget = [
        _budget(findings, number, notes[label]) | {"label": label}
        for number, label in enumerate(model.classes)
    ]
    return {BOUTS: bouts, BUDGET: budget, STRETCHES: _stretches(findings)}


def unfinished_rows(classes: Iterable[str], reason: str) -> Rows:
    """Make the rows of the output tables for a recording that has no results.

    Each class gets a row in budget.csv whose note gives `reason`. Its counts and durations are left
    empty, since zeros would claim that the class never occurred.
    """
    note = one_line(["This recording has no results.", reason])
    return {BOUTS: [], BUDGET: [{"label": label, "note": note} for label in classes], STRETCHES: []}


def table_text(table: str, recordings: Sequence[tuple[str, SheetRow, Rows]]) -> str:
    """Return the CSV text of the output table named `table`, such as "bouts.csv".

    Args:
        recordings: for each recording, its path as the table gives it, what the sheet says about
            it, and its rows of every output table.
    """
    columns, described = COLUMNS[table], [_sheet_cells(row) for _, row, _ in recordings]
    order = [
        *REGION_COLUMNS,
        "session",
        "subject",
        *(name for cells in described for name in cells),
    ]
    carried = [name for name in dict.fromkeys(order) if any(name in cells for cells in described)]
    if table == STRETCHES:
        carried = [name for name in carried if name in ("region", "session", "subject")]
    cells = [
        [
            path,
            *(_cell(row.get(column, "")) for column in columns),
            *(sheet_cells.get(column, "") for column in carried),
        ]
        for (path, _, rows), sheet_cells in zip(recordings, described, strict=True)
        for row in rows[table]
    ]
    return as_csv(pd.DataFrame(cells, columns=["path", *columns, *map(spreadsheet, carried)]))


def as_recording(row: SheetRow, rows: Rows) -> Recording:
    """Prepare a recording for the summary, with its times rounded as the tables have them."""
    budget, bouts, stretches = (
        [
            {
                name: round(value, 3) if isinstance(value, float) else value
                for name, value in cells.items()
            }
            for cells in rows[table]
        ]
        for table in (BUDGET, BOUTS, STRETCHES)
    )
    return detected_recording(row, budget, bout_times(bouts), stretches)


def bout_times(bouts: Iterable[Mapping[str, Any]]) -> list[tuple[str, float, float]]:
    """List the label, the start and the end of each of some rows of bouts.csv."""
    return [(row["label"], row["start"], row["end"]) for row in bouts]


def probabilities_text(findings: Findings, classes: Sequence[str]) -> str:
    """Return CSV text with each class's probability at every time step of five frames.

    The probabilities are left empty where frames are missing or the picture is black.
    """
    edges = findings.index.edges
    table = pd.DataFrame(np.column_stack([edges[:-1], edges[1:], findings.probabilities]))
    table.columns = ["start", "end", *map(spreadsheet, classes)]
    return as_csv(table, 3)


def _sheet_cells(row: SheetRow) -> dict[str, object]:
    """Give the cells in which the output tables repeat what the sheet says about a recording."""
    region = zip(REGION_COLUMNS, row.region or (), strict=False)
    names = {"session": row.session, "subject": row.subject}.items()
    return {**dict(region), **{name: text for name, text in names if text}, **row.columns}


def _cell(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def _bouts(
    findings: Findings, classes: Sequence[str], notes: Mapping[str, list[str]]
) -> list[dict[str, Any]]:
    """Make a row of bouts.csv for each bout (a stretch of time in which a class is active).

    `notes` holds, by class, the sentences that go into the column `note` of all its bouts.
    """
    edges, spans = findings.index.edges, findings.bouts[:, 1:3]
    is_at_border = np.isin(spans, edges[runs(~findings.index.observed)])
    is_unfamiliar = time_within(_unfamiliar_spans(findings), spans) > 0
    rows = []
    for i, (number, start, end, probability) in enumerate(findings.bouts.tolist()):
        label = classes[int(number)]
        sentences = list(notes[label])
        if is_unfamiliar[i]:
            sentences.append(f"The scene is {UNFAMILIAR}, so this bout may be wrong.")
        if is_at_border[i].any():
            sentences.append("The bout borders on unobserved time, so it may have lasted longer.")
        if findings.elsewhere[i, 0]:
            sentences.append("This is the rest of a bout that began in the file before.")
        if findings.elsewhere[i, 1]:
            sentences.append("The bout goes on in the next file of the session.")
        row = {"label": label, "start": start, "end": end, "probability": probability}
        rows.append(row | {"note": one_line(sentences)})
    return rows


def _budget(findings: Findings, class_number: int, notes: Sequence[str]) -> dict[str, Any]:
    """Make one class's row of budget.csv, which says how often and how long the class was active.

    A bout that crosses into the next file of a session is counted, with its whole length, in the
    file in which it begins. Its seconds add to the total of the file in which they lie.
    """
    step_seconds, is_observed = np.diff(findings.index.edges), findings.index.observed
    observed, unobserved = (
        float(step_seconds[steps].sum()) for steps in (is_observed, ~is_observed)
    )
    row: dict[str, Any] = {"observed": observed, "length": float(findings.index.edges[-1])}
    if not observed:
        return row | {"note": one_line([*notes, "No part of this recording was observed."])}
    is_own = findings.bouts[:, 0] == class_number
    (starts, ends), (earlier, later) = findings.bouts[is_own, 1:3].T, findings.elsewhere[is_own].T
    total, begins_here = float((ends - starts).sum()), earlier == 0
    row |= {"count": int(begins_here.sum()), "total": total, "share": total / observed}
    if begins_here.any():
        row["mean"] = float((ends - starts + later)[begins_here].mean())
        row["latency"] = float(starts[begins_here][0])
    if unobserved:
        notes = [*notes, f"{unobserved:.1f} s were not observed, so bouts may be missing there."]
    if findings.unfamiliar is not None:
        row["unfamiliar"] = float(np.diff(_unfamiliar_spans(findings)).sum())
    if row.get("unfamiliar"):
        warning = f"For {row['unfamiliar']:.1f} s the scene is {UNFAMILIAR}"
        notes = [*notes, f"{warning}, so bouts may be wrong or missing there."]
    return row | {"note": one_line(notes)}


def _stretches(findings: Findings) -> list[dict[str, Any]]:
    """Make a row of stretches.csv for each unobserved or unfamiliar stretch, in order of time.

    Time is unobserved where frames are missing or the picture is black, and unfamiliar where the
    picture is unlike any in the training videos.
    """
    index = findings.index
    kinds = [
        ("unobserved", reason, index.edges[runs(index.status == status)])
        for status, reason in UNOBSERVED.items()
    ]
    if index.edges[0] > UNLISTED_SECONDS:
        kinds.append(("unobserved", BEFORE_FIRST_FRAME, np.array([[0, index.edges[0]]])))
    kinds.append(("unfamiliar", UNFAMILIAR, _unfamiliar_spans(findings)))
    rows = [
        {"start": start, "end": end, "status": status, "reason": reason}
        for status, reason, spans in kinds
        for start, end in spans.tolist()
    ]
    return sorted(rows, key=lambda row: row["start"])


def _unfamiliar_spans(findings: Findings) -> np.ndarray:
    """Find the stretches of time whose picture is unlike any in the training videos.

    The result, (n, 2), holds the start and the end of each stretch in seconds.
    """
    if findings.unfamiliar is None:
        return np.empty((0, 2))
    return findings.index.edges[runs(findings.unfamiliar)]
