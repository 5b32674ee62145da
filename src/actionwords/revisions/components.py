"""Extractors, descriptors and encoders as plain data, so that a job imports only its own."""

import importlib
import importlib.util
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from actionwords.revisions.code_digests import module_file
from actionwords.revisions.shipped import revision
from actionwords.support.digests import digest
from actionwords.support.plain_data import UNKEYED


@dataclass(frozen=True)
class Component:
    """A class or function, with its options.

    Attributes:
        name: its kind and name, such as "encoder fv".
        reference: where it lies today: `package.module:Class` or `file.py:Class`.
        paths: options that say where files lie, and so are in no key.
    """

    name: str
    revision: str
    reference: str = field(metadata=UNKEYED)
    options: Mapping[str, Any] = field(default_factory=dict)
    paths: Mapping[str, str] = field(default_factory=dict, metadata=UNKEYED)

    @classmethod
    def at(cls, name: str, reference: str, **more: Any) -> Self:
        """The component at its present revision."""
        return cls(name, revision(name, source_file(reference)), reference, **more)

    def build(self) -> Any:
        """An instance of the class."""
        return resolve(self.reference)(**self.options, **self.paths)


@cache
def stage_code(stage: str) -> Component:
    """Give the function that runs a stage, at its present revision."""
    return Component.at(f"stage {stage}", f"actionwords.stages.{stage}:run")


def resolve(reference: str) -> Any:
    """The class or function that a reference names."""
    place, name = reference.rsplit(":", 1)
    module = import_file(place) if place.endswith(".py") else importlib.import_module(place)
    return getattr(module, name)


@cache
def source_file(reference: str) -> Path:
    """The file that a reference points into."""
    place = reference.rsplit(":", 1)[0]
    return Path(place) if place.endswith(".py") else module_file(place)


@cache
def import_file(path: str) -> ModuleType:
    """Import a plugin, under a name that clashes with nothing. It may import its neighbours."""
    spec = importlib.util.spec_from_file_location(f"actionwords_plugin_{digest(path)}", path)
    if not (spec and spec.loader):
        raise ImportError(path)
    sys.path.append(str(Path(path).parent))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
