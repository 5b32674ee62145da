"""What commands show without a traceback."""

from collections.abc import Sequence
from typing import Self

SHOWN = 50


class VideoWarning(UserWarning):
    """A video lacks frames or a frame rate, and is used all the same."""


class InputError(ValueError):
    """Something that the user gave is wrong. The message says what, and what to do."""

    @classmethod
    def listing(cls, what: str, items: Sequence[str], advice: str = "") -> Self:
        """An error that counts and names things."""
        lines = [f"These {what} ({len(items)}). {advice}".strip(), *items[:SHOWN]]
        lines += [f"and {len(items) - SHOWN} more"] * (len(items) > SHOWN)
        return cls("\n  ".join(lines))
