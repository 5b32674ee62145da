"""The jobs from local features to encoded statistics: pca, codebook and encode."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from actionwords.datasets.vocabulary import Vocabulary
from actionwords.digests import digest
from actionwords.encoding.codebook import KINDS
from actionwords.encoding.encoder import Encoder
from actionwords.encoding.registry import SHARED_SEARCHES, default_words
from actionwords.study.features import Features, Reading
from actionwords.study.job import Job, Memo
from actionwords.study.methods import component
from actionwords.study.rates import per_word
from actionwords.study.recipe import Recipe

PCA_SAMPLES = 256_000
VIDEOS_IN_ONE_JOB = 256  # the most that are encoded without being parted


def search_of(encoder: Encoder) -> tuple[str, Sequence[Encoder]]:
    """The name and members of the family that computes an encoder's statistics."""
    own = encoder.accumulator
    shared = ((name, members) for name, members in SHARED_SEARCHES.items() if own in members)
    return next(shared, (own.name, [own]))


@dataclass(frozen=True)
class Strand:
    """One channel of a recipe, under one vocabulary and one of its encoders."""

    recipe: Recipe
    names: Sequence[str]
    vocabulary: Vocabulary
    encoder: Encoder


@dataclass(frozen=True)
class Encoded:
    """Where an encoder's statistics lie: in these jobs' outputs, under a task and a member."""

    jobs: list[Job]
    task: int
    member: int
    size: int  # of a video's vector, at most


class Encodings:
    """Plans each of a data set's pca, codebook and encode jobs once."""

    def __init__(self, features: Features) -> None:
        self.features, self.dataset, self.methods = features, features.dataset, features.methods
        self._once = Memo()

    def strands(self, recipe: Recipe, vocabulary: Vocabulary) -> Iterator[Strand]:
        """All that a recipe fuses, in order."""
        for names in recipe.channels:
            yield from (
                Strand(recipe, names, vocabulary, each) for each in self.methods.encoders(recipe)
            )

    def pca(self, strand: Strand) -> Job:
        """The job that samples the pool's descriptors and fits their projection."""
        recipe, names, features = strand.recipe, strand.names, self.features
        columns = features.columns(recipe, names, strand.vocabulary)
        samples = recipe.codebook_samples or PCA_SAMPLES
        settings = {
            "channel": {"columns": columns, "xyt": recipe.xyt},
            "pca": recipe.pca,
            "whiten": recipe.pca is not False and recipe.whiten is not False,
            "samples": samples,
            "seed": self.dataset.seed,
        }

        def make() -> Job:
            videos = self.dataset.pool(strand.vocabulary)
            if features.in_passing(recipe, names):
                videos = self.dataset.some(videos.clips)
            found = features.read(recipe, names, videos, only=columns)
            name = f"{recipe.features}-{'+'.join(names)}"
            memory = 24 * samples * self.methods.size(recipe, names)
            return self._reading("pca", name, settings, found, memory=memory)

        pool = strand.vocabulary.folds, recipe.vocabulary
        return self._once((settings, pool, features.origin(recipe, names)), make)

    def codebook(self, strand: Strand) -> Job:
        """The job that fits the kind of codebook that the encoder needs."""
        pca, kind, recipe = self.pca(strand), strand.encoder.codebook, strand.recipe
        words, (fit, samples) = recipe.words or default_words(strand.encoder), KINDS[kind]
        settings = {"pca": pca.output, "kind": kind, "words": words, "seed": self.dataset.seed}
        settings["samples"] = recipe.codebook_samples or samples
        name = f"{pca.name}-{kind}{words}"
        return self._once(
            settings,
            lambda: Job(
                "codebook",
                self.dataset.name,
                name,
                settings,
                [pca],
                uses=[fit],
                memory=pca.memory / 2,
            ),
        )

    def task(self, recipe: Recipe, codebook: Job, encoders: Sequence[Encoder]) -> dict[str, Any]:
        """The arguments of the encode stage's Task."""
        [pca] = codebook.inputs
        return {
            "channel": {**pca.settings["channel"], "cap": self.dataset.cap_of(recipe)},
            "codebook": codebook.output,
            "encoders": list(map(component, encoders)),
        }

    def encode(self, strand: Strand) -> Encoded:
        """The jobs that encode every video, with the encoder and the rest of its family."""
        recipe, names, encoder = strand.recipe, strand.names, strand.encoder
        codebook, (family, members) = self.codebook(strand), search_of(encoder)
        task = self.task(recipe, codebook, members)
        if self.features.in_passing(recipe, names):
            origin = self.features.origin(recipe, names)
            jobs = self._once(
                origin,
                lambda: self._encode(f"{recipe.features}-in-passing", self._passing(origin), True),
            )
        else:
            jobs = self._once(
                task, lambda: self._encode(f"{codebook.name}-{family}", [strand], False)
            )
        size = self.methods.size(recipe, names, projected=True)
        place = jobs[0].settings["tasks"].index(task), members.index(encoder.accumulator)
        return Encoded(jobs, *place, codebook.settings["words"] * per_word(encoder, size))

    def _reading(
        self,
        stage: str,
        name: str,
        settings: dict[str, Any],
        found: Reading,
        inputs: Sequence[Job] = (),
        uses: Sequence[str] = (),
        memory: float = 0,
    ) -> Job:
        """A job that reads the features found."""
        return Job(
            stage,
            self.dataset.name,
            name,
            settings,
            list(dict.fromkeys([*inputs, *found.inputs])),
            {"sources": found.sources},
            found.identity,
            [*uses, *found.uses],
            memory + 2e9 * bool(found.uses),  # for tracking as well
        )

    def _passing(self, origin: str) -> list[Strand]:
        """The company's strands that one pass can feed."""
        return [
            strand
            for recipe in self.features.company
            for vocabulary in self.dataset.vocabularies(recipe)
            for strand in self.strands(recipe, vocabulary)
            if self.features.origin(recipe, strand.names) == origin
        ]

    def _encode(self, name: str, strands: list[Strand], by_shard: bool) -> list[Job]:
        """Four times the videos get twice the jobs, since each job also costs Snakemake time."""
        count = self.dataset.shards if by_shard else 1
        while count**2 * VIDEOS_IN_ONE_JOB < len(self.dataset.manifest.videos):
            count *= 2
        codebooks = list(map(self.codebook, strands))
        listed = (
            self.task(strand.recipe, codebook, search_of(strand.encoder)[1])
            for strand, codebook in zip(strands, codebooks, strict=True)
        )
        tasks = list({digest(task): task for task in listed}.values())
        uses = [each["reference"] for task in tasks for each in task["encoders"]]
        jobs = []
        for part, videos in self.dataset.parts(count).items():
            found = self.features.read(strands[0].recipe, strands[0].names, videos)
            label = f"{name}-{part:02}"
            jobs.append(
                self._reading("encode", label, {"tasks": tasks}, found, codebooks, uses, 5e8)
            )
        return jobs
