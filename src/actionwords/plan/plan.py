"""The class `Plan`, which finds every file that the requested tables, figures and models need."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from actionwords.datasets.manifest import Manifest
from actionwords.errors import InputError
from actionwords.plan.features import FeaturePlanner
from actionwords.plan.models import plan_model, plan_vectors
from actionwords.plan.page import MOST_DESCRIBED, plan_page
from actionwords.plan.reports import plan_claims, plan_target
from actionwords.plan.result import Result
from actionwords.plan.schedule import output_of
from actionwords.plan.scores import ScorePlanner
from actionwords.plan.videos import Checked, plan_download
from actionwords.study.study import Study


class Plan:
    """Plans each goal (an output that the user can request) when it is first asked for.

    A goal is the name of a table or figure, or "models/" or "vectors/" and a file's name. Its data
    sets' manifests (the lists of their checked videos and folds) must exist by then.

    Attributes:
        assumed: manifests to plan on in place of those that the checks write, by data set.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self.assumed: dict[str, Manifest] = {}
        for name in ("download", "downloads", "final", "checked", "_planner"):
            setattr(self, name, cache(getattr(self, name)))

    def download(self, dataset: str) -> Result:
        """Plan the job that fetches and checks a data set, and writes its manifest."""
        return plan_download(self.study.datasets[dataset], self.study.seed)

    def downloads(self, goal: str) -> dict[str, Result]:
        """Give, by data set, the jobs that must fetch and check videos before `goal` is planned."""
        return {data.name: self.download(data.name) for data in self.study.needed_for(goal)}

    def checked(self, dataset: str) -> Checked:
        """Give a data set's settings with its manifest, the list of checked videos and folds."""
        download = self.download(dataset)
        manifest = self.assumed.get(dataset) or Manifest.load(output_of(download))
        return Checked(self.study.datasets[dataset], download, manifest)

    def final(self, goal: str) -> Result:
        """Plan a requested output, such as a table, and return its last stage's planned result."""
        study = self.study
        if goal == "index":
            reports = {name: self.final(name) for name in study.shown}
            models = {
                name: self.final(f"models/{name}") for name in [*study.models][:MOST_DESCRIBED]
            }
            return plan_page(study, reports, self.downloads(goal), models)
        if goal == "claims":
            return plan_claims(study, self._planner)
        if goal in study.targets:
            return plan_target(study, self._planner, study.targets[goal])
        folder, name = goal.split("/")
        dataset, recipe = study.models[name]
        plan = plan_model if folder == "models" else plan_vectors
        return plan(self._planner(dataset.name, study.seeds[0]), recipe)

    def possible(self, goals: Iterable[str]) -> dict[str, Result]:
        """Map each requested output (goal) that can be planned now to its last planned result.

        A goal is left out if the check of one of its data sets has not run yet, unless that data
        set's size is assumed. It is also left out if planning it raises InputError or OSError.
        """
        finals = {}
        for goal in goals:
            with suppress(InputError, OSError):
                checks = (c for name, c in self.downloads(goal).items() if name not in self.assumed)
                if all(Path(output_of(check)).exists() for check in checks):
                    finals[goal] = self.final(goal)
        return finals

    def _planner(self, dataset: str, seed: int) -> ScorePlanner:
        def others(name: str) -> FeaturePlanner:
            return self._planner(name, seed).features

        return ScorePlanner(FeaturePlanner(self.checked(dataset), seed, self.study.methods, others))
