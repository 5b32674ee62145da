"""A model's header, as docs/formats.md describes it, and the migration of earlier versions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from actionwords.detection.bouts import Segmentation
from actionwords.encoding.normalise import Normalisation
from actionwords.features.conditions import Conditions
from actionwords.features.preparation import Preparation
from actionwords.plain_data import load

KIND, VERSION = "model", 2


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
    encoder: Method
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
    """All of a model but its arrays. One that was trained on recordings has a `segmentation`."""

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


def read_header(stored: Mapping[str, Any]) -> Header:
    """From a file's header of any version. One that is faulty gives a TypeError or KeyError."""
    fields = {name: stored[name] for name in stored if name not in ("kind", "version", "made_by")}
    if stored["version"] == 1:
        source = {name: fields.pop(name) for name in ("features", "steps", "cap", "descriptors")}
        channels = [{**channel, "source": 0} for channel in fields["channels"]]
        fields |= {"sources": [source], "channels": channels, "conditions": None}
    header: Header = load(Header, fields)
    return header
