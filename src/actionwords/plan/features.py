"""Planning the stages that give descriptors: extract, network, sample, learn and describe."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache
from math import ceil
from typing import NamedTuple

import numpy as np

from actionwords.errors import InputError
from actionwords.features.extractor import Extractor
from actionwords.features.idt.trajectories import DenseTrajectories
from actionwords.features.imported import IMPORTERS
from actionwords.features.pieces import PIECE
from actionwords.features.scene import Scene
from actionwords.plan import costs
from actionwords.plan.result import Cost, Result, together
from actionwords.plan.videos import Checked, Selection
from actionwords.recipes.methods import Methods, component
from actionwords.recipes.recipe import Recipe
from actionwords.revisions.components import Component
from actionwords.stages import settings as stage
from actionwords.stages.settings import Column, Features, Tracking
from actionwords.support.digests import digest
from actionwords.support.machine import MOST_THREADS
from actionwords.support.plain_data import dump

#: The settings of a recipe that decide its extractor, its learned descriptors, its pretrained
#: network's embeddings, and the descriptors of one of its channels.
EXTRACTOR = ("features", "feature_options")
LEARNING = (*EXTRACTOR, "descriptor_options", "training_volumes", "learned_on")
NETWORK = (*EXTRACTOR, "guide", "max_descriptors_per_video")
DESCRIPTORS = (*LEARNING, "descriptors", "xyt", "mifs", "max_descriptors_per_video", "guide")


class Reading(NamedTuple):
    """Where a job finds one descriptor type, its count in each video, and the cost to read it."""

    features: Features
    counts: np.ndarray
    cost: Cost


class FeaturePlanner:
    """Plans the jobs that compute descriptors, for one data set and one seed.

    Every recipe (the settings of an experiment) given to it must have a single feature channel,
    that is, descriptors that share one PCA and codebook. `Recipe.each_channel` gives such recipes.

    Args:
        others: gives the planner of another data set, by that data set's name.
    """

    def __init__(
        self, data: Checked, seed: int, methods: Methods, others: Callable[[str], "FeaturePlanner"]
    ) -> None:
        self.data, self.dataset, self.seed, self.methods = data, data.dataset, seed, methods
        self._others = others
        for name in ("_source", "_extract", "_network", "_describe", "_column", "_read", "_sample"):
            setattr(self, name, cache(getattr(self, name)))

    def read(self, recipe: Recipe, training: Selection, videos: Selection) -> Reading:
        """Plan the reading of the descriptors of `videos`. Learned ones train on `training`."""
        return self._read(recipe.only(*DESCRIPTORS), training, videos)

    def scenes(self, videos: Selection) -> Features:
        """Plan the jobs that store a coarse picture for every five frames of some recordings."""
        shards = [[self._run(Scene(), shard, 1, None)] for shard in videos.by_shard]
        return Features(videos.settings, ["layout"], shards=shards)

    def tracks_again(self, recipe: Recipe) -> bool:
        """Tell whether descriptors are too large to store, so that every job recomputes them."""
        store, capped = self.dataset.store, self.dataset.cap_of(recipe) is not None
        if store != "never" and (store or capped):
            return False
        tracks = isinstance(self._extractor(recipe)[0], DenseTrajectories)
        return tracks and bool(recipe.mifs or self.methods.learned(recipe))

    def columns(self, recipe: Recipe, training: Selection) -> list[Column]:
        """List the named arrays that hold a recipe's descriptors in the feature files."""
        learning = recipe.only(*LEARNING)
        return [self._column(learning.but(descriptors=n), training) for n in recipe.descriptors]

    def _read(self, recipe: Recipe, training: Selection, videos: Selection) -> Reading:
        (extractor, code), cap = self._extractor(recipe), self.dataset.cap_of(recipe)
        columns = self.columns(recipe, training)
        learned = [column for column in columns if column.descriptor]
        matched = recipe.mifs == "always_matched" or (bool(cap) and recipe.mifs == "matched")
        names = [column.name for column in columns]
        features = Features(videos.settings, names, recipe.xyt, cap, match_first_level=matched)
        if self.tracks_again(recipe):
            track = Component.at("stage describe", "actionwords.stages.describe:track")
            passes = [
                costs.tracking(extractor, videos, n, cap, learned, True) for n in recipe.steps
            ]
            cost = together([cost for cost, _ in passes])
            return Reading(
                replace(features, tracking=Tracking(track, code, recipe.steps, columns, cap)),
                _under_cap([counts for _, counts in passes], cap, matched),
                cost._replace(disk=0, memory=max(cost.memory, 2e9), held=passes[0][0].held),
            )
        if extractor.pretrained_network:
            shards = [[self._network(recipe.only(*NETWORK), shard)] for shard in videos.by_shard]
            counts = costs.network(extractor, videos, self.data.manifest.recordings)[1]
            return Reading(replace(features, shards=shards), counts, Cost())
        shards, levels = [[] for _ in videos.by_shard], []
        source, described = recipe.only(*EXTRACTOR), recipe.but(xyt=False, mifs=False)
        for step in recipe.steps:
            stored_cap = cap if learned else self._stored_cap(cap, step)
            for files, shard in zip(shards, videos.by_shard, strict=True):
                if learned:
                    files.append(self._describe(described, training, shard, step))
                else:
                    files.append(self._extract(source, shard, step, stored_cap))
            levels.append(costs.tracking(extractor, videos, step, stored_cap)[1])
        cost = Cost(costs.reading(np.sum(levels, axis=0), self.methods.size(recipe)))
        return Reading(replace(features, shards=shards), _under_cap(levels, cap, matched), cost)

    def _stored_cap(self, cap: int | None, step: int) -> int | None:
        """Choose how many features per video to store (None: all) so that `cap` can be read."""
        if cap and self.dataset.cap:
            return max(cap, self.dataset.cap)
        return None if step == 1 else cap

    def _extractor(self, recipe: Recipe) -> tuple[Extractor, Component]:
        return self._source(recipe.only(*EXTRACTOR))

    def _source(self, recipe: Recipe) -> tuple[Extractor, Component]:
        extractor = self.methods.extractor(recipe)
        if self.dataset.source.precomputed and extractor.reads_frames:
            extractor = IMPORTERS[self.dataset.source.precomputed]()
        return extractor, component(extractor)

    def _network(self, recipe: Recipe, shard: int) -> Result:
        (network, code), videos = self._extractor(recipe), self.data.shards[shard]
        guide, cap, recordings = None, None, self.data.manifest.recordings
        if recipe.guide:
            cap = self.dataset.cap_of(recipe)
            guide = self._extract(Recipe(**recipe.guide), shard, 1, self._stored_cap(cap, 1))
        fingerprint = network.fingerprint([])
        settings = stage.Network(videos.settings, code, fingerprint, guide, cap, recordings)
        batch = self.data.download.key, repr(code), repr(recipe.guide), cap
        cost = costs.network(network, videos, recordings)[0]
        return Result(settings, f"network-{shard:02}", cost, batch)

    def _extract(self, recipe: Recipe, shard: int, step: int, cap: int | None) -> Result:
        return self._run(self._extractor(recipe)[0], shard, step, cap)

    def _run(self, extractor: Extractor, shard: int, step: int, cap: int | None) -> Result:
        videos, batch = self.data.shards[shard], repr(extractor.companion or extractor)
        fingerprint = extractor.fingerprint([video.path for video in videos.videos])
        settings = stage.Extract(videos.settings, component(extractor), step, cap, fingerprint)
        cost, _ = costs.tracking(extractor, videos, step, cap)
        if self.data.manifest.recordings:  # with few shards, each shard gets several cores
            pieces, per_second = int(videos.frames.max()) // PIECE + 1, self.dataset.per_second
            threads = min(ceil(MOST_THREADS / len(self.data.shards)), pieces)
            settings = replace(settings, recordings=True, per_second=per_second, threads=threads)
            cost, batch = costs.in_pieces(cost, videos, per_second, threads), repr(per_second)
        name = f"{extractor.name}-step{step}-{shard:02}"
        return Result(settings, name, cost, (videos.settings.contents, step, batch))

    def _describe(self, recipe: Recipe, training: Selection, shard: int, step: int) -> Result:
        (extractor, code), cap = self._extractor(recipe), self.dataset.cap_of(recipe)
        videos, columns = self.data.shards[shard], self.columns(recipe, training)
        learned = [column for column in columns if column.descriptor]
        cost, _ = costs.tracking(extractor, videos, step, cap, learned)
        settings = stage.Describe(videos.settings, code, step, cap, columns)
        batch = videos.settings.contents, repr(code), step, cap
        return Result(settings, f"{recipe.features}-step{step}-{shard:02}", cost, batch)

    def _column(self, recipe: Recipe, training: Selection) -> Column:
        [name], network = recipe.descriptors, None
        if not (learner := self.methods.learned(recipe).get(name)):
            return Column(name)
        code = component(learner)
        if learner.learns:
            owner, keys = self, set(training.keys)
            if recipe.learned_on not in (None, self.dataset.name):
                owner = self._others(str(recipe.learned_on))
                # Data sets may overlap, as UCF50 and UCF101 do.
                test_keys = self.data.manifest.distinct.keys() - keys
                keys = set(owner.data.vocabulary_sets(Recipe())[0].training.keys) - test_keys
            if not keys:
                raise InputError(
                    f"All training videos of {recipe.learned_on} are test videos of "
                    f"{self.dataset.name}. Name another data set under `learned_on`."
                )
            sample = owner._sample(recipe.only(*EXTRACTOR, "training_volumes"), frozenset(keys))
            cost = costs.learning(learner, sample.cost.disk / costs.VOLUME)
            network = Result(stage.Learn(sample, code, self.seed), name, cost)
        identity = digest(dump(code, keyed=True), network and network.key)
        return Column(f"{name}-{identity[:8]}", code, network)

    def _sample(self, recipe: Recipe, keys: frozenset[str]) -> Result:
        (extractor, code), volumes = self._extractor(recipe), recipe.training_volumes
        videos = self.data.some(keys, self.seed)
        features = self.read(recipe, videos, videos).features
        cost = costs.sampling(extractor, videos, volumes)
        settings = stage.Sample(features, code, volumes, self.seed)
        return Result(settings, f"{recipe.features}-{volumes}", cost)


def shared_pass(features: Features) -> Hashable:
    """Make a hashable value that tells which jobs can share one pass over the same videos."""
    tracking = features.tracking and repr(replace(features.tracking, steps=(), columns=()))
    return features.videos.contents, tracking, *map(tuple, features.shards)


def _under_cap(levels: Sequence[np.ndarray], cap: int | None, matched: bool) -> np.ndarray:
    """Estimate how many features of each video are read, given the limit `cap` for a video.

    `levels` holds the videos' feature counts when every frame is used, every second frame, and so
    on. If `matched`, only as many features are read as the first of these has.
    """
    return np.sum(levels[:1] if matched else levels, axis=0).clip(0, cap)
