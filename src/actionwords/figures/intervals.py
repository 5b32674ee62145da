"""Cells' scores and their differences, with intervals for the luck of test set and seed."""

import json
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from actionwords.evaluation.bootstrap import FEWEST_UNITS, Bootstrap, wilson
from actionwords.evaluation.metrics import F1, class_f1
from actionwords.figures.results import Data, Results


class Intervals:
    """On one data set. All use the same resamples, so that differences are paired.

    Attributes:
        obstacle: why it can have no intervals; or empty.
    """

    def __init__(self, data: Data, seed: int) -> None:
        self.data, manifest = data, data.manifest
        self._tested = np.unique(np.concatenate(manifest.splits))
        self.bootstrap = Bootstrap(manifest.units, self._tested, seed)
        self.obstacle = obstacle(data)
        self._weights = np.vstack([np.ones(len(manifest.videos)), self.bootstrap.weights])
        self._scores = cache(lambda cell, metric: data.by_seed(cell, metric, self._weights))

    def score(self, cell: str, metric: str) -> tuple[float, float, float]:
        """A cell's score, and the ends of its interval.

        That is never narrower than if the videos were independent: resampling cannot show a
        mistake that the test set happens to lack. If nothing varies, only the groups count.
        """
        return self._ends(self._scores(cell, metric))

    def f1_by_class(self, cell: str, metric: str) -> np.ndarray:
        """(classes, 3): likewise each class's F1 on recordings, and the ends of its interval."""
        splits = self.data.splits(cell)
        scores = np.array(
            [class_f1(each[:, :, F1[metric]], self._weights[:, test]) for each, test in splits]
        )
        untested = np.isnan(scores[:, 0]).any(axis=0)
        return np.array(
            [
                [np.nan] * 3 if untested[j] else self._ends(scores[..., j])
                for j in range(len(untested))
            ]
        )

    def _ends(self, scores: np.ndarray) -> tuple[float, float, float]:
        """From (seeds, 1 + resamples), whose first column is of the test videos as they are."""
        value, draws = scores[:, 0].mean(), self.bootstrap.draws(scores[:, 0], scores[:, 1:])
        if self.obstacle:
            return value, np.nan, np.nan
        trials = len(self._tested) if np.nanstd(draws) > 1e-6 else self.bootstrap.units
        ends = [*self.bootstrap.interval(draws), *wilson(value, trials)]
        return value, max(min(ends), 0.0), min(max(ends), 100.0)

    def difference(
        self, first: Sequence[str], second: Sequence[str], metric: str
    ) -> tuple[float, np.ndarray]:
        """The mean score of some cells less that of others, and its draws, (resamples,)."""
        a, b = (
            np.mean([self._scores(c, metric) for c in side], axis=0) for side in (first, second)
        )
        draws = self.bootstrap.draws((a - b)[:, 0], (a - b)[:, 1:])
        return (a - b)[:, 0].mean(), self.bootstrap.difference(draws, metric)


def obstacle(data: Data) -> str:
    """Why a data set can have no intervals; or empty."""
    units = len(set(data.manifest.units[np.concatenate(data.manifest.splits)]))
    return f"an interval needs {FEWEST_UNITS} test groups, not {units}" * (units < FEWEST_UNITS)


def score_table(results: Results, metric: str | None = None) -> pd.DataFrame:
    """A row for each cell of each data set: its score with an interval, its mAP and its recipe."""
    rows = []
    for data in results.data:
        intervals, main = Intervals(data, results.seed), metric or data.metrics[0]
        for name in data.cells:
            scores = *intervals.score(name, main), data.value(name, "map")
            rows.append([data.title, name, main, *scores, json.dumps(data.recipes[name])])
    columns = ["dataset", "cell", "metric", "value", "ci_low", "ci_high", "map", "recipe"]
    return pd.DataFrame(rows, columns=columns)


def rows_under(table: pd.DataFrame, data: Data, first: str) -> pd.DataFrame:
    """The rows of a data set's cells whose names begin with a part, such as `lop` of `lop/8x5`."""
    return table[(table["dataset"] == data.title) & table["cell"].str.startswith(f"{first}/")]
