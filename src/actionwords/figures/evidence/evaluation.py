"""The files that the command `evaluate` writes: the scores, the evidence and their page."""

from collections.abc import Mapping, Sequence

import numpy as np

from actionwords.evaluation.bootstrap import FEWEST_UNITS
from actionwords.figures.captions import limits
from actionwords.figures.evidence.classes import resampled
from actionwords.figures.evidence.methods import methods_text
from actionwords.figures.experiments import (
    EVIDENCE_TABLES,
    better,
    evidence_table,
    gather_evidence,
    paired_differences,
    score_rows,
)
from actionwords.figures.intervals import Intervals
from actionwords.figures.predictions import predictions
from actionwords.figures.rendering import render
from actionwords.figures.results import Data, Results
from actionwords.figures.scoreboard import scoreboard
from actionwords.figures.text import as_csv

SEED = 0  # of the bootstrap resamples


def evaluation_files(
    data: Data,
    pipelines: Mapping[str, Mapping[str, str]],
    trainings: Mapping[str, str],
    versions: Mapping[str, str],
    warnings: Sequence[str],
    notices: Sequence[str],
) -> dict[str, str]:
    """Write the content of each file about one or two saved models, by the file's name.

    Args:
        data: the labelled videos. Its `cells` hold each model's answers, by the model's name.
        pipelines: what `describe_pipeline` says of each model.
        trainings: a sentence on what each model was trained on.
        versions: the version of actionwords and of each library.
        warnings: the reasons to doubt the scores. They stand in scores.csv and on the page.
        notices: further remarks, which stand only on the page.
    """
    results = Results("evaluate", SEED, {}, {}, {}, [data])
    evidences = gather_evidence(results)
    scores, intervals = score_rows(evidences), evidences[0].intervals
    differences = paired_differences(evidences, lambda names: [(n, names[0]) for n in names[1:]])
    differences.insert(3, "class", "")
    for row in _class_differences(intervals):
        differences.loc[len(differences)] = row
    files = {
        "scores.csv": as_csv(scores.assign(note=" ".join(warnings))),
        "differences.csv": as_csv(differences),
        **{f"{name}.csv": as_csv(evidence_table(evidences, name)) for name in EVIDENCE_TABLES},
        "predictions.csv": as_csv(predictions(results).drop(columns=["seed", "split"]), 4),
    }
    methods = {
        (data.name, name): methods_text(
            evidence, pipelines[name]["text"], trainings[name], versions
        )
        for name, evidence in zip(data.cells, evidences, strict=True)
    }
    summaries = {name: pipeline["summary"] for name, pipeline in pipelines.items()}
    files["index.html"] = render(
        "evaluate.html",
        evidences=evidences,
        board=scoreboard(data, scores, [], {}, summaries),
        remarks=" ".join(f"{limit[0].upper()}{limit[1:]}." for limit in limits(data)),
        differences=differences,
        methods=methods,
        notes=[*warnings, *notices],
        files=[*files, "videos.csv"],
    )
    return files


def _class_differences(intervals: Intervals) -> list[list[object]]:
    """Make a row of differences.csv for each class's F1 score, if there are two models.

    A class that one of the models has no score for is left out.
    """
    data = intervals.data
    if len(data.cells) < 2:
        return []
    (model, other), rows = data.cells, list[list[object]]()
    for metric in ("bout_f1", "frame_f1") if data.manifest.recordings else ("f1",):
        gains = resampled(intervals, model, metric) - resampled(intervals, other, metric)
        for j, name in enumerate(data.manifest.classes):
            gain, low, high = intervals.estimate(gains[..., j])
            # Resampling cannot show how subjects differ where only a few have the class.
            if len(set(data.manifest.units[data.manifest.truth[:, j]])) < FEWEST_UNITS:
                low = high = np.nan
            if not np.isnan(gain):
                winner = better(model, other, low, high)
                rows.append([data.title, model, other, name, metric, gain, low, high, winner])
    return rows
