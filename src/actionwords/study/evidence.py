"""Finding the experiments that test each claim of the two papers."""

from statistics import median
from typing import Any

from actionwords.datasets.manifest import Manifest
from actionwords.papers.claim import TIME, Claim, Side
from actionwords.papers.target import Cells
from actionwords.study.dataset import Dataset
from actionwords.study.study import Study


class Evidence:
    """Collects the experiments that must be run on one data set to test the papers' claims.

    Attributes:
        wanted: the settings of the experiments whose scores are compared, by their names in the
            report.
        timed: whether a claim compares the encoders' times on this data set.
    """

    def __init__(self, study: Study, dataset: Dataset, manifest: Manifest) -> None:
        self.dataset, self.manifest = dataset, manifest
        self.wanted: Cells = {}
        self.timed = False
        self._cells = {
            f"{target.name}/{name}": recipe
            for target in study.claimed
            if dataset in study.datasets_of(target)
            if all(study.can_run(cell, dataset) for cell in study.cells(target).values())
            for name, recipe in study.cells(target).items()
        }

    def test(self, claim: Claim) -> dict[str, Any]:
        """Choose the experiments that test a paper's claim, or say why it cannot be tested.

        Returns:
            A dictionary with one entry. It is either `contrasts`, a list of pairs of lists of
            experiment names, or `untestable`, the reason.
        """
        if reason := self._obstacle(claim):
            return {"untestable": reason}
        self.timed |= claim.metric == TIME
        choose = self._select if claim.metric == TIME else self._want
        return {"contrasts": [[choose(side) for side in pair] for pair in claim.contrasts]}

    def _obstacle(self, claim: Claim) -> str:
        """Explain why this data set cannot test a claim, or return "" if it can."""
        if not all(self._select(side) for pair in claim.contrasts for side in pair):
            runs = any(name.split("/")[0] in claim.targets for name in self._cells)
            if runs and claim.needs:
                return f"it needs {claim.needs}"
            return "the study does not run these methods on this set"
        if claim.metric == "accuracy" and self.manifest.multi_label:
            return "videos with several labels have no accuracy"
        if (frames := median(video.frames for video in self.manifest.videos)) < claim.frames:
            return f"the median clip has {frames:g} frames, and it needs {claim.frames}"
        return ""

    def _select(self, side: Side) -> list[str]:
        """Name the study's experiments that form one side of a comparison on this data set."""
        return side.select(self._cells, self.dataset.name)

    def _want(self, side: Side) -> list[str]:
        """Add the experiments of one side of a comparison to `wanted`, and return their names.

        If the side changes an experiment's settings, the name lists the changes.
        """
        names = []
        changes = [f"{key}={value}" for key, value in {**side.but, **side.network}.items()]
        for name in self._select(side):
            original = self._cells[name]
            options = {**original.descriptor_options, **side.network}
            recipe = original.but(**side.but, descriptor_options=options)
            names.append(name if recipe == original else " ".join([name, *changes]))
            self.wanted[names[-1]] = recipe
        return names
