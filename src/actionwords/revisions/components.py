"""References to extractors, descriptors and encoders, which are passed to jobs as plain data.

A job is one task of the Snakemake workflow. With these references, called components, a job imports
only the code that it uses.
"""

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
    """A reference to a class or function, such as an encoder, with its options.

    Attributes:
        name: the component's kind and name, such as "encoder fv".
        revision: the version of the component's code, which enters the keys of its results. A
            result's key is the digest of all its inputs and settings, and decides whether it is
            recomputed.
        reference: where the code is defined, as `package.module:Class` or `file.py:Class`.
        options: the keyword arguments of the class.
        paths: further keyword arguments that only locate files, and so do not enter any key.
    """

    name: str
    revision: str
    reference: str = field(metadata=UNKEYED)
    options: Mapping[str, Any] = field(default_factory=dict)
    paths: Mapping[str, str] = field(default_factory=dict, metadata=UNKEYED)

    @classmethod
    def at(cls, name: str, reference: str, **more: Any) -> Self:
        """Create a reference to the code at `package.module:Class`, with its current revision."""
        return cls(name, revision(name, source_file(reference)), reference, **more)

    def build(self) -> Any:
        """Import the class that this reference names, and create an instance with its options."""
        return resolve(self.reference)(**self.options, **self.paths)


@cache
def stage_code(stage: str) -> Component:
    """Return a reference to the function that runs a workflow stage, such as "encode"."""
    return Component.at(f"stage {stage}", f"actionwords.stages.{stage}:run")


def resolve(reference: str) -> Any:
    """Import the class or function that a reference such as `package.module:Class` names."""
    place, name = reference.rsplit(":", 1)
    module = import_file(place) if place.endswith(".py") else importlib.import_module(place)
    return getattr(module, name)


@cache
def source_file(reference: str) -> Path:
    """Find the source file that a reference such as `package.module:Class` names."""
    place = reference.rsplit(":", 1)[0]
    return Path(place) if place.endswith(".py") else module_file(place)


@cache
def import_file(path: str) -> ModuleType:
    """Import a plugin from its file, under a module name that clashes with no other.

    The plugin's folder is added to `sys.path`, so that the plugin can import the files beside it.
    """
    spec = importlib.util.spec_from_file_location(f"actionwords_plugin_{digest(path)}", path)
    if not (spec and spec.loader):
        raise ImportError(f"{path} cannot be imported. A plugin must be a Python source file.")
    sys.path.append(str(Path(path).parent))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
