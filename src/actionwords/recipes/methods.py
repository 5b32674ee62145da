"""The extractors, descriptors and encoders that a study can name, its plugins' included."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from actionwords.encoding.codebook import KINDS
from actionwords.encoding.encoder import Encoder
from actionwords.encoding.pca import kept_dimensions
from actionwords.encoding.registry import ENCODERS
from actionwords.errors import InputError, require
from actionwords.features.extractor import Extractor
from actionwords.features.idt.trajectories import DenseTrajectories
from actionwords.features.idt.volumes import STREAMS
from actionwords.features.registry import EXTRACTORS
from actionwords.recipes.recipe import Recipe
from actionwords.revisions.components import Component, import_file, resolve

if TYPE_CHECKING:
    from actionwords.learning.descriptor import Descriptor

#: As references, since importing them costs a second that most studies need not spend.
DESCRIPTORS = {"lop": "actionwords.learning.convisa:LOP", "lof": "actionwords.learning.convisa:LOF"}
LEARNED_SIZE = 200  # LOP's and LOF's by default, which stands for a plugin's in estimates


class Methods:
    """Turns a recipe's names into objects. The recipe must have one source.

    Attributes:
        known: by "features", "descriptor" or "encoder", each name's class or a reference to it.
    """

    def __init__(self, plugins: Iterable[Path] = ()) -> None:
        self.known: dict[str, dict[str, Any]] = {
            "features": dict(EXTRACTORS),
            "descriptor": dict(DESCRIPTORS),
            "encoder": dict(ENCODERS),
        }
        for plugin in plugins:
            self._add(plugin)

    def extractor(self, recipe: Recipe) -> Extractor:
        """What finds the recipe's features."""
        extractor: Extractor = self.make("features", recipe.features, recipe.feature_options)
        return extractor

    def averages(self, recipe: Recipe) -> bool:
        """Tell whether a source gives embeddings that are centred and averaged, and not encoded."""
        return self.extractor(recipe).embeds and not recipe.as_local

    def encoders(self, recipe: Recipe) -> list[Encoder]:
        """Make a source's encoders. Several make a hybrid, and averaged embeddings have none."""
        if self.averages(recipe):
            return []
        return self._make("encoder", recipe.encoder, recipe.encoder_options)

    def learned(self, recipe: Recipe) -> dict[str, "Descriptor"]:
        """Those of its descriptors that are computed from volumes, by name."""
        names = [name for name in recipe.descriptors if name in self.known["descriptor"]]
        made = self._make("descriptor", names, recipe.descriptor_options) if names else []
        return dict(zip(names, made, strict=True))

    def make(self, what: str, name: str, options: Mapping[str, Any]) -> Any:
        """One "features", "descriptor" or "encoder", by name."""
        return self._make(what, [name], options)[0]

    def size(self, recipe: Recipe, projected: bool = False) -> int:
        """How many values its descriptors have together, before or after PCA and xyt."""
        sizes = self.extractor(recipe).descriptors
        learned = recipe.descriptor_options.get("size", LEARNED_SIZE)
        learned = (
            learned if isinstance(learned, int) else LEARNED_SIZE
        )  # a plugin's may be anything
        size = sum(sizes.get(name, learned) for name in recipe.descriptors)
        return kept_dimensions(size, recipe.pca) + 3 * recipe.xyt if projected else size

    def _make(self, what: str, names: Sequence[str], options: Mapping[str, Any]) -> list[Any]:
        """Instances, each with those of the options that it has."""
        for name in names:
            require(name, self.known[what], f"known {what}")
        kinds = [resolve(k) if isinstance(k := self.known[what][n], str) else k for n in names]
        takes = [[n for n in _signature(k).parameters if n != "random_state"] for k in kinds]
        for option in options:
            require(option, (n for own in takes for n in own), f"option of {' or '.join(names)}")
        return [
            kind(**{key: options[key] for key in own if key in options})
            for kind, own in zip(kinds, takes, strict=True)
        ]

    def _add(self, plugin: Path) -> None:
        from actionwords.learning.descriptor import Descriptor

        if not plugin.exists():
            raise InputError(f"The plugin {plugin} does not exist.")
        if plugin.suffix != ".py" or not plugin.is_file():
            raise InputError(f"The plugin {plugin} is not a Python file.")
        module = import_file(str(plugin))
        found = [
            kind
            for _, kind in inspect.getmembers(module, inspect.isclass)
            if kind.__module__ == module.__name__ and "name" in vars(kind)
            if issubclass(kind, Encoder | Descriptor | Extractor)
        ]
        if not found:
            raise InputError(
                f"The plugin {plugin} defines no Encoder, Descriptor or Extractor with a `name`."
            )
        for kind in found:
            rivals = ["features"] if issubclass(kind, Extractor) else ["encoder", "descriptor"]
            taken = [name for what in rivals for name in self.known[what]]
            if kind.name in (*taken, *DenseTrajectories().descriptors):
                raise InputError(
                    f"The plugin {plugin} uses the name '{kind.name}', which is taken."
                )
            if not re.fullmatch(r"\w[\w.+-]*", kind.name):
                raise InputError(
                    f"The plugin {plugin} may use only letters, digits and _ . + - in a name."
                )
            if issubclass(kind, Encoder):
                require(kind.codebook, KINDS, "codebook")
            elif issubclass(kind, Descriptor):
                require(kind.stream, STREAMS, "stream")
            self.known[_what(kind)][kind.name] = kind


def options_of(method: Any) -> dict[str, Any]:
    """Every option of an extractor, descriptor or encoder that decides its results."""
    given = fields(method) if is_dataclass(method) else ()
    names = (each.name for each in given if each.metadata.get("keyed", True))
    return {name: getattr(method, name) for name in names if name != "random_state"}


def component(method: Any) -> Component:
    """What a job needs to build a method again. Options at their defaults are left out."""
    kind, keyed = type(method), options_of(method)
    place = kind.__module__ if kind.__module__.startswith("actionwords.") else inspect.getfile(kind)
    given = fields(method) if is_dataclass(method) else ()
    changed = {f.name: v for f in given if (v := getattr(method, f.name)) != f.default}
    return Component.at(
        f"{_what(kind)} {kind.name}",
        f"{place}:{kind.__name__}",
        options={name: value for name, value in changed.items() if name in keyed},
        paths={name: value for name, value in changed.items() if name not in keyed},
    )


def edits_of(method: Any) -> str:
    """The digest of a method's plugin or of a user's edits to it; empty if it is as shipped."""
    return component(method).revision.partition("+")[2]


def _what(kind: type) -> str:
    if issubclass(kind, Extractor):
        return "features"
    return "encoder" if issubclass(kind, Encoder) else "descriptor"


_signature: Callable[[type], inspect.Signature] = cache(inspect.signature)
