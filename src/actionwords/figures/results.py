"""The scores, data sets and settings from which a table or figure is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from actionwords.classify.decision import top
from actionwords.datasets.manifest import Manifest
from actionwords.evaluation.metrics import F1, METRICS, class_f1
from actionwords.figures.names import BENCHMARKS


@dataclass(frozen=True)
class Cell:
    """The outcome of one experiment on one data set, which fills one cell of a results table.

    Attributes:
        scores: the classifier's scores, as a list over seeds of lists over test splits of (videos,
            classes) arrays. An experiment may have scored only the first split.
        counts: (videos, 2), how many local features of each video were encoded, and how many were
            extracted.
        labels: the predicted labels as booleans, in the same nested lists as `scores`.
        probabilities: the calibrated probabilities, in the same nested lists as `scores`, if there
            are any.
        chosen: for each seed and fold, the settings that were chosen on the training videos.
        truth: for recordings only, the annotated bouts (occurrences of actions) for each split.
            Time without usable video, such as a gap or a black picture, is left out.
        known: for recordings only, the stretches of time that were annotated, for each split.
        always: for recordings only, the `scores` of always reporting every class, for each split.

    For recordings, `scores` holds the counts of correct, annotated and detected frames and bouts,
    and `labels` holds the detected bouts, as `detection.outcome.outcome_arrays` describes them.
    """

    scores: list[list[np.ndarray]]
    counts: np.ndarray
    labels: Sequence[list[np.ndarray]] = ()
    probabilities: Sequence[list[np.ndarray]] = ()
    chosen: Sequence[Sequence[Mapping[str, str]]] = ()
    truth: Sequence[np.ndarray] = ()
    known: Sequence[np.ndarray] = ()
    always: Sequence[np.ndarray] = ()

    def known_time(self, video: int) -> np.ndarray:
        """Return the starts and ends, (stretches, 2), of the annotated time of one recording."""
        return np.concatenate([rows[rows[:, 0] == video, 1:] for rows in self.known])

    def bouts(self, seed: int, video: int, label: int) -> tuple[np.ndarray, np.ndarray]:
        """Return a pair of arrays: one class's annotated and detected bouts in one recording.

        A bout is one occurrence of an action. The annotated array, (bouts, 2), holds each start and
        end. The detected array, (bouts, 3), also holds each probability.
        """
        annotated, detected = (
            np.concatenate(
                [rows[(rows[:, :2] == (video, label)).all(axis=1), 2:] for rows in splits]
            )
            for splits in (self.truth, self.labels[seed])
        )
        return annotated, detected


@dataclass(frozen=True)
class Data:
    """One data set, together with everything that was computed on it for a table or figure.

    Attributes:
        name: the data set's name in the user's configuration.
        format: the layout that it was read from, such as "hmdb51" or "csv".
        credit: the attribution that captions must give for the data.
        recipes: the settings of each experiment, by the experiment's name.
        cells: the scores and predictions of each experiment, by the experiment's name.
        exhibits: arrays other than scores that a figure shows, such as timings or learned filters.
        show_frames: whether frames of the data set's videos may appear in figures and on the page.
        doubt: a sentence on why no score can show that a class is usable, if there is a reason.
        sampled_videos: the number of videos on which the PCAs and codebooks of descriptors that are
            not stored are fitted, or None if no experiment is limited to such a sample.
    """

    name: str
    format: str
    manifest: Manifest
    credit: str = ""
    recipes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    cells: Mapping[str, Cell] = field(default_factory=dict)
    exhibits: Mapping[str, np.ndarray] = field(default_factory=dict)
    show_frames: bool = False
    doubt: str = ""
    sampled_videos: int | None = None

    @property
    def title(self) -> str:
        """The data set's name with its caveats in brief, such as "jhmdb (subset)".

        A caveat is a warning about the data, such as that they are synthetic. The first word of
        each caveat is added, unless the name already contains that word.
        """
        words = [caveat.split()[0] for caveat in self.manifest.caveats]
        missing = [word for word in words if word not in self.name]
        return f"{self.name} ({', '.join(missing)})" if missing else self.name

    @property
    def heading(self) -> str:
        """The data set's title as printed above a table or panel, such as "J-HMDB (subset)"."""
        return self.printed_name + self.title.removeprefix(self.name)

    @property
    def printed_name(self) -> str:
        """The data set's name in a sentence, such as "J-HMDB".

        A benchmark gets its published spelling only if its name in the user's configuration is the
        same as its format, or is the format followed by `-cv` for a benchmark under our own folds.
        """
        if self.name == f"{self.format}-cv" and self.manifest.cross_validated:
            return f"{BENCHMARKS.get(self.format, self.format)} (cross-validated)"
        return BENCHMARKS.get(self.name, self.name) if self.name == self.format else self.name

    @property
    def metrics(self) -> list[str]:
        """The names of the metrics that apply to this data set, with the main metric first."""
        if self.manifest.recordings:
            return ["bout_f1", "frame_f1", "frame_accuracy"]
        return ["map"] if self.manifest.multi_label else ["accuracy", "map"]

    def splits(self, cell: str, metric: str = "map") -> list[tuple[np.ndarray, np.ndarray]]:
        """Pair an experiment's predictions with their test videos, for every seed and split.

        Returns:
            A list of (predictions, indices of the test videos). The predictions, (videos, classes),
            are what the metric reads: the predicted labels for accuracy, and otherwise the scores.
        """
        outcome = self.cells[cell]
        by_seed = (metric == "accuracy" and outcome.labels) or outcome.scores
        return [
            pair
            for by_split in by_seed
            for pair in zip(by_split, self.manifest.splits, strict=False)
        ]

    def answers(self, cell: str) -> list[tuple[np.ndarray, np.ndarray]]:
        """Pair the labels that an experiment gave to clips with those clips, as `splits` does.

        The labels are (videos, classes) bool.
        """
        splits = self.splits(cell, "accuracy")
        return (
            splits if self.cells[cell].labels else [(top(scores), test) for scores, test in splits]
        )

    def by_seed(self, cell: str, metric: str, weights: np.ndarray) -> np.ndarray:
        """Compute an experiment's mean score over the splits, for each seed and resample.

        Args:
            weights: (resamples, videos), how often each video counts in each bootstrap resample.

        Returns:
            (seeds, resamples), the scores in percent.
        """
        truth, seeds = self.manifest.truth, len(self.cells[cell].scores)
        values = [
            METRICS[metric](predictions, truth[test], weights[:, test])
            for predictions, test in self.splits(cell, metric)
        ]
        # Rounding removes floating-point noise, so that a score such as 81.25 is printed the same
        # way in whatever order it was summed.
        return np.reshape(values, (seeds, -1, len(weights))).mean(axis=1).round(9)

    def left_out(self, cell: str, metric: str) -> list[str]:
        """Name the classes that a metric's mean over classes leaves out in some split.

        A class has no score where the test videos hold no example of it.
        """
        unscored = np.zeros(len(self.manifest.classes), bool)
        for outcome, test in self.splits(cell, metric):
            if metric in F1:
                unscored |= np.isnan(class_f1(outcome[:, :, F1[metric]])[0])
            elif not self.manifest.recordings:
                unscored |= ~self.manifest.truth[test].any(axis=0)
        return [self.manifest.classes[j] for j in np.flatnonzero(unscored)]

    def value(self, cell: str, metric: str | None = None) -> float:
        """Compute an experiment's score in percent, averaged over the seeds and splits.

        The data set's main metric is used unless another is named.
        """
        equal_weights = np.ones((1, len(self.manifest.videos)))
        return float(self.by_seed(cell, metric or self.metrics[0], equal_weights).mean())


@dataclass(frozen=True)
class Results:
    """Everything that is needed to draw one target, which is a table, a figure or a report.

    Attributes:
        target: the target's name, such as `peng_fig6`.
        seed: the random seed for bootstrap resamples and for choosing examples to show.
        options: the target's own settings, with the values that the user's configuration gives
            them.
        departures: the settings that differ from the paper's, each as (our value, paper's value).
        published: the scores that the paper printed, by data set and then by experiment.
        data: the data sets, each with its scores.
        seeds: the training seeds over which the scores are averaged.
    """

    target: str
    seed: int
    options: Mapping[str, Any]
    departures: Mapping[str, Sequence[Any]]
    published: Mapping[str, Mapping[str, str]]
    data: list[Data]
    seeds: Sequence[int] = (0,)

    @property
    def printed_names(self) -> dict[str, str]:
        """How each data set's name or title is shown to readers, such as "J-HMDB" for `jhmdb`."""
        names = {data.name: data.printed_name for data in self.data}
        return names | {data.title: data.heading for data in self.data}
