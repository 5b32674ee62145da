"""Tells the user what a reader assumed or left out."""

import warnings
from collections.abc import Iterable

from actionwords.errors import AnnotationWarning

MOST_NAMES = 5  # in one message


def warn(message: str) -> None:
    """Give an AnnotationWarning."""
    warnings.warn(message, AnnotationWarning, stacklevel=2)


def some_names(names: Iterable[str]) -> str:
    """Join the first few distinct names, and count the rest."""
    distinct = list(dict.fromkeys(names))
    rest = len(distinct) - MOST_NAMES
    return ", ".join(distinct[:MOST_NAMES]) + (f" and {rest} more" if rest > 0 else "")
