"""From a channel's descriptors to a cell's scores: the stages from pca to rerank."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import cast

from actionwords.classify.method import Candidate, Classification
from actionwords.encoding.codebook import KINDS
from actionwords.encoding.encoder import Encoder
from actionwords.encoding.registry import SHARED_SEARCHES, default_words
from actionwords.plan import costs
from actionwords.plan.features import DESCRIPTORS, FeaturePlanner, shared_pass
from actionwords.plan.recordings import plan_detection
from actionwords.plan.result import Cost, Result
from actionwords.plan.videos import Selection
from actionwords.recipes.methods import component
from actionwords.recipes.recipe import Recipe
from actionwords.revisions.components import Component
from actionwords.stages.settings import (
    Classify,
    Codebook,
    Encode,
    Folds,
    Fuse,
    Pca,
    Pool,
    Rerank,
)

PCA_SAMPLES = 256_000
VIDEOS_IN_ONE_JOB = 256  # the most that are encoded without being parted
WINDOW_WORDS, WINDOW_DIMENSIONS = 64, 24  # since a window has few descriptors
PCA = (*DESCRIPTORS, "pca", "whiten", "codebook_samples", "optional")
ENCODING = (*PCA, "encoder", "encoder_options", "words", "half_precision")
POOLING = (*ENCODING, "pooling", "power", "intra", "norm", "mirror")
VECTOR_WEIGHT = 0.25  # of a source with a vector for the whole frame, against all local features


class ScorePlanner:
    """For one data set and seed. A `channel` is one of `channels(recipe)`."""

    def __init__(self, features: FeaturePlanner) -> None:
        self.features, self.data, self.methods = features, features.data, features.methods
        self.manifest, self.seed = features.data.manifest, features.seed
        for name in ("kernels", "scores", "pool", "codebook", "_statistics", "_pca"):
            setattr(self, name, cache(getattr(self, name)))

    def kernels(self, recipe: Recipe) -> list[tuple[list[Recipe], Candidate | None]]:
        """The channels of each kernel that a classifier sees; for ridge regression, what it is."""
        if self.manifest.recordings:
            recipe = recipe.but(classifier="ridge", words=recipe.words or WINDOW_WORDS)
        if recipe.classifier == "svm":
            channels = self._channels(recipe)
            return [
                (each, None)
                for each in ([[c] for c in channels] if recipe.fusion == "score" else [channels])
            ]
        names, found = [source.features for source in recipe.sources], []
        embeds = [self.methods.extractor(source).embeds for source in recipe.sources]
        for i, (name, source) in enumerate(zip(names, recipe.sources, strict=True)):
            weight = VECTOR_WEIGHT if embeds[i] else 1 / embeds.count(False)
            source = source.but(optional=name == "idt" and "dt" in names)
            name += f" {i + 1}" * (names.count(name) > 1)
            placed = self.manifest.recordings and source.position and not embeds[i]
            mirrors = (False, True) if source.mirror == "auto" else (None,)
            # Where the place in the picture matters, so do left and right.
            variants = [(mirrored, False if placed else None) for mirrored in mirrors]
            for mirrored, position in variants + [(mirrors[0], True)] * placed:
                variant = source if mirrored is None else source.but(mirror=mirrored)
                channels = self._channels(variant.but(xyt=source.xyt or bool(position)))
                if self.manifest.recordings:
                    channels = list(map(self._for_windows, channels))
                found.append((channels, Candidate(name, weight, mirrored, position)))
        return list(found)

    def channels(self, recipe: Recipe) -> list[Recipe]:
        """A recipe for each vector that it fuses, with one encoder and only that one's options."""
        return [channel for channels, _ in self.kernels(recipe) for channel in channels]

    def method(self, recipe: Recipe) -> Classification:
        """How its kernels become a classifier."""
        candidates = [each for _, each in self.kernels(recipe) if each]
        return Classification(
            recipe.C, recipe.score_mean or "geometric", recipe.calibrate, candidates
        )

    def scores(self, recipe: Recipe) -> Result:
        """Those of a cell's test videos."""
        if self.manifest.recordings:
            return plan_detection(self, recipe)
        manifest, channels, served = self.manifest, self.channels(recipe), []
        families = (_family(self.methods.encoders(each)[0])[0] for each in channels)
        name = "-".join(dict.fromkeys([*(each.features for each in channels), *families]))
        for training, folds in self.data.vocabulary_sets(recipe):
            kernels = []
            for fused, _ in self.kernels(recipe):
                fuse = Fuse(
                    [self.pool(each, training) for each in fused], recipe.normalisation.order
                )
                kernels.append(Result(fuse, name, costs.fusion(len(manifest.videos), len(fused))))
            served.append(Folds(folds, kernels))
        method, download = self.method(recipe), self.data.download
        sizes = [len(manifest.folds[i].train) for each in served for i in each.folds]
        cost = costs.training(manifest, sizes, len(served[0].kernels), method)
        batch = download.key, self.seed, name, repr([each.folds for each in served])
        result = Result(Classify(download, manifest.key, served, method), name, cost, batch)
        if recipe.rerank == "none":
            return result
        settings = Rerank(result, recipe.rerank, recipe.iterations, manifest.multi_label)
        return Result(settings, name, Cost(0, cost.disk), batch)

    def pool(self, channel: Recipe, training: Selection) -> Result:
        """The Gram matrix of a channel's vectors."""
        [encoder], encoding = self.methods.encoders(channel), channel.only(*ENCODING)
        settings = Pool(
            self._statistics(encoding, training, 0),
            _family(encoder)[1].index(encoder.accumulator),
            component(encoder),
            channel.pooling,
            channel.normalisation,
            self._statistics(encoding, training, self.mirror(channel)) if channel.mirror else (),
        )
        values = _words(channel, encoder) * costs.per_word(
            encoder, self.methods.size(channel, True)
        )
        return Result(settings, encoder.name, costs.pooling(len(self.manifest.videos), values))

    def mirror(self, channel: Recipe) -> int:
        """What a Channel needs to read the mirror image; or 0."""
        return getattr(self.methods.extractor(channel), "cells", 0) if channel.mirror else 0

    def codebook(self, channel: Recipe, training: Selection) -> Result:
        """Plan a codebook of the kind that the channel's encoder needs."""
        [encoder], pca = self.methods.encoders(channel), self._pca(channel.only(*PCA), training)
        kind, words, size = (
            encoder.codebook,
            _words(channel, encoder),
            self.methods.size(channel, True),
        )
        samples = channel.codebook_samples or KINDS[kind][1]
        code = Component.at(f"codebook {kind}", KINDS[kind][0])
        cost = costs.codebook(kind, words, min(samples, pca.cost.disk / 4 / size), size)
        scale_places = channel.xyt and kind != "gmm"
        settings = Codebook(pca, code, words, samples, self.seed, scale_places)
        return Result(settings, f"{pca.name}-{kind}{words}", cost)

    def encode(
        self,
        channel: Recipe,
        training: Selection,
        videos: Selection,
        encoders: Sequence[Encoder],
        mirror: int = 0,
    ) -> Result:
        """The statistics of some videos."""
        features, counts, read = self.features.read(channel, training, videos)
        codebook = self.codebook(channel, training)
        sizes = self.methods.size(channel), self.methods.size(channel, True)
        words = cast(Codebook, codebook.settings).words
        cost = costs.encoding(read, counts, encoders, words, *sizes, channel.half_precision)
        codes = list(map(component, encoders))
        return Result(
            Encode(replace(features, mirror=mirror), codebook, codes, channel.half_precision),
            f"{codebook.name}-{_family(encoders[0])[0]}",
            cost,
            shared_pass(features),
        )

    def _channels(self, recipe: Recipe) -> list[Recipe]:
        return [
            each.only(*POOLING).but(encoder=one.name, encoder_options=component(one).options)
            for each in recipe.each_channel
            for one in self.methods.encoders(each)
        ]

    def _for_windows(self, channel: Recipe) -> Recipe:
        """Let PCA keep fewer dimensions by default, since a window has few descriptors."""
        most = WINDOW_DIMENSIONS * len(channel.descriptors)
        too_many = channel.pca is True and self.methods.size(channel) > 2 * most
        return channel.but(pca=most) if too_many else channel

    def _statistics(self, channel: Recipe, training: Selection, mirror: int) -> list[Result]:
        """Four times the videos get twice the parts, since each job also costs Snakemake time."""
        count = self.data.dataset.shards if self.features.tracks_again(channel) else 1
        while count**2 * VIDEOS_IN_ONE_JOB < len(self.manifest.videos):
            count *= 2
        encoders = _family(self.methods.encoders(channel)[0])[1]
        return [
            self.encode(channel, training, each, encoders, mirror)
            for each in self.data.parts(count).values()
        ]

    def _pca(self, channel: Recipe, training: Selection) -> Result:
        videos, samples = training, channel.codebook_samples or PCA_SAMPLES
        if self.features.tracks_again(channel):
            videos = self.data.some(training.keys, self.seed)
        features, counts, read = self.features.read(channel, training, videos)
        if not channel.mifs:  # so that experiments with several caps share one vocabulary
            features = replace(features, cap=None)
        whiten = channel.pca is not False and channel.whiten is not False
        sizes = self.methods.size(channel), self.methods.size(channel, True)
        return Result(
            Pca(
                features,
                channel.pca,
                whiten,
                samples,
                self.seed,
                (sizes[0] + 3 * channel.xyt) * channel.optional,
                balance=len(channel.descriptors) > 1 and bool(self.methods.learned(channel)),
            ),
            f"{channel.features}-{'+'.join(channel.descriptors)}",
            costs.projection(read, counts, samples, *sizes),
            features.tracking and shared_pass(features),
        )


def _family(encoder: Encoder) -> tuple[str, Sequence[Encoder]]:
    """The name and members of the encoders whose statistics are computed with this one's."""
    own = encoder.accumulator
    shared = ((name, members) for name, members in SHARED_SEARCHES.items() if own in members)
    return next(shared, (own.name, [own]))


def _words(channel: Recipe, encoder: Encoder) -> int:
    return channel.words or default_words(encoder)
