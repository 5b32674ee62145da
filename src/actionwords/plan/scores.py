"""From a channel's descriptors to a cell's scores: the stages from pca to rerank."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import cast

from actionwords.components import Component
from actionwords.encoding.codebook import KINDS
from actionwords.encoding.encoder import Encoder
from actionwords.encoding.registry import SHARED_SEARCHES, default_words
from actionwords.methods import component
from actionwords.plan import costs
from actionwords.plan.features import DESCRIPTORS, FeaturePlanner
from actionwords.plan.result import Cost, Result
from actionwords.plan.videos import Selection
from actionwords.recipe import Recipe
from actionwords.stages.settings import Classify, Codebook, Encode, Folds, Fuse, Pca, Pool, Rerank

PCA_SAMPLES = 256_000
VIDEOS_IN_ONE_JOB = 256  # the most that are encoded without being parted
PCA = (*DESCRIPTORS, "pca", "whiten", "codebook_samples")
ENCODING = (*PCA, "encoder", "encoder_options", "words")
POOLING = (*ENCODING, "pooling", "power", "intra", "norm")


class ScorePlanner:
    """For one data set and seed. A `channel` is one of `channels(recipe)`."""

    def __init__(self, features: FeaturePlanner) -> None:
        self.features, self.data, self.methods = features, features.data, features.methods
        self.manifest, self.seed = features.data.manifest, features.seed
        for name in ("channels", "scores", "pool", "_statistics", "_pca"):
            setattr(self, name, cache(getattr(self, name)))

    def channels(self, recipe: Recipe) -> list[Recipe]:
        """A recipe for each vector that it fuses, with one encoder and only that one's options."""
        return [
            each.only(*POOLING).but(encoder=one.name, encoder_options=component(one).options)
            for each in recipe.each_channel
            for one in self.methods.encoders(each)
        ]

    def kernels(self, recipe: Recipe) -> list[list[int]]:
        """The numbers of the channels that each classifier sees."""
        numbers = list(range(len(self.channels(recipe))))
        return [[number] for number in numbers] if recipe.fusion == "score" else [numbers]

    def scores(self, recipe: Recipe) -> Result:
        """Those of a cell's test videos."""
        manifest, channels, served = self.manifest, self.channels(recipe), []
        families = (_family(self.methods.encoders(each)[0])[0] for each in channels)
        name = "-".join(dict.fromkeys([*(each.features for each in channels), *families]))
        for training, folds in self.data.vocabulary_sets(recipe):
            grams, kernels = [self.pool(each, training) for each in channels], []
            for numbers in self.kernels(recipe):
                fuse = Fuse([grams[i] for i in numbers], recipe.normalisation.order)
                kernels.append(Result(fuse, name, costs.fusion(len(manifest.videos), len(numbers))))
            served.append(Folds(folds, kernels))
        mean, download = recipe.score_mean or "geometric", self.data.download
        sizes = [len(manifest.folds[i].train) for each in served for i in each.folds]
        cost = costs.training(manifest, sizes * len(served[0].kernels), recipe.C)
        batch = download.key, self.seed, name, repr([each.folds for each in served])
        result = Result(Classify(download, manifest.key, served, mean, recipe.C), name, cost, batch)
        if recipe.rerank == "none":
            return result
        return Result(
            Rerank(result, recipe.rerank, recipe.iterations), name, Cost(0, cost.disk), batch
        )

    def pool(self, channel: Recipe, training: Selection) -> Result:
        """The Gram matrix of a channel's vectors."""
        [encoder] = self.methods.encoders(channel)
        member = _family(encoder)[1].index(encoder.accumulator)
        statistics = self._statistics(channel.only(*ENCODING), training)
        settings = Pool(
            statistics, member, component(encoder), channel.pooling, channel.normalisation
        )
        values = _words(channel, encoder) * costs.per_word(
            encoder, self.methods.size(channel, True)
        )
        return Result(settings, encoder.name, costs.pooling(len(self.manifest.videos), values))

    def codebook(self, channel: Recipe, training: Selection) -> Result:
        """One of the kind that the channel's encoder needs."""
        [encoder], pca = self.methods.encoders(channel), self._pca(channel.only(*PCA), training)
        kind, words, size = (
            encoder.codebook,
            _words(channel, encoder),
            self.methods.size(channel, True),
        )
        samples = channel.codebook_samples or KINDS[kind][1]
        code = Component.at(f"codebook {kind}", KINDS[kind][0])
        cost = costs.codebook(kind, words, min(samples, pca.cost.disk / 4 / size), size)
        return Result(
            Codebook(pca, code, words, samples, self.seed), f"{pca.name}-{kind}{words}", cost
        )

    def encode(
        self, channel: Recipe, training: Selection, videos: Selection, encoders: Sequence[Encoder]
    ) -> Result:
        """The statistics of some videos."""
        features, counts, read = self.features.read(channel, training, videos)
        codebook = self.codebook(channel, training)
        sizes = self.methods.size(channel), self.methods.size(channel, True)
        words = cast(Codebook, codebook.settings).words
        cost = costs.encoding(read, counts.clip(0, features.cap), encoders, words, *sizes)
        passes = features.tracking and repr(replace(features.tracking, columns=()))
        return Result(
            Encode(features, codebook, list(map(component, encoders))),
            f"{codebook.name}-{_family(encoders[0])[0]}",
            cost,
            (videos.settings.contents, passes, *map(tuple, features.shards)),
        )

    def _statistics(self, channel: Recipe, training: Selection) -> list[Result]:
        """Four times the videos get twice the parts, since each job also costs Snakemake time."""
        count = self.data.dataset.shards if self.features.tracks_again(channel) else 1
        while count**2 * VIDEOS_IN_ONE_JOB < len(self.manifest.videos):
            count *= 2
        encoders = _family(self.methods.encoders(channel)[0])[1]
        return [
            self.encode(channel, training, each, encoders)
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
            Pca(features, channel.pca, whiten, samples, self.seed),
            f"{channel.features}-{'+'.join(channel.descriptors)}",
            costs.projection(read, counts, samples, *sizes),
        )


def _family(encoder: Encoder) -> tuple[str, Sequence[Encoder]]:
    """The name and members of the encoders whose statistics are computed with this one's."""
    own = encoder.accumulator
    shared = ((name, members) for name, members in SHARED_SEARCHES.items() if own in members)
    return next(shared, (own.name, [own]))


def _words(channel: Recipe, encoder: Encoder) -> int:
    return channel.words or default_words(encoder)
