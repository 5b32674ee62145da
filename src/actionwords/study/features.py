"""The jobs from a data set's videos to its local features: extract, sample, learn and describe."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import Any

from actionwords.components import Component
from actionwords.datasets.vocabulary import Vocabulary
from actionwords.digests import digest
from actionwords.features.imported import IMPORTERS
from actionwords.study.dataset import Dataset, Selection
from actionwords.study.job import Job, Memo
from actionwords.study.methods import Methods, component
from actionwords.study.rates import learning_memory
from actionwords.study.recipe import Recipe

IN_PASSING = "actionwords.stages.describe:in_passing"


@dataclass(frozen=True)
class Reading:
    """How a job finds some videos' features.

    Attributes:
        sources: for the stage.
        identity: the same for the key, which must not hold where videos lie.
    """

    sources: list[dict[str, Any]]
    identity: list[dict[str, Any]]
    inputs: list[Job]
    uses: list[str]


@dataclass(frozen=True)
class Pass:
    """What a tracking pass computes: the describe stage's settings, and what they need."""

    settings: dict[str, Any]
    models: list[Job]

    @property
    def uses(self) -> list[str]:
        """References to the code that it loads."""
        descriptors = (each["descriptor"] for each in self.settings["descriptors"].values())
        return sorted({each["reference"] for each in (self.settings["extractor"], *descriptors)})

    def only(self, columns: Collection[str]) -> "Pass":
        """Without the descriptors that are not among the columns, if any are named."""
        known = self.settings["descriptors"]
        kept = {name: known[name] for name in known if name in columns or not columns}
        files = {each["model"] for each in kept.values()}
        own = [name for name in self.settings["columns"] if name in columns or not columns]
        settings = {**self.settings, "columns": own, "descriptors": kept}
        return Pass(settings, [job for job in self.models if job.output in files])


class Features:
    """Plans the features of one data set, for recipes that share their tracking passes."""

    def __init__(
        self,
        dataset: Dataset,
        company: Sequence[Recipe],
        methods: Methods,
        datasets: Mapping[str, Dataset],
    ) -> None:
        self.dataset, self.company, self.methods = dataset, company, methods
        self._datasets = datasets
        self._once = Memo()

    def described(self, recipe: Recipe, names: Sequence[str]) -> bool:
        """Whether a channel comes from a describe pass, and not from plain extraction."""
        learned = self.methods.learned(recipe)
        # Extra MIFS levels come from a pass that runs anyway, or that spares storing them.
        extra = (
            recipe.mifs
            and self.methods.has_volumes(recipe)
            and (bool(learned) or not self._stores(recipe))
        )
        return extra or any(name in learned for name in names)

    def in_passing(self, recipe: Recipe, names: Sequence[str]) -> bool:
        """Whether it is computed anew by each job that reads it, being too large to store."""
        return self.described(recipe, names) and not self._stores(recipe)

    def origin(self, recipe: Recipe, names: Sequence[str]) -> str:
        """Equal for channels that are read from the same place."""
        extractor = self._extractor(recipe)
        return digest(
            extractor, recipe.steps, self.dataset.cap_of(recipe), self.described(recipe, names)
        )

    def columns(self, recipe: Recipe, names: Sequence[str], vocabulary: Vocabulary) -> list[str]:
        """What a channel's descriptors are called in their shards."""
        learned = self.methods.learned(recipe)
        return [
            self._column(recipe, name, vocabulary)[0] if name in learned else name for name in names
        ]

    def read(
        self,
        recipe: Recipe,
        names: Sequence[str],
        videos: Selection,
        only: Collection[str] = (),
    ) -> Reading:
        """Where a channel of some videos is found. A pass may compute `only` some columns."""
        if self.in_passing(recipe, names):
            work = self._pass(recipe, recipe.steps).only(only)
            arguments = {
                **work.settings,
                "steps": recipe.steps,
                "preparation": self.dataset.manifest.preparation,
            }
            source = {"videos": videos.clips, "function": IN_PASSING, "arguments": arguments}
            return Reading(
                [source],
                [{**source, "videos": list(videos.clips)}],
                work.models,
                [IN_PASSING, *work.uses],
            )
        plan = self._describe if self.described(recipe, names) else self._extract
        every = self._once(
            self.origin(recipe, names),
            lambda: {
                s: [plan(recipe, s, step) for step in recipe.steps] for s in self.dataset.members
            },
        )
        levels = {shard: every[shard] for shard in videos.by_shard}
        sources = [
            {"videos": videos.by_shard[s], "levels": [job.output for job in levels[s]]}
            for s in levels
        ]
        return Reading(sources, sources, [job for jobs in levels.values() for job in jobs], [])

    def learn(self, recipe: Recipe, name: str, vocabulary: Vocabulary) -> Job:
        """The job that fits a descriptor, on this vocabulary's pool or another data set's first."""
        owner, pool = self, set(self.dataset.pool(vocabulary).clips)
        if recipe.learned_on not in (None, self.dataset.name):
            other = self._datasets[str(recipe.learned_on)]
            owner = Features(other, [], self.methods, self._datasets)
            # Data sets may overlap, as UCF50 and UCF101 do.
            ours = {video.key for video in self.dataset.manifest.videos} - pool
            pool = other.pool(other.vocabularies(recipe.but(splits="all"))[0]).clips.keys() - ours
        sample = owner._sample(recipe, pool)
        descriptor = component(learner := self.methods.learned(recipe)[name])
        settings = {"sample": sample.output, "descriptor": descriptor, "seed": self.dataset.seed}
        return Job(
            "learn",
            sample.dataset,
            name,
            settings,
            [sample],
            uses=[descriptor["reference"]],
            memory=learning_memory(learner, recipe.training_volumes),
        )

    def _extractor(self, recipe: Recipe) -> Component:
        precomputed = self.dataset.source.precomputed
        return component(
            IMPORTERS[precomputed]() if precomputed else self.methods.extractor(recipe)
        )

    def _stores(self, recipe: Recipe) -> bool:
        return self.dataset.store or self.dataset.cap_of(recipe) is not None

    def _extract(self, recipe: Recipe, shard: int, step: int) -> Job:
        extractor, cap = self._extractor(recipe), self.dataset.cap_of(recipe)
        # A smaller cap is applied on reading, so that it needs no extraction of its own.
        settings = {
            "extractor": extractor,
            "step": step,
            "cap": cap and self.dataset.cap and max(cap, self.dataset.cap),
        }
        return self._once(
            (shard, settings),
            lambda: self.dataset.tracking(
                "extract", shard, recipe.features, settings, uses=[extractor["reference"]]
            ),
        )

    def _sample(self, recipe: Recipe, pool: Collection[str]) -> Job:
        videos, extractor = self.dataset.some(pool), self._extractor(recipe)
        counted = self.read(Recipe(recipe.features, recipe.feature_options), (), videos)
        settings = {
            "sources": counted.sources,
            "extractor": extractor,
            "preparation": self.dataset.manifest.preparation,
            "volumes": recipe.training_volumes,
            "seed": self.dataset.seed,
        }
        name = f"{recipe.features}-{recipe.training_volumes}"
        return Job(
            "sample",
            self.dataset.name,
            name,
            settings,
            counted.inputs,
            {"videos": videos.clips},
            memory=1e9,
        )

    def _column(
        self, recipe: Recipe, name: str, vocabulary: Vocabulary
    ) -> tuple[str, dict[str, Any], Job | None]:
        """A learned descriptor's column, its entry in a pass's settings, and its learn job."""
        learner = self.methods.learned(recipe)[name]

        def make() -> tuple[str, dict[str, Any], Job | None]:
            job = self.learn(recipe, name, vocabulary) if learner.learns else None
            entry = {"descriptor": component(learner), "model": job and job.output}
            return f"{name}-{digest(entry)[:8]}", entry, job

        given = recipe.features, recipe.feature_options, recipe.training_volumes, recipe.learned_on
        return self._once((given, component(learner), vocabulary.folds, recipe.vocabulary), make)

    def _pass(self, recipe: Recipe, steps: Sequence[int]) -> Pass:
        """All that the company wants from the same trajectories, at these frame steps."""
        extractor, cap = self._extractor(recipe), self.dataset.cap_of(recipe)

        def joins(other: Recipe) -> bool:
            same = self._extractor(other) == extractor and self.dataset.cap_of(other) == cap
            return same and set(steps) <= set(other.steps)

        def make() -> Pass:
            columns, entries, models = set(), {}, {}
            for other in filter(joins, self.company):
                channels = (names for names in other.channels if self.described(other, names))
                names, learned = set(chain(*channels)), self.methods.learned(other).keys()
                columns |= names - learned
                for name, vocabulary in product(learned, self.dataset.vocabularies(other)):
                    column, entry, model = self._column(other, name, vocabulary)
                    entries[column], models[column] = entry, model
            settings = {"extractor": extractor, "columns": sorted(columns), "descriptors": entries}
            return Pass(settings, list(filter(None, models.values())))

        return self._once((extractor, cap, steps), make)

    def _describe(self, recipe: Recipe, shard: int, step: int) -> Job:
        work, cap = self._pass(recipe, [step]), self.dataset.cap_of(recipe)
        settings = {**work.settings, "step": step, "cap": cap}
        memory = 1e9 + len(work.settings["descriptors"]) * (4e7 + 1200 * min(cap or 32_768, 50_000))
        return self._once(
            (shard, step, cap, work.settings["extractor"]),
            lambda: self.dataset.tracking(
                "describe",
                shard,
                recipe.features,
                settings,
                inputs=work.models,
                uses=work.uses,
                memory=memory,
            ),
        )
