"""Saying for each class how much is labelled, how well it is found, and what to do next."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from actionwords.detection.bouts import intersection, time_within
from actionwords.evaluation.bootstrap import wilson
from actionwords.labelling.model import Model
from actionwords.labelling.pieces import NO_SPANS, TOUCHING, spans_by_footage, total_seconds
from actionwords.labelling.queue import ENOUGH_EXAMPLES
from actionwords.labelling.records import ACCEPTED, BLIND, Label
from actionwords.search.videos import Footage
from actionwords.support.stretches import runs
from actionwords.support.wording import counted, first_few

FEWEST_SCORED = 5  # examples of a class; a score from fewer would be mostly chance
FEWEST_RECORDINGS = 3  # in which a class should be labelled
#: The advice calls a class well found from this F1, and wants a blind check with this many pieces
#: of each class. These are rules of thumb, and no estimate depends on them.
GOOD_F1, ENOUGH_BLIND = 70, 20


class ClassReport(NamedTuple):
    """The state of one class. All scores are F1 over time, in percent, or None if unknown.

    Attributes:
        seconds, examples, recordings: the class's labelled time, the number of separate stretches
            that it lies in, and the number of recordings that have any.
        accepted_seconds: how much of that time is the model's own guess, accepted as it was.
        rough_f1: from cross-validation on the labels that the model learns from. It is not a fair
            test: the model chose those pieces, and many of their labels are its own guesses.
        blind_f1: on the pieces of the blind check, from which the model does not learn.
        blind_interval: a 95% confidence interval of `blind_f1`.
        blind_examples: the number of pieces of the blind check that show the class.
        advice: one or two sentences on what to do next for this class.
    """

    name: str
    seconds: float
    examples: int
    recordings: int
    accepted_seconds: float
    rough_f1: float | None
    blind_f1: float | None
    blind_interval: tuple[float, float] | None
    blind_examples: int
    advice: str


class Report(NamedTuple):
    """The state of the labels and of the model.

    Attributes:
        reviewed_seconds: all reviewed time, with background and the blind check.
        blind_seconds, blind_pieces: the size of the blind check.
        advice: one or two sentences on what to do next.
    """

    classes: list[ClassReport]
    reviewed_seconds: float
    blind_seconds: float
    blind_pieces: int
    advice: str


def make_report(labels: Sequence[Label], model: Model | None, recordings: int) -> Report:
    """Count the labels, test the model on the blind check, and advise on what to do next.

    Args:
        recordings: the number of all recordings, with or without labels.
    """
    blind, names = _blind_pieces(labels), sorted({label.name for label in labels} - {""})
    tallies = _blind_tallies(labels, blind, names, model) if model else {}
    reports = []
    for name in names:
        own = [label for label in labels if label.name == name]
        spans = spans_by_footage(own)
        taught = spans_by_footage(label for label in own if label.origin != BLIND)
        accepted = spans_by_footage(label for label in own if label.origin == ACCEPTED)
        taught_examples, rough_f1 = sum(map(len, taught.values())), None
        if model and name in model.classes and taught_examples >= FEWEST_SCORED:
            rough_f1 = float(model.detector.held_out_f1[model.classes.index(name)])
        tally = tallies.get(name, np.empty((0, 3)))
        shown = int((tally[:, 1] > TOUCHING).sum())
        blind_f1, interval = f1_with_interval(tally) if shown >= FEWEST_SCORED else (None, None)
        amounts = total_seconds(spans), sum(map(len, spans.values())), len(spans)
        report = ClassReport(
            name, *amounts, total_seconds(accepted), rough_f1, blind_f1, interval, shown, advice=""
        )
        advice = _class_advice(report, taught_examples, len(taught), recordings)
        reports.append((report._replace(advice=advice), taught_examples))
    classes = [report for report, _ in reports]
    scarce = [report.name for report, examples in reports if examples < ENOUGH_EXAMPLES]
    pieces, reviewed = sum(map(len, blind.values())), total_seconds(spans_by_footage(labels))
    return Report(classes, reviewed, total_seconds(blind), pieces, _advice(classes, scarce, pieces))


def f1_with_interval(tallies: np.ndarray) -> tuple[float, tuple[float, float]]:
    """Compute a class's F1 over some pieces, and its 95% confidence interval, in percent.

    F1 equals 2 J / (1 + J), where J is the share of the annotated or detected time that is both.
    J is a success rate, and gets Wilson's interval. Each piece with any such time counts as one
    trial, since the moments of one piece are not independent.

    Args:
        tallies: (pieces, 3), each piece's correct, annotated and detected seconds.
    """
    either = tallies[:, 1] + tallies[:, 2] - tallies[:, 0]
    share = 100 * tallies[:, 0].sum() / either.sum()
    trials = either.sum() ** 2 / np.square(either).sum()  # fewer, if some pieces outweigh others
    f1, low, high = (float(200 * j / (100 + j)) for j in (share, *wilson(share, trials)))
    return f1, (max(low, 0), min(high, 100))


def _blind_pieces(labels: Sequence[Label]) -> dict[Footage, np.ndarray]:
    """List the pieces of the blind check, except those of which the model has learned a part."""
    taught = spans_by_footage(label for label in labels if label.origin != BLIND)
    blind = spans_by_footage(label for label in labels if label.origin == BLIND)
    return {
        footage: pieces[time_within(taught.get(footage, NO_SPANS), pieces) <= TOUCHING]
        for footage, pieces in blind.items()
    }


def _blind_tallies(
    labels: Sequence[Label], blind: Mapping[Footage, np.ndarray], names: Sequence[str], model: Model
) -> dict[str, np.ndarray]:
    """Measure each class's correct, annotated and detected seconds in each blind piece, (n, 3)."""
    truth = {n: spans_by_footage(label for label in labels if label.name == n) for n in names}
    tallies: dict[str, list[list[float]]] = {name: [] for name in names}
    for footage in filter(model.indexes.__contains__, blind):
        index = model.indexes[footage]
        pieces = intersection(blind[footage], index.edges[runs(index.observed)])
        guesses = [bout for piece in pieces.tolist() for bout in model.guess(footage, *piece)]
        for name in names:
            annotated = truth[name].get(footage, NO_SPANS)
            detected = np.reshape([bout[1:3] for bout in guesses if bout.name == name], (-1, 2))
            kinds = intersection(annotated, detected), annotated, detected
            tallies[name] += np.transpose([time_within(kind, pieces) for kind in kinds]).tolist()
    return {name: np.reshape(rows, (-1, 3)) for name, rows in tallies.items()}


def _class_advice(report: ClassReport, examples: int, labelled_in: int, recordings: int) -> str:
    """Say what to do next for a class, given the examples and recordings that the model learns."""
    if examples < ENOUGH_EXAMPLES:
        return (
            f"The model has {counted(examples, 'example')} to learn from, and needs about "
            f"{ENOUGH_EXAMPLES}. Go on with the queue, or search for more like one of them."
        )
    if labelled_in < min(FEWEST_RECORDINGS, recordings):
        return (
            f"It is labelled in only {counted(labelled_in, 'recording')}. Label it in others too."
        )
    if report.blind_interval and report.blind_interval[1] < GOOD_F1:
        return (
            "The blind check shows that it is often missed or confused. Label more, or merge it "
            "with a class that looks the same."
        )
    if report.blind_interval and report.blind_interval[0] >= GOOD_F1:
        return "The blind check shows that it is found well in these recordings."
    if report.blind_examples < ENOUGH_BLIND:
        return (
            f"The blind check has {counted(report.blind_examples, 'piece')} of it. About "
            f"{ENOUGH_BLIND} are needed to tell how well it is found."
        )
    return "It is found in part. More labels may help, and a longer blind check narrows the range."


def _advice(classes: Sequence[ClassReport], scarce: Sequence[str], blind_pieces: int) -> str:
    """Say what to do next on the whole. `scarce` names the classes with too few examples."""
    if not classes:
        return "Mark one example of each class. The key C adds a class."
    if scarce:
        return f"Go on with the queue. More examples are needed of {first_few(scarce, 3)}."
    if not blind_pieces:
        return "Do a blind check, to learn how well the classes are really found."
    if all(report.blind_interval and report.blind_interval[0] >= GOOD_F1 for report in classes):
        return "Every class is found well. Train the model, to test it on held-out recordings too."
    return "Follow the advice for each class, or train the model if the scores are good enough."
