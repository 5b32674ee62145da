"""Planning the check of a data set's videos, and selecting the videos that each job works on."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from actionwords.datasets.expected import FRAME
from actionwords.datasets.manifest import Manifest
from actionwords.datasets.own.second_coder import listing_with_second_coder as listing
from actionwords.datasets.selection import contents, select
from actionwords.datasets.source import OWN_FORMATS
from actionwords.datasets.vocabulary_sets import vocabulary_sets
from actionwords.plan.result import Cost, Result
from actionwords.recipes.recipe import Recipe
from actionwords.revisions.code_digests import code_digest, module_file
from actionwords.stages.settings import Download, Videos
from actionwords.study.dataset import Dataset
from actionwords.support.digests import digest
from actionwords.support.machine import MOST_THREADS

SAMPLED_VIDEOS = 200  # of a vocabulary set, where they must be tracked again


def plan_download(dataset: Dataset, seed: int) -> Result:
    """Plan the job that fetches and checks a data set, and writes its manifest."""
    source, resources = dataset.source, f"resources/{dataset.source.format}"
    if source.format == "demo":
        generator = code_digest(module_file("actionwords.datasets.synthetic.demo"))
        kind = source.performers, source.multi_label, source.recordings
        resources = f"resources/synthetic-{digest(generator, kind)}"
    checker = code_digest(module_file("actionwords.datasets.check"))
    probes = f"results/download/probes-{digest(checker, source.path or resources)}.json"
    threads = MOST_THREADS * (source.format in OWN_FORMATS)  # public sets have small frames
    settings = Download(source, seed, listing(source), resources, dataset.name, probes, threads)
    return Result(settings, source.format, Cost(memory=1e9))


class Selection:
    """Some distinct videos of a data set, chosen by the fields of the settings class `Videos`.

    Attributes:
        settings: the description of these videos that a stage is given.
        videos: the videos, in the order of their keys.
        frames, area: (videos,), each video's frame count, and its picture area relative to 320x240.
    """

    def __init__(self, data: "Checked", **narrowed: Sequence[int] | Sequence[str]) -> None:
        shards = data.dataset.shards
        self.by_shard = select(data.manifest, shards, **narrowed)  # type: ignore[arg-type]
        videos = (video for members in self.by_shard.values() for video in members)
        self.videos = sorted(videos, key=lambda video: video.key)
        self.keys = [video.key for video in self.videos]
        self.settings = Videos(contents(self.videos), data.download, shards, **narrowed)  # type: ignore[arg-type]
        self.frames = np.array([video.frames for video in self.videos], float)
        self.area = np.array([video.pixels / FRAME for video in self.videos])


class VocabularyVideos(NamedTuple):
    """The training videos of one PCA and codebook, and the folds that may be tested with them."""

    training: Selection
    folds: list[int]


class Checked:
    """A checked data set, together with its manifest (the list of its videos and folds)."""

    def __init__(self, dataset: Dataset, download: Result, manifest: Manifest) -> None:
        self.dataset, self.download, self.manifest = dataset, download, manifest
        self.select = cache(lambda **narrowed: Selection(self, **narrowed))
        self._priority = cache(digest)
        self._sets = cache(lambda per_fold: vocabulary_sets(manifest, per_fold))

    def vocabulary_sets(self, recipe: Recipe) -> list[VocabularyVideos]:
        """List each set of videos that PCA and codebooks are fitted on, and the folds using it."""
        if recipe.splits == "none":
            return [VocabularyVideos(self.select(), [])]
        sets = self._sets(recipe.vocabulary == "per_fold")
        served = [VocabularyVideos(self.select(folds=tuple(one.folds)), one.folds) for one in sets]
        if recipe.splits == "first" and not self.manifest.cross_validated:
            return [VocabularyVideos(served[0].training, [0])]
        return served

    def parts(self, count: int) -> dict[int, Selection]:
        """Divide all videos into at most `count` numbered parts, splitting no feature file."""
        numbers = sorted({shard % count for shard in self.select().by_shard})
        return {number: self.select(part=(number, count)) for number in numbers}

    @cached_property
    def shards(self) -> dict[int, Selection]:
        """The videos of each non-empty shard (a file of several videos' features), by number."""
        return self.parts(self.dataset.shards)

    def some(self, keys: Iterable[str], seed: int) -> Selection:
        """Choose a seeded random sample of at most SAMPLED_VIDEOS of the videos with `keys`."""
        chosen = sorted(keys, key=lambda key: self._priority(key, seed))[:SAMPLED_VIDEOS]
        return self.select(keys=tuple(sorted(chosen)))
