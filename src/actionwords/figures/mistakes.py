"""Where an experiment goes wrong: by class, between classes, and its worst videos."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from actionwords.evaluation.metrics import average_precisions, class_accuracies
from actionwords.figures.results import Data
from actionwords.support.spreadsheet import spreadsheet

WORST, PAIRS = 6, 5


@dataclass(frozen=True)
class Mistakes:
    """One cell's, over all its seeds and splits."""

    data: Data
    cell: str

    def by_class(self) -> pd.DataFrame:
        """Each class's test videos and scores, as means over the splits that test it."""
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

    def confusion(self) -> np.ndarray:
        """(classes, classes): how often a video with the row's label is taken for the column's."""
        truth = self.data.manifest.truth
        one_hot = np.eye(truth.shape[1], dtype=int)
        return np.sum(
            [
                truth[test].T @ one_hot[s.argmax(axis=1)]
                for s, test in self.data.splits(self.cell, self.data.metrics[0])
            ],
            axis=0,
        )

    def worst(self) -> pd.DataFrame:
        """The videos, each with its `number`, in which a wrong class leads by most."""
        manifest, rows = self.data.manifest, []
        answered = self.data.splits(self.cell, self.data.metrics[0])
        for (scores, test), (answers, _) in zip(self.data.splits(self.cell), answered, strict=True):
            for i, row, j in zip(test, scores, answers.argmax(axis=1), strict=True):
                video, truth = manifest.videos[i], manifest.truth[i]
                if video.labels and not truth[j]:
                    lead = row[j] - row[truth].max()
                    rows.append([", ".join(video.labels), manifest.classes[j], video.id, lead, i])
        table = pd.DataFrame(rows, columns=["label", "taken_for", "video", "lead", "number"])
        return table.sort_values("lead", ascending=False).drop_duplicates("video")[:WORST]

    def matrix(self) -> pd.DataFrame:
        """The confusion matrix, with each row's label in a first column."""
        classes = self.data.manifest.classes
        rows = [[name, *row] for name, row in zip(classes, self.confusion().tolist(), strict=True)]
        return pd.DataFrame(rows, columns=["label", *map(spreadsheet, classes)])

    def confused(self) -> list[tuple[str, str, float]]:
        """The labels most often taken for another: both, and the first's share in percent."""
        manifest, wrong = self.data.manifest, np.zeros((len(self.data.manifest.classes),) * 2)
        totals = np.zeros(len(wrong))
        for answers, test in self.data.splits(self.cell, self.data.metrics[0]):
            truth, top = manifest.truth[test], np.eye(len(wrong))[answers.argmax(axis=1)]
            wrong, totals = wrong + truth.T @ (top * ~truth), totals + truth.sum(axis=0)
        shares = 100 * wrong / totals.clip(1)[:, None]
        pairs = np.unravel_index(np.argsort(-shares, None, "stable")[:PAIRS], shares.shape)
        names = manifest.classes
        return [(names[i], names[j], shares[i, j]) for i, j in np.transpose(pairs) if shares[i, j]]
