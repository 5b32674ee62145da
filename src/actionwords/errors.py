"""Errors and warnings about the user's input, which commands show without a traceback."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Self

SHOWN = 50  # the greatest number of items that an error lists


class VideoWarning(UserWarning):
    """Warns that a video lacks some frames or a frame rate, but is used anyway."""


class AnnotationWarning(UserWarning):
    """An annotation file was read, but the user should check an assumption or an omission."""


class InputError(ValueError):
    """An error in the user's input. The message names the cause and says what to do."""

    @classmethod
    def listing(cls, what: str, items: Sequence[str], advice: str = "") -> Self:
        """Build an error that lists several faulty items, one on each line.

        Args:
            what: completes a sentence that begins with "These", such as "videos are missing".
            advice: tells the user what to do.
        """
        lines = [f"These {what} ({len(items)}). {advice}".strip(), *items[:SHOWN]]
        lines += [f"and {len(items) - SHOWN} more"] * (len(items) > SHOWN)
        return cls("\n  ".join(lines))


def require(name: str, known: Iterable[str], what: str) -> None:
    """Raise an error if a name is not among the known names, and suggest the closest one.

    Args:
        what: the kind of thing that is named, such as "encoder".
    """
    if name not in (known := list(known)):
        near = get_close_matches(str(name), known, 1)
        listed = f"There are: {', '.join(known[:40]) or 'none'}."
        raise InputError(
            f"'{name}' is no {what}. " + (f"Did you mean '{near[0]}'?" if near else listed)
        )


@contextmanager
def within(place: str) -> Iterator[None]:
    """Prefix any InputError raised inside the block with `place`, the setting that it concerns."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In `{place}`: {error}") from None
