"""From a data set's videos to a channel's descriptors: extract, sample, learn and describe."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from actionwords.errors import InputError
from actionwords.features.extractor import Extractor
from actionwords.features.idt.trajectories import DenseTrajectories
from actionwords.features.imported import IMPORTERS
from actionwords.features.pieces import PIECE, STEP
from actionwords.features.scene import Scene
from actionwords.plan import costs
from actionwords.plan.result import Cost, Result, together
from actionwords.plan.upgrade import earlier_jobs, reusable
from actionwords.plan.videos import Checked, Selection
from actionwords.recipes.methods import Methods, component
from actionwords.recipes.recipe import Recipe
from actionwords.revisions.components import Component
from actionwords.stages.settings import (
    Column,
    Describe,
    Extract,
    Features,
    Learn,
    Network,
    Sample,
    Tracking,
)
from actionwords.support.digests import digest
from actionwords.support.machine import MOST_THREADS
from actionwords.support.plain_data import dump

EXTRACTOR = ("features", "feature_options")
LEARNING = (*EXTRACTOR, "descriptor_options", "training_volumes", "learned_on")
NETWORK = (*EXTRACTOR, "guide", "max_descriptors_per_video")
#: The settings that decide a channel's descriptors.
DESCRIPTORS = (*LEARNING, "descriptors", "xyt", "mifs", "max_descriptors_per_video", "guide")


class Reading(NamedTuple):
    """How a job gets a channel's descriptors, how many each video has, and what that costs."""

    features: Features
    counts: np.ndarray
    cost: Cost


class FeaturePlanner:
    """Plans the jobs that compute descriptors, for one data set and one seed.

    Every recipe given to it must have a single channel, like those in `Recipe.each_channel`.

    Args:
        others: gives the planner of another data set, by its name.
    """

    def __init__(
        self, data: Checked, seed: int, methods: Methods, others: Callable[[str], "FeaturePlanner"]
    ) -> None:
        self.data, self.dataset, self.seed, self.methods = data, data.dataset, seed, methods
        self._others, self._earlier = others, earlier_jobs()
        for name in (
            "_extractor",
            "_extract",
            "_network",
            "_describe",
            "_column",
            "_read",
            "_sample",
        ):
            setattr(self, name, cache(getattr(self, name)))

    def read(self, recipe: Recipe, training: Selection, videos: Selection) -> Reading:
        """Plan how a channel's descriptors of `videos` are read. Networks learn from `training`."""
        return self._read(recipe.only(*DESCRIPTORS), training, videos)

    def scenes(self, videos: Selection) -> Features:
        """Plan the coarse pictures of some recordings' time steps."""
        code, shards = component(Scene()), []
        for number in videos.by_shard:
            shard = self.data.shards[number]
            settings = Extract(shard.settings, code, STEP, None)
            shards.append([Result(settings, f"scene-{number:02}", costs.scenes(shard))])
        return Features(videos.settings, ["layout"], shards=shards)

    def tracks_again(self, recipe: Recipe) -> bool:
        """Tell whether a channel is too large to store, so that every job computes it anew."""
        store, capped = self.dataset.store, self.dataset.cap_of(recipe) is not None
        if store != "never" and (store or capped):
            return False
        tracks = isinstance(self._extractor(recipe.only(*EXTRACTOR))[0], DenseTrajectories)
        return tracks and bool(recipe.mifs or self.methods.learned(recipe))

    def columns(self, recipe: Recipe, training: Selection) -> list[Column]:
        """List the columns that hold a channel's descriptors in shards."""
        learning = recipe.only(*LEARNING)
        return [self._column(learning.but(descriptors=n), training) for n in recipe.descriptors]

    def _read(self, recipe: Recipe, training: Selection, videos: Selection) -> Reading:
        (extractor, code), cap = (
            self._extractor(recipe.only(*EXTRACTOR)),
            self.dataset.cap_of(recipe),
        )
        columns = self.columns(recipe, training)
        learned = [column for column in columns if column.descriptor]
        features = Features(videos.settings, [column.name for column in columns], recipe.xyt, cap)
        matched = bool(cap) and recipe.mifs == "matched"
        features = replace(features, match_first_level=matched)
        if self.tracks_again(recipe):
            track = Component.at("stage describe", "actionwords.stages.describe:track")
            passes = [costs.tracking(extractor, videos, n, cap, learned) for n in recipe.steps]
            cost = together([cost for cost, _ in passes])
            return Reading(
                replace(features, tracking=Tracking(track, code, recipe.steps, columns, cap)),
                _under_cap([counts for _, counts in passes], cap, matched),
                cost._replace(disk=0, memory=max(cost.memory, 2e9), held=passes[0][0].held),
            )
        if recipe.features == "network":
            shards = [[self._network(recipe.only(*NETWORK), shard)] for shard in videos.by_shard]
            counts = costs.network(extractor, videos)[1]
            return Reading(replace(features, shards=shards), counts, Cost())
        shards, levels = [[] for _ in videos.by_shard], []
        for step in recipe.steps:
            stored = cap if learned else self._stored(cap, step)
            for files, shard in zip(shards, videos.by_shard, strict=True):
                if learned:
                    files.append(
                        self._describe(recipe.but(xyt=False, mifs=False), training, shard, step)
                    )
                else:
                    files.append(self._extract(recipe.only(*EXTRACTOR), shard, step, stored))
            levels.append(costs.tracking(extractor, videos, step, stored)[1])
        seconds = costs.reading(np.sum(levels, axis=0), self.methods.size(recipe))
        counts = _under_cap(levels, cap, matched)
        return Reading(replace(features, shards=shards), counts, Cost(seconds))

    def _stored(self, cap: int | None, step: int) -> int | None:
        """Choose the cap for storing features. A smaller cap is applied on reading them."""
        if cap and self.dataset.cap:
            return max(cap, self.dataset.cap)
        return None if step == 1 else cap

    def _network(self, recipe: Recipe, shard: int) -> Result:
        (extractor, code), videos = (
            self._extractor(recipe.only(*EXTRACTOR)),
            self.data.shards[shard],
        )
        settings = Network(
            videos.settings,
            code,
            extractor.fingerprint([]),
            recordings=self.data.manifest.recordings,
        )
        if recipe.guide:
            cap = self.dataset.cap_of(recipe)
            guide = self._extract(Recipe(**recipe.guide), shard, 1, self._stored(cap, 1))
            settings = replace(settings, guide=guide, cap=cap)
        batch = self.data.download.key, repr(code), repr(recipe.guide), settings.cap
        return Result(settings, f"network-{shard:02}", costs.network(extractor, videos)[0], batch)

    def _extractor(self, recipe: Recipe) -> tuple[Extractor, Component]:
        imported = recipe.features != "vectors" and self.dataset.source.precomputed
        extractor = IMPORTERS[imported]() if imported else self.methods.extractor(recipe)
        return extractor, component(extractor)

    def _extract(self, recipe: Recipe, shard: int, step: int, cap: int | None) -> Result:
        (extractor, code), videos = self._extractor(recipe), self.data.shards[shard]
        fingerprint = extractor.fingerprint([video.path for video in videos.videos])
        settings = Extract(videos.settings, code, step, cap, fingerprint)
        name, cost = (
            f"{recipe.features}-step{step}-{shard:02}",
            costs.tracking(extractor, videos, step, cap)[0],
        )
        if self.data.manifest.recordings:
            # With few shards, each gets several cores.
            threads = int(
                min(-(-MOST_THREADS // len(self.data.shards)), videos.frames.max() // PIECE + 1)
            )
            settings = replace(
                settings, recordings=True, per_second=self.dataset.per_second, threads=threads
            )
            return Result(
                settings, name, costs.in_pieces(cost, videos, self.dataset.per_second, threads)
            )
        earlier, reused = reusable(settings, videos.videos, self._earlier)
        result = Result(replace(settings, earlier=earlier, reused=reused), name, cost)
        if earlier and len(reused) == len(videos.videos):
            result.path = earlier.path
        return result

    def _describe(self, recipe: Recipe, training: Selection, shard: int, step: int) -> Result:
        (extractor, code), cap = (
            self._extractor(recipe.only(*EXTRACTOR)),
            self.dataset.cap_of(recipe),
        )
        videos, columns = self.data.shards[shard], self.columns(recipe, training)
        learned = [column for column in columns if column.descriptor]
        return Result(
            Describe(videos.settings, code, step, cap, columns),
            f"{recipe.features}-step{step}-{shard:02}",
            costs.tracking(extractor, videos, step, cap, learned)[0],
            (videos.settings.contents, repr(code), step, cap),
        )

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
                untouchable = self.data.manifest.distinct.keys() - keys
                keys = set(owner.data.vocabulary_sets(Recipe())[0].training.keys) - untouchable
            if not keys:
                raise InputError(
                    f"{recipe.learned_on} has only test videos of {self.dataset.name}."
                )
            sample = owner._sample(recipe.only(*EXTRACTOR, "training_volumes"), frozenset(keys))
            cost = costs.learning(learner, recipe.training_volumes)
            network = Result(Learn(sample, code, self.seed), name, cost)
        identity = digest(dump(code, keyed=True), network and network.key)
        return Column(f"{name}-{identity[:8]}", code, network)

    def _sample(self, recipe: Recipe, keys: frozenset[str]) -> Result:
        (extractor, code), volumes = (
            self._extractor(recipe.only(*EXTRACTOR)),
            recipe.training_volumes,
        )
        videos = self.data.some(keys, self.seed)
        settings = Sample(self.read(recipe, videos, videos).features, code, volumes, self.seed)
        cost = costs.sampling(extractor, videos, volumes)
        return Result(settings, f"{recipe.features}-{volumes}", cost)


def shared_pass(features: Features) -> Hashable:
    """Make a key that is equal for all channels that one pass over the videos can serve."""
    tracking = features.tracking and repr(replace(features.tracking, steps=(), columns=()))
    return features.videos.contents, tracking, *map(tuple, features.shards)


def _under_cap(levels: Sequence[np.ndarray], cap: int | None, matched: bool) -> np.ndarray:
    """Estimate how many features of each video are read, from their number at each frame step."""
    return np.sum(levels[:1] if matched else levels, axis=0).clip(0, cap)
