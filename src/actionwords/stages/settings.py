"""The settings of each stage of the workflow.

A result (one output of a stage) is identified by its key, a digest of these settings and of the
revision of the stage's code. A field's default must be empty (None, False or no items), since a
default is left out of the key.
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
    """A reference to an earlier stage's output: its key (an identifying digest) and its path."""

    def __init__(self, key: str, path: str) -> None:
        self.key, self.path = key, path


class Settings:
    """The base class of every stage's settings.

    Attributes:
        stage: the name of the stage and of its rule.
        gives: the name under which other rules take the stage's results as input.
        batched: whether one job computes several results. The stage's `run` then gets the settings
            of each result by the result's key.
    """

    stage: ClassVar[str]
    gives: ClassVar[str]
    batched: ClassVar[bool] = False


@dataclass(frozen=True)
class Videos:
    """A selection of a data set's checked videos. All are selected unless a field narrows them.

    Attributes:
        contents: the digest of the videos' contents and preprocessing, such as cropping. No other
            field affects whether a stored result can be reused.
        part: [i, n] selects the videos whose shard (feature file) has the number i modulo n.
        folds: selects the videos that are training videos in all of these folds.
        keys: selects the videos with these identifying digests.
    """

    contents: str
    manifest: Input = field(metadata=UNKEYED)
    shards: int = field(metadata=UNKEYED)
    part: Sequence[int] = field(default=(), metadata=UNKEYED)
    folds: Sequence[int] = field(default=(), metadata=UNKEYED)
    keys: Sequence[str] = field(default=(), metadata=UNKEYED)


@dataclass(frozen=True)
class Column:
    """One descriptor type in a feature file, such as HOG or a learned descriptor.

    For a hand-crafted descriptor only `name` is set. A learned one also has its class in
    `descriptor`, and any trained weights in `network`.
    """

    name: str
    descriptor: Component | None = None
    network: Input | None = None


@dataclass(frozen=True)
class Tracking:
    """The settings for recomputing descriptors inside a job, because they are too large to store.

    `function` tracks each video with `extractor` at the frame steps `steps`, and computes the
    descriptors in `columns` for at most `cap` trajectories.
    """

    function: Component
    extractor: Component
    steps: Sequence[int]
    columns: Sequence[Column]
    cap: int | None = None


@dataclass(frozen=True)
class Features:
    """Where a job finds some videos' descriptors of one feature channel, such as HOG.

    Attributes:
        columns: the names of the descriptors, which are concatenated if there are several.
        xyt: whether each feature's position (x, y, t) is appended.
        cap: the most features to read for a video.
        mirror: 0 for the descriptors as they are. Any other value reads their left-right mirror
            images, and is the number of histogram cells along x.
        match_first_level: whether all frame steps together (a step of n uses every n-th frame)
            give only as many features as step 1 alone would.
        shards: the feature files, indexed as [group of videos][frame step]. It is empty if the
            descriptors are recomputed as `tracking` says.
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
    """The settings of the stage that finds or fetches a data set, and checks it.

    Attributes:
        listing: the digest of the data set's labels, and of its files' names, sizes and times.
        resources: the folder for videos that are fetched or generated.
        probes: a file that spares unchanged videos a second check.
        threads: the number of threads that may decode a video with large frames.
    """

    stage, gives = "download", "manifests"
    source: Source
    seed: int
    listing: str
    resources: str
    name: str = field(metadata=UNKEYED)
    probes: str = field(metadata=UNKEYED)
    threads: int = field(default=0, metadata=UNKEYED)


@dataclass(frozen=True)
class Extract(Settings):
    """The settings of the stage that runs an extractor, such as iDT, and writes one feature file.

    Attributes:
        step, cap: every step-th frame is used, and at most `cap` features of a video are stored.
        fingerprint: the extractor's digest of what it reads besides the videos.
        recordings: whether the videos are long recordings. Those are tracked in pieces on several
            `threads`, and at most `per_second` features are stored for each second.
    """

    stage, gives, batched = "extract", "features", True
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
    """The settings of the stage that runs a pretrained network on one group of videos.

    Attributes:
        fingerprint: the digest of the network's weights.
        guide, cap: the file of the trajectories at which the network's features are pooled, and
            the most trajectories of a video that are used.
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
    """The settings of the stage that samples training data for learned descriptors.

    It cuts space-time volumes of pixels and flow around `volumes` random trajectories.
    """

    stage, gives = "sample", "volumes"
    features: Features
    extractor: Component
    volumes: int
    seed: int


@dataclass(frozen=True)
class Learn(Settings):
    """The settings of the stage that trains a descriptor, such as ConvISA, on video volumes.

    `volumes` is the stored sample of space-time volumes of pixels and flow around trajectories.
    """

    stage, gives = "learn", "networks"
    volumes: Input
    descriptor: Component
    seed: int


@dataclass(frozen=True)
class Describe(Settings):
    """The settings of the stage that computes and stores some videos' learned descriptors.

    Every `step`-th frame is used, and at most `cap` features of a video are stored.
    """

    stage, gives, batched = "describe", "features", True
    videos: Videos
    extractor: Component
    step: int
    cap: int | None
    columns: Sequence[Column]


@dataclass(frozen=True)
class Pca(Settings):
    """The settings of the stage that samples training descriptors, and fits PCA on the sample.

    Attributes:
        stand_in: what to do if the videos give almost no descriptors, as when the iDT extractor
            mistakes the subject's motion for the camera's. 0 raises an error. Any other value is
            the number of values in the random vectors that fill the sample, so that the run can go
            on with the experiment's other extractors.
        balance: whether concatenated descriptor types are brought to one scale before PCA.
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
    """The settings of the stage that fits a codebook on the first `samples` projected descriptors.

    Attributes:
        scale_places: whether the appended position (x, y, t) is scaled like the descriptor. A
            Gaussian mixture does not need that, since it learns each dimension's variance.
    """

    stage, gives, batched = "codebook", "codebooks", True
    projection: Input
    kind: Component
    words: int
    samples: int
    seed: int
    scale_places: bool = False


@dataclass(frozen=True)
class Encode(Settings):
    """The settings of the stage that encodes each video's descriptors, and pools the codes.

    All `encoders` share one search for the nearest codewords. With `half_precision`, each pooled
    value is stored in 16 bits.
    """

    stage, gives, batched = "encode", "statistics", True
    features: Features
    codebook: Input
    encoders: Sequence[Component]
    half_precision: bool = False


@dataclass(frozen=True)
class Centre(Settings):
    """The settings of the stage that computes the mean embedding of some training videos.

    An embedding is a vector from a pretrained network or from the user's table.
    """

    stage, gives = "centre", "centres"
    features: Features


@dataclass(frozen=True)
class Average(Settings):
    """The settings of the stage that averages each video's embeddings, and subtracts `centre`.

    An embedding is a vector from a pretrained network or from the user's table, and `centre` is the
    mean embedding of the training videos.
    """

    stage, gives, batched = "average", "statistics", True
    features: Features
    centre: Input


@dataclass(frozen=True)
class Pool(Settings):
    """The settings of the stage that computes the Gram matrix of normalised video vectors.

    The vectors are those of one feature channel (one descriptor type with one encoder), and
    `statistics` names the files of their pooled codes.

    Attributes:
        member: the number of the channel's encoder among those that the `statistics` hold.
        encoder: None for averaged embeddings, which have no encoder.
        mirrored: the statistics of the mirror images, whose vectors are added after normalisation.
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
    """The settings of the stage that adds the Gram matrices of feature channels, such as HOG.

    The sum is scaled as if the concatenated vectors had been normalised by the L1 or L2 norm, as
    `order` says.
    """

    stage, gives, batched = "fuse", "kernels", True
    grams: Sequence[Input]
    order: int


@dataclass(frozen=True)
class Folds:
    """The folds that share one PCA and codebook, and the Gram matrices computed with those.

    `folds` holds the folds' numbers, and `kernels` the Gram matrices that a classifier may use.
    """

    folds: Sequence[int]
    kernels: Sequence[Input]


@dataclass(frozen=True)
class Classify(Settings):
    """The settings of the stage that trains and tests a classifier on each fold.

    `labels` is a digest of the data set's labels, its folds, and its groups (videos that stay in
    one fold, such as those of one subject).
    """

    stage, gives, batched = "classify", "scores", True
    manifest: Input = field(metadata=UNKEYED)
    labels: str
    folds: Sequence[Folds]
    method: Classification


@dataclass(frozen=True)
class Rerank(Settings):
    """The settings of the stage that re-ranks the scores of each test set."""

    stage, gives, batched = "rerank", "scores", True
    scores: Input
    method: str
    iterations: int
    multi_label: bool = False


@dataclass(frozen=True)
class ViewChannel:
    """The settings for encoding one descriptor type, such as HOG, in sliding windows.

    Attributes:
        codebook, encoder: the codebook and its encoder. For embeddings that are only averaged,
            `codebook` holds their training mean, and `encoder` is None.
        mirror: 0 adds no mirror images. Any other value adds the descriptors' left-right mirror
            images, and is the number of histogram cells along x, which flipping needs.
        embeds: whether the features are embeddings of whole frames, as a pretrained network gives.
    """

    features: Features
    codebook: Input
    encoder: Component | None
    normalisation: Normalisation
    mirror: int = 0
    embeds: bool = False


@dataclass(frozen=True)
class Axes(Settings):
    """The settings of the stage that fits a PCA on the sliding-window vectors of each view.

    A view is one way of encoding a recording, such as with or without mirror images. It is given as
    the list of the descriptor types that it joins.
    """

    stage, gives = "axes", "axes"
    views: Sequence[Sequence[ViewChannel]]
    seed: int


@dataclass(frozen=True)
class Indexing(Settings):
    """The settings of the stage that stores a compact feature vector for each time step.

    A time step is five frames of a long recording.

    Attributes:
        views: the ways of encoding the recording as vectors, such as with or without mirror images.
            Each is the list of the descriptor types that it joins.
        axes: the file with the PCA that compresses the vectors, one for each way of encoding.
        scenes: where to find a coarse picture of each time step.
    """

    stage, gives = "indexing", "indexes"
    views: Sequence[Sequence[ViewChannel]]
    axes: Input
    scenes: Features


@dataclass(frozen=True)
class IndexedFolds:
    """The folds that share one PCA and codebook, and all recordings as encoded with those.

    `indexes` names the files that hold a compact feature vector for each time step.
    """

    folds: Sequence[int]
    indexes: Sequence[Input]


@dataclass(frozen=True)
class Detect(Settings):
    """The settings of the stage that trains and tests an action detector on each fold."""

    stage, gives, batched = "detect", "scores", True
    manifest: Input = field(metadata=UNKEYED)
    labels: str
    sets: Sequence[IndexedFolds]
    candidates: Sequence[Candidate]


@dataclass(frozen=True)
class Detector(Settings):
    """The settings of the stage that trains a detector on all recordings, and writes it as a model.

    Attributes:
        training: the settings for training. They have no test folds, and so a single set of
            codebooks, which was fitted on all recordings.
        header, fitted: the model's header and fitted parts, as in `Model`.
    """

    stage, gives = "detector", "built"
    training: Detect
    axes: Input
    header: Mapping[str, Any]
    fitted: Mapping[str, Input]


@dataclass(frozen=True)
class Timing(Settings):
    """The settings of the stage that times encoders. `cells` holds the experiments, by name."""

    stage, gives = "timing", "exhibits"
    cells: Mapping[str, Encode]


@dataclass(frozen=True)
class Model(Settings):
    """The settings of the stage that trains a classifier on all clips, and writes it as a model.

    Attributes:
        header: the model's header, as docs/formats.md describes it.
        fitted: the files whose arrays are copied into the model, by the prefix that those arrays
            get. They hold codebooks, mean embeddings and the weights of learned descriptors.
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
    """The settings of the stage that exports every video's feature vector for other tools.

    `listing` is a digest of the videos' paths and labels.
    """

    stage, gives = "export", "built"
    manifest: Input = field(metadata=UNKEYED)
    listing: str
    channels: Sequence[Pool]


@dataclass(frozen=True)
class Scored:
    """The results of one data set that a report shows.

    Attributes:
        listing: the digest of the data set's videos, labels and folds, without the files' paths.
        recipes: each experiment's settings that differ from the defaults.
        cells: the names of the experiments, each of which is one cell of a results table.
        scores: each experiment's scores, with one result for each seed.
        exhibits: further results to show. The key "" names the file of encoder timings, and a key
            "EXPERIMENT/" names the file of that experiment's ConvISA weights.
        show_frames: whether pictures of the data set's videos may appear.
        sampled_videos: the number of videos on which the PCAs and codebooks of descriptors that are
            not stored are fitted, or None if no experiment is limited to such a sample.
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
    sampled_videos: int | None = None


@dataclass(frozen=True)
class Report(Settings):
    """The settings of the stage that writes the files of a table or figure.

    `draw` names the function that draws the table or figure. Its argument is a `Results` object,
    which holds these settings and the scores loaded from the files that `datasets` names.
    """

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
    """The settings of the stage that writes index.html.

    Attributes:
        reports: the folder of each table or figure that the page shows.
        facts: values for the page's template.
        jobs: the names of the jobs that computed what the page shows, by stage.
    """

    stage, gives = "page", "reports"
    experiments: Report
    reports: Sequence[Input]
    manifests: Mapping[str, Input] = field(metadata=UNKEYED)
    facts: Mapping[str, Any]
    jobs: Mapping[str, Sequence[str]] = field(default_factory=dict, metadata=UNKEYED)


#: The settings class of each stage, by the stage's name, in the order in which stages run.
STAGES = {settings.stage: settings for settings in Settings.__subclasses__()}
