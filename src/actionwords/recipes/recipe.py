"""A recipe: every choice that leads from videos to one cell's scores."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, Self

from actionwords.encoding.normalise import Normalisation

MIFS_STEPS = (1, 2, 3, 4)
#: A table's vector, less the training videos' mean, at unit length: VLAD with one word.
PLAIN_VECTORS: dict[str, Any] = {
    **{"features": "vectors", "descriptors": ("vector",), "xyt": False, "mifs": False},
    **{"pca": False, "whiten": None, "encoder": "vlad", "encoder_options": {}, "words": 1},
    **{"pooling": "sum", "power": False, "intra": False, "mirror": False},
    "codebook_samples": None,
}


@dataclass(frozen=True)
class Recipe:
    """The fields are an experiment's settings, which docs/configuration.md explains.

    None, or no descriptors, asks for the default that suits the other choices.
    """

    features: str = "idt"
    feature_options: Mapping[str, Any] = field(default_factory=dict)
    descriptors: tuple[str, ...] = ()
    descriptor_options: Mapping[str, Any] = field(default_factory=dict)
    training_volumes: int = 200_000
    learned_on: str | None = None
    xyt: bool = False
    # Only the papers' cells are "matched": under a cap, as many descriptors as without MIFS.
    mifs: bool | Literal["matched"] = False
    max_descriptors_per_video: int | Literal["dataset"] | None = "dataset"
    vocabulary: Literal["shared", "per_fold"] = "shared"
    pca: bool | int = True
    whiten: bool | None = None
    encoder: tuple[str, ...] = ("fv",)
    encoder_options: Mapping[str, Any] = field(default_factory=dict)
    words: int | None = None
    codebook_samples: int | None = None
    half_precision: bool = False
    pooling: Literal["sum", "max"] = "sum"
    power: float = 0.5
    intra: bool = False
    norm: Literal["l1", "l2"] = "l2"
    fusion: Literal["descriptor", "representation", "score"] = "representation"
    score_mean: Literal["geometric", "arithmetic"] | None = None
    C: float | Literal["cv"] = 100.0
    rerank: Literal["none", "mir", "rank-fusion", "z-score"] = "none"
    iterations: int = 5
    splits: Literal["all", "first", "none"] = "all"  # a model has none
    channels: tuple[Mapping[str, Any], ...] = ()
    vectors: str | None = None
    network: str | None = None
    mirror: bool | Literal["auto"] = False
    position: Literal[False, "auto"] = "auto"
    classifier: Literal["svm", "ridge"] = "svm"
    calibrate: bool = True
    # A study cannot set the next two. `guide` names the trajectories at which a network's
    # features are pooled, and `optional` says that a source may find no features.
    guide: Mapping[str, Any] | None = None
    optional: bool = False

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(json.dumps(self.settings, sort_keys=True))

    def but(self, **settings: Any) -> Self:
        """Copy this recipe with some settings changed, given as a study writes them."""
        if isinstance(settings.get("features"), list):
            settings["channels"] = [{"features": name} for name in settings.pop("features")]
        elif "features" in settings:
            settings.setdefault("channels", ())
        for name, value in settings.items():
            if name in ("descriptors", "encoder", "channels"):
                settings[name] = (value,) if isinstance(value, str) else tuple(value)
            elif name == "power" and isinstance(value, bool):
                settings[name] = 0.5 if value else 1.0
            elif name in ("power", "C") and value != "cv":
                settings[name] = float(value)  # 100 and 100.0 must give one key
        return replace(self, **settings)

    def only(self, *names: str) -> "Recipe":
        """Make a recipe that keeps the named settings, and has defaults for all others."""
        return Recipe(**{name: getattr(self, name) for name in names})

    @property
    def settings(self) -> dict[str, Any]:
        """The recipe's fields by name, as values that JSON can hold."""
        return {setting.name: getattr(self, setting.name) for setting in fields(self)}

    @property
    def changes(self) -> dict[str, Any]:
        """The recipe's fields that differ from their defaults, by name."""
        defaults = Recipe().settings
        return {n: v for n, v in self.settings.items() if repr(v) != repr(defaults[n])}

    @property
    def steps(self) -> tuple[int, ...]:
        """The frame steps at which features are extracted."""
        return MIFS_STEPS if self.mifs else (1,)

    @cached_property
    def sources(self) -> list["Recipe"]:
        """One recipe for each kind of features that this recipe fuses."""
        base, found = replace(self, channels=(), vectors=None, network=None), []
        tables = [{"vectors": self.vectors}] * bool(self.vectors)
        for given in (*(self.channels or [{}]), *tables):
            settings = dict(given)
            if file := settings.pop("vectors", None):
                settings = {**PLAIN_VECTORS, "feature_options": {"file": file}, **settings}
            found.append(base.but(**settings))
        if not self.network:
            return found
        # The network is pooled where the first trajectories are; if it stands alone, iDT's.
        own = next((source for source in found if source.features == "network"), None)
        found = [source for source in found if source is not own]
        guides = [
            source
            for source in found or [base.but(features="idt", feature_options={})]
            if source.features in ("idt", "dt")
        ]
        network = {
            **PLAIN_VECTORS,
            "features": "network",
            "descriptors": (own and own.descriptors) or ("moving",),
            "feature_options": {**(own.feature_options if own else {}), "network": self.network},
            "guide": next(
                ({"features": g.features, "feature_options": g.feature_options} for g in guides),
                None,
            ),
        }
        return [*found, (guides[0] if guides else base).but(**network)]

    @cached_property
    def each_channel(self) -> list["Recipe"]:
        """A recipe for each set of descriptors that shares a PCA and a codebook."""
        return [
            source.but(descriptors=names)
            for source in self.sources
            for names in (
                [source.descriptors] if self.fusion == "descriptor" else source.descriptors
            )
        ]

    @property
    def normalisation(self) -> Normalisation:
        """The settings of the pool stage."""
        return Normalisation(self.power, self.intra, self.norm)


_MOTION = Recipe(mirror="auto", classifier="ridge", codebook_samples=64_000).but(
    features=["idt", "dt"], max_descriptors_per_video=10_000
)
_FAST = Recipe(
    feature_options={
        **{"side": 120, "patch": 16, "stride": 4, "scales": 4},
        **{"every": 2, "length": 6, "warp": False},
    },
    words=64,
    codebook_samples=32_000,
    max_descriptors_per_video=2000,
    mirror="auto",
    classifier="ridge",
)
#: Our own methods, which an experiment names under `from`. docs/methods.md explains them.
METHODS = {"motion": _MOTION, "best": _MOTION.but(network="facebook/dinov2-small"), "fast": _FAST}
