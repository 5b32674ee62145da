"""Choosing settings by their loss on held-out training data, one setting at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Settings = TypeVar("Settings")
FACTORS = (0, 0.5, 1, 2, 4)  # of a source's default weight


def improve(
    current: Settings,
    alternatives: Iterable[Settings],
    loss: Callable[[Settings], float],
    margin: float = 0,
) -> Settings:
    """Go through the alternatives in order, and adopt each that beats the best settings so far.

    Args:
        margin: by how much the loss must fall. With the alternatives ordered from the simplest to
            the most elaborate, this keeps the simpler of two that are about equally good.
    """
    least = loss(current)
    for alternative in alternatives:
        if (found := loss(alternative)) < least - margin:
            current, least = alternative, found
    return current


def source_weights(
    defaults: tuple[float, ...], loss: Callable[[tuple[float, ...]], float], margin: float = 0
) -> tuple[float, ...]:
    """Choose a weight for each source of features, going from the last source to the first."""

    def reweighted(weights: tuple[float, ...], source: int) -> Iterator[tuple[float, ...]]:
        for factor in FACTORS:
            if any(tried := (*weights[:source], factor * defaults[source], *weights[source + 1 :])):
                yield tried

    best = defaults
    for source in reversed(range(len(defaults))) if len(defaults) > 1 else ():
        best = improve(best, reweighted(best, source), loss, margin)
    return best
