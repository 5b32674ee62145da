"""What the rules ask of the plan. This is the only module that knows of Snakemake."""

import json
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

from actionwords.errors import InputError
from actionwords.home import PACKAGE
from actionwords.study.config import read_study
from actionwords.study.job import Job, job_file, output_file, update_text
from actionwords.study.plan import MODELS, Plan

BASE_MEMORY = 400e6  # Python and its imports


class Jobs:
    """Functions of wildcards for the rules.

    Attributes:
        launcher: starts a stage, given a job's description and its output.
        reports: the folder of the study's tables and figures.
    """

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        try:
            self.study = read_study(config, workflow.configfiles)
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

    def summons(self, wildcards: Any) -> str:
        """An input for a download that is new whenever its manifest is missing.

        Snakemake takes a report for up to date while the checkpoint before it has not run, and
        runs that checkpoint only for a newer input.
        """
        file = job_file("download", f"{wildcards.job}.summons")
        if not (file.exists() and Path(self._job("download", wildcards).output).exists()):
            update_text(file, str(time.time_ns()))
        return str(file)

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

    def models(self) -> list[str]:
        """The files of all the study's models."""
        return [f"{self.reports}/{MODELS}{name}.npz" for name in self.study.models]

    def request(self, wildcards: Any) -> str:
        """The description of a job under reports/, which changes whenever any key behind it does.

        Names there hold no key. This file, as the job's input, is what outdates it, whatever
        Snakemake remembers.
        """
        goal = self._goal(wildcards)
        file = job_file("report", f"{self.study.name}/{goal}")
        if self.plan.ready(goal):
            return self._final(goal).describe(file)
        update_text(file, json.dumps({"waits for": self.manifests(wildcards)}))
        return str(file)

    def manifests(self, wildcards: Any) -> list[str]:
        """The manifests of its data sets."""
        return [job.output for job in self.plan.downloads(self._goal(wildcards))]

    def results(self, checkpoints: Any) -> Callable[[Any], list[str]]:
        """What else it reads, which is known once the manifests are."""

        def files(wildcards: Any) -> list[str]:
            for job in self.plan.downloads(goal := self._goal(wildcards)):
                checkpoints.download.get(job=job.stem)
            return [job.output for job in self._final(goal).inputs]

        return files

    def final_memory(self, wildcards: Any) -> int:
        """Its memory, in MB."""
        goal = self._goal(wildcards)
        return int((BASE_MEMORY + (self._final(goal).memory if self.plan.ready(goal) else 0)) / 1e6)

    def _goal(self, wildcards: Any) -> str:
        return str(wildcards.get("target") or MODELS + wildcards.model)

    def _final(self, goal: str) -> Job:
        try:
            return self.plan.final(goal)
        except InputError as error:
            sys.exit(f"Error: {error}")

    def _job(self, stage: str, wildcards: Any) -> Job:
        if job := self.plan.job(output := output_file(stage, wildcards.job)):
            return job
        raise WorkflowError(f"No target of this study needs {output}.")
