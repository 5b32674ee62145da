"""What each experiment said of each test video, and what it chose for itself in each fold."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from actionwords.detection.bouts import matches
from actionwords.figures.results import Cell, Data, Results

FIRST = ["dataset", "experiment", "seed", "split"]
COLUMNS = [*FIRST, "path", "truth", "label", "score", "probability", "start", "end"]


def predictions(results: Results) -> pd.DataFrame:
    """A row for each test video of each split or fold, and each seed. `|` joins several labels.

    The score and the probability are those of the likeliest class. A recording has a row for each
    bout that was found, with its truth if it is right, and for each that was missed.
    """
    rows = [
        dict(zip(COLUMNS, [data.title, name, seed, *row], strict=False))
        for data in results.data
        for name, cell in data.cells.items()
        for i, seed in enumerate(results.seeds)
        for row in (_bouts if data.manifest.recordings else _answers)(data, cell, i)
    ]
    timed = any(data.manifest.recordings for data in results.data)
    return pd.DataFrame(rows, columns=COLUMNS if timed else COLUMNS[:-2])


def choices(results: Results) -> pd.DataFrame:
    """A row for each setting that was chosen in each split or fold, and under each seed."""
    rows = [
        [data.title, name, seed, fold + 1, *setting]
        for data in results.data
        for name, cell in data.cells.items()
        for seed, by_fold in zip(results.seeds, cell.chosen, strict=False)
        for fold, chosen in enumerate(by_fold)
        for setting in chosen.items()
    ]
    return pd.DataFrame(rows, columns=[*FIRST, "setting", "value"])


def choices_in_short(table: pd.DataFrame) -> pd.DataFrame:
    """That table with a row for each setting, which counts its commonest values."""

    def counted(values: pd.Series) -> str:
        counts = values.value_counts()
        said = [f"{value} ({count}x)" for value, count in counts[:3].items()]
        return "; ".join([*said, *["others"] * (len(counts) > 3)])

    by_setting = table.groupby(["dataset", "experiment", "setting"], sort=False)["value"]
    return by_setting.agg(counted).rename("values, and how often").reset_index()


def _answers(data: Data, cell: Cell, seed: int) -> Iterator[list[Any]]:
    manifest = data.manifest
    fold_of = {i: number for number, fold in enumerate(manifest.folds) for i in fold.test}
    for split, (scores, test) in enumerate(zip(cell.scores[seed], manifest.splits, strict=False)):
        calibrated = cell.probabilities and cell.probabilities[seed]
        probabilities = calibrated[split] if calibrated else np.full(scores.shape, np.nan)
        for row, i in enumerate(test):
            video, number = manifest.videos[i], fold_of[i] if manifest.cross_validated else split
            order = np.argsort(-(probabilities if calibrated else scores)[row], kind="stable")
            labels = [manifest.classes[j] for j in order if cell.labels[seed][split][row, j]]
            best = scores[row, order[0]], probabilities[row, order[0]]
            yield [number + 1, video.id, "|".join(video.labels), "|".join(labels), *best]


def _bouts(data: Data, cell: Cell, seed: int) -> Iterator[list[Any]]:
    manifest = data.manifest
    for number, i in ((number, i) for number, fold in enumerate(manifest.folds) for i in fold.test):
        video, rows = manifest.videos[i], list[list[Any]]()
        for j, name in enumerate(manifest.classes):
            true, found = cell.bouts(seed, i, j)
            partner = matches(true, found[:, :2])
            rows += [
                [name * (n in partner), name, np.nan, p, a, b] for n, (a, b, p) in enumerate(found)
            ]
            rows += [[name, "", np.nan, np.nan, a, b] for a, b in true[partner < 0]]
        yield from ([number + 1, video.id, *row] for row in sorted(rows, key=lambda row: row[4]))
