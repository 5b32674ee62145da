"""Fitting a detector to the labels that a user has made so far."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial

import numpy as np

from actionwords.classify.choice import Choice
from actionwords.classify.method import Candidate
from actionwords.datasets.manifest import Video
from actionwords.detection.annotation import Annotation
from actionwords.detection.detector import Detector
from actionwords.detection.examples import Recording
from actionwords.detection.training import FEWEST_STEPS, choose_settings, train_detector
from actionwords.errors import InputError
from actionwords.features.pieces import STEP
from actionwords.index.stored import Index
from actionwords.labelling.library import POSITIONS
from actionwords.labelling.pieces import TOUCHING
from actionwords.labelling.records import BLIND, Bout, Label
from actionwords.search.videos import Footage

CANDIDATES = [Candidate("idt", 1, position=position) for position in POSITIONS]
#: The classifier's settings are chosen again when the labelled time has changed by this factor.
GROWTH = 1.25
#: A guess is decoded with this many time steps on each side, beyond what the classifier sees.
DECODED_MARGIN = 90
KEPT_PREDICTIONS, KEPT_GUESSES = 4, 4096


class Model:
    """A fitted detector, with the indexes that it can be applied to.

    Attributes:
        classes: the names of the detector's classes.
        detect: returns a recording's probabilities, (time steps, classes), and its bouts.
        guess: returns the bouts within a recording, a start and an end, cut to that span.
    """

    def __init__(
        self, classes: tuple[str, ...], detector: Detector, indexes: Mapping[Footage, Index]
    ) -> None:
        self.classes, self.detector, self.indexes = classes, detector, indexes
        # These caches do not refer to the model, so an outdated model is freed at once.
        self.detect = lru_cache(KEPT_PREDICTIONS)(
            lambda footage: _detect(classes, detector, indexes[footage])
        )
        self.guess = lru_cache(KEPT_GUESSES)(
            lambda footage, start, end: _guess(classes, detector, indexes[footage], start, end)
        )


class Learner:
    """Fits a model as `actionwords train` does, but chooses its settings only now and then."""

    def __init__(self) -> None:
        self._choice: Choice | None = None
        self._chosen_for: tuple[tuple[str, ...], int] = (), 0  # the classes and the labelled steps

    def fit(self, labels: Iterable[Label], indexes: Mapping[Footage, Index]) -> Model:
        """Fit a model to the labels of indexed recordings, except those of the blind check.

        Raises:
            InputError: if the labels are not enough. Its message says what is missing.
        """
        labels = [label for label in labels if label.origin != BLIND]
        if not any(label.name for label in labels):
            raise InputError("The model needs an example of a class, outside the blind check.")
        labels = [label for label in labels if label.footage in indexes]
        if not (classes := tuple(sorted({label.name for label in labels} - {""}))):
            raise InputError("The model has to wait until a labelled recording is indexed.")
        recordings = _annotated(labels, classes, indexes)
        truth = np.vstack([part.annotation.truth[part.annotation.known] for part in recordings])
        if len(truth) < FEWEST_STEPS or not truth.any() or truth.all(axis=0).any():
            raise InputError(
                "The model needs a few seconds of labels in observed time, both with and without "
                "each class."
            )
        same_classes, growth = self._chosen_for[0] == classes, self._chosen_for[1] / len(truth)
        if not (same_classes and 1 / GROWTH < growth < GROWTH):
            self._choice = choose_settings(recordings, CANDIDATES, classes)
            self._chosen_for = classes, len(truth)
        detector, _ = train_detector(recordings, CANDIDATES, classes, self._choice)
        return Model(classes, detector, indexes)


def _annotated(
    labels: Iterable[Label], classes: Sequence[str], indexes: Mapping[Footage, Index]
) -> list[Recording]:
    """Label the time steps of each recording that has labels, and leave all other time unknown.

    The regions of one file count as one group, since a session does not know who the subjects are.
    """
    rows: dict[Footage, list[list[object]]] = {}
    for label in labels:
        rows.setdefault(label.footage, []).append([label.name, label.start, label.end])
    groups = {path: number for number, path in enumerate(sorted({key.path for key in rows}))}
    return [
        Recording(
            partial(lambda index, _: index, indexes[footage]),
            Annotation(Video("", "", [], bouts=rows[footage]), classes, True, indexes[footage]),
            groups[footage.path],
        )
        for footage in sorted(rows, key=lambda key: (key.path, key.crop or ()))
    ]


def _detect(
    classes: Sequence[str], detector: Detector, index: Index
) -> tuple[np.ndarray, list[Bout]]:
    probabilities, bouts = detector.detect(index)
    return probabilities, [Bout(classes[int(row[0])], *row[1:]) for row in bouts.tolist()]


def _guess(
    classes: Sequence[str], detector: Detector, index: Index, start: float, end: float
) -> tuple[Bout, ...]:
    """Detect the bouts in a short span, from only the part of the index around that span."""
    margin = max(span.reach for span in detector.spans) + DECODED_MARGIN
    first, last = np.add(index.edges.searchsorted([start, end]), (-margin, margin)).clip(0)
    part = Index(
        index.times[first * STEP : last * STEP + 1],
        index.status[first:last],
        index.scenes[first:last],
        {view: vectors[first:last] for view, vectors in index.vectors.items()},
    )
    probabilities, bouts = _detect(classes, detector, part)
    guess = []
    for name, bout_start, bout_end, _ in bouts:
        low, high = max(bout_start, start), min(bout_end, end)
        if high - low > TOUCHING:
            steps = (part.edges[1:] > low + TOUCHING / 2) & (part.edges[:-1] < high - TOUCHING / 2)
            guess.append(
                Bout(name, low, high, float(probabilities[steps, classes.index(name)].mean()))
            )
    return tuple(guess)
