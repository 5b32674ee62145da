"""Measure how many of the first ten hits of `actionwords find --like` are right.

    python benchmarks/find_like.py suturing.csv F G H I

The table has the columns path, label, start, end and group, with times in seconds. The recordings
of the named groups are searched together, and each of their annotated bouts is the example once.
A hit is right if more than half of its time has the example's label. Chance is the share of right
spans among all spans that the search could have returned.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from actionwords.index.search import candidate_spans, example_query, search
from actionwords.search.example import MotionSearch, example_vectors
from actionwords.search.videos import Videos, overlapping_steps

FIRST = 10
SCOPES = "all recordings", "other recordings", "other groups"


def read_bouts(table, groups):
    """Read the annotated bouts of some groups, as (path, label, start, end, group)."""
    with open(table, newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["group"] in groups]
    folder = Path(table).parent
    return [
        (str(folder / r["path"]), r["label"], float(r["start"]), float(r["end"]), r["group"])
        for r in rows
    ]


def labelled_seconds(bouts, indexes):
    """For each recording and label, count the seconds with that label before each step's edge."""
    seconds = defaultdict(dict)
    for path, label, start, end, _ in bouts:
        before = indexes[path].edges.clip(start, end) - start
        seconds[path][label] = seconds[path].get(label, 0) + before
    return seconds


def right(index, seconds, spans):
    """Tell which spans have a label for over half of their time, given its `labelled_seconds`."""
    labelled = np.broadcast_to(seconds, index.edges.shape)
    return np.diff(labelled[spans]) > np.diff(index.edges[spans]) / 2


def precisions(bouts, indexes, examples, make_query=example_query):
    """Search for each example, and return (examples, scopes, 2): the precision and its chance."""
    seconds, group_of = labelled_seconds(bouts, indexes), {bout[0]: bout[4] for bout in bouts}

    results = []
    for own, label, start, end, group in examples:
        query, hits, possible = make_query(example_vectors(indexes[own], own, start, end)), {}, {}
        for path, index in indexes.items():
            searchable = index.observed & ~(overlapping_steps(index, start, end) & (path == own))
            spans, scores = search(query, index.vectors[0], searchable)
            labelled = seconds[path].get(label, 0)
            hits[path] = np.column_stack([scores, right(index, labelled, spans)])
            possible[path] = right(index, labelled, candidate_spans(query.lengths, searchable))
        results.append([])
        for paths in (
            list(indexes),
            [path for path in indexes if path != own],
            [path for path in indexes if group_of[path] != group],
        ):
            ranked = np.concatenate([hits[path] for path in paths])
            precision = ranked[np.argsort(-ranked[:, 0])[:FIRST], 1].mean()
            results[-1].append([precision, np.vstack([possible[path] for path in paths]).mean()])
    return 100 * np.array(results)


def main(table, *groups):
    """Print the precision and its chance, as a mean over examples, over labels and by label."""
    bouts = read_bouts(table, groups)
    search = MotionSearch(Videos(bout[0] for bout in bouts))
    indexes = {footage.path: index for footage, index in search.indexes()}
    results, labels = precisions(bouts, indexes, bouts), np.array([bout[1] for bout in bouts])
    rows = {
        f"{label} ({sum(labels == label)} examples)": results[labels == label].mean(axis=0)
        for label in np.unique(labels)
    }
    rows["mean over labels"] = np.mean(list(rows.values()), axis=0)
    rows["mean over examples"] = results.mean(axis=0)
    print(f"{len(indexes)} recordings, {len(bouts)} examples; per cent right (chance) in")
    print(f"{'':20}", *(f"{scope:>17}" for scope in SCOPES))
    for name, row in rows.items():
        print(f"{name:20}", *(f"{precision:10.1f} ({chance:4.1f})" for precision, chance in row))


if __name__ == "__main__":
    main(*sys.argv[1:])
