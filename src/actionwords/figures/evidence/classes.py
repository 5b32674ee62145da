"""Computing a model's precision, recall, F1 score and rate of false alarms for each class.

For comparison, a trivial model that always reports the class is scored too.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from actionwords.evaluation.bootstrap import poisson
from actionwords.evaluation.metrics import F1
from actionwords.figures.intervals import Intervals
from actionwords.figures.mistakes import Mistakes
from actionwords.figures.results import Data

COLUMNS = ["class", "metric", "value", "ci_low", "ci_high", "trivial"]
PER_HOUR = "false_alarms_per_hour"
#: The metrics that count mistakes. Never reporting the class is their best trivial answer.
LOWER_IS_BETTER = (PER_HOUR, "false_alarm_videos")


class Ratio(NamedTuple):
    """What each test video adds to a metric that is a ratio of two sums.

    Attributes:
        part, whole: (videos, classes), the numerator and the denominator.
        trials: (videos, classes), the number of bouts or clips behind the denominator.
    """

    part: np.ndarray
    whole: np.ndarray
    trials: np.ndarray


def class_scores(intervals: Intervals, cell: str) -> pd.DataFrame:
    """Tabulate each class's scores in an experiment, with intervals and the best trivial score.

    The table has a row for each class and metric. The trivial score is the better one of always and
    of never reporting the class. A score is NaN if its denominator is zero.

    Args:
        cell: the name of the experiment.
    """
    data, rows = intervals.data, []
    tests = ratios(data, cell)
    trivial = ratios(data, cell, always=True)
    for metric in tests[0][0]:
        scores = resampled(intervals, cell, metric)
        constant = _mean_over_splits(
            np.array([_quotient(by_metric[metric], None) for by_metric, _ in trivial])
        )[0]
        # Several seeds and splits score the same videos again, which adds no trials.
        trials = np.mean([by_metric[metric].trials.sum(axis=0) for by_metric, _ in tests], axis=0)
        for j, name in enumerate(data.manifest.classes):
            if metric == PER_HOUR:
                hours = tests[0][0][metric].whole[:, j].sum() / 100
                score = _rate_and_interval(intervals, scores[..., j], hours)
            else:
                score = intervals.percent(scores[..., j], trials[j])
            rows.append([name, metric, *score, 0.0 if metric in LOWER_IS_BETTER else constant[j]])
    if not data.manifest.recordings:
        rows = [*_ranking_rows(data, cell, rows), *rows]
    return pd.DataFrame(rows, columns=COLUMNS)


def resampled(intervals: Intervals, cell: str, metric: str) -> np.ndarray:
    """Compute one of `ratios` for each class, on the test videos and on their bootstrap resamples.

    Returns:
        (seeds, 1 + resamples, classes), each a mean over the splits that give the class a score.
        The first of the 1 + resamples is the score on the actual test videos.
    """
    data = intervals.data
    by_test = np.array(
        [
            _quotient(by_metric[metric], intervals.weights[:, test])
            for by_metric, test in ratios(data, cell)
        ]
    )
    by_seed = by_test.reshape(len(data.cells[cell].scores), -1, *by_test.shape[1:])
    return np.array([_mean_over_splits(by_split) for by_split in by_seed])


def ratios(
    data: Data, cell: str, always: bool = False
) -> list[tuple[dict[str, Ratio], np.ndarray]]:
    """Count what each of an experiment's test videos adds to each metric of each class.

    Args:
        always: count for the trivial answer that reports every class everywhere, and not for the
            experiment's own answers.

    Returns:
        A pair for each seed and split: the counts by the metric's name, and the numbers of the test
        videos.
    """
    manifest, outcome = data.manifest, data.cells[cell]
    if not manifest.recordings:
        return [
            (_of_clips(labels | always, manifest.truth[test]), test)
            for labels, test in data.answers(cell)
        ]
    tests = zip(outcome.always, manifest.splits, strict=True) if always else data.splits(cell)
    return [
        (_of_recordings(tallies, [np.diff(outcome.known_time(i)).sum() for i in test]), test)
        for tallies, test in tests
    ]


def _of_clips(predicted: np.ndarray, truth: np.ndarray) -> dict[str, Ratio]:
    """Count for clips, given their predicted and true labels, both (videos, classes) bool."""
    tallies = np.stack([predicted & truth, truth, predicted], axis=-1).astype(float)
    return {
        **_precision_recall_f1("", tallies, tallies),
        "false_alarm_videos": Ratio(predicted & ~truth, ~truth, ~truth),
    }


def _of_recordings(tallies: np.ndarray, seconds: list[float]) -> dict[str, Ratio]:
    """Count for long recordings.

    Args:
        tallies: (recordings, classes, 2, 3), the correct, annotated and detected frames and bouts.
        seconds: the annotated time of each recording.
    """
    frames, bouts = tallies[:, :, F1["frame_f1"]], tallies[:, :, F1["bout_f1"]]
    correct, annotated, detected = np.moveaxis(bouts, -1, 0)
    hours = np.broadcast_to(np.reshape(seconds, (-1, 1)) / 3600, correct.shape)
    is_absent = (annotated == 0) & (hours > 0)
    return {
        **_precision_recall_f1("bout_", bouts, bouts),
        # The frames of one bout are right or wrong together, so only bouts count as trials.
        **_precision_recall_f1("frame_", frames, bouts),
        PER_HOUR: Ratio(detected - correct, 100 * hours, hours),  # the 100 undoes the percent
        "false_alarm_videos": Ratio(is_absent & (detected > 0), is_absent, is_absent),
    }


def _precision_recall_f1(prefix: str, tallies: np.ndarray, trials: np.ndarray) -> dict[str, Ratio]:
    """Make three metrics from (videos, classes, 3) counts of correct, annotated and detected."""
    correct, annotated, detected = np.moveaxis(tallies, -1, 0)
    return {
        f"{prefix}precision": Ratio(correct, detected, trials[..., 2]),
        f"{prefix}recall": Ratio(correct, annotated, trials[..., 1]),
        f"{prefix}f1": Ratio(2 * correct, annotated + detected, trials[..., 1:].mean(axis=-1)),
    }


def _quotient(ratio: Ratio, weights: np.ndarray | None) -> np.ndarray:
    """Compute a ratio in percent, (resamples, classes), which is NaN where its denominator is 0."""
    weights = np.ones((1, len(ratio.part))) if weights is None else weights
    whole = weights @ ratio.whole
    return 100 * (weights @ ratio.part) / np.where(whole > 0, whole, np.nan)


def _mean_over_splits(scores: np.ndarray) -> np.ndarray:
    return np.ma.masked_invalid(scores).mean(axis=0).filled(np.nan)


def _rate_and_interval(
    intervals: Intervals, rates: np.ndarray, hours: float
) -> tuple[float, float, float]:
    """Reduce resampled false alarms an hour, (seeds, 1 + resamples), to a rate and its interval.

    The interval is never narrower than that of a Poisson count, so that a short test without any
    false alarm does not claim that there will be none.
    """
    rate, *ends = intervals.estimate(rates)
    if intervals.obstacle or np.isnan(rate):
        return rate, np.nan, np.nan
    ends += np.divide(poisson(rate * hours), hours).tolist()
    return rate, max(min(ends), 0.0), max(ends)


def _ranking_rows(data: Data, cell: str, rows: list[list[object]]) -> list[list[object]]:
    """Make the rows for the metrics of which a data set of clips reports the mean over classes.

    A class's accuracy is its recall. A constant score has the same average precision as the answer
    that always reports the class has precision. `rows` holds those recalls and precisions.
    """
    recalls = [row for row in rows if row[1] == "recall"] * ("accuracy" in data.metrics)
    shares = [row[-1] for row in rows if row[1] == "precision"]
    precisions = Mistakes(data, cell).by_class()["AP (%)"]
    return [[name, "accuracy", *scores] for name, _, *scores in recalls] + [
        [name, "map", precision, np.nan, np.nan, share]
        for name, precision, share in zip(data.manifest.classes, precisions, shares, strict=True)
    ]
