"""Revisions: what stands for code in a result's key.

revisions.json gives each stage and method a number, and the digests of the source files that we
shipped under that number. A release that only rearranges code has new digests and the same
number, so nothing runs again. Any other digest is a user's edit, and enters the key.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

from actionwords.code_digests import code_digest, source_digests
from actionwords.digests import digest
from actionwords.home import PACKAGE

TABLE = PACKAGE / "revisions.json"


@cache
def shipped() -> dict[str, Any]:
    """By a name such as "encoder fv": its `revision`, and the digests of its `files`."""
    return dict(json.loads(TABLE.read_text()))


@cache
def revision(name: str, file: Path) -> str:
    """The number of a stage or method that begins in a file, and after a "+" any edits' digest."""
    if name in shipped():
        number = shipped()[name]["revision"]
    elif file.is_relative_to(
        PACKAGE
    ):  # figures and the check are cheap, and simply follow their code
        return code_digest(file)
    else:  # a plugin follows the revisions of what it builds on
        digests = {each[:8] for each in source_digests(file).values()}
        used = (each for each in shipped().values() if digests >= set(each["files"].split()))
        number = sum(each["revision"] - 1 for each in used)
    edited = sorted(set(edits(name, file).values()))
    return f"{number}+{digest(edited)[:8]}" if edited else str(number)


def edits(name: str, file: Path) -> dict[Path, str]:
    """The digests of a stage's or method's source files that are not as we shipped them."""
    entries = [shipped()[name]] if name in shipped() else shipped().values()
    known = {each for entry in entries for each in entry["files"].split()}
    return {path: each for path, each in source_digests(file).items() if each[:8] not in known}
