"""Measure how many of the first ten hits of `actionwords find --text` are right.

    python benchmarks/find_text.py CLASS_FOLDERS
    python benchmarks/find_text.py events.csv "fall=a person falls down" ...

With a folder for each class, the texts are the folders' names, with spaces for underscores. A table
has the columns path, label, start and end, and each further argument gives a label and its text.
A hit is right if more than half of its time has the label. Chance is the share of right spans among
all spans that the search could have returned, with every clip of a class folder counting once.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from find_like import FIRST, labelled_seconds, right

from actionwords.index.search import candidate_spans
from actionwords.search.text import TextSearch
from actionwords.search.videos import Videos, ranked_hits


def read_bouts(data):
    """Read a table or class folders as bouts (path, label, start, end, None), each clip as one."""
    if data.is_dir():
        return [(str(clip), clip.parent.name, 0, np.inf, None) for clip in data.glob("*/*")]
    with data.open(newline="") as file:
        rows = list(csv.DictReader(file))
    return [
        (
            str(data.parent / r["path"]),
            r["label"],
            float(r["start"] or 0),
            float(r["end"] or 0),
            None,
        )
        for r in rows
    ]


def main(data, *pairs):
    """Print each text's precision and its chance, and their means."""
    bouts = sorted(read_bouts(Path(data)))
    texts = [pair.split("=", 1) for pair in pairs]
    texts = texts or sorted({(bout[1], bout[1].replace("_", " ")) for bout in bouts})
    search = TextSearch(Videos(bout[0] for bout in bouts))
    by_footage = dict(search.indexes())
    indexes = {footage.path: index for footage, index in by_footage.items()}
    seconds, results = labelled_seconds(bouts, indexes), []
    print(f"{len(indexes)} videos; per cent right (chance)")
    for label, text in texts:
        query, hits, possible = search.query(text), [], []
        for (path, _), start, end, _ in ranked_hits(query, by_footage.items())[:FIRST]:
            span = indexes[path].edges.searchsorted([start, end])
            hits.append(right(indexes[path], seconds[path].get(label, 0), span))
        for path, index in indexes.items():
            spans = candidate_spans(query.lengths, index.observed)
            spans = spans[:1] if Path(data).is_dir() else spans
            possible.append(right(index, seconds[path].get(label, 0), spans))
        results.append([100 * np.mean(hits), 100 * np.vstack(possible).mean()])
        print("{:50} {:5.1f} ({:4.1f})".format(text, *results[-1]))
    print("{:50} {:5.1f} ({:4.1f})".format("mean", *np.mean(results, axis=0)))


if __name__ == "__main__":
    main(*sys.argv[1:])
