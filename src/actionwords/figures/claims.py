"""The target `claims`: each of the papers' conclusions, with its effect and verdict."""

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
    """The files' contents, by ending."""
    sets = [Intervals(data, results.seed) for data in results.data]
    named = {EVERY_SET: sets} if len(sets) > 1 else {}
    named |= {each.data.title: [each] for each in sets}
    every = results.options["claims"]
    table = pd.DataFrame([_row(claim, *pair) for claim in every for pair in named.items()])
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
        "_scores.csv": as_csv(_scores(every, sets)),
    }


def notes(row: Any) -> str:
    """What a reader should know of a claim besides its sentence, from a row of the details."""
    said = [f"{row.source[:1].upper()}{row.source[1:]}."] * bool(row.source)
    said += [f"Margin: ±{row.margin:g}."] * bool(row.margin > 0)
    said += [f"Margin: down to -{row.loss:g}."] * bool(row.loss > 0)
    return " ".join([*said, *[f"Published, not ours: {row.published}."] * bool(row.published)])


def _row(claim: Claim, name: str, sets: Sequence[Intervals]) -> dict[str, Any]:
    """A claim's verdict over some data sets, by the paper's metric and by mAP."""
    reasons = [_obstacle(claim, each) for each in sets]
    usable = [each for each, reason in zip(sets, reasons, strict=True) if not reason]
    metrics = [claim["metric"] or each.data.metrics[0] for each in usable or sets]
    main, by_map = (_judge(claim, usable, each) for each in (metrics, ["map"] * len(usable)))
    reason = "; ".join(dict.fromkeys(reasons)) * (not usable)
    if 0 < len(usable) < len(sets):
        reason = f"only {' and '.join(each.data.name for each in usable)} can test it"
    contrasts = claim["tests"][sets[0].data.name].get("contrasts", ()) if len(sets) == 1 else ()
    return {
        **{"paper": claim["paper"], "claim": claim["name"], "dataset": name},
        **main._asdict(),
        **{"reason": reason, "metric": " and ".join(dict.fromkeys(metrics))},
        **{"margin": float(claim["margin"] or np.nan), "loss": float(claim["loss"] or np.nan)},
        **{f"map_{field}": getattr(by_map, field) for field in SUMMARY[3:]},
        "published": ", ".join(f"{title(n)} {e:+.1f}" for n, e in claim["published"].items()),
        **{"sentence": claim["sentence"], "source": claim["source"]},
        "targets": " ".join(claim["targets"]),
        "cells": "; ".join(" against ".join(map(", ".join, each)) for each in contrasts),
    }


def _obstacle(claim: Claim, intervals: Intervals) -> str:
    return str(claim["tests"][intervals.data.name].get("untestable") or intervals.obstacle)


def _judge(claim: Claim, sets: Sequence[Intervals], metrics: Sequence[str]) -> Verdict:
    if not sets:
        return Verdict()
    found = [
        [each.difference(a, b, metric) for a, b in claim["tests"][each.data.name]["contrasts"]]
        for each, metric in zip(sets, metrics, strict=True)
    ]
    effects = [[effect for effect, _ in each] for each in found]
    draws = [[values for _, values in each] for each in found]
    bootstraps = [each.bootstrap for each in sets]
    return judge_together(effects, draws, bootstraps, claim["margin"], claim["loss"])


def _scores(every: Sequence[Claim], sets: Sequence[Intervals]) -> pd.DataFrame:
    """A row for each claim, data set and cell that it compares."""
    rows = []
    for claim in every:
        for each in sets:
            contrasts = claim["tests"][each.data.name].get("contrasts", ())
            metric = claim["metric"] or each.data.metrics[0]
            for cell in dict.fromkeys(c for pair in contrasts for side in pair for c in side):
                values = each.data.value(cell, metric), each.data.value(cell, "map")
                rows.append([claim["name"], each.data.title, cell, metric, *values])
    return pd.DataFrame(rows, columns=["claim", "dataset", "cell", "metric", "value", "map"])
