"""The extractors, descriptors and encoders that a configuration can name, including plugins."""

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

#: The learned descriptors. They are imported only when needed, since that takes a second.
DESCRIPTORS = {"lop": "actionwords.learning.convisa:LOP", "lof": "actionwords.learning.convisa:LOF"}
LEARNED_SIZE = 200  # the default size of LOP and LOF, which estimates also assume for plugins


class Methods:
    """Makes the extractors, descriptors and encoders that an experiment's settings name.

    A recipe (the settings of an experiment) given to it must have one feature source, that is, one
    extractor such as iDT or a pretrained network. `Recipe.sources` gives such recipes.

    Attributes:
        known: for "features", "descriptor" and "encoder", each name's class or a reference to it.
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
        """Make the feature extractor, such as iDT, that a recipe names, with its options."""
        extractor: Extractor = self.make("features", recipe.features, recipe.feature_options)
        return extractor

    def averages(self, recipe: Recipe) -> bool:
        """Tell whether a recipe's features are centred and averaged, in place of being encoded.

        That holds for embeddings (vectors from a pretrained network or the user's table), unless
        the recipe asks for them to be encoded like local descriptors.
        """
        return self.extractor(recipe).embeds and not recipe.as_local

    def encoders(self, recipe: Recipe) -> list[Encoder]:
        """Make the list of encoders, such as the Fisher vector, that a recipe names.

        Several encoders form a hybrid representation. The list is empty for embeddings (vectors
        from a pretrained network or the user's table) that are only averaged.
        """
        if self.averages(recipe):
            return []
        return self._make("encoder", recipe.encoder, recipe.encoder_options)

    def learned(self, recipe: Recipe) -> dict[str, "Descriptor"]:
        """Make a recipe's learned descriptors, such as LOP and LOF, and return them by name.

        These are computed from space-time volumes of pixels or flow around each trajectory.
        """
        names = [name for name in recipe.descriptors if name in self.known["descriptor"]]
        made = self._make("descriptor", names, recipe.descriptor_options) if names else []
        return dict(zip(names, made, strict=True))

    def make(self, what: str, name: str, options: Mapping[str, Any]) -> Any:
        """Make a method by its name. `what` is "features", "descriptor" or "encoder"."""
        return self._make(what, [name], options)[0]

    def size(self, recipe: Recipe, projected: bool = False) -> int:
        """Count the dimensions of a recipe's descriptors when they are concatenated.

        With `projected`, count them after PCA, and add three if the recipe (the experiment's
        settings) appends each feature's position (x, y, t) in the video to its descriptor.
        """
        sizes = self.extractor(recipe).descriptors
        learned = recipe.descriptor_options.get("size", LEARNED_SIZE)
        if not isinstance(learned, int):  # a plugin's option of that name may be anything
            learned = LEARNED_SIZE
        size = sum(sizes.get(name, learned) for name in recipe.descriptors)
        return kept_dimensions(size, recipe.pca) + 3 * recipe.xyt if projected else size

    def _make(self, what: str, names: Sequence[str], options: Mapping[str, Any]) -> list[Any]:
        """Make the named extractors, descriptors or encoders, each with the options it accepts."""
        for name in names:
            require(name, self.known[what], f"known {what}")
        kinds = [resolve(k) if isinstance(k := self.known[what][n], str) else k for n in names]
        takes = [[n for n in _signature(k).parameters if n != "random_state"] for k in kinds]
        for option in options:
            require(
                option,
                (n for accepted in takes for n in accepted),
                f"option of {' or '.join(names)}",
            )
        return [
            kind(**{key: options[key] for key in accepted if key in options})
            for kind, accepted in zip(kinds, takes, strict=True)
        ]

    def _add(self, plugin: Path) -> None:
        """Import a user's Python file, and register its extractors, descriptors and encoders."""
        from actionwords.learning.descriptor import Descriptor

        if not plugin.exists():
            raise InputError(f"The plugin {plugin} does not exist. Check its path.")
        if plugin.suffix != ".py" or not plugin.is_file():
            raise InputError(
                f"The plugin {plugin} is not a Python file. Name a file that ends in .py."
            )
        module = import_file(str(plugin))
        classes = [
            kind
            for _, kind in inspect.getmembers(module, inspect.isclass)
            if kind.__module__ == module.__name__ and "name" in vars(kind)
            if issubclass(kind, Encoder | Descriptor | Extractor)
        ]
        if not classes:
            raise InputError(
                f"The plugin {plugin} defines no Encoder, Descriptor or Extractor with a `name`. "
                "Define a subclass of one of them there, and give it the class attribute `name`."
            )
        for kind in classes:
            rivals = ["features"] if issubclass(kind, Extractor) else ["encoder", "descriptor"]
            taken = [name for what in rivals for name in self.known[what]]
            if kind.name in (*taken, *DenseTrajectories().descriptors):
                raise InputError(
                    f"The plugin {plugin} uses the name '{kind.name}', which is taken. "
                    "Choose another name."
                )
            if not re.fullmatch(r"\w[\w.+-]*", kind.name):
                raise InputError(
                    f"The plugin {plugin} may use only letters, digits and _ . + - in a name. "
                    f"Change the `name` of its class {kind.__name__}."
                )
            if issubclass(kind, Encoder):
                require(kind.codebook, KINDS, "codebook")
            elif issubclass(kind, Descriptor):
                require(kind.stream, STREAMS, "stream")
            self.known[_what(kind)][kind.name] = kind


def options_of(method: Any) -> dict[str, Any]:
    """List every option of an extractor, descriptor or encoder that decides its results."""
    given = fields(method) if is_dataclass(method) else ()
    names = (option.name for option in given if option.metadata.get("keyed", True))
    return {name: getattr(method, name) for name in names if name != "random_state"}


def component(method: Any) -> Component:
    """Describe an extractor, descriptor or encoder so that a job can construct it again.

    The description holds the class's module or file, the options that differ from their defaults,
    and a revision: a version label that changes when the class computes something different.
    """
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
    """Give a digest of the user's own code in an extractor, descriptor or encoder.

    That code is a plugin, or edits to this package's source. Without either, the result is "".
    """
    return component(method).revision.partition("+")[2]


def _what(kind: type) -> str:
    if issubclass(kind, Extractor):
        return "features"
    return "encoder" if issubclass(kind, Encoder) else "descriptor"


_signature: Callable[[type], inspect.Signature] = cache(inspect.signature)
