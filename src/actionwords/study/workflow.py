"""What the rules ask of the plan. This is the only module that knows of Snakemake's workflow."""

import gc
import json
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import report
from snakemake.settings.types import DeploymentMethod

from actionwords.errors import InputError
from actionwords.figures.names import PAPERS
from actionwords.home import HOME, PACKAGE
from actionwords.study.config import read_study
from actionwords.study.estimate import Estimate
from actionwords.study.job import (
    STAGES,
    Job,
    job_file,
    output_file,
    request_file,
    update_text,
    upstream,
)
from actionwords.study.plan import Plan
from actionwords.study.rates import BASE_MEMORY
from actionwords.study.study import MODELS

SLACK = 3  # a node may be this much slower than the estimate


class Jobs:
    """Functions of wildcards for the rules.

    On a cluster, each job starts Snakemake again. There it reads the description that the main
    process wrote, since planning the study anew could take longer than the job.

    Attributes:
        local: whether all jobs run on this machine.
        launcher: starts a stage, given a job's description and its output.
        reports: the folder of the study's tables and figures.
    """

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        gc.set_threshold(50_000)  # a large plan is millions of objects, and none is garbage
        self._workflow, self._on_node = workflow, not workflow.is_main_process
        self.local = not self._on_node and workflow.nodes is None
        overrides = workflow.config_settings.config_args or ()
        try:
            self.study = read_study(config, workflow.configfiles, overrides)
            self.plan = Plan(self.study)
            if not self._on_node:
                self.plan.downloads("experiments")  # faults in a manifest show at once
        except (InputError, OSError) as error:
            sys.exit(f"Error: {error}")
        conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        python = "python" if conda else sys.executable
        self.launcher = shlex.join([python, "-P", str(PACKAGE / "stages/__main__.py")])
        self._estimate = cache(Estimate)
        self.reports = f"reports/{self.study.name}"

    def inputs(self, stage: str) -> Callable[[Any], list[str]]:
        """The files that a stage's job reads."""
        return lambda wildcards: self._needs(stage, wildcards)["inputs"]

    def memory(self, stage: str) -> Callable[[Any], int]:
        """Its memory, in MB."""
        return lambda wildcards: _megabytes(self._needs(stage, wildcards)["memory"])

    def runtime(self, stage: str, least: int) -> int | Callable[[Any], int]:
        """Its time limit in minutes, which only a cluster's scheduler needs."""

        def limit(wildcards: Any) -> int:
            job = self._job(stage, wildcards)
            seconds = self._estimate(self.study.datasets[job.dataset])(job).seconds
            return max(least, round(SLACK * seconds / 60))

        return least if self.local or self._on_node else limit

    def command(self, stage: str) -> Callable[[Any], str]:
        """What starts it. Its arguments lie in a file, so no video's name enters a shell."""

        def line(wildcards: Any) -> str:
            if not (self._on_node or self._workflow.dryrun):
                self._job(stage, wildcards).describe()
            return f"{self.launcher} {shlex.quote(str(job_file(stage, wildcards.job)))}"

        return line

    def summons(self, wildcards: Any) -> str:
        """An input for a download that is new whenever its manifest is missing.

        Snakemake takes a report for up to date while the checkpoint before it has not run, and
        runs that checkpoint only for a newer input.
        """
        file = job_file("download", f"{wildcards.job}.summons")
        done = file.exists() and Path(output_file("download", wildcards.job)).exists()
        if not (done or self._on_node):
            update_text(file, str(time.time_ns()))
        return str(file)

    def files(self, goals: Iterable[str]) -> list[str]:
        """The files of some goals."""
        return [file for goal in goals for file in self.study.files(goal)]

    def patterns(self, files: Iterable[str]) -> list[str]:
        """The outputs of the rule for targets whose files have these endings."""
        return [f"{self.reports}/{{target}}{ending}" for ending in files]

    def reported(self, files: Sequence[str]) -> list[Any]:
        """The same, marked for Snakemake's own report."""
        caption = str(HOME / "workflow/report/target.rst")
        return [
            report(pattern, caption, self._category, labels=self._labels(ending))
            for pattern, ending in zip(self.patterns(files), files, strict=True)
        ]

    def having(self, files: Iterable[str]) -> str:
        """A pattern for the names of the targets whose files have these endings."""
        return "|".join(name for name, each in self.study.targets.items() if each.files == files)

    def title(self, wildcards: Any) -> str:
        """What a target shows."""
        return self.study.targets[wildcards.target].title

    def request(self, wildcards: Any) -> str:
        """The description of a job under reports/, which changes whenever any key behind it does.

        Names there hold no key. This file, as the job's input, is what outdates it, whatever
        Snakemake remembers.
        """
        file = request_file(self.study.files(goal := self._goal(wildcards)))
        if self._on_node:
            return str(file)
        if self.plan.ready(goal):
            return self._final(goal).describe()
        update_text(file, json.dumps({"waits for": self.manifests(wildcards)}))
        return str(file)

    def manifests(self, wildcards: Any) -> list[str]:
        """The manifests of its data sets."""
        return [job.output for job in self.plan.downloads(self._goal(wildcards))]

    def results(self, checkpoints: Any) -> Callable[[Any], list[str]]:
        """What else it reads, which is known once the manifests are."""

        def files(wildcards: Any) -> list[str]:
            for job in self.plan.downloads(self._goal(wildcards)):
                checkpoints.download.get(job=job.stem)
            return list(self._final_needs(wildcards)["inputs"])

        return files

    def final_memory(self, wildcards: Any) -> int:
        """Its memory, in MB."""
        ready = self.plan.ready(self._goal(wildcards))
        return _megabytes(self._final_needs(wildcards)["memory"] if ready else 0)

    def pruning(self, wildcards: Any) -> str:
        """Rule prune's command. It keeps what any target or model could use, even unasked."""
        study, plan = self.study, self.plan
        unknown = [goal for goal in study.goals if not plan.ready(goal)]
        settings = {
            "stages": STAGES,
            "used": sorted(job.output for job in upstream(plan.possible(study.goals))),
            "spared": sorted({each.name for goal in unknown for each in study.needed_for(goal)}),
        }
        file = Job("prune", "all", study.name, settings).describe()
        return f"{self.launcher} {shlex.quote(file)}"

    def _category(self, wildcards: Any) -> str:
        return PAPERS.get(wildcards.target.split("_")[0], "Summary")

    def _labels(self, ending: str) -> Callable[[Any], dict[str, str]]:
        return lambda wildcards: {"file": wildcards.target + ending, "shows": self.title(wildcards)}

    def _goal(self, wildcards: Any) -> str:
        return str(wildcards.get("target") or MODELS + wildcards.model)

    def _final(self, goal: str) -> Job:
        try:
            return self.plan.final(goal)
        except InputError as error:
            sys.exit(f"Error: {error}")

    def _final_needs(self, wildcards: Any) -> dict[str, Any]:
        if self._on_node:
            return dict(json.loads(Path(self.request(wildcards)).read_text()))
        return self._final(self._goal(wildcards)).needs

    def _needs(self, stage: str, wildcards: Any) -> dict[str, Any]:
        if self._on_node:
            return dict(json.loads(job_file(stage, wildcards.job).read_text()))
        return self._job(stage, wildcards).needs

    def _job(self, stage: str, wildcards: Any) -> Job:
        if job := self.plan.job(output := output_file(stage, wildcards.job)):
            return job
        raise WorkflowError(f"No target of this study needs {output}.")


def _megabytes(memory: float) -> int:
    return int((BASE_MEMORY + memory) / 1e6)
