"""What a target's function is given."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from actionwords.classify.bootstrap import Bootstrap
from actionwords.classify.metrics import METRICS
from actionwords.datasets.manifest import Manifest


@dataclass(frozen=True)
class Cell:
    """One recipe's outcome on one data set.

    Attributes:
        scores: (videos, classes) for each of the manifest's splits, or for the first alone.
        counts: (videos, 2): features encoded, and features found.
    """

    scores: list[np.ndarray]
    counts: np.ndarray


@dataclass(frozen=True)
class Data:
    """A data set, and what a target computed on it.

    Attributes:
        recipes, cells: the settings and the outcome of each cell, by name.
        exhibits: other arrays that the target asked for.
    """

    name: str
    format: str
    manifest: Manifest
    credit: str = ""
    preparation: Mapping[str, Any] = field(default_factory=dict)
    recipes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    cells: Mapping[str, Cell] = field(default_factory=dict)
    exhibits: Mapping[str, np.ndarray] = field(default_factory=dict)

    @property
    def title(self) -> str:
        """Its name, with the first word of each caveat that the name does not already give."""
        words = [caveat.split()[0] for caveat in self.manifest.caveats]
        missing = [word for word in words if word not in self.name]
        return f"{self.name} ({', '.join(missing)})" if missing else self.name

    @property
    def metrics(self) -> list[str]:
        """Those that it has, the main one first."""
        return ["map"] if self.manifest.multi_label else ["accuracy", "map"]

    def bootstrap(self, seed: int) -> Bootstrap:
        """Resamples of its test groups."""
        return Bootstrap(self.manifest.units, np.unique(np.concatenate(self.manifest.splits)), seed)

    def splits(self, cell: str) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each split that a cell scored: (videos, classes) scores, and the videos' indices."""
        return list(zip(self.cells[cell].scores, self.manifest.splits, strict=False))

    def resampled(self, cell: str, metric: str, weights: np.ndarray) -> np.ndarray:
        """(resamples,): a metric's mean over the splits, given (resamples, videos) weights."""
        splits, truth = self.splits(cell), self.manifest.truth
        return np.mean(
            [METRICS[metric](s, truth[test], weights[:, test]) for s, test in splits], axis=0
        )

    def value(self, cell: str, metric: str | None = None) -> float:
        """A cell's score in percent, by the main metric unless another is named."""
        everyone = np.ones((1, len(self.manifest.videos)))
        return self.resampled(cell, metric or self.metrics[0], everyone).item()


@dataclass(frozen=True)
class Results:
    """Everything about one target.

    Attributes:
        options: the target's own settings, as the study has them.
        departures: settings that are not the paper's, with our value and the paper's.
        published: the paper's numbers, by data set and cell.
    """

    target: str
    seed: int
    options: Mapping[str, Any]
    departures: Mapping[str, list[Any]]
    published: Mapping[str, Mapping[str, str]]
    data: list[Data]

    def table(self, metric: str | None = None) -> pd.DataFrame:
        """A row for each cell of each data set: its score and its recipe."""
        rows = [
            [
                data.title,
                name,
                metric or data.metrics[0],
                data.value(name, metric),
                json.dumps(data.recipes[name]),
            ]
            for data in self.data
            for name in data.cells
        ]
        return pd.DataFrame(rows, columns=["dataset", "cell", "metric", "value", "recipe"])
