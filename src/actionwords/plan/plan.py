"""The plan: every result behind a study's goals."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from actionwords.datasets.expected import DENSITY
from actionwords.datasets.manifest import Manifest
from actionwords.errors import InputError
from actionwords.plan.features import FeaturePlanner
from actionwords.plan.models import plan_model, plan_vectors
from actionwords.plan.page import plan_page
from actionwords.plan.reports import plan_claims, plan_target
from actionwords.plan.result import Result
from actionwords.plan.schedule import output_of
from actionwords.plan.scores import ScorePlanner
from actionwords.plan.videos import Checked, plan_download
from actionwords.study.study import Study


class Plan:
    """Plans a goal when it is first asked for, which needs its data sets' manifests.

    A goal is a target's name, or "models/" or "vectors/" and the name of a file there.

    Attributes:
        assumed: manifests to plan on in place of those that the checks write, by data set.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self.assumed: dict[str, Manifest] = {}
        for name in ("download", "downloads", "final", "checked", "_planner"):
            setattr(self, name, cache(getattr(self, name)))

    def download(self, dataset: str) -> Result:
        """A data set's manifest."""
        study = self.study
        recipes = (r for name in study.shown for r in study.cells(study.targets[name]).values())
        density = max(DENSITY.get(each.features, 0) for r in recipes for each in r.sources)
        return plan_download(study.datasets[dataset], study.seed, density)

    def downloads(self, goal: str) -> dict[str, Result]:
        """The manifests that a goal needs before it can be planned, by data set."""
        return {each.name: self.download(each.name) for each in self.study.needed_for(goal)}

    def checked(self, dataset: str) -> Checked:
        """A data set with its manifest."""
        download = self.download(dataset)
        manifest = self.assumed.get(dataset) or Manifest.load(output_of(download))
        return Checked(self.study.datasets[dataset], download, manifest)

    def final(self, goal: str) -> Result:
        """The result that holds a goal's files."""
        study = self.study
        if goal == "index":
            reports = {name: self.final(name) for name in study.shown}
            return plan_page(study, reports, self.downloads(goal))
        if goal == "claims":
            return plan_claims(study, self._planner)
        if goal in study.targets:
            return plan_target(study, self._planner, study.targets[goal])
        folder, name = goal.split("/")
        dataset, recipe = study.models[name]
        plan = plan_model if folder == "models" else plan_vectors
        return plan(self._planner(dataset.name, study.seeds[0]), recipe)

    def possible(self, goals: Iterable[str]) -> dict[str, Result]:
        """The final result of each goal whose manifests are there, and that its data can have."""
        finals = {}
        for goal in goals:
            with suppress(InputError, OSError):
                manifests = self.downloads(goal).items()
                if all(
                    n in self.assumed or Path(output_of(each)).exists() for n, each in manifests
                ):
                    finals[goal] = self.final(goal)
        return finals

    def _planner(self, dataset: str, seed: int) -> ScorePlanner:
        def others(name: str) -> FeaturePlanner:
            return self._planner(name, seed).features

        return ScorePlanner(FeaturePlanner(self.checked(dataset), seed, self.study.methods, others))
