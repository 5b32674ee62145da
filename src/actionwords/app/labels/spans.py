"""Changing the rows (bouts and reviewed time) of one recording."""

from collections.abc import Iterable, Sequence

from actionwords.app.labels.work import BLIND, DRAWN, Row


def without_span(rows: Iterable[Row], start: float, end: float) -> list[Row]:
    """Cut a span of time out of all rows. A row that covers the span is left as two rows."""
    kept = []
    for row in rows:
        if not row.overlaps(start, end):
            kept.append(row)
            continue
        if row.start < start:
            kept.append(row._replace(end=start))
        if end < row.end:
            kept.append(row._replace(start=end))
    return kept


def with_row(rows: Sequence[Row], new: Row) -> list[Row]:
    """Add a row, so that no two rows of its class overlap.

    A bout is joined with the bouts of its class that it overlaps, and keeps the user's notes on
    them. Reviewed time replaces the reviewed time under it, so the rest keeps its own origin.
    """
    under = [row for row in rows if row.label == new.label and row.overlaps(new.start, new.end)]
    others = [row for row in rows if row not in under]
    if not new.label:
        return [*others, *without_span(under, new.start, new.end), _with_notes(new, under)]
    start, end = min(row.start for row in [new, *under]), max(row.end for row in [new, *under])
    return [*others, _with_notes(new._replace(start=start, end=end), under)]


def no_longer_blind(rows: Sequence[Row], start: float, end: float) -> list[Row]:
    """Take the pieces that an edit touches out of the blind check.

    On the timeline the user sees the model's bouts, so what she changes there is no blind answer.
    """
    pieces = [row for row in rows if row.how == BLIND and row.overlaps(start, end)]
    return [
        row._replace(how=DRAWN)
        if row.how == BLIND and any(row.overlaps(piece.start, piece.end) for piece in pieces)
        else row
        for row in rows
    ]


def _with_notes(new: Row, replaced: Sequence[Row]) -> Row:
    """Give a row the cells that the user has added to the rows that it replaces."""
    texts: dict[str, dict[str, None]] = {}
    for row in [new, *replaced]:
        for heading, text in row.own_cells:
            texts.setdefault(heading, {})[text] = None
    return new._replace(own_cells=tuple((name, "; ".join(found)) for name, found in texts.items()))
