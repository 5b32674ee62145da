"""The target `claims`: each of the papers' conclusions, with its effect and verdict."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from actionwords.classify.verdict import Verdict, judge
from actionwords.figures.captions import INTERVALS, about_data
from actionwords.figures.intervals import Intervals
from actionwords.figures.names import title
from actionwords.figures.results import Data, Results
from actionwords.figures.text import as_csv, frame_table, markdown

SUMMARY = ["paper", "claim", "dataset", "effect", "ci_low", "ci_high", "verdict"]
METHOD = (
    "An effect is a difference in points between the mean scores of two sets of cells; where a "
    "claim makes several comparisons, it is the least of them. A claim is supported if its "
    "interval lies above zero, or within its margin if it has one, and contradicted if the "
    "interval lies wholly outside that range. Inconclusive means that this data cannot tell, and "
    "is no evidence against the paper: a true effect must be about as large as the detectable one "
    f"to be shown four times in five. {INTERVALS} Verdicts are not corrected for their number."
)


class _Judge:
    """Tests claims on one data set, all on the same resamples."""

    def __init__(self, data: Data, seed: int) -> None:
        self.data, self.intervals = data, Intervals(data, seed)

    def __call__(self, claim: Mapping[str, Any]) -> dict[str, Any]:
        test, metric = claim["tests"][self.data.name], claim["metric"] or self.data.metrics[0]
        reason, verdict = test.get("untestable") or self.intervals.obstacle, Verdict()
        if not reason:
            found = (self.intervals.difference(a, b, metric) for a, b in test["contrasts"])
            effects, draws = zip(*found, strict=True)
            verdict = judge(effects, draws, self.intervals.bootstrap, claim["margin"])
        compared = (" against ".join(map(", ".join, each)) for each in test.get("contrasts", ()))
        return {
            **{"paper": claim["paper"], "claim": claim["name"], "dataset": self.data.title},
            **verdict._asdict(),
            **{"reason": reason, "metric": metric, "margin": float(claim["margin"] or np.nan)},
            "published": ", ".join(f"{title(n)} {e:+.1f}" for n, e in claim["published"].items()),
            "sentence": claim["sentence"],
            "targets": " ".join(claim["targets"]),
            "cells": "; ".join(compared),
        }


def claims(results: Results) -> dict[str, str]:
    """The files' contents, by ending."""
    judges = [_Judge(data, results.seed) for data in results.data]
    table = pd.DataFrame([each(claim) for claim in results.options["claims"] for each in judges])
    page = ["# Claims", METHOD, markdown(about_data(results))]
    if changed := results.options["changed"]:
        page.append(
            markdown(f"Scaled down or changed, as their captions say: {', '.join(changed)}.")
        )
    for _, rows in table.groupby("claim", sort=False):
        claim = rows.iloc[0]
        notes = [f"Margin: {claim.margin:g}."] * bool(claim.margin > 0)
        notes += [f"Published effect, not ours: {claim.published}."] * bool(claim.published)
        columns = [*SUMMARY[2:], "metric", "detectable", "reason"]
        page += [
            f"## {markdown(claim.sentence)}",
            markdown(" ".join(notes)),
            frame_table(rows[columns]),
        ]
    return {
        ".csv": as_csv(table[SUMMARY]),
        ".md": "\n\n".join(filter(None, page)) + "\n",
        "_details.csv": as_csv(table),
    }
