"""Fitting the hidden Markov model that turns class scores into active classes over time.

That model, a `SequenceDecoder`, is fitted to cross-validated scores: each time step of the training
recordings is scored by a classifier that was not trained on it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from actionwords.classify.search import improve
from actionwords.detection.bouts import tally
from actionwords.detection.examples import Examples
from actionwords.detection.sequence import SequenceDecoder
from actionwords.evaluation.metrics import class_f1
from actionwords.support.stretches import runs

#: Without held-out examples, a class's logit is this slope times its score's excess over one half.
USUAL_SLOPE = 8.0
SLOPES = (0.1, 40.0)
#: How many steps' worth of evidence pull the calibration towards that default.
CAUTION = 0.5
TRUSTS = (0.5, 0.25, 1, 0.1, 2, 0.03)  # the first is the default
RARITIES = (0.5, 0.75, 1)
#: A setting leaves its default only if that raises the mean F1 by this much, since small gains may
#: be chance.
MARGIN = 0.01


@dataclass(frozen=True)
class Decoding:
    """The settings of the hidden Markov model that turns class scores into active classes.

    A state is a set of classes that are active together. `trust` multiplies the states'
    log-probabilities; a lower value makes states last longer.

    Attributes:
        order: whether the decoder knows which state tends to follow which, or only how long each
            state lasts.
        rarity: each state's log-probability is raised by this times minus the log of its frequency.
    """

    trust: float = TRUSTS[0]
    order: bool = False
    rarity: float = 0


def fit_decoder(
    examples: Examples, rows: np.ndarray, scores: np.ndarray, states: np.ndarray, bonus: bool
) -> tuple[SequenceDecoder, Decoding, np.ndarray]:
    """Fit the hidden Markov model that turns class scores into active classes over time.

    The held-out scores are calibrated first. The settings are then chosen by the F1 score over time
    steps and over bouts (stretches of time in which a class is active).

    Args:
        examples: the time steps of all training recordings, one in each row, with their labels.
        rows: (n,), the sorted rows that have scores, which include all labelled rows.
        scores: (n, classes), those steps' scores from a classifier that was not trained on them.
        states: the state (set of active classes) of every row of `examples`, or -1 if it is not
            known. How often states occur and follow each other is counted in these.
        bonus: whether rare states may get a bonus. Pieces that were picked for labelling show rare
            classes too often, so the calibration on such pieces favours them already.

    Returns:
        The decoder, its settings, and each class's held-out F1 over steps in percent, (classes,).
    """
    decoder, default = _decoders(examples, scores[rows.searchsorted(examples.sample)], states)
    starts = examples.stretch_starts(rows)

    def separated(array: np.ndarray) -> np.ndarray:
        """Put an empty step between stretches, so that no bout runs from one into the next."""
        return np.insert(array, np.r_[starts[1:], len(rows)], 0, axis=0)

    truth, known = separated(examples.truth[rows]), separated(examples.known[rows])
    unlabelled = separated(~examples.known[rows])

    @cache
    def tallies(settings: Decoding) -> np.ndarray:
        active = examples.states[decoder(settings).path(scores, starts)]
        return _tallies(separated(active), truth, known, unlabelled)

    def loss(settings: Decoding) -> float:
        by_step, by_bout = tallies(settings).transpose(1, 0, 2)
        # Pooling the classes counts the time that a rare class takes from the common ones.
        tables = by_step, by_bout, by_step.sum(axis=0, keepdims=True)
        f1s = (class_f1(table[None]) / 100 for table in tables)
        return -float(np.mean([np.nanmean(f1) for f1 in f1s if np.isfinite(f1).any()]))

    best = improve(default, (replace(default, trust=trust) for trust in TRUSTS), loss, MARGIN)
    if bonus:
        best = improve(best, (replace(best, rarity=rarity) for rarity in RARITIES), loss, MARGIN)
    return decoder(best), best, np.nan_to_num(class_f1(tallies(best)[None, :, 0])[0])


def untuned_decoder(examples: Examples, scores: np.ndarray) -> SequenceDecoder:
    """Fit a decoder with default settings to the labelled steps' held-out scores, (n, classes)."""
    sampled = np.flatnonzero(examples.known).searchsorted(examples.sample)
    decoder, default = _decoders(examples, scores[sampled], examples.state)
    return decoder(default)


def _decoders(
    examples: Examples, scores: np.ndarray, states: np.ndarray
) -> tuple[Callable[[Decoding], SequenceDecoder], Decoding]:
    """Return a function that makes the decoder with given settings, and the default settings.

    Args:
        scores: (n, classes), the held-out scores of the rows `examples.sample`.
        states: the state (set of active classes) of every row, or -1 if it is not known.
    """
    scale, offset = _calibrate(examples, scores)
    rarity = -np.log(np.bincount(states[states >= 0]) / (states >= 0).sum())
    counts = _transition_counts(examples, states)

    def decoder(settings: Decoding) -> SequenceDecoder:
        transitions = _transitions(counts.sum(axis=0), settings.order)
        trust, bonus = np.array(float(settings.trust)), settings.rarity * rarity
        return SequenceDecoder(examples.states, scale, offset, transitions, trust, bonus)

    return decoder, Decoding(order=_order_carries_over(counts))


def _calibrate(examples: Examples, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit the scale and offset, (classes,) each, that turn class scores into logits.

    They minimise the cross-entropy of the true set of active classes at each sampled time step. The
    scores come from cross-validation. A step is left out if one of its classes had no examples
    outside the step's fold, since the classifier that scored it could not know that class. A class
    with no steps left keeps the scale `USUAL_SLOPE` and the offset -`USUAL_SLOPE` / 2, since the
    final classifier, which is trained on all folds, does learn it.
    """
    rows, states = examples.sample, examples.states.astype(float)
    truth, learnable = examples.truth[rows], examples.learnable[examples.fold[rows]]
    weights = examples.weights * ~(truth & ~learnable).any(axis=1)
    weights *= len(rows) / examples.weights.sum()
    targets, tested = states[examples.state[rows]], weights @ truth > 0
    default = np.outer([USUAL_SLOPE, -USUAL_SLOPE / 2], np.ones(truth.shape[1]))

    def entropy(point: np.ndarray) -> tuple[float, np.ndarray]:
        change = (parameters := point.reshape(2, -1)) - default
        logits = parameters[0] * scores + parameters[1]
        total = logsumexp(by_state := logits @ states.T, axis=1)
        errors = weights[:, None] * (np.exp(by_state - total[:, None]) @ states - targets)
        gradient = np.array([(errors * scores).sum(axis=0), errors.sum(axis=0)]) * tested
        pull = CAUTION / USUAL_SLOPE**2
        value = weights @ (total - (logits * targets).sum(axis=1)) + pull * (change**2).sum()
        return value, (gradient + 2 * pull * change).ravel()

    bounds = [SLOPES] * len(tested) + [(None, None)] * len(tested)
    best = minimize(entropy, default.ravel(), jac=True, bounds=bounds, tol=1e-6)
    return best.x[: len(tested)], best.x[len(tested) :]


def _transition_counts(examples: Examples, states: np.ndarray) -> np.ndarray:
    """Count how often one state follows another in each fold: (folds, states, states).

    A state is a set of classes that are active together. `states` gives each time step's state, or
    -1 if it is not known. Only neighbouring known steps of one recording are counted.
    """
    follows = (states[:-1] >= 0) & (states[1:] >= 0)
    follows[examples.starts[1:-1] - 1] = False
    counts = np.zeros((examples.folds, len(examples.states), len(examples.states)))
    before = np.flatnonzero(follows)
    np.add.at(counts, (examples.fold[before], states[before], states[before + 1]), 1)
    return counts


def _order_carries_over(counts: np.ndarray) -> bool:
    """Tell whether knowing which state follows which helps to predict held-out transitions.

    A state is a set of classes that are active together. The gain in log-likelihood must exceed two
    standard errors over the cross-validation folds.

    Args:
        counts: (folds, states, states), how often each state follows each other state.
    """
    total = counts.sum(axis=0)
    gains = [
        (held * (_transitions(total - held, True) - _transitions(total - held, False))).sum()
        for held in counts
    ]
    return bool(np.mean(gains) > 2 * np.std(gains, ddof=1) / np.sqrt(len(gains)))


def _transitions(counts: np.ndarray, order: bool) -> np.ndarray:
    """Estimate the log-probabilities of transitions from their counts, both (states, states).

    A state is a set of classes that are active together. Every transition remains possible. Without
    `order`, a state that ends is followed by each other state in proportion to how often that other
    state begins. With `order`, the next state follows the counted changes from the state that ends.
    The proportions above then serve as a prior, with the weight of one counted change.
    """
    changes = counts * (others := ~np.eye(len(counts), dtype=bool))
    following = (changes.sum(axis=0) + 1.0) * others
    following /= following.sum(axis=1, keepdims=True)
    if order:
        following = (changes + following) / (changes.sum(axis=1, keepdims=True) + 1)
    stay = (counts.diagonal() + 1) / (counts.sum(axis=1) + 2)
    return np.log(np.diag(stay) + (1 - stay)[:, None] * following)


def _tallies(
    active: np.ndarray, truth: np.ndarray, known: np.ndarray, unlabelled: np.ndarray
) -> np.ndarray:
    """Count each class's correct, annotated and detected time steps and bouts.

    The result has the shape (classes, 2, 3), with a row for steps and a row for bouts. A bout is a
    stretch of time in which one class is active.

    A bout that borders on unlabelled time may continue there. Such bouts are not counted, since
    short labelled pieces would otherwise favour a decoder that chops bouts up. If most of a class's
    annotated bouts do so, none of its bouts is counted, because the others are its shortest ones.
    """
    unlabelled = np.pad(unlabelled.cumsum(), (2, 0))
    steps, counts = np.flatnonzero(known) + 0.5, []

    def whole(bouts: np.ndarray) -> np.ndarray:
        return bouts[unlabelled[bouts[:, 1] + 2] == unlabelled[bouts[:, 0]]]

    for detected, annotated in zip(map(runs, active.T), map(runs, truth.T), strict=True):
        by_step, by_bout = (
            tally(annotated, detected, steps)[0],
            tally(whole(annotated), whole(detected), steps[:0])[1],
        )
        counts.append([by_step, by_bout * (2 * by_bout[1] >= max(len(annotated), 1))])
    return np.array(counts)
