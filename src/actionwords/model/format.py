"""The dataclasses of a model file's header, which holds everything in the file but its arrays.

The header lists the classes, how videos are resized and resampled, which extractors and encoders
make the feature vectors, and how the classifiers' scores are combined. docs/formats.md describes
the file.
"""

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

    It is stored by name and with every option. A stored model therefore keeps working as it did
    when a later release moves the Python class or changes a default.

    Attributes:
        edits: a digest by which to notice that its code has changed since training. It covers the
            plugin that defines the method, or else a user's edits to the built-in code. It is None
            in model files that did not record it.
    """

    name: str
    options: Mapping[str, Any] = field(default_factory=dict)
    edits: str | None = None


@dataclass(frozen=True)
class Source:
    """A model's record of one feature source: an extractor such as iDT or a pretrained network.

    Attributes:
        steps, cap: the frame steps at which features are extracted (2 takes every second frame),
            and the greatest number of features that are kept for one video.
        descriptors: the descriptors that were learned in training, such as ConvISA, by the name
            under which their values are stored in a feature file.
        columns: the names of the columns, if the source is a table of vectors.
        network, fingerprint: a pretrained network's name, and the digest of its weights.
        revision: the commit of that network on the Hugging Face Hub; empty if it is not recorded.
        guide: for a network whose feature maps are averaged along trajectories, the number of the
            source that tracks those trajectories.
        cap_first_level: whether `cap` applies to each frame step separately, as in release 0.3.0,
            and not to all frame steps together. Frame step 1 then keeps at most `cap` features.
            Every other step keeps about the same fraction of its features as step 1 did, and also
            at most `cap`, so a video's total can exceed `cap`.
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
        mirror: 0 if the video's left-right mirror image is not encoded too. Otherwise it is the
            number of a descriptor's histogram cells along x, which is needed to mirror the
            descriptor.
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
        edits: digests of any edits that the user had made, at training time, to the code that
            applies models. The keys are "clips" and "recordings", for the code that handles each.
        training: what the model was trained on, which `evaluate` reads. It is None in older files.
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
    training: Mapping[str, Any] | None = None

    @property
    def for_recordings(self) -> bool:
        """Whether the model was trained on long recordings, and not on clips."""
        return self.detector or bool(self.segmentation)
