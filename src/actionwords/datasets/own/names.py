"""Makes the names that users type comparable, such as the names of classes and subjects."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from actionwords.errors import InputError


@lru_cache(4096)  # a long table repeats a few names in all of its rows
def as_seen(name: str) -> str:
    """Normalise a name's Unicode form and spaces, and remove its invisible characters.

    Names that look the same on the screen then compare equal. The apostrophe that keeps a
    spreadsheet from running a name such as "-food" as a formula is removed too.
    """
    visible = re.sub("[\0\u200b\u2060\ufeff\xad]|^'(?=[=+\\-@])", "", name)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def check_spelling(what: str, names: Iterable[str]) -> None:
    """Refuse names such as Dig and dig, or 1 and 1.0, which may or may not mean the same.

    Args:
        what: the kind of names, in the plural, such as "labels".
    """
    spellings = defaultdict(set)
    for name in set(names):
        spellings[re.sub(r"\.0*$", "", unicodedata.normalize("NFKC", name).casefold())].add(name)
    if twins := [" and ".join(sorted(same)) for same in spellings.values() if len(same) > 1]:
        advice = "Spell each in one way, or give them names that differ more."
        raise InputError.listing(
            f"{what} differ only in case or in how they are typed", sorted(twins), advice
        )
