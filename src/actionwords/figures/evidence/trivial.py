"""The scores of trivial answers, which ignore the video and so show what a score is worth."""

from typing import NamedTuple

import numpy as np

from actionwords.evaluation.metrics import METRICS
from actionwords.figures.results import Data


class Trivial(NamedTuple):
    """The score in percent of the best constant answer, and a description of that answer."""

    value: float
    answer: str


def trivial_score(data: Data, cell: str, metric: str) -> Trivial:
    """Find the constant answer that scores best by a metric, on an experiment's test videos.

    Args:
        cell: the name of the experiment.
    """
    if data.manifest.recordings:
        return _for_recordings(data, cell, metric)
    values = []
    for _, test in data.splits(cell):
        truth = data.manifest.truth[test]
        shares = truth.mean(axis=0)[truth.any(axis=0)]
        # If all videos tie, a class's average precision is its share of the videos.
        values.append(100 * shares.mean() if metric == "map" else 100 / len(shares))
    answer = "the same scores for every video" if metric == "map" else "always the same class"
    return Trivial(float(np.mean(values)), answer)


def _for_recordings(data: Data, cell: str, metric: str) -> Trivial:
    """Score the best constant answer on long recordings.

    A class's F1 score is highest if the class is always reported. Frame accuracy does not count
    false alarms, so there the answer is limited to one class at a time.
    """
    always, classes = np.concatenate(data.cells[cell].always), data.manifest.classes
    occurs = always[:, :, 1, 1].sum(axis=0) > 0

    def score(reported: np.ndarray) -> float:
        tallies = always.copy()
        tallies[:, ~reported, :, ::2] = 0  # the correct and the detected frames and bouts
        return float(METRICS[metric](tallies, occurs)[0])

    if not occurs.any():
        return Trivial(np.nan, "")
    if metric != "frame_accuracy" and occurs.sum() > 1:
        return Trivial(score(occurs), "every class all the time")
    values = np.array([score(np.arange(len(classes)) == j) for j in range(len(classes))])
    best = int(np.where(occurs, values, -1).argmax())
    return Trivial(values[best], f"always '{classes[best]}'")
