"""A recipe: every choice that leads from videos to one cell's scores."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, Self

from actionwords.encoding.normalise import Normalisation

MIFS_STEPS = (1, 2, 3, 4)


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
    mifs: bool = False
    max_descriptors_per_video: int | Literal["dataset"] | None = "dataset"
    vocabulary: Literal["shared", "per_fold"] = "shared"
    pca: bool | int = True
    whiten: bool | None = None
    encoder: tuple[str, ...] = ("fv",)
    encoder_options: Mapping[str, Any] = field(default_factory=dict)
    words: int | None = None
    codebook_samples: int | None = None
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

    def but(self, **settings: Any) -> Self:
        """This recipe with some settings changed, given as a study writes them."""
        for name, value in settings.items():
            if name in ("descriptors", "encoder"):
                settings[name] = (value,) if isinstance(value, str) else tuple(value)
            elif name == "power" and isinstance(value, bool):
                settings[name] = 0.5 if value else 1.0
            elif name in ("power", "C") and value != "cv":
                settings[name] = float(value)  # 100 and 100.0 must give one key
        return replace(self, **settings)

    @property
    def settings(self) -> dict[str, Any]:
        """Its fields, for JSON."""
        return asdict(self)

    @property
    def steps(self) -> tuple[int, ...]:
        """The frame steps at which features are extracted."""
        return MIFS_STEPS if self.mifs else (1,)

    @property
    def channels(self) -> list[tuple[str, ...]]:
        """The descriptors that go into each codebook."""
        if self.fusion == "descriptor":
            return [self.descriptors]
        return [(name,) for name in self.descriptors]

    @property
    def normalisation(self) -> Normalisation:
        """The settings of the pool stage."""
        return Normalisation(self.power, self.intra, self.norm)
