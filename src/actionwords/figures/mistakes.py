"""Analysis of an experiment's misclassifications, by class, by pair of classes and by video."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from actionwords.evaluation.metrics import average_precisions, class_accuracies
from actionwords.figures.results import Data
from actionwords.support.spreadsheet import spreadsheet

#: How many misclassified videos, and how many pairs of confused classes, are reported.
WORST, PAIRS = 6, 5


@dataclass(frozen=True)
class Mistakes:
    """The misclassifications of one experiment on a data set of clips, over all seeds and splits.

    Attributes:
        cell: the experiment's name.
    """

    data: Data
    cell: str

    def by_class(self) -> pd.DataFrame:
        """Tabulate each class's number of test videos, its accuracy and its average precision.

        A class's scores are averaged over the seeds and over the splits that test the class.
        """
        manifest = self.data.manifest
        tested = np.unique(np.concatenate([test for _, test in self.data.splits(self.cell)]))
        table = pd.DataFrame(
            {"class": manifest.classes, "videos": manifest.truth[tested].sum(axis=0)}
        )
        for metric in self.data.metrics:
            name, score = (
                ("AP", average_precisions) if metric == "map" else (metric, class_accuracies)
            )
            values = np.vstack(
                [
                    score(scores, manifest.truth[test])
                    for scores, test in self.data.splits(self.cell, metric)
                ]
            )
            table[f"{name} (%)"] = pd.DataFrame(values).mean()
        return table

    @cached_property
    def confusion(self) -> np.ndarray:
        """The confusion matrix, which counts how often each class is predicted to be each class.

        Its shape is (classes, classes), with a row for each true label and a column for each
        predicted label.
        """
        truth, predicted = self._tests()
        return truth.T @ predicted

    def worst(self) -> pd.DataFrame:
        """Choose misclassified videos to show, as examples of the pairs that `confused` lists.

        The pairs take turns, and each gives the video in which the wrong class leads by most. No
        two videos come from one group (a subject, or a source video that clips were cut from).

        Returns:
            A table with the true `label`, the class it was `taken_for`, the `video`, the wrong
            class's `lead` over the best true class, the video's `number` in the data set's list of
            videos, and whether it is `featureless`.
        """
        manifest, counts = self.data.manifest, self.data.cells[self.cell].counts
        candidates: dict[tuple[str, str], list[tuple[float, int]]] = {
            (label, other): [] for label, other, _ in self.confused()
        }
        answered = self.data.splits(self.cell, self.data.metrics[0])
        for (scores, test), (answers, _) in zip(self.data.splits(self.cell), answered, strict=True):
            for i, row, j in zip(test, scores, answers.argmax(axis=1), strict=True):
                truth = manifest.truth[i]
                for label in [] if truth[j] else manifest.videos[i].labels:
                    if (pair := (label, manifest.classes[j])) in candidates:
                        candidates[pair].append((row[j] - row[truth].max(), i))
        rows, groups_shown = list[list[object]](), set()
        for pair in [*candidates] * WORST:
            unused = [
                found for found in candidates[pair] if manifest.units[found[1]] not in groups_shown
            ]
            if unused and len(rows) < WORST:
                lead, i = max(unused)
                groups_shown.add(manifest.units[i])
                rows.append([*pair, manifest.videos[i].id, lead, i, counts[i, 0] == 0])
        columns = ["label", "taken_for", "video", "lead", "number", "featureless"]
        return pd.DataFrame(rows, columns=columns)

    def matrix(self) -> pd.DataFrame:
        """Tabulate the confusion matrix for download, with the true labels in a first column."""
        classes = self.data.manifest.classes
        rows = [[name, *row] for name, row in zip(classes, self.confusion.tolist(), strict=True)]
        return pd.DataFrame(rows, columns=["label", *map(spreadsheet, classes)])

    def confused(self) -> list[tuple[str, str, float]]:
        """List the pairs of classes that are confused most often.

        Returns:
            For each pair, the true label, the wrongly predicted label, and the percentage of the
            true label's tests in which that mistake was made.
        """
        truth, predicted = self._tests()
        wrong = truth.T @ (predicted * ~truth)  # another of a video's own labels is no mistake
        shares = 100 * wrong / truth.sum(axis=0).clip(1)[:, None]
        pairs = np.unravel_index(np.argsort(-shares, None, "stable")[:PAIRS], shares.shape)
        names = self.data.manifest.classes
        return [(names[i], names[j], shares[i, j]) for i, j in np.transpose(pairs) if shares[i, j]]

    def _tests(self) -> tuple[np.ndarray, np.ndarray]:
        """Stack the true labels and the top predictions of the test videos of all seeds and splits.

        Returns:
            The true labels as booleans, and the predicted class as one-hot integers. Both have the
            shape (tests, classes).
        """
        truth = self.data.manifest.truth
        answers, videos = zip(*self.data.splits(self.cell, self.data.metrics[0]), strict=True)
        top_classes = np.concatenate(answers).argmax(axis=1)
        return truth[np.concatenate(videos)], np.eye(truth.shape[1], dtype=int)[top_classes]
