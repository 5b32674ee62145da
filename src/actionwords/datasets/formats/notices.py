"""Warnings that tell the user what was assumed or left out while annotations were read."""

import warnings
from collections.abc import Iterable

from actionwords.errors import AnnotationWarning
from actionwords.support.wording import first_few

MOST_NAMES = 5  # in one message


def warn(message: str) -> None:
    """Issue an AnnotationWarning, which tells the user how an annotation file was interpreted."""
    warnings.warn(message, AnnotationWarning, stacklevel=2)


def some_names(names: Iterable[str]) -> str:
    """Join the first few distinct names for a message, and say how many more there are."""
    return first_few(list(dict.fromkeys(names)), MOST_NAMES)
