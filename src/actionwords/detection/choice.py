"""Choosing a detector's settings by cross-validation within the training recordings.

The settings are the weight of each feature extractor, whether to use where in the picture the
features lie, whether to add mirror images, how much time before and after a moment the classifier
sees, and the ridge penalty.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from sklearn.metrics import average_precision_score

from actionwords.classify.choice import Choice
from actionwords.classify.linear import RidgeSums
from actionwords.classify.method import Candidate
from actionwords.classify.search import improve, source_weights
from actionwords.detection.context import REACHES, Span, spans_of
from actionwords.detection.examples import Examples
from actionwords.features.pieces import STEP

#: Ridge penalties on the sum of the steps' squared errors, so that they matter less as the labels
#: grow. The first is the default.
PENALTIES = (5, 1.5, 15, 50)
#: Beyond this many steps the penalty grows with them, and so stays above the rounding errors.
MOST_STEPS = 100_000
#: Settings are compared on this share of each span's values, which is several times as fast.
COMPARED_SHARE = 0.5
#: Position, mirroring and longer context may not carry over to new recordings, and small gains may
#: be chance. So a setting leaves its default only if that raises the held-out mAP by this much.
MARGIN = 0.005


class Options:
    """The encodings of the recordings that a detector can use.

    Each encoding, such as iDT features with or without mirror images, is called a view. A `Choice`,
    which is one combination of the detector's settings, selects among the views.

    Args:
        candidates: each view's feature extractor, and whether it includes mirror images, or where
            in the picture the features lie.
        sizes: the number of values of each view.
        steps: the number of labelled time steps.
    """

    def __init__(self, candidates: Sequence[Candidate], sizes: Sequence[int], steps: int) -> None:
        self.candidates, self._sizes, self._steps = candidates, sizes, min(steps, MOST_STEPS)
        self.default = Choice.default(candidates, PENALTIES[0])

    def spans(self, choice: Choice, share: float = 1) -> list[Span]:
        """List the spans that make up the classifier's input under the settings `choice`.

        A span is a range of time steps, at or around the scored step, whose feature vectors are
        averaged. Each feature extractor with a weight above zero gets its own spans. A span keeps
        only the first principal components of the vectors, as many as `context.REACHES` gives for
        its length in time steps. `share` multiplies that number.
        """
        used = np.flatnonzero(choice.shares(self.candidates)).tolist()
        sizes = {view: self._sizes[view] for view in used}
        return spans_of(sizes, choice.reach, share)

    def penalties(self, choice: Choice, spans: Sequence[Span]) -> np.ndarray:
        """Compute the ridge penalty of each value in the classifier's input, (values,).

        `spans` lists the parts of that input, each the mean feature vector over a range of time
        steps. `choice` holds the detector's settings, which include a weight w for each feature
        extractor. The penalty of an extractor's values is divided by w, which has the same effect
        as multiplying their dot products by w. A value that the settings do not use gets an
        infinite penalty.
        """
        shares = choice.shares(self.candidates)
        weights = [shares[span.view] * (span.reach <= choice.reach) for span in spans]
        penalties = [choice.penalty / weight if weight else np.inf for weight in weights]
        return np.repeat(penalties, [span.size for span in spans]) / self._steps

    def in_words(self, choice: Choice) -> dict[str, str]:
        """Describe a detector's chosen settings for the report, as text by the setting's name."""
        context = {"frames of context on each side": str(STEP * choice.reach)}
        return choice.in_words(self.candidates) | context


def choose(examples: Examples, options: Options) -> Choice:
    """Find the detector settings that best predict the labels of held-out time steps.

    Settings are judged by mean average precision, which stops rising once the classes are told
    apart. Squared error would keep rewarding a longer temporal context, with which a detector
    learns the order and timing of the actions in its training recordings, and new recordings may
    not share those. Only the weights of the feature extractors, which carry no such risk, are
    judged by squared error, since it varies more smoothly.
    """
    truth, fold = examples.truth[examples.sample], examples.fold[examples.sample]
    weights = examples.weights[:, None] * examples.learnable[fold]
    share = (weights * truth).sum(axis=0) / weights.sum(axis=0).clip(1e-9)
    variance = (weights * (truth - share) ** 2).sum(axis=0)
    if not (tested := variance > 0).any():
        return options.default

    @lru_cache(2)
    def described(mirror: bool, position: bool) -> tuple[list[Span], np.ndarray, list[RidgeSums]]:
        widest = replace(options.default, mirror=mirror, position=position, reach=max(REACHES))
        spans = options.spans(widest, COMPARED_SHARE)
        vectors = np.vstack([batch for _, batch in examples.vectors(spans, examples.sample)])
        return spans, vectors, examples.sums([(examples.sample, vectors, examples.weights)])[1]

    @cache
    def held_out(choice: Choice) -> np.ndarray:
        spans, vectors, training = described(choice.mirror, choice.position)
        scores, penalties = np.zeros(truth.shape), options.penalties(choice, spans)
        for number, sums in enumerate(training):
            scores[fold == number] = sums.fit(penalties).scores(vectors[fold == number])
        return scores

    def imprecision(choice: Choice) -> float:
        by_class = zip(
            *(part.T[tested] for part in (truth, held_out(choice), weights)), strict=True
        )
        return 1 - float(
            np.mean(
                [
                    average_precision_score(labels, class_scores, sample_weight=step_weights)
                    for labels, class_scores, step_weights in by_class
                ]
            )
        )

    def unexplained(choice: Choice) -> float:
        errors = (weights * (held_out(choice) - truth) ** 2).sum(axis=0)
        return float(np.mean(errors[tested] / variance[tested]))

    # A span that is as long as the recordings would mostly tell how far a step is from their ends.
    longest = (
        np.median(
            np.diff(examples.starts)[examples.starts.searchsorted(examples.sample, "right") - 1]
        )
        / 2
    )
    best = options.default
    reaches = (replace(best, reach=reach) for reach in REACHES if reach <= longest)
    best = improve(best, reaches, imprecision, MARGIN)
    views = [replace(best, mirror=True)] * any(view.mirrored for view in options.candidates)
    views += [replace(best, position=True)] * any(view.position for view in options.candidates)
    best = improve(best, views, imprecision, MARGIN)
    weighted = source_weights(best.weights, lambda tried: unexplained(replace(best, weights=tried)))
    best = replace(best, weights=weighted)
    return improve(
        best, (replace(best, penalty=penalty) for penalty in PENALTIES), imprecision, MARGIN
    )
