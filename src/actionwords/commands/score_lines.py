"""Laying out the scores and verdicts of a report's CSV files as lines for the terminal."""

import csv
import io
from collections import defaultdict

from actionwords.support.wording import first_few, with_interval

MOST_ROWS = 20  # of the table of scores
MOST_JUDGED = 3  # the verdicts of more experiments than this are left to the page


def score_lines(scores: str, remark: str) -> list[str]:
    """Lay out the text of experiments.csv or scores.csv as a table, with notes below it.

    Args:
        remark: the beginning of the first note, which says what the numbers are.
    """
    from tabulate import tabulate  # slow to import

    rows, table = _rows(scores), dict[tuple[str, str], dict[str, str]]()
    for row in rows:
        for name, cell in (
            (row["experiment"], _cell(row, "value")),
            ("(trivial)", f"{float(row['trivial']):.1f}" if row["trivial"] else ""),
        ):
            names = {"data set": row["dataset"], "experiment": name}
            table.setdefault((row["dataset"], name), names)[_metric(row)] = cell
    datasets = [row["dataset"] for row in rows]
    order = sorted(table, key=lambda key: (datasets.index(key[0]), key[1] == "(trivial)"))
    shown = [table[key] for key in order[:MOST_ROWS]]
    lines = tabulate(shown, "keys", disable_numparse=True).splitlines()
    lines += [f"and {len(table) - MOST_ROWS} more rows in the report"] * (len(table) > MOST_ROWS)
    lacks_intervals = any(row["value"] and not row["ci_low"] for row in rows)
    lines.append(f"{remark}.")
    lines += ["An interval needs five test groups, such as subjects."] * lacks_intervals
    lines.append("(trivial) is the best answer that ignores the video.")
    return lines + list(
        dict.fromkeys(
            f"{row['dataset']}: the mean {_metric(row)} leaves out "
            f"{row['left_out'].replace('|', ', ')}, for lack of test examples."
            for row in rows
            if row["left_out"]
        )
    )


def verdict_lines(verdicts: str) -> list[str]:
    """Say which classes are usable and which are not, given the text of a table of verdicts."""
    classes = defaultdict[tuple[str, str], dict[str, list[str]]](lambda: defaultdict(list))
    for row in _rows(verdicts):
        classes[row["dataset"], row["experiment"]][row["verdict"]].append(
            row["class"].removeprefix("'")
        )
    if len(classes) > MOST_JUDGED:
        return []
    lines = []
    for (dataset, experiment), by_verdict in classes.items():
        lines.append(f"Classes of {experiment} on {dataset}:")
        lines += [f"  {verdict}: {first_few(names, 12)}" for verdict, names in by_verdict.items()]
    return lines


def difference_lines(differences: str) -> list[str]:
    """Say which of two models is better by each metric, given the text of differences.csv."""
    rows = [row for row in _rows(differences) if not row["class"] and row["difference"]]
    return [f"{row['experiment']} minus {row['against']}:" for row in rows[:1]] + [
        f"  {_metric(row):15}{_cell(row, 'difference')}: "
        + (row["better"] if row["better"] == "cannot tell" else f"{row['better']} is better")
        for row in rows
    ]


def _rows(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text)))


def _metric(row: dict[str, str]) -> str:
    return row["metric"].replace("map", "mAP")


def _cell(row: dict[str, str], column: str) -> str:
    """Format a row's score or difference with its interval, or give "" if it has no value."""
    value, low, high = (float(row[name] or "nan") for name in (column, "ci_low", "ci_high"))
    return with_interval(value, low, high, signed=column == "difference") if row[column] else ""
