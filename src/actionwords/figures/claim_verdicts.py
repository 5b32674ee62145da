"""Judging each of the papers' claims on each data set, and on all data sets together.

A claim is a conclusion of a paper that we test by comparing scores or times. Here it is the
dictionary that the planner made of it, whose `tests` name the experiments to compare.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from actionwords.evaluation.verdict import Verdict, judge_together
from actionwords.figures.intervals import Intervals
from actionwords.figures.names import title
from actionwords.figures.results import Data, Results
from actionwords.figures.timings import Timings
from actionwords.papers.claim import TIME

Claim = Mapping[str, Any]
EVERY_SET = "all data sets"


class Judge:
    """Turns the scores and times of a study's data sets into verdicts on the claims."""

    def __init__(self, results: Results) -> None:
        self._claims: Sequence[Claim] = results.options["claims"]
        self._data = {data.name: data for data in results.data}
        self._intervals = cache(lambda name: Intervals(self._data[name], results.seed))
        self._timings = cache(lambda name: Timings(self._data[name], results.seed))
        self._test_clips = {data.name: _test_clips(data) for data in results.data}

    def verdicts(self) -> pd.DataFrame:
        """Make the table of claims_details.csv, with a row for each claim and data set.

        If there are several data sets, each claim also has a row for all of them together. A data
        set that cannot test a claim gets no row if another one tests the claim on the same clips.
        """
        rows = []
        for claim in self._claims:
            if len(self._data) > 1:
                rows.append(self._row(claim, EVERY_SET, list(self._data)))
            usable = [name for name in self._data if not self._obstacle(claim, name)]
            rows += [
                self._row(claim, data.title, [name])
                for name, data in self._data.items()
                if name in usable or not self._sharing_clips(name, usable)
            ]
        return pd.DataFrame(rows)

    def compared(self) -> pd.DataFrame:
        """Make the table of claims_scores.csv, which lists every score or time that is compared.

        There is a row for each claim, data set and experiment. Its `side` says whether the
        experiment is on the first side of the claim's comparisons, which should be the better one,
        or on the second. Several tables may hold one method, whose rows then share the name in
        `method`.
        """
        rows = []
        for claim in self._claims:
            methods: dict[str, str] = {}  # the first name of each recipe
            for name, data in self._data.items():
                contrasts = claim["tests"][name].get("contrasts", ())
                metric = claim["metric"] or data.metrics[0]
                for cell in dict.fromkeys(c for pair in contrasts for side in pair for c in side):
                    if metric == TIME:
                        values, method = (self._timings(name).seconds(cell).sum(), np.nan), cell
                    else:
                        values = data.value(cell, metric), data.value(cell, "map")
                        recipe = {**data.recipes[cell], "max_descriptors_per_video": None}
                        method = methods.setdefault(json.dumps(recipe, sort_keys=True), cell)
                    sides = " and ".join(
                        side
                        for i, side in enumerate(("first", "second"))
                        if any(cell in pair[i] for pair in contrasts)
                    )
                    rows.append([claim["name"], data.title, cell, metric, *values, method, sides])
        columns = ["claim", "dataset", "cell", "metric", "value", "map", "method", "side"]
        return pd.DataFrame(rows, columns=columns)

    def _row(self, claim: Claim, heading: str, names: Sequence[str]) -> dict[str, Any]:
        """Judge a claim on the named data sets together, and return its row of the table.

        A claim about scores is judged twice: by the paper's metric and by mAP.

        Args:
            heading: what the row's `dataset` column calls these data sets.
        """
        counted, reason = self._counted(claim, names)
        metrics = [claim["metric"] or self._data[name].metrics[0] for name in counted or names]
        main, comparisons = self._judge(claim, counted, metrics)
        scored = [] if claim["metric"] == TIME else counted
        by_map, _ = self._judge(claim, scored, ["map"] * len(scored))
        contrasts = claim["tests"][names[0]].get("contrasts", ()) if len(names) == 1 else ()
        parts = ", ".join(
            f"{effect:+z.1f} ({part})"
            for effect, part in zip(comparisons, claim["parts"], strict=False)
        )
        return {
            **{"paper": claim["paper"], "claim": claim["name"], "dataset": heading},
            **main._asdict(),
            **{"reason": reason, "metric": " and ".join(dict.fromkeys(metrics))},
            **{"margin": float(claim["margin"] or np.nan), "loss": float(claim["loss"] or np.nan)},
            **{f"map_{field}": getattr(by_map, field) for field in Verdict._fields[:4]},
            "published": ", ".join(
                f"{title(dataset)} {effect:+z.1f}" for dataset, effect in claim["published"].items()
            ),
            **{name: claim[name] for name in ("sentence", "source", "remark")},
            "targets": " ".join(claim["targets"]),
            "cells": "; ".join(" against ".join(map(", ".join, pair)) for pair in contrasts),
            "comparisons": f"the least of {parts}" * bool(parts),
        }

    def _counted(self, claim: Claim, names: Sequence[str]) -> tuple[list[str], str]:
        """Choose which of some data sets count toward a verdict, and explain any that do not.

        A data set counts if it can test the claim. Of data sets that share test clips, such as one
        benchmark under two protocols, only the one that tests the most clips counts.
        """
        obstacles = {name: self._obstacle(claim, name) for name in names}
        if not (usable := [name for name in names if not obstacles[name]]):
            return [], "; ".join(dict.fromkeys(obstacles.values()))
        counted, repeats = list[str](), []
        for name in sorted(usable, key=lambda name: -len(self._test_clips[name])):
            if larger := self._sharing_clips(name, counted):
                repeats.append(
                    f"{self._printed([name])} is left out, because it shares clips with "
                    f"{self._printed(larger)}"
                )
            else:
                counted.append(name)
        unable = [name for name in names if name not in usable]
        lacks_clips = not all(self._sharing_clips(name, usable) for name in unable)
        reasons = [f"only {self._printed(usable)} can test it"] * lacks_clips + repeats
        return [name for name in names if name in counted], "; ".join(reasons)

    def _judge(
        self, claim: Claim, names: Sequence[str], metrics: Sequence[str]
    ) -> tuple[Verdict, list[float]]:
        """Decide whether the named data sets, taken together, support a claim.

        Args:
            metrics: the metric to use on each data set.

        Returns:
            The Verdict, with the claim's effect and its interval; and the effect of each of the
            claim's comparisons, averaged over the data sets.
        """
        if not names:
            return Verdict(), []
        differences = [
            [
                self._resampled(claim, name).difference(first, second, metric)
                for first, second in claim["tests"][name]["contrasts"]
            ]
            for name, metric in zip(names, metrics, strict=True)
        ]
        effects = [[effect for effect, _ in contrasts] for contrasts in differences]
        draws = [[values for _, values in contrasts] for contrasts in differences]
        bootstraps = [self._resampled(claim, name).bootstrap for name in names]
        verdict = judge_together(effects, draws, bootstraps, claim["margin"], claim["loss"])
        return verdict, np.mean(effects, axis=0).tolist()

    def _resampled(self, claim: Claim, name: str) -> Intervals | Timings:
        """Give the resampled times or scores of a data set, whichever a claim is about."""
        return self._timings(name) if claim["metric"] == TIME else self._intervals(name)

    def _obstacle(self, claim: Claim, name: str) -> str:
        """Explain why the named data set cannot test a claim, or return "" if it can."""
        return str(claim["tests"][name].get("untestable") or self._resampled(claim, name).obstacle)

    def _sharing_clips(self, name: str, others: Sequence[str]) -> list[str]:
        """List those of the `others` data sets that test a clip which data set `name` tests too."""
        return [other for other in others if self._test_clips[name] & self._test_clips[other]]

    def _printed(self, names: Sequence[str]) -> str:
        """Join the names of data sets as a sentence shows them."""
        return " and ".join(self._data[name].printed_name for name in names)


def _test_clips(data: Data) -> set[str]:
    """Identify by its content each clip that a data set tests in any fold."""
    return {data.manifest.videos[i].content for split in data.manifest.splits for i in split}
