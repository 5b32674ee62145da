"""Decoding the class scores of all time steps into the likeliest sequence of active classes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from actionwords.compiled.jit import kernel
from actionwords.support.stretches import runs


@dataclass(frozen=True)
class SequenceDecoder:
    """A hidden Markov model whose states are the sets of classes that occurred in training.

    Background is the empty set. Two classes can overlap in a detection only if some state has both.
    Given a time step's class scores s, the probability of the state S is proportional to exp(sum
    over the classes j in S of scale_j s_j + offset_j).

    Attributes:
        states: (states, classes) bool.
        scale, offset: (classes,).
        transitions: (states, states), the log-probability of going from one state to another in a
            step.
        trust: a scalar that multiplies the states' log-probabilities. It is usually below one,
            since neighbouring steps repeat the same evidence. A lower trust gives longer bouts.
        bonus: (states,), added to the states' log-probabilities, in favour of rare states.
    """

    states: np.ndarray
    scale: np.ndarray
    offset: np.ndarray
    transitions: np.ndarray
    trust: np.ndarray
    bonus: np.ndarray

    def log_probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Turn scores (steps, classes) into each state's log-probability, (steps, states).

        A step is a time step of five frames. A state is a set of classes that are active together.
        """
        logits = (self.scale * scores + self.offset) @ self.states.T
        logits -= logits.max(axis=1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Turn scores (steps, classes) into each class's probability, of the same shape."""
        return np.exp(self.log_probabilities(scores)) @ self.states

    def active(self, scores: np.ndarray, observed: np.ndarray) -> np.ndarray:
        """Find which classes are active at each time step, (steps, classes) bool.

        Args:
            scores: (steps, classes), the classifier's scores.
            observed: (steps,) bool, false where frames are missing or the picture is black. Each
                run of true steps is decoded alone, and no class is active in the time between.
        """
        starts = observed.cumsum()[runs(observed)[:, 0]] - 1
        active = np.zeros(scores.shape, bool)
        active[observed] = self.states[self.path(scores[observed], starts)]
        return active

    def path(
        self, scores: np.ndarray, starts: np.ndarray, given: np.ndarray | None = None
    ) -> np.ndarray:
        """Find the likeliest state (set of active classes) of each time step, (steps,) int.

        Args:
            scores: (steps, classes), the classifier's scores.
            starts: the first step of each stretch of time that is decoded alone, beginning with 0.
            given: (steps,) int, the state that each step must have, or -1 if it may have any.
        """
        evidence = np.asarray(self.trust * (self.log_probabilities(scores) + self.bonus), float)
        if given is not None:
            fixed = np.flatnonzero(given >= 0)
            evidence[fixed] = -np.inf
            evidence[fixed, given[fixed]] = 0
        path = np.zeros(len(scores), int)
        for start, end in pairwise([*starts.tolist(), len(scores)]):
            path[start:end] = viterbi(evidence[start:end], self.transitions)
        return path


@kernel
def viterbi(evidence: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Find the likeliest sequence of states, (steps,), by the Viterbi algorithm.

    That path p has the greatest sum over t of evidence[t, p(t)] + transitions[p(t - 1), p(t)].

    Args:
        evidence: (steps, states) float64, each state's log-score at each time step.
        transitions: (states, states) float64, the log-probability of each change of state.
    """
    steps, states = evidence.shape
    came_from, best = np.zeros((steps, states), np.int32), np.empty((2, states))
    for state in range(states):
        best[0, state] = evidence[0, state]
    for t in range(1, steps):
        now, before = t % 2, 1 - t % 2
        for state in range(states):
            top = best[before, 0] + transitions[0, state]
            for earlier in range(1, states):
                total = best[before, earlier] + transitions[earlier, state]
                if total > top:
                    top, came_from[t, state] = total, earlier
            best[now, state] = top + evidence[t, state]
    path, last = np.zeros(steps, np.int32), (steps - 1) % 2
    for state in range(states):
        if best[last, state] > best[last, path[-1]]:
            path[-1] = state
    for t in range(steps - 1, 0, -1):
        path[t - 1] = came_from[t, path[t]]
    return path
