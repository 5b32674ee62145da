"""The labelled time steps on which a detector is trained, and their cross-validation folds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from actionwords.classify.linear import RidgeSums
from actionwords.detection.annotation import Annotation
from actionwords.detection.context import Span, context_vectors
from actionwords.evaluation.inner_folds import inner_folds
from actionwords.index.stored import Index

INNER_FOLDS = 4
#: Where groups cannot be held out, the labelled time is cut into this many stretches for each fold.
STRETCHES = 2
SAMPLED_STEPS = 6000
MOST_STATES = 64  # sets of overlapping classes that are told apart, beside the single classes


class Recording(NamedTuple):
    """An annotated recording on which a detector is trained.

    Attributes:
        read_index: reads the recording's `Index` (a feature vector for each time step) in the views
            (encodings) with the given numbers. It is read on demand to save memory.
        group: the number of its subject or scene.
    """

    read_index: Callable[[Iterable[int]], Index]
    annotation: Annotation
    group: int


class Examples:
    """The time steps of all training recordings, with one row for each step of five frames.

    Only labelled steps are learned from. A state is a set of classes that are active together. An
    inner fold is a part of the training data that is held out to choose settings.

    Attributes:
        starts: (recordings + 1,), the row at which each recording begins, and the number of rows.
        truth: (rows, classes) bool, which classes are active at each step.
        known: (rows,) bool, which steps are labelled.
        states: (states, classes) bool, the sets of classes that occur together.
        state: (rows,) int, each step's state, or -1 if it is not labelled.
        fold: (rows,) int, the inner fold in which each step is held out.
        folds: the number of inner folds.
        by_group: whether those hold out whole groups of recordings (subjects or scenes), and not
            stretches of time.
        learnable: (folds, classes) bool, whether a class has examples outside each inner fold.
        sample, weights: a sorted sample of the labelled rows, with about as many of each state; and
            how many rows each of them stands for.
    """

    def __init__(self, recordings: Sequence[Recording]) -> None:
        self.recordings, annotations = (
            recordings,
            [recording.annotation for recording in recordings],
        )
        self.starts = np.cumsum([0, *(len(annotation.known) for annotation in annotations)])
        self.truth = np.concatenate([annotation.truth for annotation in annotations])
        self.known = np.concatenate([annotation.known for annotation in annotations])
        self.state = np.full(len(self.known), -1)
        self.states, self.state[self.known] = _states(self.truth[self.known])
        self.by_group, self.fold = self._inner_folds()
        self.folds = int(self.fold.max()) + 1
        self.learnable = self._learnable(self.fold)
        self.sample, self.weights = self._sample()

    def vectors(
        self, spans: Sequence[Span], rows: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Compute the classifier's input for some time steps of the training recordings.

        `rows` holds the steps' numbers in ascending order, counted through all recordings in turn.

        Each batch that is yielded holds n such numbers, (n,), and their vectors, (n, values). A
        vector concatenates one mean feature vector for each of `spans`, which are ranges of time
        steps at or around the scored step.
        """
        views = {span.view for span in spans}
        by_recording = np.split(rows, rows.searchsorted(self.starts[1:-1]))
        for recording, start, recording_rows in zip(
            self.recordings, self.starts, by_recording, strict=False
        ):
            if len(recording_rows):
                for steps, vectors in context_vectors(
                    recording.read_index(views), spans, recording_rows - start
                ):
                    yield steps + start, vectors

    def stretch_starts(self, rows: np.ndarray) -> np.ndarray:
        """Find the positions in the sorted `rows` that follow a gap or begin a recording."""
        return np.flatnonzero((np.diff(rows, prepend=-2) > 1) | np.isin(rows, self.starts))

    def sums(
        self, batches: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]]
    ) -> tuple[RidgeSums, list[RidgeSums]]:
        """Accumulate the sums from which ridge regression is fitted, over batches of time steps.

        A batch of n steps holds their row numbers, (n,), vectors, (n, values), and weights, (n,).

        Returns:
            The sums over all rows, and for each cross-validation fold the sums over the rows
            outside it.
        """
        inside: dict[int, RidgeSums] = {}
        for rows, vectors, weights in batches:
            for fold in np.unique(self.fold[rows]).tolist():
                in_fold = self.fold[rows] == fold
                sums = RidgeSums.of(vectors[in_fold], self.truth[rows[in_fold]], weights[in_fold])
                inside[fold] = inside[fold] + sums if fold in inside else sums
        first, *others = inside.values()
        total = sum(others, first)
        return total, [
            total - inside[number] if number in inside else total for number in range(self.folds)
        ]

    def _inner_folds(self) -> tuple[bool, np.ndarray]:
        """Assign each time step to a cross-validation fold.

        Whole groups (subjects or scenes) are held out, unless that gives only one fold, or lets
        fewer than half as many classes be learned in every fold as holding out stretches of time
        does. The result says whether groups are held out, and gives each step's fold, (rows,).
        """
        present = np.logical_or.reduceat(self.truth, self.starts[:-1])
        labelled = np.flatnonzero(np.logical_or.reduceat(self.known, self.starts[:-1]))
        groups = np.array([self.recordings[recording].group for recording in labelled.tolist()])
        held_out = inner_folds(present[labelled], groups, INNER_FOLDS)
        fold_of = np.zeros(len(self.recordings), int)
        for number, held in enumerate(held_out):
            fold_of[labelled[held]] = number
        by_group = fold_of.repeat(np.diff(self.starts))
        rank = (self.known.cumsum() - 1).clip(0)
        stretches = STRETCHES * INNER_FOLDS
        by_time = rank * stretches // max(self.known.sum(), stretches) % INNER_FOLDS
        testable = [self._learnable(fold).all(axis=0).mean() for fold in (by_group, by_time)]
        if len(held_out) > 1 and 2 * testable[0] >= testable[1]:
            return True, by_group
        return False, by_time

    def _learnable(self, fold: np.ndarray) -> np.ndarray:
        return np.array(
            [self.truth[fold != number].any(axis=0) for number in range(fold.max() + 1)]
        )

    def _sample(self) -> tuple[np.ndarray, np.ndarray]:
        weights = np.zeros(len(self.state))
        for state in range(len(self.states)):
            rows = np.flatnonzero(self.state == state)
            taken = rows[:: len(rows) * len(self.states) // SAMPLED_STEPS + 1]
            weights[taken] = len(rows) / max(len(taken), 1)
        return np.flatnonzero(weights), weights[weights > 0]


def _states(truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find the states (sets of classes that are active together) in labels (steps, classes).

    The result is the states, (states, classes) bool, and each time step's state number, (steps,).
    Only the `MOST_STATES` commonest sets of several classes are kept. A step with any other such
    set counts as the rarest of its classes alone.
    """
    packed = np.ascontiguousarray(np.packbits(truth, axis=1))
    keys = packed.view(f"V{packed.shape[1]}")[:, 0]  # far faster than sorting rows
    _, first, state, counts = np.unique(keys, True, True, True)
    states = truth[first]
    overlaps = np.flatnonzero(states.sum(axis=1) > 1)
    for rare in overlaps[np.argsort(-counts[overlaps], kind="stable")][MOST_STATES:]:
        rarest = np.where(states[rare], counts @ truth[first], np.inf).argmin()
        states[rare] = np.arange(truth.shape[1]) == rarest
    states, merged = np.unique(states, axis=0, return_inverse=True)
    return states, merged[state]
