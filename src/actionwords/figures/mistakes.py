"""Where an experiment goes wrong: by class, between classes, and its worst videos."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from actionwords.classify.metrics import average_precisions, class_accuracies
from actionwords.figures.results import Data
from actionwords.figures.style import INK

WORST = 10
MOST_NUMBERED = 30  # classes, for a confusion matrix to show its counts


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
        """The videos in which a wrong class leads all the right ones by most."""
        manifest, rows = self.data.manifest, []
        answered = self.data.splits(self.cell, self.data.metrics[0])
        for (scores, test), (answers, _) in zip(self.data.splits(self.cell), answered, strict=True):
            for i, row, j in zip(test, scores, answers.argmax(axis=1), strict=True):
                video, truth = manifest.videos[i], manifest.truth[i]
                if video.labels and not truth[j]:
                    lead = row[j] - row[truth].max()
                    rows.append([video.id, ", ".join(video.labels), manifest.classes[j], lead])
        table = pd.DataFrame(rows, columns=["video", "label", "taken for", "lead in score"])
        return table.sort_values("lead in score", ascending=False).drop_duplicates("video")[:WORST]

    def figure(self) -> Figure:
        """The confusion matrix, shaded by each row's shares."""
        counts = self.confusion()
        shares, n = counts / counts.sum(axis=1, keepdims=True).clip(1), len(counts)
        side, points = float(np.clip(1.6 + 0.16 * n, 3, 12)), 6.5 if n <= 60 else 5
        figure = Figure((side, side), layout="constrained")
        axes = figure.subplots()
        axes.imshow(shares, "Blues", vmin=0, vmax=1)
        names = [
            name if len(name) <= 24 else name[:23] + "…" for name in self.data.manifest.classes
        ]
        axes.set_xticks(range(n), names, rotation=90, size=points)
        axes.set_yticks(range(n), names, size=points)
        axes.set(
            xlabel="taken for",
            ylabel="label",
            title=f"{self.data.title}: {self.cell}",
        )
        for i, j in np.argwhere(counts) if n <= MOST_NUMBERED else ():
            colour = "white" if shares[i, j] > 0.55 else INK
            axes.text(j, i, counts[i, j], ha="center", va="center", size=5.5, color=colour)
        return figure
