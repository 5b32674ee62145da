"""The CSV tables that the command `detect` writes about the actions that it found in recordings.

For example, bouts.csv has a row for each occurrence of an action, and stretches.csv lists the times
at which frames are missing or the picture is unfamiliar. Notes say which numbers to doubt.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from actionwords.commands.common import one_line
from actionwords.detection.bouts import time_within
from actionwords.figures.text import as_csv
from actionwords.index.steps import Status
from actionwords.model.file import ModelFile
from actionwords.model.timeline import Timeline
from actionwords.support.spreadsheet import spreadsheet
from actionwords.support.stretches import runs

BOUTS, BUDGET, STRETCHES = "bouts.csv", "budget.csv", "stretches.csv"
#: The columns of each table, after the first column, `path`.
COLUMNS = {
    BOUTS: ["label", "start", "end", "probability", "note"],
    BUDGET: [
        "label",
        "count",
        "total",
        "share",
        "mean",
        "latency",
        "observed",
        "unfamiliar",
        "note",
    ],
    STRETCHES: ["start", "end", "status", "reason"],
}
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
        label: f"The model could not reliably find '{label}' in held-out training recordings "
        f"(F1 of {f1:.0f}%), so neither its bouts nor their absence can be trusted."
        for label, f1, trivial_f1 in scores
        if f1 < (trivial_f1 + 100) / 2
    }


def recording_rows(model: ModelFile, timeline: Timeline, warnings: Sequence[str]) -> Rows:
    """Make one recording's rows of bouts.csv, budget.csv and stretches.csv, by the table's name.

    Args:
        warnings: what is wrong with the video, such as that it is cut off. They are repeated in the
            column `note` of each of its rows in bouts.csv and budget.csv.
    """
    unreliable = unreliable_classes(model)
    general = [*warnings, *([] if model.header.for_recordings else [NO_BACKGROUND])]
    notes = {label: [*general, unreliable.get(label, "")] for label in model.classes}
    bouts = _bouts(timeline, model.classes, notes)
    budget = [_budget(timeline, label, bouts, notes[label]) for label in model.classes]
    return {BOUTS: bouts, BUDGET: budget, STRETCHES: _stretches(timeline)}


def unfinished_rows(classes: Iterable[str], reason: str) -> Rows:
    """Make the rows of the output tables for a recording that has no results.

    Each class gets a row in budget.csv whose note gives `reason`. Its counts and durations are left
    empty, since zeros would claim that the class never occurred.
    """
    note = one_line(["This recording has no results.", reason])
    return {BOUTS: [], BUDGET: [{"label": label, "note": note} for label in classes], STRETCHES: []}


def table_text(table: str, recordings: Mapping[str, Rows]) -> str:
    """Return the CSV text of the output table named `table`, such as "bouts.csv".

    `recordings` holds each recording's rows of every output table, by the recording's path.
    """
    columns = COLUMNS[table]
    cells = [
        [path, *(_cell(row.get(column, "")) for column in columns)]
        for path in sorted(recordings)
        for row in recordings[path][table]
    ]
    return as_csv(pd.DataFrame(cells, columns=["path", *columns]))


def probabilities_text(timeline: Timeline, classes: Sequence[str]) -> str:
    """Return CSV text with each class's probability at every time step of five frames.

    The probabilities are left empty where frames are missing or the picture is black.
    """
    edges = timeline.index.edges
    table = pd.DataFrame(np.column_stack([edges[:-1], edges[1:], timeline.probabilities]))
    table.columns = ["start", "end", *map(spreadsheet, classes)]
    return as_csv(table, 3)


def _cell(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def _bouts(
    timeline: Timeline, classes: Sequence[str], notes: Mapping[str, list[str]]
) -> list[dict[str, Any]]:
    """Make a row of bouts.csv for each bout (a stretch of time in which a class is active).

    `notes` holds, by class, the sentences that go into the column `note` of all its bouts.
    """
    edges, spans = timeline.index.edges, timeline.bouts[:, 1:3]
    is_at_border = np.isin(spans, edges[runs(~timeline.index.observed)])
    is_unfamiliar = time_within(_unfamiliar_spans(timeline), spans) > 0
    rows = []
    for i, (number, start, end, probability) in enumerate(timeline.bouts.tolist()):
        label = classes[int(number)]
        sentences = list(notes[label])
        if is_unfamiliar[i]:
            sentences.append(f"The scene is {UNFAMILIAR}, so this bout may be wrong.")
        if is_at_border[i].any():
            sentences.append("The bout borders on unobserved time, so it may have lasted longer.")
        row = {"label": label, "start": start, "end": end, "probability": probability}
        rows.append(row | {"note": one_line(sentences)})
    return rows


def _budget(
    timeline: Timeline, label: str, bouts: Sequence[dict[str, Any]], notes: Sequence[str]
) -> dict[str, Any]:
    """Make one class's row of budget.csv, which says how often and how long the class was active.

    `bouts` holds the recording's rows of bouts.csv for all classes, one for each stretch of time in
    which a class is active.
    """
    step_seconds, is_observed = np.diff(timeline.index.edges), timeline.index.observed
    observed, unobserved = (
        float(step_seconds[steps].sum()) for steps in (is_observed, ~is_observed)
    )
    row: dict[str, Any] = {"label": label, "observed": observed}
    if not observed:
        return row | {"note": one_line([*notes, "No part of this recording was observed."])}
    class_bouts = [bout for bout in bouts if bout["label"] == label]
    total = float(sum(bout["end"] - bout["start"] for bout in class_bouts))
    row |= {"count": len(class_bouts), "total": total, "share": total / observed}
    if class_bouts:
        row |= {"mean": total / len(class_bouts), "latency": class_bouts[0]["start"]}
    if unobserved:
        notes = [*notes, f"{unobserved:.1f} s were not observed, so bouts may be missing there."]
    if timeline.unfamiliar is not None:
        row["unfamiliar"] = float(np.diff(_unfamiliar_spans(timeline)).sum())
    if row.get("unfamiliar"):
        warning = f"For {row['unfamiliar']:.1f} s the scene is {UNFAMILIAR}"
        notes = [*notes, f"{warning}, so bouts may be wrong or missing there."]
    return row | {"note": one_line(notes)}


def _stretches(timeline: Timeline) -> list[dict[str, Any]]:
    """Make a row of stretches.csv for each unobserved or unfamiliar stretch, in order of time.

    Time is unobserved where frames are missing or the picture is black, and unfamiliar where the
    picture is unlike any in the training videos.
    """
    index = timeline.index
    kinds = [
        ("unobserved", reason, index.edges[runs(index.status == status)])
        for status, reason in UNOBSERVED.items()
    ]
    kinds.append(("unfamiliar", UNFAMILIAR, _unfamiliar_spans(timeline)))
    rows = [
        {"start": start, "end": end, "status": status, "reason": reason}
        for status, reason, spans in kinds
        for start, end in spans.tolist()
    ]
    return sorted(rows, key=lambda row: row["start"])


def _unfamiliar_spans(timeline: Timeline) -> np.ndarray:
    """Find the stretches of time whose picture is unlike any in the training videos.

    The result, (n, 2), holds the start and the end of each stretch in seconds.
    """
    if timeline.unfamiliar is None:
        return np.empty((0, 2))
    return timeline.index.edges[runs(timeline.unfamiliar)]
