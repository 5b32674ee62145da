"""Drawing short pieces at random from the time that has not been reviewed."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from actionwords.detection.bouts import merged
from actionwords.index.stored import Index
from actionwords.labelling.records import Label, Piece
from actionwords.search.videos import Footage
from actionwords.support.stretches import runs

#: The length of a piece. docs/what-to-label.md says how it was chosen.
PIECE_SECONDS = 1
SHORTEST_SECONDS = 0.2  # a shorter remainder of unreviewed time is not worth a question
TOUCHING = 2**-9  # seconds; times in a table are rounded to milliseconds
NO_SPANS = np.empty((0, 2))
Span = tuple[Footage, float, float]


def spans_by_footage(spans: Iterable[Label | Piece | Span]) -> dict[Footage, np.ndarray]:
    """Merge labels or pieces into each recording's sorted rows of start and end.

    Spans that overlap or touch become one row.
    """
    rows: dict[Footage, list[Sequence[float]]] = {}
    for span in spans:
        start, end = (span.start, span.end) if isinstance(span, Label) else span[1:3]
        rows.setdefault(span[0], []).append((start, end + TOUCHING))
    return {footage: merged(times) - (0, TOUCHING) for footage, times in rows.items()}


def total_seconds(spans: Mapping[Footage, np.ndarray]) -> float:
    """Add up the lengths of the rows that `spans_by_footage` returns."""
    return float(sum(np.diff(rows).sum() for rows in spans.values()))


def random_spans(
    seconds: Mapping[Footage, float],
    indexes: Mapping[Footage, Index],
    taken: Mapping[Footage, np.ndarray],
    count: int,
    rng: np.random.Generator,
) -> list[Span]:
    """Draw up to `count` spans that do not overlap, so that all free time is equally likely.

    The free time is cut into equal tiles of at most `PIECE_SECONDS`, of which some are drawn. A
    short tile is as likely as a long one, which gives each of its moments the same chance.

    Args:
        seconds: the length of each recording.
        indexes: the indexes that exist so far. Time that they call unobserved is not free.
        taken: for some recordings, rows of start and end of the time that is not free.
    """
    recordings, tiles = list(seconds), [np.empty((0, 3))]
    for number, footage in enumerate(recordings):
        busy, first, last = taken.get(footage, NO_SPANS), 0.0, seconds[footage]
        if index := indexes.get(footage):
            busy = merged([*busy, *index.edges[runs(~index.observed)]])
            first = index.edges[0]
        for start, end in np.r_[first, busy.ravel().clip(first, last), last].reshape(-1, 2):
            if end - start >= SHORTEST_SECONDS:
                cuts = np.linspace(
                    start, end, int(np.ceil((end - start) / PIECE_SECONDS - 1e-6)) + 1
                )
                tiles.append(np.column_stack([np.full(len(cuts) - 1, number), cuts[:-1], cuts[1:]]))
    drawn = rng.permutation(np.vstack(tiles))[:count].tolist()
    return [(recordings[int(number)], start, end) for number, start, end in drawn]
