"""Confidence intervals for scores and for the differences between scores.

The intervals cover the chance variation that comes from the choice of test videos and of seeds.
"""

import json
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from actionwords.evaluation.bootstrap import FEWEST_UNITS, Bootstrap, wilson
from actionwords.figures.results import Data, Results


class Intervals:
    """The bootstrap confidence intervals of all the scores on one data set.

    Every experiment is scored on the same resamples of the test videos, so differences between
    experiments are paired.

    Attributes:
        obstacle: the reason why this data set cannot have intervals, or "" if it can.
        weights: (1 + resamples, videos), a row of ones and then how often each video is drawn in
            each resample.
    """

    def __init__(self, data: Data, seed: int) -> None:
        self.data, manifest = data, data.manifest
        self._tested = np.unique(np.concatenate(manifest.splits))
        self.bootstrap = Bootstrap(manifest.units, self._tested, seed)
        self.obstacle = obstacle(data)
        self.weights = np.vstack([np.ones(len(manifest.videos)), self.bootstrap.weights])
        self._scores = cache(lambda cell, metric: data.by_seed(cell, metric, self.weights))

    def score(self, cell: str, metric: str) -> tuple[float, float, float]:
        """Compute an experiment's score and confidence interval, as (score, low, high) in percent.

        Each test video counts as one trial for `percent`.
        """
        return self.percent(self._scores(cell, metric), len(self._tested))

    def percent(self, scores: np.ndarray, trials: float) -> tuple[float, float, float]:
        """Reduce resampled scores in percent to their mean and the two ends of its interval.

        The interval is never narrower than Wilson's interval, because resampling cannot show a
        mistake that the test set happens to lack. A perfect score has exactly Wilson's interval, so
        that no lower score has an interval that begins higher.

        Args:
            scores: (seeds, 1 + resamples). The first column is the score on the actual test videos.
            trials: the number of videos or bouts that Wilson's interval takes as independent.
        """
        value, *ends = self.estimate(scores)
        if self.obstacle or np.isnan(value):
            return value, np.nan, np.nan
        ends += wilson(value, max(trials, 1))
        return value, max(min(ends), 0.0), min(max(ends), 100.0)

    def estimate(self, scores: np.ndarray) -> tuple[float, float, float]:
        """Reduce resampled scores to their mean and the two ends of its bootstrap interval.

        Args:
            scores: (seeds, 1 + resamples). The first column is the score on the actual test videos.
                A seed whose score is NaN is left out.
        """
        if not len(scores := scores[~np.isnan(scores[:, 0])]):
            return np.nan, np.nan, np.nan
        if self.obstacle:
            return scores[:, 0].mean(), np.nan, np.nan
        draws = self.bootstrap.draws(scores[:, 0], scores[:, 1:])
        return scores[:, 0].mean(), *self.bootstrap.interval(draws)

    def difference(
        self, first: Sequence[str], second: Sequence[str], metric: str
    ) -> tuple[float, np.ndarray]:
        """Subtract the mean score of the `second` experiments from that of the `first` ones.

        Returns:
            A pair: the difference in percentage points, and its bootstrap distribution,
            (resamples,).
        """
        first_scores, second_scores = (
            np.mean([self._scores(cell, metric) for cell in side], axis=0)
            for side in (first, second)
        )
        differences = first_scores - second_scores
        draws = self.bootstrap.draws(differences[:, 0], differences[:, 1:])
        return differences[:, 0].mean(), self.bootstrap.difference(draws, metric)


def obstacle(data: Data) -> str:
    """Explain why a data set can have no confidence intervals, or return "" if it can have them.

    The reason is that its test videos come from too few groups (subjects or scenes).
    """
    units = len(set(data.manifest.units[np.concatenate(data.manifest.splits)]))
    return f"an interval needs {FEWEST_UNITS} test groups, not {units}" * (units < FEWEST_UNITS)


def score_table(results: Results, metric: str | None = None) -> pd.DataFrame:
    """Tabulate each experiment's score, confidence interval, mAP and settings on each data set.

    Args:
        metric: the metric of the score. By default it is each data set's main metric.
    """
    rows = []
    for data in results.data:
        intervals, shown_metric = Intervals(data, results.seed), metric or data.metrics[0]
        for name in data.cells:
            scores = *intervals.score(name, shown_metric), data.value(name, "map")
            rows.append([data.title, name, shown_metric, *scores, json.dumps(data.recipes[name])])
    columns = ["dataset", "cell", "metric", "value", "ci_low", "ci_high", "map", "recipe"]
    return pd.DataFrame(rows, columns=columns)


def rows_under(table: pd.DataFrame, data: Data, prefix: str) -> pd.DataFrame:
    """Select one data set's rows of a score table whose experiment names begin with `prefix/`.

    For example, the prefix `lop` selects the experiments `lop/8x5` and `lop/16x5`.
    """
    return table[(table["dataset"] == data.title) & table["cell"].str.startswith(f"{prefix}/")]
