"""Turning a command's files of labels, and its options on how to read them, into a `Source`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from actionwords.datasets.source import MIXED, Source
from actionwords.errors import InputError


def given_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """Select the options that the user gave, in the form that they have in a configuration file."""
    given = {name: value for name, value in options.items() if value is not None}
    if "columns" in given:
        given["columns"] = dict(given["columns"])
    return given


def source_of(paths: Sequence[Path | str], options: Mapping[str, Any], **more: Any) -> Source:
    """Describe the labels in some files or folders, which must exist.

    Args:
        options: the command's options, under the names of the fields of `Source`.
        more: the values of further fields.
    """
    if missing := [path for path in paths if not Path(path).exists()]:
        raise InputError(f"{missing[0]} does not exist. Check the path of the labels.")
    first, *others = map(str, paths)
    settings = {"format": MIXED, **given_settings(options), **more}
    return Source(path=first, more_paths=others, **settings)
