"""Tables of each experiment's predictions, and of the settings that it chose in each fold."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from actionwords.detection.bouts import matches
from actionwords.figures.results import Cell, Data, Results

KEY_COLUMNS = ["dataset", "experiment", "seed", "split"]
COLUMNS = [*KEY_COLUMNS, "path", "truth", "label", "score", "probability", "start", "end"]


def predictions(results: Results) -> pd.DataFrame:
    """Tabulate the predictions, with a row for each experiment, seed, split and test video.

    The score and the probability are those of the most likely class, and `|` separates several
    labels. A recording instead has a row for each detected bout (one occurrence of an action),
    whose `truth` is filled in if the bout is correct, and a row for each annotated bout that was
    missed.
    """
    rows = [
        dict(zip(COLUMNS, [data.title, name, seed, *row], strict=False))
        for data in results.data
        for name, cell in data.cells.items()
        for i, seed in enumerate(results.seeds)
        for row in (_bouts if data.manifest.recordings else _answers)(data, cell, i)
    ]
    has_recordings = any(data.manifest.recordings for data in results.data)
    return pd.DataFrame(rows, columns=COLUMNS if has_recordings else COLUMNS[:-2])


def choices(results: Results) -> pd.DataFrame:
    """Tabulate the settings that training chose, with a row for each seed, fold and setting."""
    rows = [
        [data.title, name, seed, fold + 1, *setting]
        for data in results.data
        for name, cell in data.cells.items()
        for seed, by_fold in zip(results.seeds, cell.chosen, strict=False)
        for fold, chosen in enumerate(by_fold)
        for setting in chosen.items()
    ]
    return pd.DataFrame(rows, columns=[*KEY_COLUMNS, "setting", "value"])


def choices_in_short(table: pd.DataFrame) -> pd.DataFrame:
    """Summarise the table from `choices` in one row for each experiment and setting.

    The row lists the three values that were chosen most often, and how often each was chosen.
    """

    def counted(values: pd.Series) -> str:
        """List the three commonest values with their counts, such as "100 (4x); 1 (1x)"."""
        counts = values.value_counts()
        commonest = [f"{value} ({count}x)" for value, count in counts[:3].items()]
        return "; ".join([*commonest, *["others"] * (len(counts) > 3)])

    by_setting = table.groupby(["dataset", "experiment", "setting"], sort=False)["value"]
    return by_setting.agg(counted).rename("values, and how often").reset_index()


def _answers(data: Data, cell: Cell, seed: int) -> Iterator[list[Any]]:
    """Yield a row of predictions.csv for each test clip of one experiment under one seed.

    A row holds the number of the split or fold, the video, its true and predicted labels, and the
    top class's score and probability.

    Args:
        seed: the position of the seed in the configured list of seeds.
    """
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
    """Yield a row of predictions.csv for each detected or missed bout of one experiment.

    A bout is one occurrence of an action, with its start and end. A row holds the fold's number,
    the recording, the true and the predicted label, an empty score, the probability, and the start
    and end. Each recording's rows are in order of time.

    Args:
        seed: the position of the seed in the configured list of seeds.
    """
    manifest = data.manifest
    for number, i in ((number, i) for number, fold in enumerate(manifest.folds) for i in fold.test):
        video, rows = manifest.videos[i], list[list[Any]]()
        for j, name in enumerate(manifest.classes):
            annotated, detected = cell.bouts(seed, i, j)
            partner = matches(annotated, detected[:, :2])
            rows += [
                [name * (n in partner), name, np.nan, probability, start, end]
                for n, (start, end, probability) in enumerate(detected)
            ]
            rows += [
                [name, "", np.nan, np.nan, start, end] for start, end in annotated[partner < 0]
            ]
        yield from ([number + 1, video.id, *row] for row in sorted(rows, key=lambda row: row[4]))
