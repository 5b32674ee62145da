"""Fitting a detector to the labels that a user has made so far."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from actionwords.classify.method import Candidate
from actionwords.datasets.manifest import Video
from actionwords.detection.annotation import Annotation
from actionwords.detection.detector import Detector
from actionwords.detection.examples import Recording
from actionwords.detection.training import train_detector
from actionwords.index.stored import Index
from actionwords.labelling.records import BLIND, Bout, Label
from actionwords.search.videos import Footage


@dataclass(frozen=True)
class Model:
    """A detector, and the names of its classes."""

    classes: tuple[str, ...]
    detector: Detector

    def detect(self, index: Index) -> tuple[np.ndarray, list[Bout]]:
        """Return a recording's probabilities, (time steps, classes), and its detected bouts."""
        probabilities, bouts = self.detector.detect(index)
        return probabilities, [Bout(self.classes[int(row[0])], *row[1:]) for row in bouts.tolist()]


def annotations(
    labels: Iterable[Label], classes: Sequence[str], indexes: Mapping[Footage, Index]
) -> dict[Footage, Annotation]:
    """Label the time steps of each indexed recording that has labels. All other time is unknown."""
    rows: dict[Footage, list[list[object]]] = {}
    for label in labels:
        rows.setdefault(label.footage, []).append([label.name, label.start, label.end])
    return {
        footage: Annotation(Video("", "", [], bouts=rows[footage]), classes, True, index)
        for footage, index in indexes.items()
        if footage in rows
    }


def fit_model(labels: Sequence[Label], indexes: Mapping[Footage, Index]) -> Model | None:
    """Fit a detector to all labels of indexed recordings, except those of the blind check."""
    labels = [label for label in labels if label.origin != BLIND and label.footage in indexes]
    if not (classes := tuple(sorted({label.name for label in labels} - {""}))):
        return None
    recordings = [
        Recording(lambda _, index=indexes[footage]: index, annotation, group)
        for group, (footage, annotation) in enumerate(annotations(labels, classes, indexes).items())
    ]
    return Model(classes, train_detector(recordings, [Candidate("idt", 1)], classes)[0])
