"""What the rules ask of the plan. This is the only module that knows of Snakemake's workflow."""

import gc
import json
import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.settings.types import DeploymentMethod

from actionwords.errors import InputError
from actionwords.features.networks.weights import require_extra
from actionwords.home import PACKAGE
from actionwords.plan.plan import Plan
from actionwords.plan.schedule import Job, Schedule, output_of
from actionwords.runs.prune import unused
from actionwords.runs.record import Record, is_published
from actionwords.study.config import read_study
from actionwords.support.events import tell
from actionwords.support.machine import memory_limit
from actionwords.support.storage import read_json, write_json

SLACK = 3  # a cluster's node may be this much slower than the estimate
MEMORY_SHARE = 0.9
#: Snakemake takes a file as it is if the rule that would write it lacks an input.
NO_JOB = "results/no job of this run writes that file"


class Adapter:
    """Functions of wildcards for the rules. Only `start` and `finish` write to the study's files.

    On a cluster each job starts Snakemake again, which then reads the description that the main
    process left for it. Planning anew would take long, and find other results missing.

    Attributes:
        python, launcher: the interpreter of jobs, and the command that starts a stage.
    """

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        gc.set_threshold(50_000)  # a large plan is millions of objects, and none is garbage
        self._workflow, self._on_node = workflow, not workflow.is_main_process
        self._locked = not workflow.modifier.is_main_snakefile()  # a module is told of no start
        self._asked: set[str] = set()
        self._left: set[str] = set()
        self._described: dict[str, dict[str, Any]] = {}
        self._schedule, self._named_goals = cache(self._new_schedule), cache(self._find_goals)
        conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        with _plainly():
            overrides = workflow.config_settings.config_args or ()
            self.study = read_study(config, workflow.configfiles, overrides)
            self.plan = Plan(self.study)
            if not conda and any(recipe.networks for _, recipe in self.study.models.values()):
                require_extra()
            if not self._on_node:
                self._record = Record(self.plan)
                self.plan.downloads("experiments")  # faults in a list of videos show at once
        self.python = "python" if conda else sys.executable
        self.launcher = shlex.join([self.python, "-P", str(PACKAGE / "stages/__main__.py")])

    def needs(self, name: str) -> Callable[[Any], list[str]]:
        """A job's input files of one kind."""

        def files(wildcards: Any) -> list[str]:
            job = self._describe(wildcards.key)
            return list(job["inputs"].get(name, ())) if job else [NO_JOB] * (not self._on_node)

        return files

    def settings(self, wildcards: Any) -> str:
        """Its settings, as JSON."""
        return json.dumps(self._describe(wildcards.key).get("settings"))

    def memory(self, wildcards: Any) -> int:
        """Its memory, in MB."""
        return int(self._describe(wildcards.key).get("memory", 0) / 1e6)

    def runtime(self, least: int) -> Callable[[Any], int]:
        """Its time limit on a cluster, in minutes."""
        return lambda wildcards: max(
            least, round(SLACK * self._describe(wildcards.key).get("seconds", 0) / 60)
        )

    def threads(self, wildcards: Any) -> int:
        """The most that it can use."""
        [settings] = (
            self._describe(wildcards.key).get("settings", {"results": {0: {}}})["results"].values()
        )
        return int(settings.get("threads", 1))

    def all_cores(self, wildcards: Any) -> int:
        """Those of this machine; on a cluster, one."""
        return self._workflow.cores if self._workflow.local_exec and not self._on_node else 1

    def built(self, goal: str, checkpoints: Any) -> str:
        """The result that holds a goal's files, which is known once the manifests are.

        Files under reports/ have no key in their names. They are made to be copied again whenever
        they differ from that result, whatever their times and whatever Snakemake remembers.
        """
        schedule, forced = self._schedule(), self._workflow.dag.forcefiles
        together = list(dict.fromkeys([goal, *self._named_goals()]))
        sharing = [name for each in together for name in self.study.sharing(each)]
        with _plainly():
            manifests = {each for g in together for each in self.plan.downloads(g).values()}
            if not all(Path(output_of(each)).exists() for each in manifests):
                forced.update(self.study.files(goal))
            for each in manifests:
                checkpoints.download.get(name=each.name, key=each.key)
            if new := [each for each in together if each not in self._asked]:
                schedule.add(map(self.plan.final, new), self.plan.possible(sharing).values())
                self._asked.update(new)
                self._leave_descriptions()
                jobs = {
                    job.output: job.cost.seconds
                    for job in schedule.jobs.values()
                    if job.stage != "download"
                }
                files = [
                    os.path.abspath(file) for each in self._asked for file in self.study.files(each)
                ]
                tell(
                    "planned",
                    jobs=jobs,
                    files=files,
                    cores=self._workflow.global_resources["_cores"].value,
                )
            built = str(schedule.file(self.plan.final(goal)))
            first = goal == min(self._asked)  # without a job, a run would not come to `finish`
            if not is_published(self.study, goal, built) or (
                first and self._record.lags(self._asked)
            ):
                forced.update(self.study.files(goal))
        return built

    def manifests(self, goal: str) -> list[str]:
        """The manifests that a goal waits for, so that all data sets are checked side by side."""
        with _plainly():
            goals = [goal, *self._named_goals()]
            downloads = list({each: 0 for g in goals for each in self.plan.downloads(g).values()})
        self._schedule().jobs |= {each.key: Job([each], each.name, each.key) for each in downloads}
        self._leave_descriptions()
        return list(map(output_of, downloads))

    def unused(self, wildcards: Any) -> list[str]:
        """The results that `prune` offers to delete."""
        with _plainly():
            return unused(self.plan)

    def start(self) -> None:
        """For the handler `onstart`, when the working directory is locked."""
        # Snakemake's limit on submissions starts a timer for each finished job that never stops,
        # and over hundreds of jobs those take time. On a cluster, `jobs` is the limit.
        self._workflow.scheduler.job_rate_limiter = None
        self._locked = True
        self._leave_descriptions()
        if self._named_goals():
            self._record.start()

    def finish(self) -> None:
        """For the handlers `onsuccess` and `onerror`."""
        if self._named_goals():
            self._record.finish(self._asked)

    def _find_goals(self) -> list[str]:
        """Those that the command line asks for. They are scheduled together, and so share work."""
        dag, study = self._workflow.dag, self.study
        groups = {"all": study.groups["index"], **study.groups}
        named = [goal for rule in dag.targetrules for goal in groups.get(rule.name, ())]
        if dag.targetfiles:
            named += [
                goal for goal in study.goals if dag.targetfiles.intersection(study.files(goal))
            ]
        return [goal for goal in study.goals if goal in named]

    def _new_schedule(self) -> Schedule:
        """Made when Snakemake begins its DAG, since only then is the executor known."""
        workflow, dag = self._workflow, self._workflow.dag
        if workflow.local_exec:
            if workflow.nodes is not None:  # -j without a cluster means cores
                workflow.register_resource("_cores", min(workflow.nodes, workflow.cores))
                workflow.register_resource("_nodes", None)
            if "mem_mb" not in workflow.global_resources:
                workflow.register_resource("mem_mb", int(MEMORY_SHARE * memory_limit() / 1e6))
        folders = {str(file).split("/{")[0] for rule in dag.forcerules for file in rule.output}
        files = {str(file) for file in dag.forcefiles if file.startswith("results/")}
        if not (files or any(folder.startswith("results/") for folder in folders)):
            return Schedule()
        return Schedule(lambda stage, file: f"results/{stage}" in folders or file in files)

    def _describe(self, key: str) -> dict[str, Any]:
        """A job's inputs, settings and cost; nothing for a result that is finished."""
        if key not in self._described:
            if self._on_node and (file := _description_file(key)).exists():
                self._described[key] = read_json(file)
            elif not self._on_node and (job := self._schedule().jobs.get(key)):
                inputs, settings = self._schedule().arguments(job)
                self._described[key] = {
                    "inputs": inputs,
                    "settings": settings,
                    **job.cost._asdict(),
                }
        return self._described.get(key, {})

    def _leave_descriptions(self) -> None:
        if self._locked and not (self._workflow.local_exec or self._workflow.dryrun):
            for key in self._schedule().jobs.keys() - self._left:
                write_json(_description_file(key), self._describe(key))
                self._left.add(key)


def _description_file(key: str) -> Path:
    return Path("results", "jobs", f"{key}.json")


@contextmanager
def _plainly() -> Iterator[None]:
    """Snakemake would wrap an error of ours in a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
