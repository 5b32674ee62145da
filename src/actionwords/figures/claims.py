"""The report named `claims`, which tests each of the papers' conclusions on our scores."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from actionwords.evaluation.verdict import Verdict, judge_together
from actionwords.figures.captions import INTERVALS, about_data
from actionwords.figures.intervals import Intervals
from actionwords.figures.names import CLAIMANTS, title
from actionwords.figures.results import Results
from actionwords.figures.text import as_csv, frame_table, markdown

Claim = Mapping[str, Any]
SUMMARY = ["paper", "claim", "dataset", "effect", "ci_low", "ci_high", "verdict"]
EVERY_SET = "all data sets"
METHOD = (
    "An effect is a difference in points between the mean scores of two groups of methods; where a "
    "claim makes several comparisons, it is the least of them. Over all data sets, it is the mean "
    "of those that can test the claim. A true effect must be about as large as the detectable one "
    f"to be shown four times in five. {INTERVALS} Verdicts are not corrected for their number."
)
KEY = {
    "supported": "the interval lies above zero, or within the claim's margin",
    "contradicted": "it lies wholly outside that range",
    "inconclusive": "these data cannot tell, which is no evidence against the claim",
    "untestable": "the study or the data lack what the claim is about",
}


def claims(results: Results) -> dict[str, str]:
    """Write the report that gives each claim's measured effect, interval and verdict.

    A claim is a conclusion of a paper that we test by comparing scores. Its effect is the
    difference between those scores, and its verdict is "supported", "contradicted", "inconclusive"
    or "untestable". A claim is judged on each data set, and on all data sets together if there are
    several.

    Returns:
        The content of each file, by the ending of its name, such as ".csv" or "_details.csv".
    """
    datasets = [Intervals(data, results.seed) for data in results.data]
    datasets_by_title = {EVERY_SET: datasets} if len(datasets) > 1 else {}
    datasets_by_title |= {intervals.data.title: [intervals] for intervals in datasets}
    all_claims = results.options["claims"]
    table = pd.DataFrame(
        [_row(claim, *pair) for claim in all_claims for pair in datasets_by_title.items()]
    )
    key = "\n".join(f"- **{verdict}**: {meaning}" for verdict, meaning in KEY.items())
    page = ["# Claims", key, METHOD, markdown(about_data(results))]
    page.append("Every score that is compared is in [claims_scores.csv](claims_scores.csv).")
    if changed := results.options["changed"]:
        page.append(
            markdown(f"Scaled down or changed, as their captions say: {', '.join(changed)}.")
        )
    for paper, part in table.groupby("paper", sort=False):
        page.append(f"## {CLAIMANTS[paper]}")
        for _, rows in part.groupby("claim", sort=False):
            columns = [*SUMMARY[2:], "metric", "map_effect", "map_verdict", "detectable", "reason"]
            heading = f"### {markdown(rows.iloc[0].sentence)}"
            page += [heading, markdown(notes(rows.iloc[0])), frame_table(rows[columns])]
    return {
        ".csv": as_csv(table[SUMMARY]),
        ".md": "\n\n".join(filter(None, page)) + "\n",
        "_details.csv": as_csv(table),
        "_scores.csv": as_csv(_scores(all_claims, datasets)),
    }


def notes(row: Any) -> str:
    """Write the notes that the report prints under a paper's claim that we test.

    They say where the paper makes the claim, how large a score difference the claim tolerates (its
    margin), and which difference the paper published.

    Args:
        row: one of the claim's rows in claims_details.csv.
    """
    sentences = [f"{row.source[:1].upper()}{row.source[1:]}."] * bool(row.source)
    sentences += [f"Margin: ±{row.margin:g}."] * bool(row.margin > 0)
    sentences += [f"Margin: down to -{row.loss:g}."] * bool(row.loss > 0)
    return " ".join([*sentences, *[f"Published, not ours: {row.published}."] * bool(row.published)])


def _row(claim: Claim, name: str, datasets: Sequence[Intervals]) -> dict[str, Any]:
    """Judge a claim on one or more data sets, and return its row of claims_details.csv.

    A claim is a conclusion of a paper that we test by comparing scores. The claim is judged twice:
    by the paper's metric and by mAP. Data sets that cannot test the claim are left out, and the row
    gives the reason.

    Args:
        name: what the row's `dataset` column calls these data sets.
    """
    reasons = [_obstacle(claim, intervals) for intervals in datasets]
    usable = [intervals for intervals, reason in zip(datasets, reasons, strict=True) if not reason]
    metrics = [claim["metric"] or intervals.data.metrics[0] for intervals in usable or datasets]
    main, by_map = (_judge(claim, usable, names) for names in (metrics, ["map"] * len(usable)))
    reason = "; ".join(dict.fromkeys(reasons)) * (not usable)
    if 0 < len(usable) < len(datasets):
        reason = f"only {' and '.join(intervals.data.name for intervals in usable)} can test it"
    contrasts = (
        claim["tests"][datasets[0].data.name].get("contrasts", ()) if len(datasets) == 1 else ()
    )
    return {
        **{"paper": claim["paper"], "claim": claim["name"], "dataset": name},
        **main._asdict(),
        **{"reason": reason, "metric": " and ".join(dict.fromkeys(metrics))},
        **{"margin": float(claim["margin"] or np.nan), "loss": float(claim["loss"] or np.nan)},
        **{f"map_{field}": getattr(by_map, field) for field in SUMMARY[3:]},
        "published": ", ".join(
            f"{title(dataset)} {effect:+.1f}" for dataset, effect in claim["published"].items()
        ),
        **{"sentence": claim["sentence"], "source": claim["source"]},
        "targets": " ".join(claim["targets"]),
        "cells": "; ".join(" against ".join(map(", ".join, contrast)) for contrast in contrasts),
    }


def _obstacle(claim: Claim, intervals: Intervals) -> str:
    """Explain why a data set cannot test one of a paper's conclusions, or return "" if it can."""
    return str(claim["tests"][intervals.data.name].get("untestable") or intervals.obstacle)


def _judge(claim: Claim, datasets: Sequence[Intervals], metrics: Sequence[str]) -> Verdict:
    """Decide whether the scores on some data sets, taken together, support a paper's claim.

    The returned Verdict holds the measured score difference, its confidence interval and the
    decision.

    Args:
        metrics: the metric to use on each data set.
    """
    if not datasets:
        return Verdict()
    differences = [
        [
            intervals.difference(first, second, metric)
            for first, second in claim["tests"][intervals.data.name]["contrasts"]
        ]
        for intervals, metric in zip(datasets, metrics, strict=True)
    ]
    effects = [[effect for effect, _ in contrasts] for contrasts in differences]
    draws = [[values for _, values in contrasts] for contrasts in differences]
    bootstraps = [intervals.bootstrap for intervals in datasets]
    return judge_together(effects, draws, bootstraps, claim["margin"], claim["loss"])


def _scores(all_claims: Sequence[Claim], datasets: Sequence[Intervals]) -> pd.DataFrame:
    """Tabulate the scores that are compared to test the papers' claims.

    There is a row for each claim, data set and experiment.
    """
    rows = []
    for claim in all_claims:
        for intervals in datasets:
            contrasts = claim["tests"][intervals.data.name].get("contrasts", ())
            metric = claim["metric"] or intervals.data.metrics[0]
            for cell in dict.fromkeys(name for pair in contrasts for side in pair for name in side):
                values = intervals.data.value(cell, metric), intervals.data.value(cell, "map")
                rows.append([claim["name"], intervals.data.title, cell, metric, *values])
    return pd.DataFrame(rows, columns=["claim", "dataset", "cell", "metric", "value", "map"])
