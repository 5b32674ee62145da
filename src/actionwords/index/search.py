"""Searching a recording's index for the spans of time that resemble a query.

An index holds a compact feature vector for each time step of five frames. A query comes from an
example span or from a text, and is compared with every span by the cosine of their vectors.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actionwords.support.stretches import runs

PARTS = 5  # an example is compared in this many consecutive parts
STRETCHES = (0.7, 1, 1.4)  # the lengths of the tried spans, as multiples of the example's length
BATCH = 4096  # spans that are scored together


class Query(NamedTuple):
    """What to search for.

    Attributes:
        parts: (parts, values), the wanted vector of each consecutive part of a span.
        lengths: the lengths of the spans to try, in time steps.
    """

    parts: np.ndarray
    lengths: Sequence[int]


def example_query(
    vectors: np.ndarray, parts: int = PARTS, stretches: Sequence[float] = STRETCHES
) -> Query:
    """Make the query that finds spans like an example, given its vectors, (time steps, values)."""
    firsts, ends = _part_bounds(np.array([[0, len(vectors)]]), parts)
    sums = [vectors[a:b].sum(axis=0, dtype=float) for a, b in zip(firsts[0], ends[0], strict=True)]
    lengths = {max(round(stretch * len(vectors)), 1) for stretch in stretches}
    return Query(np.array(sums), sorted(lengths))


def search(
    query: Query, vectors: np.ndarray, searchable: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Find the spans of one recording that match a query best and do not overlap each other.

    The best span is taken first, then the best span that does not overlap it, and so on.

    Args:
        vectors: (time steps, values), the recording's feature vectors.
        searchable: (time steps,) bool, the time steps that a span may cover.

    Returns:
        The spans, (hits, 2) int, as the first time step and the time step after the last; and their
        scores, (hits,), in descending order.
    """
    spans = candidate_spans(query.lengths, searchable)
    scores = span_scores(query, vectors, spans)
    order = np.argsort(-scores, kind="stable")
    taken, hits = bytearray(len(searchable)), []
    for number, (first, end) in zip(order.tolist(), spans[order].tolist(), strict=True):
        if taken.find(1, first, end) < 0:
            taken[first:end] = b"\1" * (end - first)
            hits.append(number)
    return spans[hits], scores[hits]


def candidate_spans(lengths: Sequence[int], searchable: np.ndarray) -> np.ndarray:
    """List every span of the given lengths that covers only searchable time steps.

    A searchable stretch that is too short for those lengths is one candidate, if it is a whole
    video or at least half as long as the shortest length.

    Returns:
        (spans, 2) int: the first time step of each span, and the time step after its last.
    """
    spans = [np.empty((0, 2), int)]
    for first, end in runs(searchable, min((min(lengths) + 1) // 2, len(searchable))):
        for length in [length for length in lengths if length <= end - first] or [end - first]:
            spans.append(np.arange(first, end - length + 1)[:, None] + (0, length))
    return np.concatenate(spans)


def span_scores(query: Query, vectors: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Score spans, (spans, 2) in time steps, against a query, giving (spans,) from -1 to 1.

    A span is cut into as many consecutive parts as the query has. Its score is the mean, over those
    parts, of the cosine between the part's mean vector and the query's vector for that part.
    """
    totals = np.zeros((len(vectors) + 1, vectors.shape[1]))
    np.cumsum(vectors, axis=0, dtype=float, out=totals[1:])
    wanted = query.parts / np.linalg.norm(query.parts, axis=1, keepdims=True).clip(1e-9)
    scores = np.zeros(len(spans))
    for start in range(0, len(spans), BATCH):
        firsts, ends = _part_bounds(spans[start : start + BATCH], len(wanted))
        for part, direction in enumerate(wanted):
            sums = totals[ends[:, part]] - totals[firsts[:, part]]
            norms = np.sqrt(np.einsum("ij,ij->i", sums, sums)).clip(1e-9)
            scores[start : start + BATCH] += sums @ direction / norms
    return scores / len(wanted)


def _part_bounds(spans: np.ndarray, parts: int) -> tuple[np.ndarray, np.ndarray]:
    """Cut spans, (spans, 2), into equal parts, and return the parts' first and end time steps.

    Both arrays are (spans, parts). A time step that a cut passes through belongs to the parts on
    both sides, so no part is empty.
    """
    cuts = spans[:, :1] + np.diff(spans) * np.arange(parts + 1) / parts
    return np.floor(cuts[:, :-1]).astype(int), np.ceil(cuts[:, 1:]).astype(int)
