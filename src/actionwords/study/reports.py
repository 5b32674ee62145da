"""The jobs that write a target's files, and all that they are told."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from actionwords.classify.bootstrap import RESAMPLES
from actionwords.study.dataset import Dataset
from actionwords.study.encoding import Encodings
from actionwords.study.evidence import Evidence, published_effects
from actionwords.study.exhibits import EXHIBITS
from actionwords.study.features import Features
from actionwords.study.job import Job
from actionwords.study.papers import published
from actionwords.study.recipe import Recipe
from actionwords.study.scoring import Scored, batch_name, score
from actionwords.study.study import Study
from actionwords.study.target import Cells, Target


class Reports:
    """Plans each target's scores once, since claims read them again."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self._scores, self._shared = cache(self._plan_scores), cache(self._share)

    def encodings(self, dataset: Dataset, company: list[Recipe]) -> Encodings:
        """A planner for recipes that share their tracking passes."""
        return Encodings(Features(dataset, company, self.study.methods, self.study.datasets))

    def target(self, target: Target) -> Job:
        """A table, a figure, or the experiments."""
        study, parts = self.study, []
        study.check_precomputed(target)
        for dataset in study.datasets_of(target):
            recipes = study.cells(target, dataset)
            if target.needs == "scores":
                parts.append(_Part(dataset, recipes, self._scores(target.name, dataset)))
            else:
                plan, encodings = EXHIBITS[target.needs], self._shared(target.name, dataset)
                exhibits = plan(encodings, recipes, study.options(target))
                parts.append(_Part(dataset, recipes, {}, exhibits))
        return self._job(target, parts, study.options(target), study.departures(target))

    def claims(self) -> Job:
        """The verdicts. Recipes that no target has are scored in batches of their own."""
        study, parts = self.study, []
        tests: dict[str, dict[str, Any]] = defaultdict(dict)
        for dataset in study.needed_for("claims"):
            evidence = Evidence(study, dataset)
            recipes: Cells = {}
            scored: dict[str, Scored] = {}
            for claim in study.claims:
                tests[claim.name][dataset.name] = evidence.test(claim)
            for name, wanted in evidence.wanted.items():
                own = {f"{name}/{cell}": each for cell, each in self._scores(name, dataset).items()}
                extra = {cell: recipe for cell, recipe in wanted.items() if cell not in own}
                own |= _in_batches(self._shared(name, dataset), extra)
                recipes, scored = recipes | wanted, scored | {cell: own[cell] for cell in wanted}
            parts.append(_Part(dataset, recipes, scored))
        facts = ("paper", "name", "sentence", "margin", "metric", "targets")
        claims = [
            {
                **{fact: getattr(claim, fact) for fact in facts},
                "published": published_effects(claim),
                "tests": tests[claim.name],
            }
            for claim in study.claims
        ]
        changed = [target.name for target in study.claimed if study.departures(target)]
        return self._job(study.targets["claims"], parts, {"claims": claims, "changed": changed}, {})

    def _share(self, name: str, dataset: Dataset) -> Encodings:
        return self.encodings(dataset, self.study.company(self.study.targets[name], dataset))

    def _plan_scores(self, name: str, dataset: Dataset) -> dict[str, Scored]:
        recipes = self.study.cells(self.study.targets[name], dataset)
        if name != "experiments":
            return _in_batches(self._shared(name, dataset), recipes)
        # Each alone, so that adding one repeats nothing.
        return {
            cell: score(self.encodings(dataset, [each]), [each])[0]
            for cell, each in recipes.items()
        }

    def _job(
        self,
        target: Target,
        parts: list["_Part"],
        options: Mapping[str, Any],
        departures: Mapping[str, Any],
    ) -> Job:
        settings = {
            "target": target.name,
            "draw": target.draw,
            "seed": self.study.seed,
            "options": options,
            "departures": departures,
            "published": published(target.name),
            "datasets": {part.dataset.name: part.told() for part in parts},
        }
        return Job(
            "report",
            self.study.name,
            target.name,
            settings,
            list(dict.fromkeys(job for part in parts for job in part.inputs())),
            uses=[target.draw],
            memory=3e8 + sum(part.memory() for part in parts),
            files=self.study.files(target.name),
        )


@dataclass(frozen=True)
class _Part:
    """A report's share of one data set."""

    dataset: Dataset
    recipes: Cells
    scored: Mapping[str, Scored]
    exhibits: Mapping[str, Job] = field(default_factory=dict)

    def inputs(self) -> list[Job]:
        return [*(each.job for each in self.scored.values()), *self.exhibits.values()]

    def memory(self) -> float:
        """Of the scores, and of the bootstrap's weights."""
        manifest = self.dataset.manifest
        scores = sum(map(len, manifest.splits)) * len(manifest.classes) * len(self.scored)
        return 8 * (scores + 3 * RESAMPLES * len(manifest.videos))

    def told(self) -> dict[str, Any]:
        dataset = self.dataset
        return {
            "manifest": dataset.download.output,
            "format": dataset.source.format,
            "credit": dataset.credit,
            "preparation": dataset.manifest.preparation,
            "recipes": {
                name: recipe.but(max_descriptors_per_video=dataset.cap_of(recipe)).settings
                for name, recipe in self.recipes.items()
            },
            "scores": {name: [each.job.output, each.label] for name, each in self.scored.items()},
            "exhibits": {prefix: [job.output, job.stage] for prefix, job in self.exhibits.items()},
        }


def _in_batches(encodings: Encodings, recipes: Cells) -> dict[str, Scored]:
    batches: dict[str, list[str]] = defaultdict(list)
    for name, recipe in recipes.items():
        batches[batch_name(encodings, recipe)].append(name)
    scored: dict[str, Scored] = {}
    for names in batches.values():
        scored |= zip(names, score(encodings, [recipes[name] for name in names]), strict=True)
    return {name: scored[name] for name in recipes}
