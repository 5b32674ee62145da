"""The target `experiments`: scores with intervals, paired differences, videos without features."""

from itertools import combinations

import numpy as np
import pandas as pd

from actionwords.classify.bootstrap import CONFIDENCE, RESAMPLES, interval, resample
from actionwords.figures.captions import about_data
from actionwords.figures.results import Data, Results
from actionwords.figures.text import as_csv, markdown, markdown_table

INTERVAL = ["ci_low", "ci_high"]


def experiments(results: Results) -> dict[str, str]:
    """The files' contents, by ending."""
    scores, differences, empty = [], [], []
    for data in results.data:
        weights = _weights(data, results.seed)
        draws = {(c, m): data.resampled(c, m, weights) for c in data.cells for m in data.metrics}
        for (name, metric), values in draws.items():
            scores.append([data.title, name, metric, data.value(name, metric), *interval(values)])
        for a, b in combinations(data.cells, 2):
            for metric in data.metrics:
                gain = data.value(b, metric) - data.value(a, metric)
                low, high = interval(draws[b, metric] - draws[a, metric])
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
    method = (
        f"Scores are in percent. Intervals hold {CONFIDENCE:.0%} of {RESAMPLES:,} bootstrap "
        "resamples of the test groups, or of the test videos where there are no groups. They do "
        "not cover a change of seed or of training videos."
    )
    page = ["# Experiments", _shown(tables[".csv"]), markdown(about_data(results)), method]
    if differences:
        page += ["## Paired differences", _shown(tables["_differences.csv"])]
    if empty:
        note = "Each is a vector of zeros, and counts in the scores like any other."
        page += ["## Videos without features", note, _shown(tables["_empty.csv"])]
    print("", *page[1:3], "", sep="\n\n")
    return {
        ".md": "\n\n".join(page) + "\n",
        **{ending: as_csv(table) for ending, table in tables.items()},
    }


def _weights(data: Data, seed: int) -> np.ndarray:
    """(resamples, videos), drawn from the videos that are ever tested."""
    tested = np.unique(np.concatenate(data.manifest.splits))
    weights = np.zeros((RESAMPLES, len(data.manifest.videos)))
    weights[:, tested] = resample(data.manifest.units[tested], seed)
    return weights


def _shown(table: pd.DataFrame) -> str:
    rows = table.map(lambda cell: f"{cell:.1f}" if isinstance(cell, float) else cell)
    return markdown_table(list(table.columns), rows.to_numpy().tolist())
