"""The report named `claims`, which tests each of the papers' conclusions on our scores."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from actionwords.evaluation.verdict import Verdict, judge_together
from actionwords.figures.captions import INTERVALS, about_data
from actionwords.figures.effects import CAPTION, effects_figure
from actionwords.figures.intervals import Intervals
from actionwords.figures.names import CLAIMANTS, paper_exhibit, title
from actionwords.figures.results import Results
from actionwords.figures.style import Files, figure_files
from actionwords.figures.text import as_csv, frame_table, markdown

Claim = Mapping[str, Any]
SUMMARY = ["paper", "claim", "dataset", "effect", "ci_low", "ci_high", "verdict"]
EVERY_SET = "all data sets"
METHOD = (
    "An effect is a difference in points between the mean scores of two groups of methods. Where a "
    "claim makes several comparisons, its effect is the least of them. Over all data sets, each "
    "comparison is first averaged over the sets that can test the claim, and the least of those "
    "means is then taken, so the result need not be the mean of the sets' effects. A true effect "
    "must be about as large as the detectable one to be shown four times in five. "
    f"{INTERVALS} Verdicts are not corrected for their number."
)
KEY = {
    "supported": "the interval lies above zero, or within the claim's margin",
    "contradicted": "it lies wholly outside that range",
    "inconclusive": "these data cannot tell, which is no evidence against the claim",
    "untestable": "the study or the data lack what the claim is about",
}


def claims(results: Results) -> Files:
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
    shown = table.replace({"dataset": results.printed_names})
    chart, for_phones = (
        figure_files(results, CAPTION, effects_figure(shown, all_claims, narrow))
        for narrow in (False, True)
    )
    page = [
        "# Claims",
        "![](claims.png)",
        markdown(CAPTION),
        key,
        METHOD,
        markdown(about_data(results)),
    ]
    page.append("Every score that is compared is in [claims_scores.csv](claims_scores.csv).")
    if changed := results.options["changed"]:
        names = ", ".join(map(paper_exhibit, changed))
        page.append(markdown(f"Scaled down or changed, as their captions say: {names}."))
    for paper, part in shown.groupby("paper", sort=False):
        page.append(f"## {CLAIMANTS[paper]}")
        for _, rows in part.groupby("claim", sort=False):
            columns = [*SUMMARY[2:], "metric", "map_effect", "map_verdict", "detectable", "reason"]
            columns += ["comparisons"] * any(rows["comparisons"])
            heading = f"### {markdown(rows.iloc[0].sentence)}"
            page += [heading, markdown(notes(rows.iloc[0])), frame_table(rows[columns])]
    return {
        ".csv": as_csv(table[SUMMARY]),
        ".md": "\n\n".join(filter(None, page)) + "\n",
        **{ending: chart[ending] for ending in (".pdf", ".png")},
        "_narrow.png": for_phones[".png"],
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
    main, comparisons = _judge(claim, usable, metrics)
    by_map, _ = _judge(claim, usable, ["map"] * len(usable))
    reason = "; ".join(dict.fromkeys(reasons)) * (not usable)
    if 0 < len(usable) < len(datasets):
        reason = (
            f"only {' and '.join(intervals.data.printed_name for intervals in usable)} can test it"
        )
    contrasts = (
        claim["tests"][datasets[0].data.name].get("contrasts", ()) if len(datasets) == 1 else ()
    )
    parts = " and ".join(f"{effect:+z.1f}" for effect in comparisons)
    return {
        **{"paper": claim["paper"], "claim": claim["name"], "dataset": name},
        **main._asdict(),
        **{"reason": reason, "metric": " and ".join(dict.fromkeys(metrics))},
        **{"margin": float(claim["margin"] or np.nan), "loss": float(claim["loss"] or np.nan)},
        **{f"map_{field}": getattr(by_map, field) for field in SUMMARY[3:]},
        "published": ", ".join(
            f"{title(dataset)} {effect:+z.1f}" for dataset, effect in claim["published"].items()
        ),
        **{"sentence": claim["sentence"], "source": claim["source"]},
        "targets": " ".join(claim["targets"]),
        "cells": "; ".join(" against ".join(map(", ".join, contrast)) for contrast in contrasts),
        "comparisons": f"the least of {parts}" * (len(comparisons) > 1),
    }


def _obstacle(claim: Claim, intervals: Intervals) -> str:
    """Explain why a data set cannot test one of a paper's conclusions, or return "" if it can."""
    return str(claim["tests"][intervals.data.name].get("untestable") or intervals.obstacle)


def _judge(
    claim: Claim, datasets: Sequence[Intervals], metrics: Sequence[str]
) -> tuple[Verdict, list[float]]:
    """Decide whether the scores on some data sets, taken together, support a paper's claim.

    Args:
        metrics: the metric to use on each data set.

    Returns:
        The Verdict, with the claim's effect and its interval; and the effect of each of the claim's
        comparisons, averaged over the data sets.
    """
    if not datasets:
        return Verdict(), []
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
    verdict = judge_together(effects, draws, bootstraps, claim["margin"], claim["loss"])
    return verdict, np.mean(effects, axis=0).tolist()


def _scores(all_claims: Sequence[Claim], datasets: Sequence[Intervals]) -> pd.DataFrame:
    """Tabulate the scores that are compared to test the papers' claims.

    There is a row for each claim, data set and experiment. Its `side` says whether its score is on
    the first side of the claim's differences, or on the second, which is subtracted. Several tables
    may hold one method, whose rows then share the name in `method`.
    """
    rows = []
    for claim in all_claims:
        methods: dict[str, str] = {}  # the first name of each recipe
        for data in (intervals.data for intervals in datasets):
            contrasts = claim["tests"][data.name].get("contrasts", ())
            metric = claim["metric"] or data.metrics[0]
            for cell in dict.fromkeys(name for pair in contrasts for side in pair for name in side):
                values = data.value(cell, metric), data.value(cell, "map")
                recipe = {**data.recipes[cell], "max_descriptors_per_video": None}
                method = methods.setdefault(json.dumps(recipe, sort_keys=True), cell)
                sides = [
                    side
                    for i, side in enumerate(("first", "second"))
                    if any(cell in pair[i] for pair in contrasts)
                ]
                about = method, " and ".join(sides)
                rows.append([claim["name"], data.title, cell, metric, *values, *about])
    columns = ["claim", "dataset", "cell", "metric", "value", "map", "method", "side"]
    return pd.DataFrame(rows, columns=columns)
