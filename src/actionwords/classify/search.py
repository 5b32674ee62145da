"""Choosing settings by their loss on held-out training data, one setting at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Settings = TypeVar("Settings")
FACTORS = (0, 0.5, 1, 2, 4)  # These multiples of a source's default weight are tried.


def improve(
    current: Settings,
    alternatives: Iterable[Settings],
    loss: Callable[[Settings], float],
    margin: float = 0,
) -> Settings:
    """Find the settings with the lowest loss, trying the alternatives in order after `current`.

    Args:
        margin: by how much the loss must fall. With the alternatives ordered from the simplest to
            the most elaborate, this keeps the simpler of two that are about equally good.
    """
    least = loss(current)
    for alternative in alternatives:
        if (alternative_loss := loss(alternative)) < least - margin:
            current, least = alternative, alternative_loss
    return current


def source_weights(
    defaults: tuple[float, ...], loss: Callable[[tuple[float, ...]], float], margin: float = 0
) -> tuple[float, ...]:
    """Choose a weight for each feature source, by trying multiples of its default weight.

    A feature source is an extractor, such as iDT or a pretrained network. The sources are tuned one
    at a time, from the last to the first, to lower the `loss`.
    """

    def reweighted(weights: tuple[float, ...], source: int) -> Iterator[tuple[float, ...]]:
        for factor in FACTORS:
            if any(tried := (*weights[:source], factor * defaults[source], *weights[source + 1 :])):
                yield tried

    best = defaults
    for source in reversed(range(len(defaults))) if len(defaults) > 1 else ():
        best = improve(best, reweighted(best, source), loss, margin)
    return best
