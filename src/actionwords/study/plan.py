"""The plan: every job behind a study's targets."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from actionwords.errors import InputError
from actionwords.study.dataset import Dataset
from actionwords.study.encoding import Encodings
from actionwords.study.exhibits import EXHIBITS
from actionwords.study.features import Features
from actionwords.study.job import Job
from actionwords.study.models import plan_model
from actionwords.study.papers import published
from actionwords.study.recipe import Recipe
from actionwords.study.scoring import Scored, batch_name, score
from actionwords.study.study import Study
from actionwords.study.target import Cells, Target

MODELS = "models/"


class Plan:
    """Plans a goal when it is first asked for, which needs its data sets' manifests.

    A goal is a target's name, or "models/" and a model's.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self._jobs: dict[str, Job] = {}
        self.downloads, self.final = cache(self._downloads), cache(self._final)

    def ready(self, goal: str) -> bool:
        """Whether the goal's downloads have run."""
        return all(Path(job.output).exists() for job in self.downloads(goal))

    def job(self, output: str) -> Job | None:
        """The job that writes a file under results/, if the study has one."""
        for goal in (*self.study.targets, *(MODELS + name for name in self.study.models)):
            if output not in self._jobs and self.ready(goal):
                with suppress(InputError):  # a target that these data sets cannot have
                    self.final(goal)
        return self._jobs.get(output)

    def _downloads(self, goal: str) -> list[Job]:
        """The jobs that must have run before a goal can be planned."""
        study = self.study
        if goal.startswith(MODELS):
            dataset, recipe = study.models[goal.removeprefix(MODELS)]
            datasets = dict.fromkeys([dataset, study.datasets[recipe.learned_on or dataset.name]])
        else:
            datasets = dict.fromkeys(study.needed_for(study.targets[goal]))
        self._jobs |= {each.download.output: each.download for each in datasets}
        return [each.download for each in datasets]

    def _final(self, goal: str) -> Job:
        """The job that writes a goal's files."""
        if goal.startswith(MODELS):
            dataset, recipe = self.study.models[name := goal.removeprefix(MODELS)]
            job = plan_model(self._encodings(dataset, [recipe]), recipe, name)
        else:
            job = self._report(goal)
        self._jobs |= {each.output: each for each in upstream(job.inputs)}
        return job

    def _report(self, name: str) -> Job:
        study, target = self.study, self.study.targets[name]
        study.check_precomputed(target)
        inputs: list[Job] = []
        datasets = {
            each.name: self._data(target, each, inputs) for each in study.datasets_of(target)
        }
        settings = {
            "target": name,
            "draw": target.draw,
            "seed": study.seed,
            "options": study.options(target),
            "departures": study.departures(target),
            "published": published(target),
            "datasets": datasets,
        }
        return Job(
            "report",
            study.name,
            name,
            settings,
            list(dict.fromkeys(inputs)),
            uses=[target.draw],
            memory=1e9,
        )

    def _data(self, target: Target, dataset: Dataset, inputs: list[Job]) -> dict[str, Any]:
        """What a report is told of one data set. The jobs that it names join `inputs`."""
        study, recipes = self.study, self.study.cells(target, dataset)
        encodings = self._encodings(dataset, study.company(target, dataset))
        scored, exhibits = {}, {}
        if target.name == "experiments":  # each alone, so that adding one repeats nothing
            scored = {
                name: score(self._encodings(dataset, [each]), [each])[0]
                for name, each in recipes.items()
            }
        elif target.needs == "scores":
            scored = _in_batches(encodings, recipes)
        else:
            exhibits = EXHIBITS[target.needs](encodings, recipes, study.options(target))
        inputs += [*(each.job for each in scored.values()), *exhibits.values()]
        return {
            "manifest": dataset.download.output,
            "format": dataset.source.format,
            "credit": dataset.credit,
            "preparation": dataset.source.preparation,
            "recipes": {
                name: recipe.but(max_descriptors_per_video=encodings.features.cap(recipe)).settings
                for name, recipe in recipes.items()
            },
            "scores": {name: [each.job.output, each.label] for name, each in scored.items()},
            "exhibits": {prefix: [job.output, job.stage] for prefix, job in exhibits.items()},
        }

    def _encodings(self, dataset: Dataset, company: list[Recipe]) -> Encodings:
        return Encodings(Features(dataset, company, self.study.methods, self.study.datasets))


def _in_batches(encodings: Encodings, recipes: Cells) -> dict[str, Scored]:
    batches: dict[str, list[str]] = defaultdict(list)
    for name, recipe in recipes.items():
        batches[batch_name(encodings, recipe)].append(name)
    scored: dict[str, Scored] = {}
    for names in batches.values():
        scored |= zip(names, score(encodings, [recipes[name] for name in names]), strict=True)
    return {name: scored[name] for name in recipes}


def upstream(jobs: Iterable[Job]) -> Iterator[Job]:
    """The jobs and all that they wait for, each once."""
    seen, waiting = set(), list(jobs)
    while waiting:
        if (job := waiting.pop()).output not in seen:
            seen.add(job.output)
            waiting += job.inputs
            yield job
