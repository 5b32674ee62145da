"""The report named `experiments`, on the experiments that the user's configuration defines."""

from collections.abc import Callable
from itertools import combinations, product

import numpy as np
import pandas as pd

from actionwords.evaluation.metrics import F1
from actionwords.figures.captions import INTERVALS, about_data
from actionwords.figures.evidence.agreement import AGREEMENT_COLUMNS, RECORDING_COLUMNS
from actionwords.figures.evidence.classes import COLUMNS as CLASS_COLUMNS
from actionwords.figures.evidence.evidence import VERDICT_COLUMNS, Evidence
from actionwords.figures.evidence.trivial import trivial_score
from actionwords.figures.intervals import Intervals
from actionwords.figures.predictions import choices, choices_in_short, predictions
from actionwords.figures.results import Results
from actionwords.figures.text import as_csv, frame_table, markdown

KEY_COLUMNS, INTERVAL = ["dataset", "experiment"], ["ci_low", "ci_high"]
#: The tables of an `Evidence` that are saved, by the attribute's name, with their columns.
EVIDENCE_TABLES = {
    "classes": CLASS_COLUMNS,
    "verdicts": VERDICT_COLUMNS,
    "agreement": AGREEMENT_COLUMNS,
    "recordings": RECORDING_COLUMNS,
}
#: Every pair of experiments is compared only if there are at most this many experiments.
MOST_COMPARED = 40


def experiments(results: Results) -> dict[str, str]:
    """Write the experiments' scores, paired differences, predictions and chosen settings.

    A paired difference compares two experiments on the same test videos. The report also gives the
    evidence on each class, and lists the videos that have no features.

    Returns:
        The content of each file, by the ending of its name, such as ".csv" or "_classes.csv".
    """
    evidences = gather_evidence(results)
    scores, differences = score_rows(evidences), paired_differences(evidences, _pairs)
    empty = [
        [data.title, name, data.manifest.videos[i].id]
        for data in results.data
        for name, cell in data.cells.items()
        for i in np.flatnonzero(cell.counts[:, 0] == 0)
    ]
    tables = {
        ".csv": scores,
        "_differences.csv": differences,
        "_empty.csv": pd.DataFrame(empty, columns=[*KEY_COLUMNS, "video"]),
        "_choices.csv": choices(results),
        **{f"_{name}.csv": evidence_table(evidences, name) for name in EVIDENCE_TABLES},
    }

    def shown(table: pd.DataFrame) -> str:
        return frame_table(table.replace({"dataset": results.printed_names}))

    page = [
        "# Experiments",
        shown(scores.drop(columns="left_out")),  # `about_data` names those classes
        markdown(about_data(results)),
        f"Scores are in percent. {INTERVALS}",
    ]
    if len(f1_by_class := tables["_classes.csv"][tables["_classes.csv"].metric.isin(F1)]):
        page += ["## Bouts by class", shown(f1_by_class)]
    if len(differences):
        page += ["## Paired differences", shown(differences)]
    if len(tables["_choices.csv"]):
        page += [
            "## Chosen on the training videos",
            shown(choices_in_short(tables["_choices.csv"])),
        ]
    if empty:
        note = "Each is a vector of zeros, and counts in the scores like any other."
        page += ["## Videos without features", note, shown(tables["_empty.csv"])]
    return {
        ".md": "\n\n".join(page) + "\n",
        "predictions.csv": as_csv(predictions(results), 4),
        **{ending: as_csv(table) for ending, table in tables.items()},
    }


def gather_evidence(results: Results) -> list[Evidence]:
    """List the `Evidence` of each experiment on each data set, which shares its resamples."""
    by_data = [Intervals(data, results.seed) for data in results.data]
    return [Evidence(intervals, cell) for intervals in by_data for cell in intervals.data.cells]


def score_rows(evidences: list[Evidence]) -> pd.DataFrame:
    """Tabulate each experiment's scores, with their intervals and the best trivial answer."""
    rows = []
    for evidence in evidences:
        data, cell = evidence.data, evidence.cell
        for metric in data.metrics:
            score, left_out = evidence.intervals.score(cell, metric), data.left_out(cell, metric)
            trivial = trivial_score(data, cell, metric)
            rows.append([data.title, cell, metric, *score, "|".join(left_out), *trivial])
    columns = [*KEY_COLUMNS, "metric", "value", *INTERVAL, "left_out", "trivial", "trivial_answer"]
    return pd.DataFrame(rows, columns=columns)


def paired_differences(
    evidences: list[Evidence], pairs: Callable[[list[str]], list[tuple[str, str]]]
) -> pd.DataFrame:
    """Tabulate the differences between pairs of experiments, and which one of each is better.

    Args:
        pairs: chooses pairs from the experiments' names. A pair's first is taken from its second.
    """
    rows = []
    for intervals in dict.fromkeys(evidence.intervals for evidence in evidences):
        data = intervals.data
        for (earlier, later), metric in product(pairs(list(data.cells)), data.metrics):
            gain, draws = intervals.difference([later], [earlier], metric)
            is_known = not (intervals.obstacle or np.isnan(gain))
            low, high = intervals.bootstrap.interval(draws) if is_known else (np.nan, np.nan)
            winner = better(later, earlier, low, high)
            rows.append([data.title, later, earlier, metric, gain, low, high, winner])
    columns = [*KEY_COLUMNS, "against", "metric", "difference", *INTERVAL, "better"]
    return pd.DataFrame(rows, columns=columns)


def better(first: str, second: str, low: float, high: float) -> str:
    """Name the better experiment, given the interval of the first one's lead over the second."""
    return first if low > 0 else second if high < 0 else "cannot tell"


def evidence_table(evidences: list[Evidence], name: str) -> pd.DataFrame:
    """Join one of EVIDENCE_TABLES of several experiments, with columns that name each of them."""
    rows = [
        [evidence.data.title, evidence.cell, *row]
        for evidence in evidences
        for row in getattr(evidence, name).itertuples(index=False)
    ]
    return pd.DataFrame(rows, columns=[*KEY_COLUMNS, *EVIDENCE_TABLES[name]])


def _pairs(names: list[str]) -> list[tuple[str, str]]:
    """List the pairs of experiments to compare.

    All pairs are listed, unless there are more than MOST_COMPARED experiments. In that case the
    first experiment is paired with each of the others.
    """
    return list(
        combinations(names, 2) if len(names) <= MOST_COMPARED else product(names[:1], names[1:])
    )
