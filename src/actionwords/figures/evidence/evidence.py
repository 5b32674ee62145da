"""The class `Evidence`, which gathers all that reports say about one experiment's classes."""

from collections import Counter
from functools import cached_property
from pathlib import PurePath

import numpy as np
import pandas as pd

from actionwords.figures.evidence import agreement, errors
from actionwords.figures.evidence.classes import class_scores
from actionwords.figures.evidence.verdicts import (
    UNCERTAIN,
    USABLE,
    VERDICTS,
    ClassFacts,
    advice,
    verdict,
)
from actionwords.figures.intervals import Intervals

VERDICT_COLUMNS = ["class", "verdict", "examples", "groups", "reason", "advice"]


class Evidence:
    """The tables that show how far one experiment's answers on one data set can be trusted.

    Args:
        cell: the name of the experiment.
    """

    def __init__(self, intervals: Intervals, cell: str) -> None:
        self.intervals, self.data, self.cell = intervals, intervals.data, cell
        self.manifest = self.data.manifest

    @property
    def partial_caveat(self) -> str:
        """The warning for scores under a partial annotation, or "" if all time was annotated."""
        is_partial = self.manifest.partial or any(video.partial for video in self.manifest.videos)
        return is_partial * (
            "Only reviewed time was scored. If a model chose that time or proposed its labels, as "
            "in the queue of the labelling app, these scores are not an unbiased test."
        )

    @cached_property
    def classes(self) -> pd.DataFrame:
        """A table of the model's test scores, such as precision and recall, for each class.

        The table has one row for each combination of a class and a metric.
        """
        return class_scores(self.intervals, self.cell)

    @cached_property
    def recordings(self) -> pd.DataFrame:
        """A table of how often and how long each class occurs in each test recording.

        It sets the annotated number and duration of bouts (stretches of an action) beside the
        detected ones. The table is empty for a data set of clips, since clips have no bouts.
        """
        if not self.manifest.recordings:
            return pd.DataFrame(columns=agreement.RECORDING_COLUMNS)
        return agreement.by_recording(self.data, self.cell)

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """A table of how well the detector and the annotator agree across the test recordings.

        The number and the total duration of each class's bouts (stretches of an action) are
        compared. The table is empty for a data set of clips.
        """
        return agreement.agreement_table(self.recordings)

    @cached_property
    def errors(self) -> pd.DataFrame:
        """The misses and false alarms in long recordings, the longest first."""
        return errors.errors(self.data, self.cell)

    def has_unmatched(self, kind: str) -> bool:
        """Tell whether any annotated bout (for misses) or any detected bout lacks a match."""
        of_detector = self.recordings[self.recordings["rater"] == agreement.DETECTOR]
        side = "annotated_count" if kind == errors.MISS else "answered_count"
        return bool((of_detector[side] > of_detector["matched_count"]).any())

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """Whether each class is usable, why, and what to label next. Usable classes come first."""
        rows = []
        for j, (name, scores) in enumerate(self.classes.groupby("class", sort=False)):
            facts, is_cut = self._facts(j), self._has_cut_bouts(j)
            scores = scores[scores["metric"] != "bout_f1"] if is_cut else scores
            decision, reason = verdict(scores, facts)
            to_do = advice(scores, facts, decision)
            if is_cut:
                reason += " Its bouts were not judged, since the reviewed pieces cut through most."
            elif decision in (USABLE, UNCERTAIN):
                reason += self._correlations(name)
            if decision == USABLE and self.data.doubt:
                decision, reason = UNCERTAIN, f"{reason} {self.data.doubt}"
                to_do = "Label it in subjects that the model was not trained on."
            rows.append([name, decision, facts.examples, facts.groups, reason, to_do])
        return pd.DataFrame(
            sorted(rows, key=lambda row: VERDICTS.index(row[1])), None, VERDICT_COLUMNS
        )

    def _has_cut_bouts(self, j: int) -> bool:
        """Tell whether most annotated bouts of class number `j` end where reviewed time ends.

        Their true lengths are then unknown, and even a correct detection would not match them.
        """
        if not (self.manifest.recordings and self.partial_caveat):
            return False
        outcome, cut, total = self.data.cells[self.cell], 0, 0
        for i in np.concatenate(self.manifest.splits):
            annotated, _ = outcome.bouts(0, i, j)
            cut += int(np.isin(annotated, outcome.known_time(i)).any(axis=1).sum())
            total += len(annotated)
        return 2 * cut > total

    def _correlations(self, name: str) -> str:
        """Quote a class's ICCs, since a high F1 does not show that recordings are told apart."""
        table = self.agreement
        table = table[(table["class"] == name) & (table["rater"] == agreement.DETECTOR)]
        known = table[table["icc"].notna()]
        parts = [f"{row.measure}s {row.icc:z.2f}" for row in known.itertuples()]
        return f" ICC of {' and of '.join(parts)}." * bool(parts)

    def _facts(self, j: int) -> ClassFacts:
        """Count the examples of class number `j`, and find what its errors have in common."""
        manifest, name = self.manifest, self.manifest.classes[j]
        examples = np.zeros(len(manifest.videos), int)
        for outcome, test in self.data.splits(self.cell):
            examples[test] = outcome[:, j, 1, 1] if manifest.recordings else manifest.truth[test, j]
        faults = self._faults[self._faults["class"] == name]
        by_kind, by_other, by_video = Counter[str](), Counter[str](), Counter[str]()
        for kind, number, amount, instead in faults.drop(columns="class").to_numpy().tolist():
            by_kind[kind] += amount
            by_other[instead] += amount
            by_video[self._short_names[number]] += amount
        [(other, amount)] = by_other.most_common(1) or [("", 0)]
        coded = self.agreement
        coded = coded[(coded["class"] == name) & (coded["rater"] == agreement.SECOND_CODER)]
        metrics = coded["measure"].map({"count": "bout_f1", "duration": "frame_f1"})
        return ClassFacts(
            noun="bout" if manifest.recordings else "clip",
            examples=int(examples.sum()),
            groups=len(set(manifest.units[examples > 0])),
            confused_with=other if 2 * amount > by_other.total() else "",
            misses_prevail=by_kind[errors.MISS] >= by_kind[errors.FALSE_ALARM],
            worst_videos=[video for video, _ in by_video.most_common(2)],
            ceiling=dict(zip(metrics, coded["f1"], strict=True)),
        )

    @cached_property
    def _short_names(self) -> list[str]:
        """The names by which the report refers to the videos, in the order of the data set.

        A video is called by its file name. If several videos share a file name, they keep their
        folders too, so that a reader can tell them apart.
        """
        videos = self.manifest.videos
        counts = Counter(PurePath(name).name for name in {video.id for video in videos})
        return [v.id if counts[PurePath(v.id).name] > 1 else PurePath(v.id).name for v in videos]

    @cached_property
    def _faults(self) -> pd.DataFrame:
        """A table of the model's misses and false alarms, for clips or for long recordings.

        The column `seconds` weighs each error. An error in a clip has no duration, and weighs 1.
        """
        columns = ["class", "kind", "number", "seconds", "instead"]
        if self.manifest.recordings:
            return self.errors[columns]
        rows, classes = [], self.manifest.classes
        for predicted, test in self.data.answers(self.cell):
            truth = self.manifest.truth[test]
            missed, false = truth & ~predicted, predicted & ~truth
            for kind, wrong, other in (
                (errors.MISS, missed, false),
                (errors.FALSE_ALARM, false, missed),
            ):
                rows += [
                    [
                        classes[j],
                        kind,
                        test[i],
                        1,
                        classes[other[i].argmax()] * other[i].any().item(),
                    ]
                    for i, j in np.argwhere(wrong)
                ]
        return pd.DataFrame(rows, columns=columns)
