"""A study's data set, and the jobs that turn it into local features."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from actionwords.datasets.check import FEATURE_BYTES
from actionwords.datasets.manifest import Manifest, Video
from actionwords.datasets.own import list_own
from actionwords.datasets.source import OWN_FORMATS, Source
from actionwords.datasets.stamps import files_of_copy, stamp, visible_files
from actionwords.datasets.vocabulary import Vocabulary, vocabularies
from actionwords.digests import code_digest, digest, module_file
from actionwords.study.job import RESULTS, Job, Memo
from actionwords.study.recipe import Recipe

TRACKER_BYTES = 800  # of its state, for each pixel of a frame
STRETCH_BYTES = 2e8  # more, since STIP searches more frames at a time if they are small
SAMPLED_VIDEOS = 200  # of a pool, where they must be tracked again


@dataclass(frozen=True)
class Selection:
    """Some videos, in the order of their keys. Thousands of jobs share a few of these.

    Attributes:
        by_shard: their keys.
        clips: what a job needs to open each.
    """

    by_shard: dict[int, list[str]]
    clips: dict[str, dict[str, Any]]


@dataclass(frozen=True, eq=False)
class Dataset:
    """A source under a name.

    Attributes:
        shards: how many jobs share its extraction. Fixed, so that no video ever changes shard.
        cap: the most features stored for a video.
        density: features that the study will store for each pixel of a frame, roughly.
        store: whether learned descriptors and MIFS levels are stored even without a cap.
        credit: whose videos they are, for captions.
    """

    name: str
    source: Source
    seed: int
    shards: int
    cap: int | None
    density: float
    store: bool = False
    credit: str = ""
    _once: Memo = field(default_factory=Memo, repr=False)

    @cached_property
    def download(self) -> Job:
        """The job that writes the manifest. Its key follows the files' names, sizes and times."""
        source, resources = self.source, f"resources/{self.source.format}"
        files: list[Any] = []
        if source.format in OWN_FORMATS:
            files = [(vars(video), stamp(video.path)) for video in list_own(source)]
        elif source.format == "demo":
            generator = code_digest(module_file("actionwords.datasets.demo"))
            resources = f"resources/synthetic-{generator[:12]}/{self.name}"
        elif source.path:
            files = [(str(file), stamp(file)) for file in files_of_copy(Path(source.path))]
        if source.boxes:
            files += [(file.name, stamp(file)) for file in visible_files(Path(source.boxes))]
        checker = code_digest(module_file("actionwords.datasets.check"))
        context = {
            "resources": resources,
            "memory": f"{RESULTS}/download/{self.name}/examined-{checker[:12]}.json",
            "disk": {
                "density": self.density,
                "cap": self.cap,
                "stored": f"{RESULTS}/extract/{self.name}",
            },
        }
        settings = {"source": asdict(source), "seed": self.seed}
        return Job("download", self.name, source.format, settings, (), context, files, memory=1e9)

    @cached_property
    def manifest(self) -> Manifest:
        """Its videos and folds, once the download job has run."""
        return Manifest.load(self.download.output)

    @cached_property
    def members(self) -> dict[int, dict[str, Video]]:
        """The videos of each shard that has any, by key. Identical files are stored once."""
        shards: dict[int, dict[str, Video]] = defaultdict(dict)
        named_last = sorted(self.manifest.videos, key=lambda video: video.id, reverse=True)
        for key, video in {video.key: video for video in named_last}.items():
            shards[int(digest(video.id), 16) % self.shards][key] = video
        return dict(sorted(shards.items()))

    def assume(self, manifest: Manifest) -> None:
        """Plan on this manifest, since the download job has not run."""
        vars(self)["manifest"] = manifest

    def cap_of(self, recipe: Recipe) -> int | None:
        """The most features of a video that the recipe encodes."""
        cap = recipe.max_descriptors_per_video
        return self.cap if cap == "dataset" else cap

    def vocabularies(self, recipe: Recipe) -> list[Vocabulary]:
        """The pools that a recipe fits on, each with the folds that it scores."""
        if recipe.splits == "none":
            return [Vocabulary(list(range(len(self.manifest.videos))), [])]
        pools = self._pools[recipe.vocabulary]
        if recipe.splits == "first" and not self.manifest.cross_validated:
            return [Vocabulary(pools[0].videos, [0])]
        return pools

    @cached_property
    def _pools(self) -> dict[str, list[Vocabulary]]:
        return {
            "shared": vocabularies(self.manifest),
            "per_fold": vocabularies(self.manifest, True),
        }

    @cached_property
    def _lots(self) -> dict[str, str]:
        return {key: digest(key, self.seed) for key in self._shard_of}

    @cached_property
    def _shard_of(self) -> dict[str, int]:
        return {key: shard for shard, videos in self.members.items() for key in videos}

    def select(self, keys: Iterable[str]) -> Selection:
        """Some of its videos, by their keys."""
        by_shard, clips = defaultdict(list), {}
        for key in sorted(set(keys)):  # identical files have one key
            by_shard[shard := self._shard_of[key]].append(key)
            clips[key] = self.members[shard][key].clip
        return Selection(dict(sorted(by_shard.items())), clips)

    def pool(self, vocabulary: Vocabulary) -> Selection:
        """The videos that a vocabulary is fitted on."""
        videos = (self.manifest.videos[i].key for i in vocabulary.videos)
        return self._once(vocabulary.videos, lambda: self.select(videos))

    def parts(self, count: int) -> dict[int, Selection]:
        """All videos, with whole shards gathered into at most so many parts."""

        def gather() -> dict[int, Selection]:
            parts: dict[int, list[str]] = defaultdict(list)
            for shard, videos in self.members.items():
                parts[shard % count] += videos
            return {part: self.select(keys) for part, keys in parts.items()}

        return self._once(count, gather)

    def some(self, keys: Iterable[str]) -> Selection:
        """A seeded choice of as many videos as are worth tracking again."""
        return self.select(sorted(keys, key=self._lots.__getitem__)[:SAMPLED_VIDEOS])

    def tracking(
        self, stage: str, shard: int, name: str, settings: dict[str, Any], **more: Any
    ) -> Job:
        """A job over one shard, keyed by its videos' contents and never by labels or folds."""
        videos = self.members[shard]
        pixels = max(video.pixels for video in videos.values())
        return Job(
            stage,
            self.name,
            f"{name}-step{settings['step']}-{shard:02}",
            {**settings, "preparation": self.manifest.preparation},
            context={"videos": self.parts(self.shards)[shard].clips},
            contents=sorted(videos),
            memory=STRETCH_BYTES
            + TRACKER_BYTES * pixels
            + 3 * FEATURE_BYTES * (settings["cap"] or 0)
            + more.pop("memory", 0),
            **more,
        )
