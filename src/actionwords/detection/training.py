"""Training a detector from annotated recordings.

A detector is a classifier of a long recording's time steps, of five frames each, with a hidden
Markov model that turns its scores into the start and end times of actions.
"""

from collections.abc import Sequence

import numpy as np

from actionwords.classify.method import Candidate
from actionwords.detection.choice import Options, choose
from actionwords.detection.context import REACHES
from actionwords.detection.detector import Detector
from actionwords.detection.examples import Examples, Recording
from actionwords.detection.familiarity import Familiarity
from actionwords.detection.tuning import fit_decoder
from actionwords.errors import InputError

FEWEST_STEPS = 8  # that are labelled
SCENES = 256  # examples of each inner fold's pictures that a detector keeps


def train_detector(
    recordings: Sequence[Recording], candidates: Sequence[Candidate], classes: Sequence[str]
) -> tuple[Detector, dict[str, str]]:
    """Train a detector on every labelled time step, choosing its settings by cross-validation.

    Args:
        candidates: a description of each encoding of the recordings that the detector can use, such
            as iDT features with or without mirror images.
        classes: the names of the classes.

    Returns:
        The detector, and its settings in words.
    """
    _check_labels(recordings, classes)
    examples, views = Examples(recordings), recordings[0].read_index(range(len(candidates))).vectors
    sizes = [vectors.shape[1] for vectors in views.values()]
    options = Options(candidates, sizes, int(examples.known.sum()))
    choice = choose(examples, options)
    penalties = options.penalties(choice, spans := options.spans(choice))
    batches = examples.vectors(spans, np.flatnonzero(examples.known))
    total, training = examples.sums((rows, batch, np.ones(len(rows))) for rows, batch in batches)

    final, *inner = (sums.standardise(sums.fit(penalties)) for sums in (total, *training))
    scored, held_out = _near_labels(examples), np.zeros(examples.truth.shape, np.float32)
    for rows, vectors in examples.vectors(spans, np.flatnonzero(scored)):
        for fold in np.unique(examples.fold[rows]):
            in_fold = examples.fold[rows] == fold
            held_out[rows[in_fold]] = inner[fold].scores(vectors[in_fold])
    decoder, decoding, held_out_f1 = fit_decoder(examples, held_out, scored)

    share = examples.truth[examples.known].mean(axis=0)
    familiarity, trivial_f1 = _familiarity(examples), 200 * share / (1 + share)
    detector = Detector(spans, final, decoder, familiarity, held_out_f1, trivial_f1)
    held_out_unit = "groups" if examples.by_group else "stretches of time"
    return detector, {
        "chosen by": f"cross-validation over {held_out_unit}",
        **options.in_words(choice),
        "order of classes": str(decoding.order).lower(),
        "weight of a step's evidence": f"{decoding.trust:g}",
        "bonus for rare classes": f"{decoding.rarity:g}",
    }


def _check_labels(recordings: Sequence[Recording], classes: Sequence[str]) -> None:
    truth = np.concatenate(
        [recording.annotation.truth[recording.annotation.known] for recording in recordings]
    )
    if len(truth) < FEWEST_STEPS:
        raise InputError(
            "The training recordings have under two seconds of labelled time, not counting time in "
            "which frames are missing or the picture is black. Label more time, in several "
            "recordings."
        )
    if (always := truth.all(axis=0)).any():
        raise InputError(
            f"All labelled time belongs to '{classes[int(always.argmax())]}', so a detector cannot "
            "learn when it stops. Mark some time without that class too: add rows to your "
            "annotation table that have a start and an end, and an empty label."
        )
    if not truth.any():
        raise InputError(
            "Every labelled bout of the training recordings lies where frames are missing, the "
            "picture is black, or the frame rate drops far below the usual one. Label bouts in "
            "other parts of the recordings."
        )


def _near_labels(examples: Examples) -> np.ndarray:
    """Mark the time steps that lie within `max(REACHES)` steps of a labelled step.

    The hidden Markov model needs the scores of these neighbours to decide the classes of the
    labelled steps. Steps with missing frames or a black picture are not marked. The result has a
    bool for each step of all training recordings in turn.
    """
    observed = np.concatenate([recording.annotation.observed for recording in examples.recordings])
    labelled, rows, reach = np.flatnonzero(examples.known), np.arange(len(observed)), max(REACHES)
    return observed & (labelled.searchsorted(rows + reach) > labelled.searchsorted(rows - reach))


def _familiarity(examples: Examples) -> Familiarity:
    """Fit the check that flags pictures which are unlike any in the training recordings.

    Its example pictures come from evenly spaced labelled time steps of each cross-validation fold.
    """
    kept = np.zeros(len(examples.known), bool)
    for fold in range(examples.folds):
        rows = np.flatnonzero(examples.known & (examples.fold == fold))
        kept[rows[:: len(rows) // SCENES + 1]] = True
    by_recording = zip(examples.recordings, np.split(kept, examples.starts[1:-1]), strict=True)
    scenes = np.vstack(
        [recording.read_index([]).scenes[kept_steps] for recording, kept_steps in by_recording]
    )
    return Familiarity.fit(
        [scenes[examples.fold[kept] == number] for number in range(examples.folds)]
    )
