"""Extractors, descriptors and encoders as plain data, so that a job imports only its own."""

import importlib
import importlib.util
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypedDict

from actionwords.digests import digest, module_file


class Component(TypedDict):
    """A reference to a class, `package.module:Class` or `file.py:Class`, and its arguments."""

    reference: str
    options: dict[str, Any]


def build(component: Component) -> Any:
    """An instance of the component."""
    return resolve(component["reference"])(**component["options"])


def resolve(reference: str) -> Any:
    """The class or function that a reference names."""
    place, name = reference.rsplit(":", 1)
    module = import_file(place) if place.endswith(".py") else importlib.import_module(place)
    return getattr(module, name)


def source_file(reference: str) -> Path:
    """The file that a reference points into."""
    place = reference.rsplit(":", 1)[0]
    return Path(place) if place.endswith(".py") else module_file(place)


@cache
def import_file(path: str) -> ModuleType:
    """Import a plugin, under a name that clashes with nothing."""
    spec = importlib.util.spec_from_file_location(f"actionwords_plugin_{digest(path)}", path)
    if not (spec and spec.loader):
        raise ImportError(path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
