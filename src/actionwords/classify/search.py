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
    """Return the settings with the lowest loss, among `current` and the `alternatives`.

    Args:
        margin: by how much an alternative's loss must be below the best so far to replace it. With
            the alternatives ordered from the simplest to the most elaborate, this keeps the simpler
            of two that are about equally good.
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

    A feature source is an extractor, such as iDT or a pretrained network. `loss` gives the error on
    held-out data for a tuple with one weight for each source. The weights are tuned to lower it one
    at a time, in a single pass that starts at the end of the tuple.
    """

    def reweighted(weights: tuple[float, ...], source: int) -> Iterator[tuple[float, ...]]:
        for factor in FACTORS:
            if any(tried := (*weights[:source], factor * defaults[source], *weights[source + 1 :])):
                yield tried

    best = defaults
    for source in reversed(range(len(defaults))) if len(defaults) > 1 else ():
        best = improve(best, reweighted(best, source), loss, margin)
    return best
