"""Training a detector from annotated recordings."""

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
    """Train a detector on every labelled step, with settings that are chosen in inner folds.

    Args:
        candidates: what each view of the recordings' indexes is.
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
    total, training = examples.sums((rows, x, np.ones(len(rows))) for rows, x in batches)

    final, *inner = (sums.standardise(sums.fit(penalties)) for sums in (total, *training))
    scored, held_out = _near_labels(examples), np.zeros(examples.truth.shape, np.float32)
    for rows, vectors in examples.vectors(spans, np.flatnonzero(scored)):
        for fold in np.unique(examples.fold[rows]):
            own = examples.fold[rows] == fold
            held_out[rows[own]] = inner[fold].scores(vectors[own])
    decoder, decoding, f1 = fit_decoder(examples, held_out, scored)

    share = examples.truth[examples.known].mean(axis=0)
    familiarity, trivial_f1 = _familiarity(examples), 200 * share / (1 + share)
    detector = Detector(spans, final, decoder, familiarity, f1, trivial_f1)
    held = "groups" if examples.by_group else "stretches of time"
    return detector, {
        "chosen by": f"cross-validation over {held}",
        **options.in_words(choice),
        "order of classes": str(decoding.order).lower(),
        "weight of a step's evidence": f"{decoding.trust:g}",
        "bonus for rare classes": f"{decoding.rarity:g}",
    }


def _check_labels(recordings: Sequence[Recording], classes: Sequence[str]) -> None:
    truth = np.concatenate([r.annotation.truth[r.annotation.known] for r in recordings])
    if len(truth) < FEWEST_STEPS:
        raise InputError(
            "The recordings that train a detector have under two seconds of labelled time in which "
            "the picture can be seen. Label more time, in several recordings."
        )
    if (always := truth.all(axis=0)).any():
        raise InputError(
            f"All labelled time belongs to '{classes[int(always.argmax())]}', so a detector cannot "
            "learn when it stops. Mark some background too: rows with times and no label."
        )
    if not truth.any():
        raise InputError(
            "Every bout of the recordings that train a detector lies in a gap, in a black picture "
            "or in a stretch with too few frames. Label bouts that can be seen."
        )


def _near_labels(examples: Examples) -> np.ndarray:
    """Find the observed steps, (rows,) bool, near enough to a label to affect how it is decoded."""
    observed = np.concatenate([r.annotation.observed for r in examples.recordings])
    labelled, rows, reach = np.flatnonzero(examples.known), np.arange(len(observed)), max(REACHES)
    return observed & (labelled.searchsorted(rows + reach) > labelled.searchsorted(rows - reach))


def _familiarity(examples: Examples) -> Familiarity:
    """Keep evenly spaced pictures of each inner fold's labelled time."""
    kept = np.zeros(len(examples.known), bool)
    for fold in range(examples.folds):
        rows = np.flatnonzero(examples.known & (examples.fold == fold))
        kept[rows[:: len(rows) // SCENES + 1]] = True
    by_recording = zip(examples.recordings, np.split(kept, examples.starts[1:-1]), strict=True)
    scenes = np.vstack([recording.read_index([]).scenes[own] for recording, own in by_recording])
    return Familiarity.fit([scenes[examples.fold[kept] == f] for f in range(examples.folds)])
