"""Deciding which classes a model finds well enough to use, and what the user should label next."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from actionwords.evaluation.bootstrap import FEWEST_UNITS
from actionwords.support.wording import counted

USABLE, UNCERTAIN, NOT_USABLE, NOT_TESTED = VERDICTS = (
    "usable",
    "uncertain",
    "not usable",
    "not tested",
)
#: The fewest test examples (clips or bouts) with which a class can be called usable.
FEWEST_EXAMPLES = 10
#: A weak class with fewer examples than this is first of all advised to get more.
FEW_EXAMPLES = 30
RULE = (
    "A class passes if its F1 score is nearer to 100 than to the F1 score of always reporting that "
    "class. In recordings, both its F1 of bouts and its F1 of frames must pass, unless short "
    "reviewed pieces cut through most of its bouts. A class is usable "
    f"if the whole 95% interval passes and at least {FEWEST_EXAMPLES} examples were tested, "
    "uncertain if only the score passes, and otherwise not usable. This is a low bar, so check the "
    "errors against the size of the effect that you study."
)
NAMES = {"f1": "F1", "bout_f1": "F1 of bouts", "frame_f1": "F1 of frames"}


class ClassFacts(NamedTuple):
    """What is known about one class, apart from its scores.

    Attributes:
        noun: "clip" or "bout".
        examples, groups: the number of tested examples, and of the subjects that have one.
        confused_with: the class that it is most often exchanged with, or "" if there is none.
        misses_prevail: whether the model misses the class more than it reports it falsely.
        worst_videos: the names of the videos with most of its errors, the worst first.
        ceiling: a second person's F1 score against the annotator, by the metric's name.
    """

    noun: str
    examples: int
    groups: int
    confused_with: str
    misses_prevail: bool
    worst_videos: list[str]
    ceiling: Mapping[str, float]


def verdict(scores: pd.DataFrame, facts: ClassFacts) -> tuple[str, str]:
    """Apply RULE to one class, and return the verdict with a sentence that gives its reason.

    Args:
        scores: the class's rows of the table that `class_scores` makes.
    """
    if not facts.examples:
        return NOT_TESTED, f"No {facts.noun} of it is annotated in the test videos."
    rows = _with_bar(scores)

    def quote(rows: pd.DataFrame, detail: str) -> str:
        parts = [
            f"{NAMES[row['metric']]} {row['value']:.1f}{detail.format(**row)}"
            for _, row in rows.iterrows()
        ]
        return "; ".join(parts) + "."

    if len(failing := rows[rows["value"] < rows["bar"]]):
        return NOT_USABLE, quote(failing, ", and it needs {bar:.1f} (trivial: {trivial:.1f})")
    if facts.examples < FEWEST_EXAMPLES:
        examples = counted(facts.examples, facts.noun)
        return UNCERTAIN, f"{quote(rows, '')} The test had only {examples}."
    if rows["ci_low"].isna().any():
        return UNCERTAIN, f"{quote(rows, '')} An interval needs {FEWEST_UNITS} test subjects."
    if len(doubtful := rows[rows["ci_low"] < rows["bar"]]):
        detail = ", but its interval goes down to {ci_low:.1f}, below the required {bar:.1f}"
        return UNCERTAIN, quote(doubtful, detail)
    return USABLE, quote(rows, " (at least {ci_low:.1f}; trivial: {trivial:.1f})")


def advice(scores: pd.DataFrame, facts: ClassFacts, decision: str) -> str:
    """Say what to label next for one class. A usable class gets "".

    The advice follows from counts of examples and errors. It is no measured prediction of a gain.

    Args:
        scores: the class's rows of the table that `class_scores` makes.
        decision: the class's verdict.
    """
    if decision == USABLE:
        return ""
    if decision == NOT_TESTED:
        return "Label it in videos that are used for testing."
    rows, sentences = _with_bar(scores), []
    for metric, bar in zip(rows["metric"], rows["bar"], strict=True):
        if facts.ceiling.get(metric, np.inf) < bar:
            return (
                f"The two coders disagree on it ({NAMES[metric]} {facts.ceiling[metric]:.0f}). "
                "Settle its definition and correct the labels before you add more."
            )
    if facts.examples < FEW_EXAMPLES or facts.groups < FEWEST_UNITS:
        has = f"{counted(facts.examples, facts.noun)} from {counted(facts.groups, 'subject')}"
        sentences.append(f"The test has only {has}. Label more, in other subjects.")
    elif decision == UNCERTAIN:
        sentences.append("Label it in more subjects, which narrows the interval.")
    if facts.confused_with:
        sentences.append(
            f"It is mostly confused with '{facts.confused_with}': check the labels of both, and "
            "add clear examples of both."
        )
    elif facts.worst_videos and facts.misses_prevail:
        sentences.append("Most errors are misses: add examples like the missed ones.")
    elif facts.worst_videos:
        sentences.append("Most errors are false alarms: add video that looks like it but is not.")
    if facts.worst_videos:
        sentences.append(f"Watch the mistakes in {' and '.join(facts.worst_videos)}.")
    return " ".join(sentences)


def _with_bar(scores: pd.DataFrame) -> pd.DataFrame:
    """Select a class's F1 scores, and add the column `bar` with the score that each must reach."""
    rows = scores[scores["metric"].isin(NAMES)]
    return rows.assign(bar=(rows["trivial"] + 100) / 2)
