"""Checking the names that the user gives to classes, subjects and regions."""

from collections.abc import Iterable

from actionwords.datasets.own.names import as_seen, check_spelling
from actionwords.errors import InputError

LONGEST_NAME = 80


def checked_name(text: str, kind: str, others: Iterable[str] = ()) -> str:
    """Normalise a name as `train` does, and refuse it if `train` would.

    Args:
        kind: what is named, such as "class".
        others: the names of that kind that exist. The new name may equal one of them, but must
            not differ from one only in its case.
    """
    name = as_seen(text)
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(f"The name of a {kind} must have 1 to {LONGEST_NAME} visible characters.")
    for other in filter(None, others):
        check_spelling(f"{kind} names", [name, other])
    return name
