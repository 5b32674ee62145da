"""Saying for each class how much is labelled, how well it is found, and what to do next."""

from typing import NamedTuple


class ClassReport(NamedTuple):
    """The state of one class. All scores are F1 over frames, in percent, or None if unknown.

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
