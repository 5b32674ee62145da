"""What each stage is told. With the stage's revision, these values make its result's key.

A default must be empty (None, False or no items), since it is left out of the key.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from actionwords.classify.method import Candidate, Classification
from actionwords.datasets.source import Source
from actionwords.encoding.normalise import Normalisation
from actionwords.revisions.components import Component
from actionwords.support.plain_data import UNKEYED


class Input:
    """Another stage's result: its key, and the file that holds it, perhaps among others."""

    def __init__(self, key: str, path: str) -> None:
        self.key, self.path = key, path


class Settings:
    """A stage's settings.

    Attributes:
        stage: its name, and its rule's.
        gives: the name under which rules take its results as input.
        batched: whether one job computes several results. Its `run` gets settings by key.
    """

    stage: ClassVar[str]
    gives: ClassVar[str]
    batched: ClassVar[bool] = False


@dataclass(frozen=True)
class Videos:
    """Some videos of a manifest: all, unless a field narrows them.

    Attributes:
        contents: the digest of their contents and preparation, which alone is in a key.
        part: [i, n]: those whose shard is i modulo n.
        folds: those that train in all of these folds.
        keys: these.
    """

    contents: str
    manifest: Input = field(metadata=UNKEYED)
    shards: int = field(metadata=UNKEYED)
    part: Sequence[int] = field(default=(), metadata=UNKEYED)
    folds: Sequence[int] = field(default=(), metadata=UNKEYED)
    keys: Sequence[str] = field(default=(), metadata=UNKEYED)


@dataclass(frozen=True)
class Column:
    """A descriptor of trajectories: the extractor's own, or one of volumes with what it learned."""

    name: str
    descriptor: Component | None = None
    network: Input | None = None


@dataclass(frozen=True)
class Tracking:
    """How to compute descriptors that are too many to store. `function` does it."""

    function: Component
    extractor: Component
    steps: Sequence[int]
    columns: Sequence[Column]
    cap: int | None = None


@dataclass(frozen=True)
class Features:
    """A channel's descriptors of some videos.

    Attributes:
        columns, xyt, cap, mirror, match_first_level: arguments of the Channel that reads them.
        shards: for each shard, its file at each frame step; none if they come from `tracking`.
    """

    videos: Videos
    columns: Sequence[str]
    xyt: bool = False
    cap: int | None = None
    shards: Sequence[Sequence[Input]] = ()
    tracking: Tracking | None = None
    mirror: int = 0
    match_first_level: bool = False


@dataclass(frozen=True)
class Download(Settings):
    """Find or fetch a data set, and check it.

    Attributes:
        listing: the digest of its labels, and of its files' names, sizes and times.
        resources: the folder for videos that are fetched or generated.
        probes: a file that spares unchanged videos a second check.
        density, cap: features for each pixel of a frame, and at most, for the check of the disk.
    """

    stage, gives = "download", "manifests"
    source: Source
    seed: int
    listing: str
    resources: str
    name: str = field(metadata=UNKEYED)
    probes: str = field(metadata=UNKEYED)
    density: float = field(metadata=UNKEYED)
    cap: int | None = field(metadata=UNKEYED)


@dataclass(frozen=True)
class Extract(Settings):
    """Store at most `cap` features of each video of a shard, from every step-th frame.

    Attributes:
        fingerprint: the extractor's digest of what else it reads for these videos.
        recordings: whether they are long, and so are tracked in pieces, on so many `threads`,
            and capped at so many features `per_second`.
    """

    stage, gives = "extract", "features"
    videos: Videos
    extractor: Component
    step: int
    cap: int | None
    fingerprint: str = ""
    recordings: bool = False
    per_second: int | None = None
    threads: int = field(default=0, metadata=UNKEYED)


@dataclass(frozen=True)
class Network(Settings):
    """Describe a shard's videos by a pretrained network, whose weights have that `fingerprint`.

    Attributes:
        guide, cap: their trajectories, and how many of those say where to pool.
    """

    stage, gives, batched = "network", "features", True
    videos: Videos
    extractor: Component
    fingerprint: str
    guide: Input | None = None
    cap: int | None = None
    recordings: bool = False


@dataclass(frozen=True)
class Sample(Settings):
    """Draw so many `volumes` from the trajectories that `features` counts."""

    stage, gives = "sample", "volumes"
    features: Features
    extractor: Component
    volumes: int
    seed: int


@dataclass(frozen=True)
class Learn(Settings):
    """Fit a descriptor on sampled volumes."""

    stage, gives = "learn", "networks"
    volumes: Input
    descriptor: Component
    seed: int


@dataclass(frozen=True)
class Describe(Settings):
    """Like Extract, for the columns of a channel that has descriptors of volumes."""

    stage, gives, batched = "describe", "features", True
    videos: Videos
    extractor: Component
    step: int
    cap: int | None
    columns: Sequence[Column]


@dataclass(frozen=True)
class Pca(Settings):
    """Draw so many `samples` of a channel's descriptors, and fit their projection.

    Attributes:
        stand_in: if not 0, the run may go on with almost no descriptors, as when iDT takes the
            subject for the background. Random ones of this size then fill the sample, and the
            classifier finds that the source deserves no weight.
        balance: whether the joined descriptors are brought to one scale before PCA.
    """

    stage, gives, batched = "pca", "projection", True
    features: Features
    pca: bool | int
    whiten: bool
    samples: int
    seed: int
    stand_in: int = 0
    balance: bool = False


@dataclass(frozen=True)
class Codebook(Settings):
    """Fit a codebook on the first `samples` of a projected sample.

    Attributes:
        scale_places: whether xyt is brought to the scale of the descriptor. A Gaussian mixture
            does not need that, since it learns a variance for each dimension.
    """

    stage, gives = "codebook", "codebooks"
    projection: Input
    kind: Component
    words: int
    samples: int
    seed: int
    scale_places: bool = False


@dataclass(frozen=True)
class Encode(Settings):
    """Pool each video's codes, for encoders that share their search of a codebook.

    In `half_precision`, they are stored in 16 bits each.
    """

    stage, gives, batched = "encode", "statistics", True
    features: Features
    codebook: Input
    encoders: Sequence[Component]
    half_precision: bool = False


@dataclass(frozen=True)
class Centre(Settings):
    """The settings of the stage that computes the mean embedding of some training videos."""

    stage, gives = "centre", "centres"
    features: Features


@dataclass(frozen=True)
class Average(Settings):
    """The settings of the stage that averages each video's embeddings, less their `centre`."""

    stage, gives, batched = "average", "statistics", True
    features: Features
    centre: Input


@dataclass(frozen=True)
class Pool(Settings):
    """One channel's vectors, from the statistics of the `member`-th of their encoders.

    Those of the `mirrored` videos, if there are any, are added after normalisation.
    """

    stage, gives, batched = "pool", "grams", True
    statistics: Sequence[Input]
    member: int
    encoder: Component | None
    pooling: str
    normalisation: Normalisation
    mirrored: Sequence[Input] = ()


@dataclass(frozen=True)
class Fuse(Settings):
    """Concatenate channels, and normalise them together by the L`order` norm."""

    stage, gives, batched = "fuse", "kernels", True
    grams: Sequence[Input]
    order: int


@dataclass(frozen=True)
class Folds:
    """The folds that one vocabulary set serves, and the kernels that a classifier may use."""

    folds: Sequence[int]
    kernels: Sequence[Input]


@dataclass(frozen=True)
class Classify(Settings):
    """Train on each fold and score its test videos. `labels` is the manifest's key."""

    stage, gives, batched = "classify", "scores", True
    manifest: Input = field(metadata=UNKEYED)
    labels: str
    folds: Sequence[Folds]
    method: Classification


@dataclass(frozen=True)
class Rerank(Settings):
    """Re-rank the scores of each test set."""

    stage, gives, batched = "rerank", "scores", True
    scores: Input
    method: str
    iterations: int
    multi_label: bool = False


@dataclass(frozen=True)
class ViewChannel:
    """A channel of recordings, which is encoded window by window.

    Attributes:
        codebook, encoder: embeddings that are averaged have their centre here, and no encoder.
        mirror: the value of `Channel.mirror` for the mirror images that are added; 0 adds none.
        embeds: whether the channel's source describes whole frames.
    """

    features: Features
    codebook: Input
    encoder: Component | None
    normalisation: Normalisation
    mirror: int = 0
    embeds: bool = False


@dataclass(frozen=True)
class Axes(Settings):
    """Fit the principal axes of each view's window vectors. A view is a list of channels."""

    stage, gives = "axes", "axes"
    views: Sequence[Sequence[ViewChannel]]
    seed: int


@dataclass(frozen=True)
class Indexing(Settings):
    """Store a compact vector for each view and time step of some recordings, with their scenes."""

    stage, gives = "indexing", "indexes"
    views: Sequence[Sequence[ViewChannel]]
    axes: Input
    scenes: Features


@dataclass(frozen=True)
class IndexedFolds:
    """The folds that one vocabulary set serves, and the indexes of all recordings under that set."""

    folds: Sequence[int]
    indexes: Sequence[Input]


@dataclass(frozen=True)
class Detect(Settings):
    """Train on each fold's recordings, and find the bouts in its test recordings."""

    stage, gives, batched = "detect", "scores", True
    manifest: Input = field(metadata=UNKEYED)
    labels: str
    sets: Sequence[IndexedFolds]
    candidates: Sequence[Candidate]


@dataclass(frozen=True)
class Detector(Settings):
    """Train a model on all recordings. The one set of `training` serves no fold.

    Attributes:
        header, fitted: as for the stage `Model`.
    """

    stage, gives = "detector", "built"
    training: Detect
    axes: Input
    header: Mapping[str, Any]
    fitted: Mapping[str, Input]


@dataclass(frozen=True)
class Timing(Settings):
    """Time one encoder in each of some cells."""

    stage, gives = "timing", "exhibits"
    cells: Mapping[str, Encode]


@dataclass(frozen=True)
class Model(Settings):
    """Train on all videos.

    Attributes:
        header: the model's, as docs/formats.md describes it.
        fitted: codebooks and networks to copy in, by the prefix that their arrays get.
    """

    stage, gives = "model", "built"
    manifest: Input = field(metadata=UNKEYED)
    labels: str
    header: Mapping[str, Any]
    channels: Sequence[Pool]
    fitted: Mapping[str, Input]
    method: Classification


@dataclass(frozen=True)
class Export(Settings):
    """Write every video's fused vector. `listing` is the digest of their paths and labels."""

    stage, gives = "export", "built"
    manifest: Input = field(metadata=UNKEYED)
    listing: str
    channels: Sequence[Pool]


@dataclass(frozen=True)
class Scored:
    """What a report shows of one data set.

    Attributes:
        listing: the digest of all that the manifest says but where the files lie.
        recipes: each cell's settings that are not the default.
        scores: each cell's, for each seed.
        exhibits: other results, by the prefix that their arrays get.
        show_frames: whether pictures of its videos may appear.
    """

    manifest: Input = field(metadata=UNKEYED)
    listing: str
    name: str
    format: str
    credit: str
    recipes: Sequence[Mapping[str, Any]]
    cells: Sequence[str]
    scores: Sequence[Sequence[Input]]
    exhibits: Mapping[str, Input]
    show_frames: bool = False


@dataclass(frozen=True)
class Report(Settings):
    """Write a target's files. The other fields go to `draw`, as those of Results."""

    stage, gives = "report", "reports"
    draw: Component
    target: str
    seed: int
    seeds: Sequence[int]
    options: Mapping[str, Any]
    departures: Mapping[str, Sequence[Any]]
    published: Mapping[str, Mapping[str, str]]
    datasets: Sequence[Scored]


@dataclass(frozen=True)
class Page(Settings):
    """Write index.html.

    Attributes:
        reports: the folder of each target that it shows.
        facts: for the template.
        jobs: the names of the jobs behind it, by stage.
    """

    stage, gives = "page", "reports"
    experiments: Report
    reports: Sequence[Input]
    manifests: Mapping[str, Input] = field(metadata=UNKEYED)
    facts: Mapping[str, Any]
    jobs: Mapping[str, Sequence[str]] = field(default_factory=dict, metadata=UNKEYED)


#: In the order of the work.
STAGES = {each.stage: each for each in Settings.__subclasses__()}
