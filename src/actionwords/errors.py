"""What commands show without a traceback."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Self

SHOWN = 50


class VideoWarning(UserWarning):
    """A video lacks frames or a frame rate, and is used all the same."""


class AnnotationWarning(UserWarning):
    """An annotation file was read, but the user should check an assumption or an omission."""


class InputError(ValueError):
    """Something that the user gave is wrong. The message says what, and what to do."""

    @classmethod
    def listing(cls, what: str, items: Sequence[str], advice: str = "") -> Self:
        """An error that counts and names things."""
        lines = [f"These {what} ({len(items)}). {advice}".strip(), *items[:SHOWN]]
        lines += [f"and {len(items) - SHOWN} more"] * (len(items) > SHOWN)
        return cls("\n  ".join(lines))


def require(name: str, known: Iterable[str], what: str) -> None:
    """Refuse an unknown name, and say what was probably meant."""
    if name not in (known := list(known)):
        near = get_close_matches(str(name), known, 1)
        listed = f"There are: {', '.join(known[:40]) or 'none'}."
        raise InputError(
            f"'{name}' is no {what}. " + (f"Did you mean '{near[0]}'?" if near else listed)
        )


@contextmanager
def within(place: str) -> Iterator[None]:
    """Say where in a study an error lies."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In `{place}`: {error}") from None
