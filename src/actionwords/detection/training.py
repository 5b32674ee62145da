"""Training a detector from annotated recordings.

A detector is a classifier of a long recording's time steps, of five frames each, with a hidden
Markov model that turns its scores into the start and end times of actions.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.ndimage import distance_transform_cdt

from actionwords.classify.choice import Choice
from actionwords.classify.linear import Linear
from actionwords.classify.method import Candidate
from actionwords.detection.choice import Options, choose
from actionwords.detection.detector import Detector
from actionwords.detection.examples import Examples, Recording
from actionwords.detection.familiarity import Familiarity
from actionwords.detection.self_training import self_train
from actionwords.detection.tuning import fit_decoder, untuned_decoder
from actionwords.errors import InputError

FEWEST_STEPS = 8  # that are labelled
SCENES = 256  # examples of each inner fold's pictures that a detector keeps
#: Unlabelled time steps count as near a label within a distance between these two, in steps. The
#: distance is the greatest that keeps all labelled and near steps within `MOST_NEAR_STEPS`.
NEAR, MOST_NEAR_STEPS = (5, 45), 30_000
Batches = Iterable[tuple[np.ndarray, np.ndarray]]


def train_detector(
    recordings: Sequence[Recording],
    candidates: Sequence[Candidate],
    classes: Sequence[str],
    choice: Choice | None = None,
) -> tuple[Detector, dict[str, str]]:
    """Train a detector on every labelled time step, choosing its settings by cross-validation.

    If the labels are short, scattered pieces, it also learns from the time around them, as the
    module `self_training` explains.

    Args:
        candidates: a description of each encoding of the recordings that the detector can use, such
            as iDT features with or without mirror images.
        classes: the names of the classes.
        choice: the classifier's settings, if `choose_settings` has already chosen them.

    Returns:
        The detector, and its settings in words.
    """
    examples, options = _examples_and_options(recordings, candidates, classes)
    choice = choice or choose(examples, options)
    penalties = options.penalties(choice, spans := options.spans(choice))
    rows, labelled = _near_labels(examples), np.flatnonzero(examples.known)
    # Self-training is for short pieces, which have more unlabelled time around them than in them.
    if self_trained := 2 * len(labelled) <= len(rows) <= MOST_NEAR_STEPS:
        vectors = np.vstack([batch for _, batch in examples.vectors(spans, rows)])
        own = [(labelled, vectors[rows.searchsorted(labelled)])]
        first = _fit_classifiers(examples, own, penalties)
        scores = _held_out(examples, first[1:], own)
        (final, *inner), states = self_train(
            examples, rows, vectors, first, untuned_decoder(examples, scores), penalties
        )
        scores = _held_out(examples, inner, [(rows, vectors)])
    else:
        final, *inner = _fit_classifiers(examples, examples.vectors(spans, labelled), penalties)
        scores, states = _held_out(examples, inner, examples.vectors(spans, rows)), examples.state
    decoder, decoding, held_out_f1 = fit_decoder(examples, rows, scores, states, not self_trained)

    share = examples.truth[examples.known].mean(axis=0)
    familiarity, trivial_f1 = _familiarity(examples), 200 * share / (1 + share)
    detector = Detector(spans, final, decoder, familiarity, held_out_f1, trivial_f1)
    held_out_unit = "groups" if examples.by_group else "stretches of time"
    return detector, {
        "chosen by": f"cross-validation over {held_out_unit}",
        **options.in_words(choice),
        **({"self-training": "true"} if self_trained else {}),
        "order of classes": str(decoding.order).lower(),
        "weight of a step's evidence": f"{decoding.trust:g}",
        "bonus for rare classes": f"{decoding.rarity:g}",
    }


def choose_settings(
    recordings: Sequence[Recording], candidates: Sequence[Candidate], classes: Sequence[str]
) -> Choice:
    """Choose the classifier's settings as `train_detector` does, so that they can be used again."""
    return choose(*_examples_and_options(recordings, candidates, classes))


def _examples_and_options(
    recordings: Sequence[Recording], candidates: Sequence[Candidate], classes: Sequence[str]
) -> tuple[Examples, Options]:
    _check_labels(recordings, classes)
    examples, views = Examples(recordings), recordings[0].read_index(range(len(candidates))).vectors
    sizes = [vectors.shape[1] for vectors in views.values()]
    return examples, Options(candidates, sizes, int(examples.known.sum()))


def _fit_classifiers(examples: Examples, batches: Batches, penalties: np.ndarray) -> list[Linear]:
    """Fit a classifier to all batches of (rows, vectors), and then one without each inner fold."""
    total, training = examples.sums((rows, batch, np.ones(len(rows))) for rows, batch in batches)
    return [sums.standardise(sums.fit(penalties)) for sums in (total, *training)]


def _held_out(examples: Examples, inner: Sequence[Linear], batches: Batches) -> np.ndarray:
    """Score batches of (rows, vectors), each row by the classifier that held out the row's fold."""
    parts = []
    for rows, vectors in batches:
        parts.append(scores := np.zeros((len(rows), examples.truth.shape[1]), np.float32))
        for fold in np.unique(examples.fold[rows]):
            in_fold = examples.fold[rows] == fold
            scores[in_fold] = inner[fold].scores(vectors[in_fold])
    return np.vstack(parts)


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
    """List the rows of the labelled time steps, and of the observed steps around them.

    The hidden Markov model needs the scores of these neighbours to decide the classes of the
    labelled steps. They reach as far as `MOST_NEAR_STEPS` allows, within the limits `NEAR`.
    """
    observed = np.concatenate([recording.annotation.observed for recording in examples.recordings])
    distance = np.concatenate(
        [
            distance_transform_cdt(~known) if known.any() else np.full(len(known), NEAR[1] + 1)
            for known in np.split(examples.known, examples.starts[1:-1])
        ]
    )
    reach = np.bincount(distance[observed]).cumsum().searchsorted(MOST_NEAR_STEPS, "right") - 1
    return np.flatnonzero(observed & (distance <= np.clip(reach, *NEAR)))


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
