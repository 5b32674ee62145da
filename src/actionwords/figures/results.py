"""What a target's function is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from actionwords.datasets.manifest import Manifest
from actionwords.evaluation.metrics import F1, METRICS, class_f1
from actionwords.figures.names import BENCHMARKS


@dataclass(frozen=True)
class Cell:
    """One recipe's outcome on one data set.

    Attributes:
        scores: for each seed, (videos, classes) for each split, or for the first alone.
        counts: (videos, 2): features encoded, and features found.
        labels, probabilities: like the scores: its answers, as bool, and any probabilities.
        chosen: for each seed and fold, the settings that training found for itself.
        truth: for recordings, the annotated bouts in observed time, for each split.

    For recordings the scores are tallies and the labels are bouts, as rule detect writes them.
    """

    scores: list[list[np.ndarray]]
    counts: np.ndarray
    labels: Sequence[list[np.ndarray]] = ()
    probabilities: Sequence[list[np.ndarray]] = ()
    chosen: Sequence[Sequence[Mapping[str, str]]] = ()
    truth: Sequence[np.ndarray] = ()

    def bouts(self, seed: int, video: int, label: int) -> tuple[np.ndarray, np.ndarray]:
        """Select one class's annotated bouts, (n, 2), and detected bouts, (m, 3), in a recording.

        Each row has a start and an end. A detected bout also has its probability.
        """
        true, found = (
            np.concatenate(
                [rows[(rows[:, :2] == (video, label)).all(axis=1), 2:] for rows in splits]
            )
            for splits in (self.truth, self.labels[seed])
        )
        return true, found


@dataclass(frozen=True)
class Data:
    """A data set, and what a target computed on it.

    Attributes:
        recipes, cells: the settings and the outcome of each cell, by name.
        exhibits: other arrays that the target asked for.
        show_frames: whether pictures of its videos may appear.
    """

    name: str
    format: str
    manifest: Manifest
    credit: str = ""
    recipes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    cells: Mapping[str, Cell] = field(default_factory=dict)
    exhibits: Mapping[str, np.ndarray] = field(default_factory=dict)
    show_frames: bool = False

    @property
    def title(self) -> str:
        """Its name, with the first word of each caveat that the name does not already give."""
        words = [caveat.split()[0] for caveat in self.manifest.caveats]
        missing = [word for word in words if word not in self.name]
        return f"{self.name} ({', '.join(missing)})" if missing else self.name

    @property
    def heading(self) -> str:
        """Its title in print, where a benchmark that is named after its format is spelt out."""
        name = BENCHMARKS.get(self.name, self.name) if self.name == self.format else self.name
        return name + self.title.removeprefix(self.name)

    @property
    def metrics(self) -> list[str]:
        """Those that it has, the main one first."""
        if self.manifest.recordings:
            return ["bout_f1", "frame_f1", "frame_accuracy"]
        return ["map"] if self.manifest.multi_label else ["accuracy", "map"]

    def splits(self, cell: str, metric: str = "map") -> list[tuple[np.ndarray, np.ndarray]]:
        """For each seed and split of a cell: what a metric reads, and the videos' indices.

        That is (videos, classes): the scores or, for accuracy, the labels that were answered.
        """
        outcome = self.cells[cell]
        by_seed = (metric == "accuracy" and outcome.labels) or outcome.scores
        return [pair for each in by_seed for pair in zip(each, self.manifest.splits, strict=False)]

    def by_seed(self, cell: str, metric: str, weights: np.ndarray) -> np.ndarray:
        """(seeds, resamples): a metric's mean over splits, given (resamples, videos) weights."""
        truth, seeds = self.manifest.truth, len(self.cells[cell].scores)
        values = [
            METRICS[metric](s, truth[test], weights[:, test])
            for s, test in self.splits(cell, metric)
        ]
        # Without the noise of floats, so that 81.25 is printed alike however it was summed.
        return np.reshape(values, (seeds, -1, len(weights))).mean(axis=1).round(9)

    def left_out(self, cell: str, metric: str) -> list[str]:
        """Name the classes that a metric's mean over classes leaves out in some split.

        A class has no score where the test videos hold no clip, frame or bout of it.
        """
        unscored = np.zeros(len(self.manifest.classes), bool)
        for outcome, test in self.splits(cell, metric):
            if metric in F1:
                unscored |= np.isnan(class_f1(outcome[:, :, F1[metric]])[0])
            elif not self.manifest.recordings:
                unscored |= ~self.manifest.truth[test].any(axis=0)
        return [self.manifest.classes[j] for j in np.flatnonzero(unscored)]

    def value(self, cell: str, metric: str | None = None) -> float:
        """A cell's mean score over the seeds in percent, by the main metric unless one is named."""
        everyone = np.ones((1, len(self.manifest.videos)))
        return float(self.by_seed(cell, metric or self.metrics[0], everyone).mean())


@dataclass(frozen=True)
class Results:
    """Everything about one target.

    Attributes:
        seed, seeds: that of resampling; and those of which scores are means.
        options: the target's own settings, as the study has them.
        departures: settings that are not the paper's, with our value and the paper's.
        published: the paper's numbers, by data set and cell.
    """

    target: str
    seed: int
    options: Mapping[str, Any]
    departures: Mapping[str, Sequence[Any]]
    published: Mapping[str, Mapping[str, str]]
    data: list[Data]
    seeds: Sequence[int] = (0,)
