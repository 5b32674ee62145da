"""The recipe, which holds all settings of one experiment, from feature extraction to scores."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, Self

from actionwords.encoding.normalise import Normalisation
from actionwords.features.networks.weights import DEFAULT_VIDEO_NETWORK, is_video_network

MIFS_STEPS = (1, 2, 3, 4)
#: The settings of a table or a network. Their embeddings are only brought to unit length.
EMBEDDING_SETTINGS: dict[str, Any] = {
    **{"xyt": False, "mifs": False, "mirror": False, "pca": False, "whiten": None},
    **{"pooling": "sum", "power": False, "intra": False, "words": 1, "codebook_samples": None},
}
#: A table whose entry under `channels` has one of these settings is encoded like local descriptors.
VOCABULARY_SETTINGS = {"pca", "whiten", "encoder", "encoder_options", "words", "codebook_samples"}


@dataclass(frozen=True)
class Recipe:
    """All settings of one experiment, which docs/configuration.md explains.

    A value of None, or an empty list of descriptors, asks for the default that suits the others.
    """

    features: str = "idt"
    feature_options: Mapping[str, Any] = field(default_factory=dict)
    descriptors: tuple[str, ...] = ()
    descriptor_options: Mapping[str, Any] = field(default_factory=dict)
    training_volumes: int = 200_000
    learned_on: str | None = None
    xyt: bool = False
    # Only the papers' cells are "matched": under a cap, as many descriptors as without MIFS.
    # Our control for them is "always_matched", which has that many descriptors without a cap too.
    mifs: bool | Literal["matched", "always_matched"] = False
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
    network: str | tuple[str, ...] | None = None
    mirror: bool | Literal["auto"] = False
    position: Literal[False, "auto"] = "auto"
    classifier: Literal["svm", "ridge"] = "svm"
    calibrate: bool = True
    # A study cannot set the next three. `guide` names the trajectories at which a network's
    # features are pooled, `optional` says that a source may find no features, and `as_local` that
    # embeddings pass through PCA and a codebook as local descriptors do.
    guide: Mapping[str, Any] | None = None
    optional: bool = False
    as_local: bool = False

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(json.dumps(self.settings, sort_keys=True))

    def but(self, **settings: Any) -> Self:
        """Copy this recipe with some settings changed, given as in a configuration file."""
        if isinstance(settings.get("features"), list):
            settings["channels"] = [{"features": name} for name in settings.pop("features")]
        elif "features" in settings:
            settings.setdefault("channels", ())
        for name, value in settings.items():
            if name in ("descriptors", "encoder", "channels"):
                settings[name] = _as_tuple(value)
            elif name == "network" and isinstance(value, list):
                settings[name] = tuple(value)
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
        """The frame steps at which features are extracted: 1 to 4 with MIFS, otherwise only 1.

        A step of n uses every n-th frame. MIFS is multi-skip feature stacking.
        """
        return MIFS_STEPS if self.mifs else (1,)

    @cached_property
    def sources(self) -> list["Recipe"]:
        """One recipe for each feature source that this experiment combines.

        A feature source is an extractor such as iDT, a table of vectors, or a pretrained network.
        Pretrained networks come last.
        """
        base = replace(self, channels=(), vectors=None, network=None)
        entries = [*(self.channels or [{}]), *[{"vectors": self.vectors}] * bool(self.vectors)]
        if not (self.network or any(entry.get("network") for entry in entries)):
            return list(map(base._source, entries))
        others = [base._source(entry) for entry in entries if not self.is_network(entry)]
        # An image network is pooled at the first trajectories, or at iDT's if it stands alone.
        candidates = others or [base.but(features="idt", feature_options={})]
        guide = next((source for source in candidates if source.features in ("idt", "dt")), None)
        # An entry `features: network` holds the options for the networks that the recipe names.
        unnamed = [base.but(**e) for e in entries if self.is_network(e) and not e.get("network")]
        options = [
            {"feature_options": r.feature_options, "descriptors": r.descriptors} for r in unnamed
        ]
        networks = [entry for entry in entries if entry.get("network")]
        if self.network or unnamed:  # without a name, the extractor explains what is missing
            networks += [{**entry, "network": self.network} for entry in options or [{}]]
        return others + [
            (guide or base)._network(name, entry, guided=bool(guide))
            for entry in networks
            for name in _as_tuple(entry["network"] or "")
        ]

    @property
    def networks(self) -> list[str]:
        """The names or folders of the pretrained networks that this recipe uses."""
        sources = (source for source in self.sources if source.is_network({}))
        return list(dict.fromkeys(source.feature_options["network"] for source in sources))

    def is_network(self, entry: Mapping[str, Any]) -> bool:
        """Tell whether an item of the setting `channels` asks for a pretrained network."""
        features = None if entry.get("vectors") else entry.get("features", self.features)
        return bool(entry.get("network")) or features in ("network", "video-network")

    def _source(self, entry: Mapping[str, Any]) -> "Recipe":
        """Make the recipe for one item of the setting `channels`, unless that is a network."""
        settings = dict(entry)
        if not (file := settings.pop("vectors", None)):
            return self.but(**settings)
        table: dict[str, Any] = {"features": "vectors", "descriptors": "vector"}
        table["feature_options"] = {"file": file}
        if VOCABULARY_SETTINGS & settings.keys():
            table |= {"as_local": True, "encoder": "vlad", "encoder_options": {}}
        return self.but(**{**EMBEDDING_SETTINGS, **table, **settings})

    def _network(self, name: str, entry: Mapping[str, Any], guided: bool) -> "Recipe":
        """Make the recipe that extracts features with the pretrained network `name`.

        If `guided`, an image network's features are pooled where this recipe's trajectories lie.
        """
        guide = {"features": self.features, "feature_options": self.feature_options}
        sees_video = bool(name) and is_video_network(name)
        return self.but(
            **EMBEDDING_SETTINGS,
            features="video-network" if sees_video else "network",
            feature_options={**entry.get("feature_options", {}), "network": name},
            descriptors=entry.get("descriptors") or ("whole" if sees_video else "moving"),
            guide=guide if guided and not sees_video else None,
        )

    @cached_property
    def each_channel(self) -> list["Recipe"]:
        """One recipe for each feature channel: the descriptors that share a PCA and a codebook."""
        return [
            source.but(descriptors=names)
            for source in self.sources
            for names in (
                [source.descriptors] if self.fusion == "descriptor" else source.descriptors
            )
        ]

    @property
    def normalisation(self) -> Normalisation:
        """The recipe's settings for normalising a video's vector."""
        return Normalisation(self.power, self.intra, self.norm)


def _as_tuple(value: Any) -> tuple[Any, ...]:
    """Give a setting that may be one name or a list as a tuple."""
    return (value,) if isinstance(value, str) else tuple(value)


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
_BEST = _FAST.but(descriptors=["hof", "mbhx", "mbhy"], words=16, network=DEFAULT_VIDEO_NETWORK)
#: Our own methods, which an experiment names under `from`. docs/methods.md explains them.
METHODS = {"motion": _MOTION, "best": _BEST, "fast": _FAST}
#: In long recordings `best` keeps HOG and 64 words, since the network may be of no use there.
METHODS_FOR_RECORDINGS = METHODS | {"best": _FAST.but(network=DEFAULT_VIDEO_NETWORK)}
