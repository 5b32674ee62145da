"""The target `experiments`: scores with intervals, paired differences, videos without features."""

from itertools import combinations

import numpy as np
import pandas as pd

from actionwords.figures.captions import INTERVALS, about_data
from actionwords.figures.results import Results
from actionwords.figures.text import as_csv, frame_table, markdown

INTERVAL = ["ci_low", "ci_high"]


def experiments(results: Results) -> dict[str, str]:
    """The files' contents, by ending."""
    scores, differences, empty = [], [], []
    for data in results.data:
        bootstrap = data.bootstrap(results.seed)
        weights, interval = bootstrap.weights, bootstrap.interval
        draws = {(c, m): data.resampled(c, m, weights) for c in data.cells for m in data.metrics}
        for (name, metric), values in draws.items():
            scores.append([data.title, name, metric, data.value(name, metric), *interval(values)])
        for a, b in combinations(data.cells, 2):
            for metric in data.metrics:
                gain = data.value(b, metric) - data.value(a, metric)
                low, high = interval(
                    bootstrap.difference(draws[b, metric], draws[a, metric], metric)
                )
                better = b if low > 0 else a if high < 0 else "cannot tell"
                differences.append([data.title, b, a, metric, gain, low, high, better])
        for name, cell in data.cells.items():
            lacking = np.flatnonzero(cell.counts[:, 0] == 0)
            empty += [[data.title, name, data.manifest.videos[i].id] for i in lacking]

    first = ["dataset", "experiment"]
    tables = {
        ".csv": pd.DataFrame(scores, columns=[*first, "metric", "value", *INTERVAL]),
        "_differences.csv": pd.DataFrame(
            differences, columns=[*first, "against", "metric", "difference", *INTERVAL, "better"]
        ),
        "_empty.csv": pd.DataFrame(empty, columns=[*first, "video"]),
    }
    page = [
        "# Experiments",
        frame_table(tables[".csv"]),
        markdown(about_data(results)),
        f"Scores are in percent. {INTERVALS}",
    ]
    if differences:
        page += ["## Paired differences", frame_table(tables["_differences.csv"])]
    if empty:
        note = "Each is a vector of zeros, and counts in the scores like any other."
        page += ["## Videos without features", note, frame_table(tables["_empty.csv"])]
    print("", *page[1:3], "", sep="\n\n")
    return {
        ".md": "\n\n".join(page) + "\n",
        **{ending: as_csv(table) for ending, table in tables.items()},
    }
