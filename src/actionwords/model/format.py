"""A model's header, as docs/formats.md describes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from actionwords.detection.thresholds import Segmentation
from actionwords.encoding.normalise import Normalisation
from actionwords.video.conditions import Conditions
from actionwords.video.preparation import Preparation

KIND, VERSION = "model", 3


@dataclass(frozen=True)
class Method:
    """By name and with every option, so that moved classes and new defaults leave a model alone.

    Attributes:
        edits: the digest of its plugin, or of a user's edits to our code; None if not recorded.
    """

    name: str
    options: Mapping[str, Any] = field(default_factory=dict)
    edits: str | None = None


@dataclass(frozen=True)
class Source:
    """Where channels' descriptors come from.

    Attributes:
        steps, cap: the frame steps, and the most features of a video.
        descriptors: those of volumes, by column.
        columns: the names in a table of vectors.
        network, fingerprint: a pretrained network's name, and the digest of its weights.
        revision: the commit of that network on the hub; empty if it is not recorded.
        guide: the index of the earlier source whose trajectories say where it is pooled.
        cap_first_level: a Channel's. Models of version 1 have one cap over all levels.
    """

    features: Method
    steps: Sequence[int]
    cap: int | None
    descriptors: Mapping[str, Method] = field(default_factory=dict)
    columns: Sequence[str] = ()
    network: str = ""
    fingerprint: str = ""
    guide: int | None = None
    cap_first_level: bool = False
    revision: str = ""


@dataclass(frozen=True)
class Channel:
    """How some columns of the source of that index become a vector. `mirror` is a Channel's."""

    source: int
    columns: Sequence[str]
    xyt: bool
    encoder: Method | None
    pooling: Literal["sum", "max"]
    normalisation: Normalisation
    mirror: int = 0


@dataclass(frozen=True)
class Kernel:
    """The channels that one classifier sees, and the order of their norm."""

    channels: Sequence[int]
    order: Literal[1, 2]


@dataclass(frozen=True)
class Header:
    """All of a model but its arrays.

    Attributes:
        detector: whether the arrays hold a `Detector`, which was trained on recordings.
        segmentation: how a detector of format 2 turns its scores into bouts.
        per_second: the most features of a recording that are kept for each second.
        edits: the digests of a user's edits to the code that applies it, by `model.edits`.
    """

    classes: Sequence[str]
    multi_label: bool
    caveats: Sequence[str]
    preparation: Preparation
    conditions: Conditions | None
    precomputed: bool
    boxes: bool
    sources: Sequence[Source]
    channels: Sequence[Channel]
    kernels: Sequence[Kernel]
    score_mean: Literal["geometric", "arithmetic", "sum"]
    chosen: Mapping[str, str] = field(default_factory=dict)
    segmentation: Segmentation | None = None
    per_second: int | None = None
    detector: bool = False
    edits: Mapping[str, str] = field(default_factory=dict)

    @property
    def for_recordings(self) -> bool:
        """Whether the model was trained on long recordings, and not on clips."""
        return self.detector or bool(self.segmentation)
