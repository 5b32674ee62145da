"""The table `headline`, which sets our scores of the papers' main methods beside the published."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from actionwords.evaluation.bootstrap import CONFIDENCE
from actionwords.figures.captions import changes
from actionwords.figures.intervals import Intervals
from actionwords.figures.names import SHORT_METRICS, paper_exhibit, title
from actionwords.figures.results import Data, Results
from actionwords.figures.tables import PUBLISHED_AS_MAP, Section, elsewhere, table_files
from actionwords.figures.text import Number
from actionwords.papers.headline import BASELINE, ROWS, TABLES, Row, table_of
from actionwords.papers.lan import NETWORK
from actionwords.support.wording import counted, with_interval

DESCRIPTION = (
    "The main results of Peng et al. 2014 and Lan et al. 2015, and the baseline that both build "
    "on: improved dense trajectories (iDT) with Fisher vectors of their five hand-crafted "
    "descriptors. The papers quote Wang and Schmid's score for the baseline, and Lan et al. also "
    f"ran it. Parentheses hold {CONFIDENCE:.0%} intervals over the test groups."
)
DIFFERENCES = (
    "A difference is ours minus the published score. Its interval takes the published score as "
    "exact, because the papers give no intervals. Both rows of the baseline have one run of ours."
)
ONLY_THOSE = "A limit on the descriptors applies only to the rows of the tables named with it."
COLUMNS = ["dataset", "method", "cell", "metric", "value", "ci_low", "ci_high", "published"]
COLUMNS += ["difference", "difference_low", "difference_high", "seeds", "recipe"]


def headline(results: Results) -> dict[str, str]:
    """Write the table of main results, with a section for each data set.

    A published score stands beside ours only if both are for the whole of the same data set. All
    other published scores get a section of their own, whose heading says that they are not ours.
    """
    ours = [list(_our_rows(results, data)) for data in results.data]
    sections = list(map(_our_section, results.data, ours))
    incomplete = [data.format for data in results.data if data.manifest.caveats]
    others = [name for name in results.published if name in (*elsewhere(results), *incomplete)]
    published = [row for dataset in others for row in _published_rows(results, dataset)]
    sections += [_published_section(results, others)] if others else []

    rows = [row for dataset_rows in ours for row in dataset_rows]
    text = [DESCRIPTION, *[DIFFERENCES] * any("published" in row for row in rows)]
    text += [_settings(results, table) for table in TABLES]
    text += [ONLY_THOSE] * any("descriptors a video" in sentence for sentence in text)
    numbers = pd.DataFrame([*rows, *published], columns=COLUMNS)
    # The departures differ between the rows, so `_settings` has already described them.
    results = replace(results, departures={})
    return table_files(results, " ".join(filter(None, text)), sections, numbers)


def _published(results: Results, dataset: str, row: Row) -> str:
    """Give a row's published score on a benchmark as it was printed, or "" if there is none."""
    scores = results.published.get(dataset, {})
    return next((scores[name] for name in row.published_names if name in scores), "")


def _our_rows(results: Results, data: Data) -> Iterator[dict[str, Any]]:
    """Yield the entries of the CSV file for each row that was scored on one data set."""
    intervals = Intervals(data, results.seed)
    for row in ROWS:
        metric = row.metric or data.metrics[0]
        if row.cell not in data.cells or metric not in data.metrics:
            continue
        score = np.array(intervals.score(row.cell, metric))
        entries = {"dataset": data.title, "method": row.title, "cell": row.cell, "metric": metric}
        entries |= zip(("value", "ci_low", "ci_high"), score, strict=True)
        if not data.manifest.caveats and (published := _published(results, data.format, row)):
            names = "difference", "difference_low", "difference_high"
            entries |= zip(names, score - float(published), strict=True)
            entries["published"] = published
        elif row.cell == BASELINE and row.quoted:
            continue  # without its published score, it would only repeat the baseline's other row
        seeds, recipe = len(data.cells[row.cell].scores), json.dumps(data.recipes[row.cell])
        yield {**entries, "seeds": seeds, "recipe": recipe}


def _published_rows(results: Results, dataset: str) -> Iterator[dict[str, str]]:
    """Yield the entries of the CSV file for each published score on one benchmark."""
    for row in ROWS:
        if published := _published(results, dataset, row):
            yield {
                "dataset": f"{title(dataset)} (published)",
                "method": row.title,
                "metric": row.metric or ("map" if dataset in PUBLISHED_AS_MAP else "accuracy"),
                "published": published,
            }


def _our_section(data: Data, rows: list[dict[str, Any]]) -> Section:
    """Lay out our scores on one data set, with the published scores if there are any."""
    compared = any("published" in row for row in rows)
    body = []
    for row in rows:
        score = Number(with_interval(row["value"], row["ci_low"], row["ci_high"]))
        body.append([row["method"], SHORT_METRICS[row["metric"]], score])
        if "published" in row:
            difference = row["difference"], row["difference_low"], row["difference_high"]
            body[-1] += [Number(row["published"]), Number(with_interval(*difference, signed=True))]
        elif compared:
            body[-1] += ["", ""]
    header = ["Method", "Metric", "Ours", *["Published", "Difference"] * compared]
    return Section(f"{data.heading}, in percent", header, body)


def _published_section(results: Results, datasets: list[str]) -> Section:
    """Lay out the published scores on benchmarks that we did not score in full."""
    header = [
        f"{title(name)}, {'mAP' if name in PUBLISHED_AS_MAP else 'accuracy'}" for name in datasets
    ]
    body = [
        [
            row.title + " (mAP on every set)" * (row.metric == "map"),
            *(Number(_published(results, name, row)) for name in datasets),
        ]
        for row in ROWS
    ]
    heading = "Published scores, in percent. Not our results, and not from this study's data"
    return Section(heading, ["Method", *header], [row for row in body if any(row[1:])])


def _settings(results: Results, table: str) -> str:
    """Say in a sentence how the rows that come from one table depart from the paper's settings."""
    unused = NETWORK if table == table_of(BASELINE) else ()  # the baseline learns no network
    departures = {
        name.removeprefix(f"{table}/"): values
        for name, values in results.departures.items()
        if table_of(name) == table and name.removeprefix(f"{table}/") not in unused
    }
    caps, seeds = set(), len(results.seeds)
    for data in results.data:
        for name in (name for name in data.cells if table_of(name) == table):
            seeds = len(data.cells[name].scores)
            if np.less(*data.cells[name].counts.T).any():
                caps.add(data.recipes[name]["max_descriptors_per_video"])
    phrases = [f"at most {cap:,} descriptors a video" for cap in sorted(caps - {None})]
    phrases += changes(table, departures)
    phrases += [f"only {counted(seeds, 'seed')}"] * (seeds < len(results.seeds))
    if not phrases:
        return ""
    return f"Scaled down or changed in {paper_exhibit(table)}, and so here: {'; '.join(phrases)}."
