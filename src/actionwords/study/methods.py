"""The extractors, descriptors and encoders that a study can name, its plugins' included."""

import inspect
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import fields
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from actionwords.components import Component, import_file, resolve
from actionwords.encoding.codebook import KINDS
from actionwords.encoding.encoder import Encoder
from actionwords.encoding.pca import kept_dimensions
from actionwords.encoding.registry import ENCODERS, check_pooling
from actionwords.errors import InputError
from actionwords.features.extractor import Extractor
from actionwords.features.idt.trajectories import DenseTrajectories
from actionwords.features.idt.volumes import STREAMS
from actionwords.features.registry import EXTRACTORS
from actionwords.study.recipe import Recipe

if TYPE_CHECKING:
    from actionwords.learning.descriptor import Descriptor

Method = TypeVar("Method")
#: As references, since importing them costs a second that most studies need not spend.
DESCRIPTORS = {"lop": "actionwords.learning.convisa:LOP", "lof": "actionwords.learning.convisa:LOF"}
UNKNOWN_SIZE = 256  # stands for a learned descriptor's, in estimates of memory


class Methods:
    """Turns a recipe's names into objects, and refuses recipes that have no meaning."""

    def __init__(self, plugins: Iterable[Path] = ()) -> None:
        self._encoders, self._descriptors = dict(ENCODERS), dict(DESCRIPTORS)
        for plugin in plugins:
            self._add(plugin)

    def extractor(self, recipe: Recipe) -> Extractor:
        """What finds the recipe's features."""
        return _make("features", EXTRACTORS, [recipe.features], recipe.feature_options)[0]

    def encoders(self, recipe: Recipe) -> list[Encoder]:
        """What encodes each of its channels; several make a hybrid."""
        return _make("encoder", self._encoders, recipe.encoder, recipe.encoder_options)

    def learned(self, recipe: Recipe) -> dict[str, "Descriptor"]:
        """Those of its descriptors that are computed from volumes, by name."""
        names = [name for name in recipe.descriptors if name in self._descriptors]
        made: list[Descriptor] = _make(
            "descriptor", self._kinds("descriptor", names), names, recipe.descriptor_options
        )
        return dict(zip(names, made, strict=True))

    def make(self, what: str, name: str, options: Mapping[str, Any]) -> Any:
        """One "features", "descriptor" or "encoder", by name."""
        return _make(what, self._kinds(what, [name]), [name], options)[0]

    def has_volumes(self, recipe: Recipe) -> bool:
        """Whether its features are trajectories."""
        return isinstance(self.extractor(recipe), DenseTrajectories)

    def size(self, recipe: Recipe, columns: Iterable[str], projected: bool = False) -> int:
        """How many values a channel has, before or after PCA and xyt."""
        sizes = self.extractor(recipe).descriptors
        size = sum(sizes.get(name, UNKNOWN_SIZE) for name in columns)
        return kept_dimensions(size, recipe.pca) + 3 * recipe.xyt if projected else size

    def complete(self, recipe: Recipe) -> Recipe:
        """The recipe with its descriptors named, once it is known to make sense."""
        extractor = self.extractor(recipe)
        recipe = recipe.but(descriptors=recipe.descriptors or extractor.histograms)
        known = [*extractor.descriptors, *(self._descriptors if self.has_volumes(recipe) else ())]
        for name in recipe.descriptors:
            require(name, known, f"descriptor of {recipe.features}")
        if self._descriptors.keys().isdisjoint(
            recipe.descriptors
        ):  # as after `from:` a learned cell
            recipe = recipe.but(descriptor_options={}, learned_on=None)
        if isinstance(extractor, DenseTrajectories):
            for descriptor in self.learned(recipe).values():
                descriptor.check(extractor.length, extractor.patch)
        for encoder in self.encoders(recipe):
            check_pooling(encoder, recipe.pooling, recipe.intra)
        if recipe.whiten and recipe.pca is False:
            raise InputError("Whitening is part of PCA: set `whiten: false`, or keep `pca`.")
        if recipe.score_mean and recipe.fusion != "score":
            raise InputError("`score_mean` has a meaning only with `fusion: score`.")
        if (recipe.codebook_samples or float("inf")) < (recipe.words or 0):
            raise InputError(
                f"`codebook_samples: {recipe.codebook_samples}` is too few for a codebook of "
                f"{recipe.words} words. Raise it, or ask for smaller codebooks."
            )
        for channel in recipe.channels:
            size = self.size(recipe, channel)
            if recipe.pca > size and extractor.descriptors.keys() >= set(channel):
                raise InputError(
                    f"`pca: {recipe.pca}` is more than the {size} values of {'+'.join(channel)}."
                )
        return recipe

    def _kinds(self, what: str, names: Collection[str]) -> Mapping[str, type]:
        if what == "descriptor":
            return {name: resolve(place) for name, place in self._descriptors.items() if names}
        return self._encoders if what == "encoder" else EXTRACTORS

    def _add(self, plugin: Path) -> None:
        if plugin.suffix != ".py" or not plugin.is_file():
            raise InputError(f"The plugin {plugin} is not a Python file.")
        module = import_file(str(plugin))
        own = [
            kind
            for _, kind in inspect.getmembers(module, inspect.isclass)
            if kind.__module__ == module.__name__
        ]
        from actionwords.learning.descriptor import Descriptor

        found = [
            kind for kind in own if issubclass(kind, Encoder | Descriptor) and "name" in vars(kind)
        ]
        if not found:
            raise InputError(
                f"The plugin {plugin} defines no Encoder or Descriptor that has a `name`."
            )
        for kind in found:
            if kind.name in (*self._encoders, *self._descriptors, *DenseTrajectories().descriptors):
                raise InputError(
                    f"The plugin {plugin} uses the name '{kind.name}', which is taken."
                )
            if not re.fullmatch(r"\w[\w.+-]*", kind.name):
                raise InputError(
                    f"The plugin {plugin} may use only letters, digits and _ . + - in a name."
                )
            if issubclass(kind, Encoder):
                require(kind.codebook, KINDS, "codebook")
                self._encoders[kind.name] = kind
            else:
                require(kind.stream, STREAMS, "stream")
                self._descriptors[kind.name] = f"{plugin}:{kind.__name__}"


def component(method: Any) -> Component:
    """What a job needs to build this dataclass again. Options at their defaults are left out."""
    kind = type(method)
    place = kind.__module__ if kind.__module__.startswith("actionwords.") else inspect.getfile(kind)
    changed = [each.name for each in fields(method) if getattr(method, each.name) != each.default]
    options = {name: getattr(method, name) for name in changed}
    return {"reference": f"{place}:{kind.__name__}", "options": options}


def require(name: str, known: Iterable[str], what: str) -> None:
    """Refuse an unknown name, and say what was probably meant."""
    if name not in (known := list(known)):
        near = get_close_matches(str(name), known, 1)
        hint = (
            f"Did you mean '{near[0]}'?"
            if near
            else f"There are: {', '.join(known[:40]) or 'none'}."
        )
        raise InputError(f"'{name}' is no {what}. {hint}")


_signature: Callable[[type], inspect.Signature] = cache(inspect.signature)


def _make(
    what: str, known: Mapping[str, type[Method]], names: Iterable[str], options: Mapping[str, Any]
) -> list[Method]:
    """Instances, each with those of the options that it has."""
    for name in names:
        require(name, known, f"known {what}")
    takes = {name: list(_signature(known[name]).parameters) for name in names}
    for option in options:
        require(
            option,
            (each for own in takes.values() for each in own),
            f"option of {' or '.join(names)}",
        )
    return [
        known[name](**{key: options[key] for key in own if key in options})
        for name, own in takes.items()
    ]
