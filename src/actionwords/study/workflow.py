"""What the rules ask of the plan. This is the only module that knows of Snakemake."""

import json
import shlex
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

from actionwords.errors import InputError
from actionwords.home import PACKAGE
from actionwords.study.config import read_study
from actionwords.study.job import Job, job_file, output_file, update_text
from actionwords.study.plan import Plan

BASE_MEMORY = 400e6  # Python and its imports


class Jobs:
    """Functions of wildcards for the rules.

    Attributes:
        launcher: starts a stage, given a job's description and its output.
        reports: the folder of the study's tables and figures.
    """

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        try:
            self.study = read_study(config, workflow.overwrite_configfiles)
            self.plan = Plan(self.study)
            self.plan.downloads("experiments")  # faults in a manifest show at once
        except (InputError, OSError) as error:
            sys.exit(f"Error: {error}")
        conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        python = "python" if conda else sys.executable
        self.launcher = shlex.join([python, "-P", str(PACKAGE / "stages/__main__.py")])
        self.reports = f"reports/{self.study.name}"

    def inputs(self, stage: str) -> Callable[[Any], list[str]]:
        """The files that a stage's job reads."""
        return lambda wildcards: [job.output for job in self._job(stage, wildcards).inputs]

    def command(self, stage: str) -> Callable[[Any], str]:
        """What starts it. Its arguments lie in a file, so no video's name enters a shell."""
        return lambda wildcards: (
            f"{self.launcher} {shlex.quote(self._job(stage, wildcards).describe())}"
        )

    def memory(self, stage: str) -> Callable[[Any], int]:
        """Its memory, in MB."""
        return lambda wildcards: int((BASE_MEMORY + self._job(stage, wildcards).memory) / 1e6)

    def files(self, targets: Iterable[str]) -> list[str]:
        """The files of some targets."""
        known = self.study.targets
        return [
            f"{self.reports}/{name}{ending}" for name in targets for ending in known[name].files
        ]

    def patterns(self, files: Iterable[str]) -> list[str]:
        """The outputs of the rule for targets whose files have these endings."""
        return [f"{self.reports}/{{target}}{ending}" for ending in files]

    def having(self, files: Iterable[str]) -> str:
        """A pattern for the names of the targets whose files have these endings."""
        return (
            "|".join(name for name, target in self.study.targets.items() if target.files == files)
            or "(?!)"
        )

    def request(self, wildcards: Any) -> str:
        """A report's description, which changes whenever any key behind it does.

        A report's name holds no key. This file, as its input, is what outdates it, whatever
        Snakemake remembers.
        """
        stem = f"{self.study.name}/{wildcards.target}"
        if self.plan.ready(wildcards.target):
            return self.plan.report(wildcards.target).describe(stem)
        update_text(job_file("report", stem), json.dumps({"waits for": self.manifests(wildcards)}))
        return str(job_file("report", stem))

    def manifests(self, wildcards: Any) -> list[str]:
        """The manifests of a report's data sets."""
        return [job.output for job in self.plan.downloads(wildcards.target)]

    def results(self, checkpoints: Any) -> Callable[[Any], list[str]]:
        """What else a report reads, which is known once the manifests are."""

        def files(wildcards: Any) -> list[str]:
            for job in self.plan.downloads(wildcards.target):
                checkpoints.download.get(job=job.stem)
            return [job.output for job in self.plan.report(wildcards.target).inputs]

        return files

    def _job(self, stage: str, wildcards: Any) -> Job:
        if job := self.plan.job(output := output_file(stage, wildcards.job)):
            return job
        raise WorkflowError(f"No target of this study needs {output}.")
