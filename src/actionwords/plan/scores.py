"""Planning the stages that lead from local descriptors to an experiment's test scores."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import cast

from actionwords.classify.method import Candidate, Classification
from actionwords.encoding.codebook import KINDS
from actionwords.encoding.encoder import Encoder
from actionwords.encoding.registry import SHARED_SEARCHES, default_words
from actionwords.index.sampling import WINDOW_DIMENSIONS, WINDOW_WORDS
from actionwords.plan import costs
from actionwords.plan.features import DESCRIPTORS, FeaturePlanner, shared_pass
from actionwords.plan.recordings import plan_detection
from actionwords.plan.result import Cost, Result
from actionwords.plan.videos import SAMPLED_VIDEOS, Selection
from actionwords.recipes.methods import component
from actionwords.recipes.recipe import Recipe
from actionwords.revisions.components import Component
from actionwords.stages import settings as stage

PCA_SAMPLES = 256_000
VIDEOS_IN_ONE_JOB = 256  # more videos than these are encoded by several jobs
#: The settings of a recipe that decide a channel's PCA, its encoding, and its final vector.
PCA = (*DESCRIPTORS, "pca", "whiten", "codebook_samples", "optional")
ENCODING = (*PCA, "encoder", "encoder_options", "words", "half_precision", "as_local")
POOLING = (*ENCODING, "pooling", "power", "intra", "norm", "mirror")
#: The default weights of a source of embeddings, and of a video network. Local features share 1.
EMBEDDING_WEIGHT, VIDEO_NETWORK_WEIGHT = 0.25, 0.5


class ScorePlanner:
    """Plans the jobs that compute experiments' test scores, for one data set and one seed.

    A recipe holds an experiment's settings. A `channel` is the recipe of one feature channel
    (descriptors with their own PCA and codebook, such as HOG), as `channels` returns it.
    """

    def __init__(self, features: FeaturePlanner) -> None:
        self.features, self.data, self.methods = features, features.data, features.methods
        self.manifest, self.seed = features.data.manifest, features.seed
        for name in ("kernels", "scores", "pool", "vocabulary", "_statistics", "_pca"):
            setattr(self, name, cache(getattr(self, name)))

    def kernels(self, recipe: Recipe) -> list[tuple[list[Recipe], Candidate | None]]:
        """List the groups of descriptor types, such as HOG, that each get one Gram matrix.

        Each item is (the settings for each descriptor type, a `Candidate` that tells ridge
        regression how to weight that matrix). The `Candidate` is None if the classifier is an SVM.
        """
        if self.manifest.recordings:
            recipe = recipe.but(classifier="ridge", words=recipe.words or WINDOW_WORDS)
        if recipe.classifier == "svm":
            channels = self._channels(recipe)
            groups = [[channel] for channel in channels] if recipe.fusion == "score" else [channels]
            return [(group, None) for group in groups]
        names = [source.features for source in recipe.sources]
        embeds = [self.methods.extractor(source).embeds for source in recipe.sources]
        kernels: list[tuple[list[Recipe], Candidate | None]] = []
        for i, (name, source) in enumerate(zip(names, recipe.sources, strict=True)):
            weight = EMBEDDING_WEIGHT if embeds[i] else 1 / embeds.count(False)
            weight = VIDEO_NETWORK_WEIGHT if name == "video-network" else weight
            source = source.but(optional=name == "idt" and bool({"dt", "video-network"} & {*names}))
            name += f" {i + 1}" * (names.count(name) > 1)
            placed = self.manifest.recordings and source.position and not embeds[i]
            # For clips, the kernel with mirror images joins the plain one, which always counts.
            plain = False if self.manifest.recordings else None
            mirrors = (plain, True) if source.mirror == "auto" else (None,)
            # Where the place in the picture matters, so do left and right.
            variants = [(mirrored, False if placed else None) for mirrored in mirrors]
            for mirrored, position in variants + [(mirrors[0], True)] * placed:
                variant = source.but(mirror=bool(mirrored)) if len(mirrors) > 1 else source
                channels = self._channels(variant.but(xyt=source.xyt or bool(position)))
                if self.manifest.recordings:
                    channels = list(map(self._for_windows, channels))
                kernels.append((channels, Candidate(name, weight, mirrored, position)))
        return kernels

    def channels(self, recipe: Recipe) -> list[Recipe]:
        """List the settings of each feature channel (descriptor and encoder) of an experiment."""
        return [channel for channels, _ in self.kernels(recipe) for channel in channels]

    def fits_on_a_sample(self, recipe: Recipe) -> bool:
        """Tell whether any PCA and codebook of an experiment see only some training videos.

        Descriptors that are not stored must be tracked again, so they come from a sample of videos.
        """
        most = max(len(served.training.keys) for served in self.data.vocabulary_sets(recipe))
        return most > SAMPLED_VIDEOS and any(map(self.features.tracks_again, self.channels(recipe)))

    def method(self, recipe: Recipe) -> Classification:
        """Collect the settings with which an experiment's classifier is trained."""
        candidates = [candidate for _, candidate in self.kernels(recipe) if candidate]
        score_mean = recipe.score_mean or "geometric"
        return Classification(recipe.C, score_mean, recipe.calibrate, candidates)

    def scores(self, recipe: Recipe) -> Result:
        """Plan the class scores that an experiment's classifier gives to the test videos."""
        if self.manifest.recordings:
            return plan_detection(self, recipe)
        manifest, channels, sets = self.manifest, self.channels(recipe), []
        families = [_family(e)[0] for channel in channels for e in self.methods.encoders(channel)]
        name = "-".join(dict.fromkeys([channel.features for channel in channels] + families))
        for training, folds in self.data.vocabulary_sets(recipe):
            kernels = []
            for fused, _ in self.kernels(recipe):
                grams = [self.pool(channel, training) for channel in fused]
                cost = costs.fusion(len(manifest.videos), len(fused))
                kernels.append(Result(stage.Fuse(grams, recipe.normalisation.order), name, cost))
            sets.append(stage.Folds(folds, kernels))
        method, download = self.method(recipe), self.data.download
        sizes = [len(manifest.folds[i].train) for served in sets for i in served.folds]
        cost = costs.training(manifest, sizes, len(sets[0].kernels), method)
        batch = download.key, self.seed, name, repr([served.folds for served in sets])
        result = Result(stage.Classify(download, manifest.key, sets, method), name, cost, batch)
        if recipe.rerank == "none":
            return result
        settings = stage.Rerank(result, recipe.rerank, recipe.iterations, manifest.multi_label)
        return Result(settings, name, Cost(0, cost.disk), batch)

    def pool(self, channel: Recipe, training: Selection) -> Result:
        """Plan the Gram matrix of the videos' normalised vectors for one descriptor and encoder."""
        videos, normalisation = self.data.select(), channel.normalisation
        if self.methods.averages(channel):
            features, _, cost = self.features.read(channel, training, videos)
            average = stage.Average(features, self.vocabulary(channel, training))
            averages = [Result(average, channel.features, cost, shared_pass(features))]
            cost = costs.pooling(len(self.manifest.videos), self.methods.size(channel))
            return Result(stage.Pool(averages, 0, None, "sum", normalisation), "average", cost)
        [encoder], encoding = self.methods.encoders(channel), channel.only(*ENCODING)
        plain = self._statistics(encoding, training, 0)
        mirrored = self._statistics(encoding, training, self.mirror(channel)) * bool(channel.mirror)
        member, code = _family(encoder)[1].index(encoder.accumulator), component(encoder)
        settings = stage.Pool(plain, member, code, channel.pooling, normalisation, mirrored)
        per_word = costs.per_word(encoder, self.methods.size(channel, projected=True))
        cost = costs.pooling(len(self.manifest.videos), _words(channel, encoder) * per_word)
        return Result(settings, encoder.name, cost)

    def mirror(self, channel: Recipe) -> int:
        """Give the histogram cells along x, needed to mirror descriptors; 0 means no mirroring."""
        return getattr(self.methods.extractor(channel), "cells", 0) if channel.mirror else 0

    def vocabulary(self, channel: Recipe, training: Selection) -> Result:
        """Describe the work of fitting a codebook, or the mean of frame embeddings, for later."""
        if self.methods.averages(channel):
            features, _, cost = self.features.read(channel, training, training)
            return Result(stage.Centre(replace(features, cap=None)), channel.features, cost)
        [encoder], pca = self.methods.encoders(channel), self._pca(channel.only(*PCA), training)
        kind, words = encoder.codebook, _words(channel, encoder)
        samples, size = channel.codebook_samples or KINDS[kind][1], self.methods.size(channel, True)
        code = Component.at(f"codebook {kind}", KINDS[kind][0])
        cost = costs.codebook(kind, words, min(samples, pca.cost.disk / 4 / size), size)
        scale_places = channel.xyt and kind != "gmm"
        settings = stage.Codebook(pca, code, words, samples, self.seed, scale_places)
        return Result(settings, f"{pca.name}-{kind}{words}", cost, pca.batch)

    def encode(
        self,
        channel: Recipe,
        training: Selection,
        videos: Selection,
        encoders: Sequence[Encoder],
        mirror: int = 0,
    ) -> Result:
        """Plan each video's pooled codes, for encoders that share one nearest-codeword search."""
        features, counts, read = self.features.read(channel, training, videos)
        codebook, half = self.vocabulary(channel, training), channel.half_precision
        sizes = self.methods.size(channel), self.methods.size(channel, projected=True)
        words = cast(stage.Codebook, codebook.settings).words
        cost = costs.encoding(read, counts, encoders, words, *sizes, half)
        codes, name = list(map(component, encoders)), f"{codebook.name}-{_family(encoders[0])[0]}"
        settings = stage.Encode(replace(features, mirror=mirror), codebook, codes, half)
        return Result(settings, name, cost, shared_pass(features))

    def _channels(self, recipe: Recipe) -> list[Recipe]:
        channels = []
        for channel in (channel.only(*POOLING) for channel in recipe.each_channel):
            channels += [
                channel.but(encoder=encoder.name, encoder_options=component(encoder).options)
                for encoder in self.methods.encoders(channel)
            ] or [channel]
        return channels

    def _for_windows(self, channel: Recipe) -> Recipe:
        """Lower PCA's default dimensions, since a sliding window holds few descriptors."""
        most = WINDOW_DIMENSIONS * len(channel.descriptors)
        too_many = channel.pca is True and self.methods.size(channel) > 2 * most
        return channel.but(pca=most) if too_many else channel

    def _statistics(self, channel: Recipe, training: Selection, mirror: int) -> list[Result]:
        """Plan the jobs that encode all videos: about sqrt(videos / VIDEOS_IN_ONE_JOB) or more."""
        jobs = self.data.dataset.shards if self.features.tracks_again(channel) else 1
        while jobs**2 * VIDEOS_IN_ONE_JOB < len(self.manifest.videos):
            jobs *= 2
        encoders, parts = _family(*self.methods.encoders(channel))[1], self.data.parts(jobs)
        return [self.encode(channel, training, part, encoders, mirror) for part in parts.values()]

    def _pca(self, channel: Recipe, training: Selection) -> Result:
        videos, samples = training, channel.codebook_samples or PCA_SAMPLES
        if self.features.tracks_again(channel):
            videos = self.data.some(training.keys, self.seed)
        features, counts, read = self.features.read(channel, training, videos)
        if not channel.mifs:  # so that experiments with several caps share one vocabulary
            features = replace(features, cap=None)
        whiten = channel.pca is not False and channel.whiten is not False
        sizes = self.methods.size(channel), self.methods.size(channel, projected=True)
        stand_in = (sizes[0] + 3 * channel.xyt) * channel.optional
        balance = len(channel.descriptors) > 1 and bool(self.methods.learned(channel))
        settings = stage.Pca(features, channel.pca, whiten, samples, self.seed, stand_in, balance)
        name = f"{channel.features}-{'+'.join(channel.descriptors)}"
        cost = costs.projection(read, counts, samples, *sizes)
        # Only PCAs of one source share a job, so a source without features stops no other.
        return Result(settings, name, cost, shared_pass(features))


def _family(encoder: Encoder) -> tuple[str, Sequence[Encoder]]:
    """Give the name and members of the group of encoders that share this one's codeword search."""
    accumulator = encoder.accumulator
    groups = (group for group in SHARED_SEARCHES.items() if accumulator in group[1])
    return next(groups, (accumulator.name, [accumulator]))


def _words(channel: Recipe, encoder: Encoder) -> int:
    return channel.words or default_words(encoder)
