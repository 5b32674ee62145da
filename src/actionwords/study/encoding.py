"""The jobs from a data set's videos to their encoded statistics."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from actionwords.datasets.vocabulary import Vocabulary
from actionwords.digests import digest
from actionwords.encoding.codebook import KINDS
from actionwords.encoding.encoder import Encoder
from actionwords.encoding.registry import SHARED_SEARCHES, default_words
from actionwords.study.dataset import Dataset
from actionwords.study.job import Job
from actionwords.study.methods import Methods, component
from actionwords.study.recipe import Recipe

PCA_SAMPLES = 256_000
VIDEOS_PER_JOB = 512  # the most that an encode job has on average


def search_of(encoder: Encoder) -> tuple[str, Sequence[Encoder]]:
    """The name and members of the family that computes an encoder's statistics."""
    own = encoder.accumulator
    shared = ((name, members) for name, members in SHARED_SEARCHES.items() if own in members)
    return next(shared, (own.name, [own]))


@dataclass(frozen=True)
class Encoded:
    """Where an encoder's statistics lie: in these jobs' outputs, under a task and a member."""

    jobs: list[Job]
    task: int
    member: int
    size: int  # of a video's vector, at most


class Encodings:
    """Plans one data set's extract, pca, codebook and encode jobs, each only once."""

    def __init__(self, dataset: Dataset, methods: Methods) -> None:
        self.dataset, self.methods = dataset, methods
        self._known: dict[str, Any] = {}

    def cap(self, recipe: Recipe) -> int | None:
        """The most features of a video that the recipe encodes."""
        cap = recipe.max_descriptors_per_video
        return self.dataset.cap if cap == "dataset" else cap

    def levels(self, recipe: Recipe) -> dict[int, list[Job]]:
        """For each shard, the jobs that store its features at each frame step."""
        dataset, extractor = self.dataset, component(self.methods.extractor(recipe))
        # A smaller cap is applied on reading, so that it needs no extraction of its own.
        cap = self.cap(recipe)
        stored = cap and dataset.cap and max(cap, dataset.cap)
        return self._once(
            ("levels", extractor, recipe.steps, stored),
            lambda: {
                shard: [
                    dataset.extract(shard, recipe.features, extractor, step, stored)
                    for step in recipe.steps
                ]
                for shard in dataset.members
            },
        )

    def sources(
        self, recipe: Recipe, keys: Collection[str]
    ) -> tuple[list[dict[str, Any]], list[Job]]:
        """How a stage finds the features of some videos, and the jobs that it must wait for."""
        sources, inputs = [], []
        for shard, levels in self.levels(recipe).items():
            if videos := sorted(key for key in self.dataset.members[shard] if key in keys):
                sources.append({"videos": videos, "levels": [job.output for job in levels]})
                inputs += levels
        return sources, inputs

    def pca(self, recipe: Recipe, columns: Sequence[str], vocabulary: Vocabulary) -> Job:
        """The job that samples the pool's stored descriptors and fits their projection."""
        settings = {
            "channel": {"columns": columns, "xyt": recipe.xyt},
            "pca": recipe.pca,
            "whiten": recipe.pca is not False and recipe.whiten is not False,
            "samples": recipe.codebook_samples or PCA_SAMPLES,
            "seed": self.dataset.seed,
        }

        def make() -> Job:
            pool = {self.dataset.manifest.videos[i].key for i in vocabulary.videos}
            sources, inputs = self.sources(recipe, pool)
            name = f"{recipe.features}-{'+'.join(columns)}"
            memory = (
                24 * (recipe.codebook_samples or PCA_SAMPLES) * self.methods.size(recipe, columns)
            )
            return Job(
                "pca",
                self.dataset.name,
                name,
                {**settings, "sources": sources},
                inputs,
                memory=memory,
            )

        return self._once(("pca", settings, vocabulary.folds, id(self.levels(recipe))), make)

    def codebook(
        self, recipe: Recipe, columns: Sequence[str], vocabulary: Vocabulary, encoder: Encoder
    ) -> Job:
        """The job that fits the kind of codebook that an encoder needs."""
        pca, kind = self.pca(recipe, columns, vocabulary), encoder.codebook
        words, (fit, samples) = recipe.words or default_words(encoder), KINDS[kind]
        settings = {"pca": pca.output, "kind": kind, "words": words, "seed": self.dataset.seed}
        settings["samples"] = recipe.codebook_samples or samples
        name = f"{pca.name}-{kind}{words}"
        return Job(
            "codebook", self.dataset.name, name, settings, [pca], uses=[fit], memory=pca.memory / 2
        )

    def task(
        self, recipe: Recipe, columns: Sequence[str], codebook: Job, encoders: Sequence[Encoder]
    ) -> dict[str, Any]:
        """The arguments of the encode stage's Task."""
        channel = {"columns": columns, "xyt": recipe.xyt, "cap": self.cap(recipe)}
        return {
            "channel": channel,
            "codebook": codebook.output,
            "encoders": list(map(component, encoders)),
        }

    def encode(
        self, recipe: Recipe, columns: Sequence[str], vocabulary: Vocabulary, encoder: Encoder
    ) -> Encoded:
        """The jobs that encode every video, with the encoder and the rest of its family."""
        codebook = self.codebook(recipe, columns, vocabulary, encoder)
        family, members = search_of(encoder)
        task = self.task(recipe, columns, codebook, members)

        def make(part: int, keys: Collection[str]) -> Job:
            sources, inputs = self.sources(recipe, keys)
            return Job(
                "encode",
                self.dataset.name,
                f"{codebook.name}-{family}-{part:02}",
                {"sources": sources, "tasks": [task]},
                [codebook, *inputs],
                uses=[each["reference"] for each in task["encoders"]],
                memory=5e8,
            )

        jobs = self._once(task, lambda: [make(*part) for part in self._parts().items()])
        per_word = (
            2 * self.methods.size(recipe, columns, projected=True)
            if encoder.dimension != "K"
            else 1
        )
        return Encoded(
            jobs, 0, members.index(encoder.accumulator), codebook.settings["words"] * per_word
        )

    def _parts(self) -> dict[int, set[str]]:
        """Whole shards, gathered into as few parts as keep the jobs short."""
        count = 1
        while count * VIDEOS_PER_JOB < len(self.dataset.manifest.videos):
            count *= 2
        parts: dict[int, set[str]] = defaultdict(set)
        for shard, videos in self.dataset.members.items():
            parts[shard % count].update(videos)
        return parts

    def _once(self, what: object, make: Callable[[], Any]) -> Any:
        if (key := digest(what)) not in self._known:
            self._known[key] = make()
        return self._known[key]
