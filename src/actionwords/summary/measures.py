"""Computes the tables of a summary: measures by subject and time bin, transitions, and bouts.

docs/summaries.md defines every column. A measure that could not be taken is NaN, and never zero.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
import pandas as pd

from actionwords.detection.bouts import time_within
from actionwords.errors import InputError
from actionwords.summary.sessions import DECIMALS, Experiment, Session

#: A bout can hide in more unobserved seconds than this, so latencies and transitions across such
#: time are unknown.
HIDING_SECONDS = 0.5
MOST_ROWS = 5_000_000
#: A subject's name, followed by its values in the sheet's columns.
Key = tuple[str, ...]


def summary_table(
    experiment: Experiment, bin_seconds: float | None = None, columns: Sequence[str] | None = None
) -> pd.DataFrame:
    """Measure each class for each subject, condition and time bin.

    A bout is counted in the bin in which it starts, and its seconds go to the bins in which they
    lie. Counts, totals and observed seconds therefore add up over bins.

    Args:
        bin_seconds: the length of the bins. Without it, one bin holds each whole session.
        columns: the sheet's columns that tell rows apart; all of them by default. Recordings of one
            subject that agree in these columns are added up.
    """
    columns, classes = experiment.columns if columns is None else columns, experiment.classes
    seconds = sum(session.extents[-1, 1] for session in experiment.sessions)
    if bin_seconds and seconds / bin_seconds * len(classes) > MOST_ROWS:
        raise InputError(
            f"Bins of {bin_seconds:g} s would give over {MOST_ROWS:,} rows. Give a longer --bin."
        )
    keys: dict[Key, int] = {}
    tallies, ends, notes = [], defaultdict[int, float](float), defaultdict(list)
    for key, session, owners in _parts(experiment, columns):
        number = keys.setdefault(key, len(keys))
        tallies.append(_tally(session, owners, classes, bin_seconds, number))
        ends[number] = max(ends[number], session.extents[owners[-1], 1])
        for recording in (session.recordings[owner] for owner in owners):
            for label, name in enumerate(classes):
                notes[number, label].append(recording.notes.get(name, ""))
    sums = pd.DataFrame({name: np.concatenate([t[name] for t in tallies]) for name in tallies[0]})
    sums = sums.groupby(["key", "bin", "label"], as_index=False).sum(min_count=1)

    table = pd.DataFrame(list(keys), columns=["subject", *columns]).iloc[sums["key"]]
    table = table.reset_index(drop=True)
    observed, count = sums["observed"].round(DECIMALS), sums["count"]
    is_measured = observed > 0
    sentences = {place: _distinct_sentences(texts) for place, texts in notes.items()}
    measures = {
        "bin_start": sums["bin"] * float(bin_seconds or 0),
        "bin_end": (sums["bin"] + 1) * float(bin_seconds) if bin_seconds else sums["key"].map(ends),
        "label": np.array(classes, object)[sums["label"]],
        "count": count.where(is_measured).astype("Int64"),
        "total": sums["total"].where(is_measured),
        "share": (sums["total"] / observed).where(is_measured),
        "mean": (sums["lengths"] / count).where(count > 0),
        "latency": sums["latency"] / sums["latencies"].where(sums["latencies"] > 0),
        "rate": (60 * count / observed).where(is_measured),
        "observed": observed,
        "truncated": sums["truncated"].where(is_measured).astype("Int64"),
        "unfamiliar": sums["unfamiliar"].where(is_measured),
        "note": [sentences[place] for place in zip(sums["key"], sums["label"], strict=True)],
    }
    return table.assign(**measures).round(DECIMALS)


def transitions_table(experiment: Experiment) -> pd.DataFrame:
    """Count for each subject and condition how often a bout of one class follows one of another.

    Bouts follow each other in the order of their starts, also with background between them. They
    do not follow each other across unobserved time, sessions or conditions.
    """
    classes, size = experiment.classes, len(experiment.classes)
    counts: dict[Key, np.ndarray] = defaultdict(lambda: np.zeros((size, size)))
    is_measured: dict[Key, np.ndarray] = defaultdict(lambda: np.zeros((size, size), bool))
    for key, session, owners in _parts(experiment, experiment.columns):
        order = np.lexsort([session.bouts.label, session.bouts.end, session.bouts.start])
        label, start, _, owner = (array[order] for array in session.bouts)
        is_own = np.isin(owner, owners)
        is_seen = session.unobserved_between(start[:-1], start[1:]) <= HIDING_SECONDS
        follows = is_own[:-1] & is_own[1:] & is_seen
        np.add.at(counts[key], (label[:-1][follows], label[1:][follows]), 1)
        for recording in (session.recordings[number] for number in owners):
            looked_for = [name in recording.bouts and len(recording.observed) for name in classes]
            is_measured[key] |= np.outer(looked_for, looked_for).astype(bool)
    count = np.array(list(counts.values()))
    leaving = count.sum(axis=2, keepdims=True)
    count[~np.array([is_measured[key] for key in counts])] = np.nan
    table = pd.DataFrame(list(counts), columns=["subject", *experiment.columns])
    table = table.loc[table.index.repeat(size * size)].reset_index(drop=True)
    table["from"] = np.tile(np.repeat(np.array(classes, object), size), len(counts))
    table["to"] = np.tile(np.array(classes, object), size * len(counts))
    table["count"] = pd.array(count.ravel(), "Int64")
    table["probability"] = (count / np.where(leaving, leaving, np.nan)).ravel().round(DECIMALS)
    return table


def bouts_table(experiment: Experiment) -> pd.DataFrame:
    """List every bout once, with its subject and condition, in seconds since its session began."""
    headings, parts = ["subject", *experiment.columns, "session"], defaultdict(list)
    for session in experiment.sessions:
        order = np.argsort(session.bouts.start, kind="stable")
        label, start, end, owner = (array[order] for array in session.bouts)
        described = [
            [session.subject, *experiment.values_of(recording, experiment.columns), session.name]
            for recording in session.recordings
        ]
        columns = dict(zip(headings, np.array(described, object)[owner].T, strict=True))
        columns |= {
            "label": np.array(experiment.classes, object)[label],
            "start": start,
            "end": end,
        }
        columns |= {"duration": session.lengths[order], "truncated": session.is_truncated[order]}
        for name, values in columns.items():
            parts[name].append(values)
    table = pd.DataFrame({name: np.concatenate(values) for name, values in parts.items()})
    return table.astype({"truncated": int}).round(DECIMALS)


def _parts(
    experiment: Experiment, columns: Sequence[str]
) -> Iterator[tuple[Key, Session, list[int]]]:
    """Divide each session by its recordings' values in some columns, such as the condition.

    Yields:
        The subject and those values, the session, and the numbers of the recordings that have them.
    """
    for session in experiment.sessions:
        owners = defaultdict(list)
        for owner, recording in enumerate(session.recordings):
            owners[session.subject, *experiment.values_of(recording, columns)].append(owner)
        yield from ((key, session, numbers) for key, numbers in owners.items())


def _tally(
    session: Session, owners: list[int], classes: Sequence[str], bin_seconds: float | None, key: int
) -> dict[str, np.ndarray]:
    """Take the sums that add up over sessions, for some recordings of one session.

    Returns:
        Columns with a row for each class and bin. `lengths` sums the whole lengths of the bouts
        that start in the bin. `latencies` is 1 where `latency` is known, and 0 elsewhere.
    """
    began, ended = session.extents[owners[0], 0], session.extents[owners[-1], 1]
    numbers, edges = np.array([0]), np.array([began, ended])
    if bin_seconds:
        first = int(round(began / bin_seconds, DECIMALS))
        numbers = np.arange(first, max(ceil(round(ended / bin_seconds, 9)), first + 1))
        edges = np.r_[began, (numbers[1:] * bin_seconds).round(DECIMALS), ended]
    bins, shape = np.column_stack([edges[:-1], edges[1:]]), (len(classes), len(numbers))

    observed, total, unfamiliar = np.zeros(shape), np.zeros(shape), np.full(shape, np.nan)
    for owner in owners:
        recording = session.recordings[owner]
        looked_for = np.array([name in recording.bouts for name in classes])
        observed[looked_for] += time_within(session.on_clock(owner, recording.observed), bins)
        if recording.unfamiliar is not None:
            seconds = time_within(session.on_clock(owner, recording.unfamiliar), bins)
            unfamiliar = np.nan_to_num(unfamiliar) + seconds
    pieces = session.pieces
    spans, is_own = np.column_stack([pieces.start, pieces.end]), np.isin(pieces.owner, owners)
    for label in np.unique(pieces.label):
        total[label] = time_within(spans[is_own & (pieces.label == label)], bins)

    is_own = np.isin(session.bouts.owner, owners)
    start = session.bouts.start[is_own]
    bin_of = edges[1:-1].searchsorted(start, "right")
    cell = session.bouts.label[is_own] * len(numbers) + bin_of
    # The bouts are sorted by class and time, so each cell's first bout is its earliest.
    is_first = np.diff(cell, prepend=-1) != 0
    is_known = is_first & (session.unobserved_between(edges[bin_of], start) <= HIDING_SECONDS)
    weights = {
        "count": None,
        "lengths": session.lengths[is_own],
        "truncated": session.is_truncated[is_own],
        "latency": (start - edges[bin_of]) * is_known,
        "latencies": is_known,
    }
    return {
        "key": np.full(total.size, key),
        "bin": np.tile(numbers, len(classes)),
        "label": np.arange(len(classes)).repeat(len(numbers)),
        "observed": observed.ravel(),
        "total": total.ravel(),
        "unfamiliar": unfamiliar.ravel(),
        **{name: np.bincount(cell, values, total.size) for name, values in weights.items()},
    }


def _distinct_sentences(notes: Sequence[str]) -> str:
    """Join the notes of several recordings, and say each sentence only once."""
    sentences = (sentence for note in notes if note for sentence in re.split(r"(?<=\.) ", note))
    return " ".join(dict.fromkeys(sentences))
