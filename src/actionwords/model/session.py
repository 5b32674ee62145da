"""Finding bouts in a session: one or more recordings that are played one after the other.

A bout is a stretch of time in which one class is active. The time steps of all recordings are
joined before the bouts are decided, so that a bout can cross from one file into the next.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from actionwords.classify.decision import Calibration
from actionwords.detection.detector import BLIND_AT_END, BLIND_AT_START
from actionwords.detection.thresholds import Segmentation
from actionwords.features.pieces import STEP
from actionwords.index.stored import Index
from actionwords.model.file import ModelFile

#: A model of clips scores windows as long as its training clips. These are the longest such window,
#: and the window that is used if the model does not record the length of its clips.
LONGEST_WINDOW, DEFAULT_WINDOW = 61, 9  # steps


@dataclass(frozen=True)
class IndexedRecording:
    """All that a model needs of one recording, or of one region of it, to find its bouts.

    Attributes:
        digest: a digest of the contents of the recording's file.
        index: the recording's time steps of five frames, with the vectors that a detector reads.
        window_scores: (steps, classes), for a model that scores each time window alone and so has
            no detector. It is None otherwise.
    """

    digest: str
    index: Index
    window_scores: np.ndarray | None


@dataclass(frozen=True)
class Findings:
    """What a model found in one recording, or in one region of it.

    A step is a time step of five frames. A bout is a stretch of time in which one class is active.

    Attributes:
        digest: a digest of the contents of the recording's file.
        index: the times of the recording's steps, and which steps were observed. A step is observed
            unless its frames are missing or its picture is black.
        probabilities: (steps, classes), NaN in unobserved time.
        bouts: (bouts, 4): the class, the start and the end in the file's seconds, and the mean
            probability. Of a bout that crosses into another file, only this file's part is given.
        elsewhere: (bouts, 2), the seconds of each bout that lie in earlier files of the session,
            and those that lie in later files.
        unfamiliar: (steps,) bool, the steps whose picture is unlike any in training. It is None if
            the model keeps no examples of its training pictures.
    """

    digest: str
    index: Index
    probabilities: np.ndarray
    bouts: np.ndarray
    elsewhere: np.ndarray
    unfamiliar: np.ndarray | None


def find_bouts(model: ModelFile, session: Sequence[IndexedRecording]) -> list[Findings]:
    """Find the bouts in recordings that follow each other, and return each recording's part."""
    joined, steps = _joined([recording.index for recording in session])
    if detector := model.detector:
        probabilities, bouts = detector.detect(joined)
    else:
        segmentation, calibration = thresholds(model)
        scores = np.concatenate([np.asarray(recording.window_scores) for recording in session])
        probabilities, bouts = segmentation.detect(scores[steps], calibration, joined)
    bout_steps = joined.edges.searchsorted(bouts[:, 1:3])
    borders = np.cumsum([0, *(len(recording.index.status) for recording in session)])
    findings = []
    for recording, (first, end) in zip(session, pairwise(borders), strict=True):
        digest, index = recording.digest, recording.index
        inside = (bout_steps[:, 0] < end) & (bout_steps[:, 1] > first)
        own_bouts, own_steps = bouts[inside], bout_steps[inside].clip(first, end)
        elsewhere = np.abs(own_bouts[:, 1:3] - joined.edges[own_steps])
        own_bouts[:, 1:3] = index.edges[own_steps - first]
        unfamiliar = detector.familiarity.unfamiliar(index) if detector else None
        own_probabilities = probabilities[first:end]
        findings.append(
            Findings(digest, index, own_probabilities, own_bouts, elsewhere, unfamiliar)
        )
    return findings


def thresholds(model: ModelFile) -> tuple[Segmentation, Calibration]:
    """Choose how a model that scores each time window alone finds start and end times.

    The result is the settings for smoothing and thresholding, and the map from scores to
    probabilities.
    """
    header, conditions, classes = model.header, model.conditions, len(model.classes)
    # Uncalibrated scores are only squashed, which keeps their order and their boundary.
    boundary, sides = 0.5 * (len(header.kernels) > 1), np.full(classes * header.multi_label, 0.5)
    squashing = Calibration(np.full(classes, 4.0), np.full(classes, -4 * boundary), sides)
    # Each window is scored as a clip of the usual length.
    length = (
        min(conditions.frames[0] // STEP | 1, LONGEST_WINDOW)
        if conditions and conditions.frames
        else DEFAULT_WINDOW
    )
    steps = [length] * classes, [length // 2 | 1] * classes, [2] * classes
    segmentation = header.segmentation or Segmentation(*steps, not header.multi_label)
    return segmentation, model.calibration or squashing


def _joined(indexes: Sequence[Index]) -> tuple[Index, np.ndarray]:
    """Join the indexes of recordings into one, in which each begins when the one before ends.

    No trajectory crosses from one file into the next, so the steps beside a border look motionless.
    They take the vectors of the nearest other step of their own file.

    Returns:
        The joined index, and for each of its steps the number of the step whose vectors it took.
    """
    status = np.concatenate([index.status for index in indexes])
    steps = np.arange(len(status))
    if len(indexes) == 1:
        return indexes[0], steps
    first = 0
    for index in indexes:
        end = first + len(index.status)
        if end - first > BLIND_AT_START + BLIND_AT_END:
            own_steps = steps[first:end]
            own_steps.clip(first + BLIND_AT_START, end - 1 - BLIND_AT_END, out=own_steps)
        first = end
    lengths = np.concatenate([indexes[0].edges[:1], *(np.diff(index.edges) for index in indexes)])
    # A file's last step may have fewer than five frames, so the frames are spread over the steps.
    times = np.interp(
        np.arange(len(steps) * STEP + 1) / STEP, range(len(lengths)), lengths.cumsum()
    )
    vectors = {
        view: np.concatenate([index.vectors[view] for index in indexes])[steps]
        for view in indexes[0].vectors
    }
    scenes = np.concatenate([index.scenes for index in indexes])
    return Index(times, status, scenes, vectors), steps
