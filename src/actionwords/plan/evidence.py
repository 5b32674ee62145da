"""Finding the experiments that test each claim of the two papers."""

from statistics import median
from typing import Any

from actionwords.datasets.manifest import Manifest
from actionwords.papers.claim import Claim, Side
from actionwords.papers.target import Cells
from actionwords.study.dataset import Dataset
from actionwords.study.study import Study


class Evidence:
    """Collects the experiments that must be scored on one data set to test the papers' claims.

    Attributes:
        wanted: the settings of the experiments that are compared, by their names in the report.
    """

    def __init__(self, study: Study, dataset: Dataset, manifest: Manifest) -> None:
        self.dataset, self.manifest = dataset, manifest
        self.wanted: Cells = {}
        self._cells = {
            f"{target.name}/{name}": recipe
            for target in study.claimed
            if dataset in study.datasets_of(target)
            if all(study.can_run(cell, dataset) for cell in study.cells(target).values())
            for name, recipe in study.cells(target).items()
        }

    def test(self, claim: Claim) -> dict[str, Any]:
        """Choose the experiments that test a paper's claim, or say why it is `untestable`.

        The result holds either `contrasts`, pairs of lists of experiment names, or that reason.
        """
        if reason := self._obstacle(claim):
            return {"untestable": reason}
        return {"contrasts": [[self._want(side) for side in pair] for pair in claim.contrasts]}

    def _obstacle(self, claim: Claim) -> str:
        manifest, sides = self.manifest, [s for pair in claim.contrasts for s in pair]
        if not all(side.select(self._cells, self.dataset.name) for side in sides):
            runs = any(name.split("/")[0] in claim.targets for name in self._cells)
            if runs and claim.needs:
                return f"it needs {claim.needs}"
            return "the study does not run these methods on this set"
        if claim.metric == "accuracy" and manifest.multi_label:
            return "videos with several labels have no accuracy"
        if (frames := median(video.frames for video in manifest.videos)) < claim.frames:
            return f"the median clip has {frames:g} frames, and it needs {claim.frames}"
        return ""

    def _want(self, side: Side) -> list[str]:
        names = []
        for name in side.select(self._cells, self.dataset.name):
            recipe = self._cells[name].but(**side.but)
            changes = [f"{key}={value}" for key, value in side.but.items()]
            names.append(name if recipe == self._cells[name] else " ".join([name, *changes]))
            self.wanted[names[-1]] = recipe
        return names
