"""The target `experiments`: scores with intervals, paired differences, videos without features."""

from itertools import combinations, product

import numpy as np
import pandas as pd

from actionwords.evaluation.metrics import F1
from actionwords.figures.captions import INTERVALS, about_data
from actionwords.figures.intervals import Intervals
from actionwords.figures.mistakes import Mistakes
from actionwords.figures.predictions import choices, choices_in_short, predictions
from actionwords.figures.results import Results
from actionwords.figures.text import as_csv, frame_table, markdown

INTERVAL = ["ci_low", "ci_high"]
MOST_COMPARED = 40  # experiments, for every pair to be listed


def experiments(results: Results) -> dict[str, str]:
    """The files' contents, by ending."""
    scores, differences, empty, classes = [], [], [], []
    for data in results.data:
        intervals = Intervals(data, results.seed)
        for name, metric in product(data.cells, data.metrics):
            left_out = "|".join(data.left_out(name, metric))
            scores.append([data.title, name, metric, *intervals.score(name, metric), left_out])
            if metric == "frame_accuracy":  # it is a mean over recordings, and not over classes
                continue
            rows = zip(data.manifest.classes, _by_class(intervals, name, metric), strict=True)
            classes += [[data.title, name, label, metric, *row] for label, row in rows]
        for (a, b), metric in product(_pairs(list(data.cells)), data.metrics):
            gain, draws = intervals.difference([b], [a], metric)
            low, high = [np.nan] * 2 if intervals.obstacle else intervals.bootstrap.interval(draws)
            better = b if low > 0 else a if high < 0 else "cannot tell"
            differences.append([data.title, b, a, metric, gain, low, high, better])
        for name, cell in data.cells.items():
            lacking = np.flatnonzero(cell.counts[:, 0] == 0)
            empty += [[data.title, name, data.manifest.videos[i].id] for i in lacking]

    first = ["dataset", "experiment"]
    tables = {
        ".csv": pd.DataFrame(scores, columns=[*first, "metric", "value", *INTERVAL, "left_out"]),
        "_differences.csv": pd.DataFrame(
            differences, columns=[*first, "against", "metric", "difference", *INTERVAL, "better"]
        ),
        "_empty.csv": pd.DataFrame(empty, columns=[*first, "video"]),
        "_classes.csv": pd.DataFrame(
            classes, columns=[*first, "class", "metric", "value", *INTERVAL]
        ),
        "_choices.csv": choices(results),
    }
    page = [
        "# Experiments",
        frame_table(tables[".csv"].drop(columns="left_out")),  # the next sentence names them
        markdown(about_data(results)),
        f"Scores are in percent. {INTERVALS}",
    ]
    if len(timed := tables["_classes.csv"][tables["_classes.csv"].metric.isin(F1)]):
        page += ["## Bouts by class", frame_table(timed)]
    if differences:
        page += ["## Paired differences", frame_table(tables["_differences.csv"])]
    if len(tables["_choices.csv"]):
        page += [
            "## Chosen on the training videos",
            frame_table(choices_in_short(tables["_choices.csv"])),
        ]
    if empty:
        note = "Each is a vector of zeros, and counts in the scores like any other."
        page += ["## Videos without features", note, frame_table(tables["_empty.csv"])]
    return {
        ".md": "\n\n".join(page) + "\n",
        "predictions.csv": as_csv(predictions(results), 4),
        **{ending: as_csv(table) for ending, table in tables.items()},
    }


def _pairs(names: list[str]) -> list[tuple[str, str]]:
    """All of them; or in a large grid, each experiment with the first."""
    return list(
        combinations(names, 2) if len(names) <= MOST_COMPARED else product(names[:1], names[1:])
    )


def _by_class(intervals: Intervals, cell: str, metric: str) -> np.ndarray:
    """(classes, 3): a score and its interval, which only recordings' classes get."""
    if metric in F1:
        return intervals.f1_by_class(cell, metric)
    scores = Mistakes(intervals.data, cell).by_class()[
        "AP (%)" if metric == "map" else "accuracy (%)"
    ]
    return np.column_stack([scores, np.full((len(scores), 2), np.nan)])
