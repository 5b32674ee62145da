"""The outcome of testing a detector on annotated recordings, as arrays that reports read.

A bout is a stretch of time in which one class is active.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from actionwords.detection.annotation import Annotation, judged_bouts
from actionwords.detection.bouts import intersection, matches, time_within
from actionwords.support.stretches import without_seams


def outcome_arrays(tests: Iterable[tuple[int, Annotation, np.ndarray]]) -> dict[str, np.ndarray]:
    """Compare the bouts that a detector found in some recordings with the annotated bouts.

    Args:
        tests: for each recording, its number, its annotation and its detected bouts, (bouts, 4).

    Returns:
        These arrays by name. Times are in seconds.

        - `scores`, (recordings, classes, 2, 3): the numbers of correct, annotated and detected
          frames in one row, and those of bouts in the other.
        - `always`: the same counts for a detector that reports every class all the time.
        - `labels`, (detected bouts, 5): the recording's number, class, start, end and probability.
        - `truth`, (annotated bouts, 4): the recording's number, class, start and end. Time that the
          camera did not show, such as a gap in the recording, is cut out of these bouts.
        - `known`, (stretches, 3): the recording's number, and the start and end of each stretch of
          time that was both shown by the camera and annotated.
    """
    parts = defaultdict(list)
    for number, annotation, detected in tests:
        judged = annotation.judged(detected)
        always = as_table([annotation.seen] * len(annotation.bouts))
        parts["scores"].append(annotation.count(judged)[None])
        parts["always"].append(annotation.tallies(always)[None])
        tables = {"labels": judged, "truth": as_table(annotation.bouts), "known": annotation.marked}
        for name, table in tables.items():
            parts[name].append(np.insert(table, 0, number, axis=1))
    return {name: np.concatenate(arrays) for name, arrays in parts.items()}


def as_table(bouts: Sequence[np.ndarray]) -> np.ndarray:
    """Join each class's bouts, (bouts, 2), into one array (bouts, 3) of class, start and end."""
    return np.concatenate([np.insert(spans, 0, label, axis=1) for label, spans in enumerate(bouts)])


def tally_in_seconds(
    annotated: Sequence[np.ndarray], answered: Sequence[np.ndarray], known: np.ndarray
) -> np.ndarray:
    """Compare a detector's or a second person's bouts with the annotation, within some known time.

    Args:
        annotated, answered: the sorted bouts of each class, (bouts, 2), as start and end.
        known: (stretches, 2), the time in which the two are compared.

    Returns:
        (classes, 2, 3): the correct, annotated and answered seconds in one row, and the numbers of
        correct, annotated and answered bouts in the other.
    """
    # Stretches of known time that touch are joined, so that they cut no annotated bout in two.
    annotated = [intersection(bouts, without_seams(known)) for bouts in annotated]
    judged, tallies = judged_bouts(as_table(answered), annotated, known), []
    for label, true_bouts in enumerate(annotated):
        found = judged[judged[:, 0] == label, 1:]
        shared, total = (time_within(time, found).sum() for time in (true_bouts, known))
        correct = (matches(true_bouts, found) >= 0).sum()
        tallies.append(
            [[shared, np.diff(true_bouts).sum(), total], [correct, len(true_bouts), len(found)]]
        )
    return np.array(tallies)
