"""Learning also from the unlabelled time around short labelled pieces (self-training).

A labelled piece usually lies within a longer bout, so it says much about the seconds around it. The
decoder fills in those seconds, while it is held to the user's labels wherever there are any. The
classifier is then fitted again, on the labelled and the filled-in time steps together.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from actionwords.classify.linear import Linear
from actionwords.detection.examples import Examples
from actionwords.detection.sequence import SequenceDecoder

#: All filled-in steps together weigh at most this many times as much as the labelled steps.
FILLED_WEIGHT = 4


def self_train(
    examples: Examples,
    rows: np.ndarray,
    vectors: np.ndarray,
    classifiers: Sequence[Linear],
    decoder: SequenceDecoder,
    penalties: np.ndarray,
) -> tuple[list[Linear], np.ndarray]:
    """Fill in the labels of unlabelled time steps, and fit the classifiers again.

    Each cross-validation fold's classifier fills in its own labels, without seeing those of the
    fold. So its scores on that fold remain a test.

    Args:
        rows: (n,), the sorted rows of `examples` to learn from, which include all labelled rows.
        vectors: (n, values), the classifier's input at those rows.
        classifiers: the classifier of all labelled steps, and then one without each inner fold.
        penalties: (values,), the ridge penalties with which those were fitted.

    Returns:
        The new classifiers, in the same order; and the state (set of active classes) that the first
        of the old ones gave each row of `examples`, which is -1 outside `rows`.
    """
    known, fold, starts = examples.known[rows], examples.fold[rows], examples.stretch_starts(rows)
    weights = np.where(known, 1, min(FILLED_WEIGHT * known.sum() / (~known).sum(), 1))
    # The products of the vectors do not depend on the labels, so all folds share that work.
    total, training = examples.sums([(rows, vectors, weights)])
    refitted, states = [], np.full(len(examples.known), -1)
    for held_out, (classifier, sums) in enumerate(
        zip(classifiers, [total, *training], strict=True), start=-1
    ):
        used = fold != held_out
        given = np.where(used, examples.state[rows], -1)
        path = decoder.path(classifier.scores(vectors), starts, given)
        targets = (examples.states[path] * (weights * used)[:, None]).astype(np.float32)
        products = (targets.T @ vectors).T.astype(float)
        sums = replace(sums, y=targets.sum(axis=0, dtype=float), xy=products)
        refitted.append(sums.standardise(sums.fit(penalties * known.sum() / total.count)))
        if held_out < 0:
            states[rows] = path
    return refitted, states
