"""Choosing the short pieces whose labels will teach the model most.

Every indexed recording is cut into tiles of about a second. A tile is worth labelling if the model
is in doubt about it, and if it is unlike every tile that has been labelled. Doubt alone would ask
about the same kind of moment again and again. Some pieces look for rare classes instead.
docs/what-to-label.md compares this strategy with others.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from actionwords.detection.bouts import time_within
from actionwords.detection.context import Span as ContextSpan
from actionwords.detection.context import context_vectors, spans_of
from actionwords.index.stored import Index
from actionwords.labelling.model import Model
from actionwords.labelling.pieces import PIECE_SECONDS, TOUCHING, Span, spans_by_footage
from actionwords.labelling.records import BLIND, Label, Piece
from actionwords.search.videos import Footage
from actionwords.support.stretches import runs

#: After each refit the model scores at most this many tiles, which are drawn at random. At most
#: this many labelled tiles are compared with those.
MOST_SCORED, MOST_COMPARED = 6000, 2000
#: A tile is described by the context of this many time steps on each side, with this share of the
#: values that a detector would use.
DESCRIBED_REACH, DESCRIBED_SHARE = 45, 1 / 6
#: While a class has fewer examples than this, the given share of the pieces look for it, as long as
#: a tile has at least the given score for it. Its examples score 1 on average, and all else 0.
ENOUGH_EXAMPLES, RARE_SHARE, PROMISING_SCORE = 20, 0.25, 0.3
#: A tile within this many seconds of a class's example probably shows the same bout again.
SAME_BOUT_SECONDS = 3
AT_RANDOM = "It was drawn at random."


class Tiles(NamedTuple):
    """The pieces into which the observed time of one recording is cut.

    Attributes:
        steps: (tiles, 2), each tile's first time step, and the step after its last.
        times: (tiles, 2), the same in seconds.
        descriptions: (tiles, values), vectors of unit length that are alike for similar tiles.
    """

    steps: np.ndarray
    times: np.ndarray
    descriptions: np.ndarray

    @classmethod
    def of(cls, index: Index) -> Self:
        """Cut a recording into tiles, and describe each by the index's last view (encoding)."""
        length = max(round(PIECE_SECONDS / np.median(np.diff(index.edges))), 1)
        firsts = [np.arange(a, b - length + 1, length) for a, b in runs(index.observed)]
        steps = np.concatenate([np.empty(0, int), *firsts])[:, None] + (0, length)
        view, before = max(index.vectors), (length - 1) // 2
        sizes = {view: index.vectors[view].shape[1]}
        own, *around = spans_of(sizes, DESCRIBED_REACH, DESCRIBED_SHARE)
        spans = [ContextSpan(view, -before, length - 1 - before, own.size), *around]
        vectors = _vectors(index, spans, steps[:, 0] + before)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
        return cls(steps, index.edges[steps], vectors)


class Queue:
    """The tiles of all indexed recordings, with one model's opinion of them.

    Args:
        model: the latest model, if there is one.
        labels: the labels so far. The model spends no time on the tiles that they cover.
        earlier: a queue whose tiles are used again for the indexes that have not changed.

    Attributes:
        recordings: the index of each recording that the queue knows.
    """

    def __init__(
        self,
        indexes: Mapping[Footage, Index],
        model: Model | None = None,
        labels: Iterable[Label] = (),
        rng: np.random.Generator | None = None,
        earlier: "Queue | None" = None,
    ) -> None:
        self.recordings, self._classes = indexes, model.classes if model else ()
        self._tiles: dict[Footage, Tiles] = {
            footage: earlier._tiles[footage]
            if earlier and earlier.recordings.get(footage) is index
            else Tiles.of(index)
            for footage, index in indexes.items()
        }
        self._starts = np.cumsum([0, *(len(tiles.steps) for tiles in self._tiles.values())])
        free = np.flatnonzero(~self._overlapping(spans_by_footage(labels)))
        self._scored = np.sort(np.random.default_rng(rng).permutation(free)[:MOST_SCORED])
        self._doubt = np.ones(len(self._scored))
        self._scores = np.zeros((len(self._scored), len(self._classes)))
        if model and len(self._scored):
            self._doubt, self._scores = self._opinions(model)

    def propose(
        self,
        labels: Sequence[Label],
        excluded: Iterable[Piece | Span],
        count: int,
        rng: np.random.Generator,
    ) -> list[Piece]:
        """Choose up to `count` pieces, the best first, and leave their guesses to the caller.

        Args:
            excluded: further spans to avoid, such as pieces that were skipped or are on screen.
        """
        taken = self._overlapping(spans_by_footage([*labels, *excluded]))
        if not (free := ~taken[self._scored]).any():
            return []
        descriptions = self._descriptions(self._scored)
        compared = np.flatnonzero(taken)[:: taken.sum() // MOST_COMPARED + 1]
        likeness = (descriptions @ self._descriptions(compared).T).max(axis=1, initial=-1)
        sought = self._sought_classes(labels)
        pieces: list[Piece] = []
        while len(pieces) < count and free.any():
            worth, reason = self._worth(1.001 - likeness, free, sought, rng)
            best = int(np.where(free, worth, -np.inf).argmax())
            footage, start, end = self._span(self._scored[best])
            pieces.append(Piece(footage, start, end, None, reason))
            free[best], likeness = False, np.maximum(likeness, descriptions @ descriptions[best])
        return pieces

    def _worth(
        self,
        novelty: np.ndarray,
        free: np.ndarray,
        sought: Mapping[str, np.ndarray],
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, str]:
        """Rate each scored tile for the next piece, and say why the best one is asked about.

        Args:
            novelty: (tiles,), how unlike each tile is to the most similar labelled tile, 0 to 2.
            free: (tiles,) bool, which tiles may still be asked about.
            sought: the promising tiles of each rare class, as `_sought_classes` returns them.
        """
        if np.ptp(novelty) == 0:
            return rng.random(len(novelty)), AT_RANDOM
        if not self._classes:
            return novelty, "It is unlike anything that you have labelled."
        names = [name for name, promise in sought.items() if promise[free].any()]
        if names and rng.random() < RARE_SHARE:
            name = names[rng.integers(len(names))]
            return sought[name] * novelty, f"It may show {name}, which has few examples so far."
        return self._doubt * novelty, "The model is in doubt, and you have labelled little like it."

    def _sought_classes(self, labels: Sequence[Label]) -> dict[str, np.ndarray]:
        """Give each class with few examples its scores of the scored tiles, or 0 if unpromising."""
        sought = {}
        for name, scores in zip(self._classes, self._scores.T, strict=True):
            spans = spans_by_footage(
                label for label in labels if label.name == name and label.origin != BLIND
            )
            if sum(map(len, spans.values())) < ENOUGH_EXAMPLES:
                near = spans_by_footage(
                    (footage, start - SAME_BOUT_SECONDS, end + SAME_BOUT_SECONDS)
                    for footage, rows in spans.items()
                    for start, end in rows.tolist()
                )
                elsewhere = ~self._overlapping(near)[self._scored]
                sought[name] = scores * (scores >= PROMISING_SCORE) * elsewhere
        return sought

    def _opinions(self, model: Model) -> tuple[np.ndarray, np.ndarray]:
        """Measure the model's doubt about each scored tile, (tiles,), and its class scores.

        The doubt at a time step is one minus the gap between the probabilities of the two likeliest
        states (sets of active classes). Two steps of each tile stand for all of them.
        """
        detector, parts = model.detector, []
        for footage, numbers in self._by_recording(self._scored).items():
            bounds = self._tiles[footage].steps[numbers]
            steps = (bounds[:, :1] + np.diff(bounds) * (1, 3) // 4).ravel()
            batches = context_vectors(self.recordings[footage], detector.spans, steps)
            parts += [detector.classifier.scores(vectors) for _, vectors in batches]
        scores = np.vstack(parts)
        ranked = np.sort(np.exp(detector.decoder.log_probabilities(scores)), axis=1)
        doubt = 1 - ranked[:, -1] + ranked[:, -2]
        return doubt.reshape(-1, 2).mean(axis=1), scores.reshape(len(doubt) // 2, 2, -1).mean(
            axis=1
        )

    def _overlapping(self, spans: Mapping[Footage, np.ndarray]) -> np.ndarray:
        """Mark the tiles of all recordings in turn that overlap any of the spans, (tiles,) bool."""
        marked = np.zeros(self._starts[-1], bool)
        for (footage, tiles), start in zip(self._tiles.items(), self._starts, strict=False):
            if footage in spans:
                overlaps = time_within(spans[footage], tiles.times) > TOUCHING
                marked[start : start + len(overlaps)] = overlaps
        return marked

    def _by_recording(self, numbers: np.ndarray) -> dict[Footage, np.ndarray]:
        """Turn sorted numbers of tiles, counted through all recordings, into each one's own."""
        parts = np.split(numbers, numbers.searchsorted(self._starts[1:-1]))
        return {
            footage: part - start
            for footage, part, start in zip(self._tiles, parts, self._starts, strict=False)
        }

    def _descriptions(self, numbers: np.ndarray) -> np.ndarray:
        parts = self._by_recording(numbers).items()
        return np.vstack([self._tiles[footage].descriptions[own] for footage, own in parts])

    def _span(self, number: int) -> Span:
        recording = self._starts.searchsorted(number, "right") - 1
        footage = list(self._tiles)[recording]
        start, end = self._tiles[footage].times[number - self._starts[recording]].tolist()
        return footage, start, end


def _vectors(index: Index, spans: Sequence[ContextSpan], steps: np.ndarray) -> np.ndarray:
    """Stack the context vectors of some time steps, (steps, values), of which there may be none."""
    empty = np.empty((0, sum(span.size for span in spans)), np.float32)
    return np.vstack([empty, *(batch for _, batch in context_vectors(index, spans, steps))])
