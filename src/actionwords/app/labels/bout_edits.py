"""The edits of one recording's bouts and reviewed time. Each takes the work and gives a Change.

The page names a row by its label, start and end.
"""

from collections.abc import Sequence

from actionwords.app.labels.spans import no_longer_blind, with_row, without_span
from actionwords.app.labels.store import Change
from actionwords.app.labels.work import ANSWERED, BLIND, DRAWN, Row, Work
from actionwords.errors import InputError, require

Span = tuple[str, float, float]  # a label, a start and an end


def mark(work: Work, recording: str, label: str, start: float, end: float) -> Change:
    """Add a bout of a class or, with the label "", mark a span as reviewed."""
    rows = with_row(_editable(work, recording, start, end), _row(work, (label, start, end), DRAWN))
    description = f"Marked {label}" if label else "Reviewed: time without a bout is background"
    return _changed(work, recording, rows, description, start, end)


def clear(work: Work, recording: str, start: float, end: float) -> Change:
    """Remove all that is known about a span, so that it is unreviewed again."""
    rows = without_span(_editable(work, recording, start, end), start, end)
    return _changed(work, recording, rows, "Cleared a stretch", start, end)


def answer(
    work: Work, recording: str, start: float, end: float, bouts: Sequence[Span], how: str
) -> Change:
    """Say all that happens in a span: the given bouts, and background in the rest of it.

    Bouts that the user has marked there before are kept. An answer to time that she has reviewed
    before does not count as blind.
    """
    rows = _editable(work, recording, start, end)
    if how == BLIND and any(row.overlaps(start, end) for row in rows):
        how = ANSWERED
    for label, bout_start, bout_end in [("", start, end), *bouts]:
        new = _row(work, (label, max(bout_start, start), min(bout_end, end)), how)
        if not label:
            rows = with_row(rows, new)
            continue
        # Only the time without such a bout is added, so earlier bouts keep their own origin.
        lacking = [new]
        for row in rows:
            lacking = without_span(lacking, row.start, row.end) if row.label == label else lacking
        rows += lacking
    labels = ", ".join(dict.fromkeys(label for label, *_ in bouts)) or "background"
    return _changed(work, recording, rows, f"Answered {labels}", start, end)


def change(work: Work, recording: str, row: Span, to: Span) -> Change:
    """Give a row other times, or a bout another class."""
    rows, old = _without(work, recording, row, min(row[1], to[1]), max(row[2], to[2]))
    new = _row(work, to, DRAWN)._replace(own_cells=old.own_cells)
    name = old.label or "reviewed time"
    description = f"Moved {name}" if new.label == old.label else f"Changed {name} to {new.label}"
    return _changed(work, recording, with_row(rows, new), description, new.start, new.end)


def split(work: Work, recording: str, row: Span, at: float) -> Change:
    """Cut a row into two at a time in seconds."""
    rows, old = _without(work, recording, row, *row[1:])
    if not old.start < at < old.end:
        raise InputError("Go to a frame inside the bout, after its first frame, to split it there.")
    halves = [old._replace(end=at), old._replace(start=at)]
    return _changed(work, recording, rows + halves, f"Split {old.label}".strip(), at, old.end)


def delete(work: Work, recording: str, row: Span) -> Change:
    """Remove a row. A bout's time becomes background only if it lies in reviewed time."""
    rows, old = _without(work, recording, row, *row[1:])
    return _changed(work, recording, rows, f"Deleted {old.label or 'reviewed time'}", *row[1:])


def _editable(work: Work, recording: str, start: float, end: float) -> list[Row]:
    """Return a recording's rows as they are once an edit has touched a span."""
    if not start < end:
        raise InputError("A stretch must end after it starts.")
    return no_longer_blind(work.recordings[recording].rows, start, end)


def _without(
    work: Work, recording: str, row: Span, start: float, end: float
) -> tuple[list[Row], Row]:
    """Take one row out of a recording's rows for an edit of a span, and return both."""
    rows = _editable(work, recording, start, end)
    for position, candidate in enumerate(rows):
        if candidate[:3] == tuple(row):
            return rows, rows.pop(position)
    raise InputError("That bout no longer exists. Select it again.")


def _row(work: Work, span: Span, how: str) -> Row:
    label, start, end = span
    if label:
        require(label, work.classes, "class")
    if end - start < 0.0009:
        raise InputError("A bout must last at least one frame.")
    return Row(label, round(start, 9), round(end, 9), how)


def _changed(
    work: Work, recording: str, rows: Sequence[Row], description: str, start: float, end: float
) -> Change:
    changed = work.recordings[recording].with_rows(rows)
    return Change(work.with_recordings([changed]), description, (recording, start, end))
