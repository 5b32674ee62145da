"""Wording counts in messages, such as "1,200 bouts" or "groom, rear and 3 more"."""

from collections.abc import Sequence


def counted(number: int, noun: str, plural: str = "") -> str:
    """Write a number with its noun, such as "1 bout" or "1,200 bouts".

    Args:
        plural: the noun's plural, if it is not the noun with an "s".
    """
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def first_few(names: Sequence[str], most: int) -> str:
    """List at most `most` names, and say how many more there are."""
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
