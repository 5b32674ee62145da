"""Revision numbers, which stand for the code of a workflow stage or method in a result's key.

A result's key is the digest of all its inputs and settings, and decides whether it is recomputed.

revisions.json has two parts. `revisions` gives each stage and method a number and the file in
which its code begins. `files` gives the digest of each source file as it was shipped. A release
that only rearranges code has new digests and the same numbers, so nothing runs again. A file with
any other digest has been edited by the user, and that digest enters the key.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

from actionwords.home import PACKAGE
from actionwords.revisions.code_digests import code_digest, source_digests
from actionwords.support.digests import digest

TABLE = Path(__file__).with_name("revisions.json")


@cache
def shipped() -> dict[str, Any]:
    """Read revisions.json, which lists the released revision numbers and source file digests."""
    return dict(json.loads(TABLE.read_text()))


@cache
def revision(name: str, file: Path) -> str:
    """Return the version of the code of a workflow stage or a method, such as an encoder.

    The version is a revision number such as "3". If the user has edited the code, a "+" and a
    digest of the edits follow. Built-in code without a revision number gives its digest alone.

    Args:
        name: the kind and the name, such as "encoder fv".
        file: the source file in which the code of the stage or method begins.
    """
    numbered = shipped()["revisions"]
    if name in numbered:
        number = numbered[name]["revision"]
    elif file.is_relative_to(PACKAGE):
        # Figures and the check of the videos are cheap, so they rerun after any change of code.
        return code_digest(file)
    else:
        # A plugin follows the revisions of the built-in methods that it imports.
        imported = source_digests(file)
        used = (entry for entry in numbered.values() if PACKAGE / entry["file"] in imported)
        number = sum(entry["revision"] - 1 for entry in used)
    edited = sorted(set(edits(file).values()))
    return f"{number}+{digest(edited)[:8]}" if edited else str(number)


def edits(file: Path) -> dict[Path, str]:
    """Find the files that the user has edited, among a source file and all that it imports.

    Returns:
        A dictionary from each edited file's path to the hash of its code. A file counts as edited
        if that hash matches no file of the released package.
    """
    return {path: code for path, code in source_digests(file).items() if not is_shipped(code)}


def is_shipped(code: str) -> bool:
    """Tell whether a digest belongs to one of the package's source files as it was released."""
    return code[:8] in shipped()["files"].values()
