"""Flagging the stretches of a recording whose picture looks unlike anything in training."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from actionwords.index.stored import Index
from actionwords.support.stretches import runs

#: A picture is unfamiliar if it is this many times as far from the examples as nearly all held-out
#: training pictures are.
MARGIN, NEARLY_ALL = 1.5, 0.99
#: Smaller distances are never flagged, however alike the training pictures are.
LEAST_LIMIT = 1.0
SHORTEST = 5  # steps of a flagged stretch
BATCH = 4096


@dataclass(frozen=True)
class Familiarity:
    """Example pictures from training, and how far from them a picture may lie and be familiar.

    Attributes:
        examples: (examples, values), a coarse summary of each picture (the `layout` descriptor of
            `Scene`).
        limit: a scalar, the greatest distance from a familiar picture to its nearest example.
    """

    examples: np.ndarray
    limit: np.ndarray

    @classmethod
    def fit(cls, folds: Sequence[np.ndarray]) -> Self:
        """Keep example pictures, and set the distance beyond which a picture is unfamiliar.

        `folds` holds the pictures' descriptors, (pictures, values), for each cross-validation fold.
        The limit follows from how far each fold's pictures lie from those of the other folds.
        """
        limits = [
            np.quantile(
                _distances(held, np.vstack([*folds[:fold], *folds[fold + 1 :]])), NEARLY_ALL
            )
            for fold, held in enumerate(folds)
        ]
        return cls(np.vstack(folds), np.array(max(MARGIN * float(max(limits)), LEAST_LIMIT)))

    def unfamiliar(self, index: Index) -> np.ndarray:
        """Mark the time steps whose picture is unlike any in training, (steps,) bool.

        Only runs of at least `SHORTEST` such steps are marked. A step with missing frames or a
        black picture is never marked.
        """
        far = (_distances(index.scenes, self.examples) > self.limit) & index.observed
        flagged = np.zeros(len(far), bool)
        for start, end in runs(far, SHORTEST):
            flagged[start:end] = True
        return flagged


def _distances(scenes: np.ndarray, examples: np.ndarray) -> np.ndarray:
    """Measure how far each of some video frames is from the most similar training frame.

    Both arguments hold a row of coarse colour and texture values for each frame. The result has one
    Euclidean distance for each row of `scenes`.
    """
    examples = examples.astype(np.float32)
    lengths, nearest = np.square(examples).sum(axis=1), []
    for start in range(0, len(scenes), BATCH):
        batch = scenes[start : start + BATCH].astype(np.float32)
        nearest.append(
            (lengths - 2 * batch @ examples.T).min(axis=1) + np.square(batch).sum(axis=1)
        )
    return np.sqrt(np.concatenate(nearest).clip(0))
