"""The plan: every job behind a study's targets."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from actionwords.errors import InputError
from actionwords.study.job import Job, upstream
from actionwords.study.models import plan_model
from actionwords.study.page import plan_page
from actionwords.study.reports import Reports
from actionwords.study.study import MODELS, Study


class Plan:
    """Plans a goal when it is first asked for, which needs its data sets' manifests.

    A goal is a target's name, or "models/" and a model's.
    """

    def __init__(self, study: Study) -> None:
        self.study, self._reports = study, Reports(study)
        self._jobs: dict[str, Job] = {}
        self.downloads, self.final = cache(self._downloads), cache(self._final)

    def ready(self, goal: str) -> bool:
        """Whether the goal's downloads have run."""
        return all(Path(job.output).exists() for job in self.downloads(goal))

    def job(self, output: str) -> Job | None:
        """The job that writes a file under results/, if the study has one."""
        finals = self.possible(self.study.goals)
        while output not in self._jobs and next(finals, None):
            pass
        return self._jobs.get(output)

    def possible(self, goals: Iterable[str]) -> Iterator[Job]:
        """The last job of each goal whose manifests are there, and that its data sets can have."""
        for goal in filter(self.ready, goals):
            with suppress(InputError):
                yield self.final(goal)

    def _downloads(self, goal: str) -> list[Job]:
        """The jobs that must have run before a goal can be planned."""
        jobs = [dataset.download for dataset in self.study.needed_for(goal)]
        self._jobs |= {job.output: job for job in jobs}
        return jobs

    def _final(self, goal: str) -> Job:
        """The job that writes a goal's files."""
        study, reports = self.study, self._reports
        if goal.startswith(MODELS):
            dataset, recipe = study.models[name := goal.removeprefix(MODELS)]
            job = plan_model(reports.encodings(dataset, [recipe]), recipe, name, study.files(goal))
        elif goal == "index":
            job = plan_page(study, {name: self.final(name) for name in study.shown})
        else:
            job = reports.claims() if goal == "claims" else reports.target(study.targets[goal])
        self._jobs |= {each.output: each for each in upstream(job.inputs)}
        return job
