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
    """An extractor, descriptor or encoder, as a model records it.

    It is stored by name and with every option, so moved classes and new defaults change no model.

    Attributes:
        edits: the digest of its plugin, or of a user's edits to our code; None if not recorded.
    """

    name: str
    options: Mapping[str, Any] = field(default_factory=dict)
    edits: str | None = None


@dataclass(frozen=True)
class Source:
    """A model's record of one feature source: an extractor such as iDT or a pretrained network.

    Attributes:
        steps, cap: the frame steps at which features are extracted (2 takes every second frame),
            and the limit on features for each video.
        descriptors: the learned descriptors, by the names of their columns.
        columns: the names of the columns, if the source is a table of vectors.
        network, fingerprint: a pretrained network's name, and the digest of its weights.
        revision: the commit of that network on the Hugging Face Hub; empty if it is not recorded.
        guide: the number of the earlier source whose trajectories say where a network is pooled.
        cap_first_level: whether the cap counts only frame step 1; see `features.channel.Channel`.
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
    """A model's record of one feature channel: a descriptor type, such as HOG, and its encoding.

    Attributes:
        source: the number of the feature source (the extractor) whose descriptors are read.
        encoder: None for whole-frame vectors, such as a pretrained network's, which are centred and
            averaged.
        mirror: the value of `features.channel.Channel.mirror` for the mirror image; 0 adds none.
    """

    source: int
    columns: Sequence[str]
    xyt: bool
    encoder: Method | None
    pooling: Literal["sum", "max"]
    normalisation: Normalisation
    mirror: int = 0


@dataclass(frozen=True)
class Kernel:
    """The group of feature channels (descriptor types) whose vectors one classifier sees.

    `channels` holds their numbers. Their concatenated vector is normalised by the L1 or the L2
    norm, as `order` says.
    """

    channels: Sequence[int]
    order: Literal[1, 2]


@dataclass(frozen=True)
class Header:
    """Everything that a model stores besides its arrays.

    Attributes:
        detector: whether the arrays hold a `Detector`, which was trained on recordings.
        segmentation: how a detector of file format 2 turns its scores into start and end times.
        per_second: the most features of a recording that are kept for each second.
        edits: the digests of a user's edits to the code that applies the model, by `model.edits`.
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
