"""The report named `experiments`, on the experiments that the user's configuration defines."""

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
#: Every pair of experiments is compared only if there are at most this many experiments.
MOST_COMPARED = 40


def experiments(results: Results) -> dict[str, str]:
    """Write the experiments' scores, paired differences, predictions and chosen settings.

    A paired difference compares two experiments on the same test videos. The report also gives each
    class's score, and lists the videos that have no features.

    Returns:
        The content of each file, by the ending of its name, such as ".csv" or "_classes.csv".
    """
    scores, differences, empty, classes = [], [], [], []
    for data in results.data:
        intervals = Intervals(data, results.seed)
        for name, metric in product(data.cells, data.metrics):
            left_out = "|".join(data.left_out(name, metric))
            scores.append([data.title, name, metric, *intervals.score(name, metric), left_out])
            if metric == "frame_accuracy":  # a mean over recordings has no score for each class
                continue
            rows = zip(data.manifest.classes, _by_class(intervals, name, metric), strict=True)
            classes += [[data.title, name, label, metric, *row] for label, row in rows]
        for (earlier, later), metric in product(_pairs(list(data.cells)), data.metrics):
            gain, draws = intervals.difference([later], [earlier], metric)
            low, high = [np.nan] * 2 if intervals.obstacle else intervals.bootstrap.interval(draws)
            better = later if low > 0 else earlier if high < 0 else "cannot tell"
            differences.append([data.title, later, earlier, metric, gain, low, high, better])
        for name, cell in data.cells.items():
            featureless = np.flatnonzero(cell.counts[:, 0] == 0)
            empty += [[data.title, name, data.manifest.videos[i].id] for i in featureless]

    key_columns = ["dataset", "experiment"]
    tables = {
        ".csv": pd.DataFrame(
            scores, columns=[*key_columns, "metric", "value", *INTERVAL, "left_out"]
        ),
        "_differences.csv": pd.DataFrame(
            differences,
            columns=[*key_columns, "against", "metric", "difference", *INTERVAL, "better"],
        ),
        "_empty.csv": pd.DataFrame(empty, columns=[*key_columns, "video"]),
        "_classes.csv": pd.DataFrame(
            classes, columns=[*key_columns, "class", "metric", "value", *INTERVAL]
        ),
        "_choices.csv": choices(results),
    }
    page = [
        "# Experiments",
        frame_table(tables[".csv"].drop(columns="left_out")),  # `about_data` names those classes
        markdown(about_data(results)),
        f"Scores are in percent. {INTERVALS}",
    ]
    if len(f1_by_class := tables["_classes.csv"][tables["_classes.csv"].metric.isin(F1)]):
        page += ["## Bouts by class", frame_table(f1_by_class)]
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
    """List the pairs of experiments to compare.

    All pairs are listed, unless there are more than MOST_COMPARED experiments. In that case the
    first experiment is paired with each of the others.
    """
    return list(
        combinations(names, 2) if len(names) <= MOST_COMPARED else product(names[:1], names[1:])
    )


def _by_class(intervals: Intervals, cell: str, metric: str) -> np.ndarray:
    """Compute an experiment's score for each class, with an interval if the metric is an F1 score.

    Returns:
        (classes, 3), the score and the interval's two ends. For clips the ends are NaN.
    """
    if metric in F1:
        return intervals.f1_by_class(cell, metric)
    scores = Mistakes(intervals.data, cell).by_class()[
        "AP (%)" if metric == "map" else "accuracy (%)"
    ]
    return np.column_stack([scores, np.full((len(scores), 2), np.nan)])
