"""Choosing a Segmentation, on the scores that training recordings got while they were held out."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from actionwords.classify.calibration import calibrate
from actionwords.classify.decision import Calibration, top
from actionwords.detection.annotation import Annotation
from actionwords.detection.bouts import Segmentation, matches, runs, smoothed

LENGTHS = (7, 3, 15)  # steps. Of equally good settings the first is taken
SMOOTHING = (3, 1, 7, 15, 31)
THRESHOLDS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2)
MOST_CALIBRATED = 20_000  # steps


def tune(
    scores: Sequence[np.ndarray], annotations: Sequence[Annotation]
) -> tuple[Segmentation, Calibration]:
    """For each class, the settings with the greatest sum of F1 over steps and F1 over bouts.

    Args:
        scores: (steps, lengths, classes) for each recording.
    """

    def in_a_row(parts: Sequence[np.ndarray]) -> np.ndarray:  # with an unknown step between two
        return np.concatenate([each for part in parts for each in (part, np.zeros_like(part[:1]))])

    truth, known = (
        in_a_row([getattr(each, name) for each in annotations]) for name in ("truth", "known")
    )
    some = np.flatnonzero(known)[:: known.sum() // MOST_CALIBRATED + 1]
    classes, exclusive = range(truth.shape[1]), bool(truth.sum(axis=1).max() < 2)
    tried = []
    for width in SMOOTHING:
        smooth = in_a_row([smoothed(each, width) for each in scores])
        for i, length in enumerate(LENGTHS):
            calibration, _ = calibrate(smooth[some, i], truth[some], True, True)
            probabilities = (
                calibration.probabilities(smooth[:, i]).astype(np.float32) * known[:, None]
            )
            quality = [_best_cut(probabilities[:, j], truth[:, j])[0] for j in classes]
            tried.append((quality, length, width, calibration, probabilities))
    chosen = [max(tried, key=lambda each: each[0][j]) for j in classes]
    probabilities = np.column_stack([each[4][:, j] for j, each in enumerate(chosen)])
    probabilities *= top(probabilities) | (not exclusive)
    _, thresholds, shortest = zip(
        *(_best_cut(probabilities[:, j], truth[:, j]) for j in classes), strict=True
    )
    scale, offset = np.transpose([(c[3].scale[j], c[3].offset[j]) for j, c in enumerate(chosen)])
    segmentation = Segmentation(
        [each[1] for each in chosen], [each[2] for each in chosen], shortest, exclusive
    )
    return segmentation, Calibration(scale, offset, np.array(thresholds))


def _best_cut(probability: np.ndarray, truth: np.ndarray) -> tuple[float, float, int]:
    """One class's greatest sum of F1s, its threshold, and its shortest bout."""
    true, before = runs(truth), np.append(0, truth.cumsum())
    short = max(int(np.quantile(np.diff(true), 0.1) / 2), 1) if len(true) else 1

    def quality(threshold: float, shortest: int) -> float:
        found = runs(probability >= threshold, shortest)
        steps = 2 * np.diff(before[found]).sum() / max(before[-1] + np.diff(found).sum(), 1)
        return float(steps + 2 * (matches(true, found) >= 0).sum() / max(len(true) + len(found), 1))

    cuts = product(THRESHOLDS, dict.fromkeys([short, 1]))
    return max(((quality(a, b), a, b) for a, b in cuts), key=lambda each: each[0])
