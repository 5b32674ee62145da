"""Wording numbers in messages, such as "1,200 bouts" or "groom, rear and 3 more"."""

from collections.abc import Sequence
from math import isnan


def counted(number: int, noun: str, plural: str = "") -> str:
    """Write a number with its noun, such as "1 bout" or "1,200 bouts".

    Args:
        plural: the noun's plural, if it is not the noun with an "s".
    """
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def first_few(names: Sequence[str], most: int) -> str:
    """List at most `most` names, and say how many more there are."""
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def with_interval(value: float, low: float, high: float, signed: bool = False) -> str:
    """Write a score with its interval, such as "61.0 (58.2 to 63.9)", or alone if `low` is NaN.

    Args:
        signed: whether positive numbers get a plus sign, as suits a difference.
    """
    style = "+z.1f" if signed else "z.1f"
    return f"{value:{style}}" + ("" if isnan(low) else f" ({low:{style}} to {high:{style}})")
