"""The class `Adapter`, which gives Snakemake's rules each job's inputs, settings and resources.

It takes them from the planned jobs. No other module uses Snakemake's workflow object.
"""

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
from actionwords.preflight.checks import check_downloads, check_jobs
from actionwords.runs.prune import unused
from actionwords.runs.record import Record, is_published
from actionwords.stages.server import start_server
from actionwords.study.config import read_study
from actionwords.support.events import tell
from actionwords.support.garbage import collect_garbage_rarely
from actionwords.support.machine import memory_limit
from actionwords.support.storage import read_json, write_json

SLACK = 3  # a cluster's node may be this much slower than the estimate
MEMORY_SHARE = 0.9
#: Snakemake takes a file as it is if the rule that would write it lacks an input.
NO_JOB = "results/no job of this run writes that file"


class Adapter:
    """Gives Snakemake's rules their inputs, settings and resources from the planned jobs.

    On a cluster each job starts Snakemake again, which reads the job's inputs and settings from a
    file. Planning again would be slow, and give different jobs once some have finished.

    Attributes:
        python, launcher: the interpreter of jobs, and the command that starts a stage.
    """

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        collect_garbage_rarely()  # a large plan is millions of objects, and none is garbage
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
        """Make the input function that lists a job's input files of one kind."""

        def files(wildcards: Any) -> list[str]:
            job = self._describe(wildcards.key)
            return list(job["inputs"].get(name, ())) if job else [NO_JOB] * (not self._on_node)

        return files

    def settings(self, wildcards: Any) -> str:
        """Give a job's settings as JSON."""
        return json.dumps(self._describe(wildcards.key).get("settings"))

    def memory(self, wildcards: Any) -> int:
        """Give the memory that a job needs, in MB."""
        return int(self._describe(wildcards.key).get("memory", 0) / 1e6)

    def runtime(self, least: int) -> Callable[[Any], int]:
        """Make the function that gives a job's time limit on a cluster, in minutes."""
        return lambda wildcards: max(
            least, round(SLACK * self._describe(wildcards.key).get("seconds", 0) / 60)
        )

    def threads(self, wildcards: Any) -> int:
        """Give the most threads that a job can use."""
        results = self._describe(wildcards.key).get("settings", {}).get("results", {})
        return max((settings.get("threads", 1) for settings in results.values()), default=1)

    def all_cores(self, wildcards: Any) -> int:
        """Give the number of this machine's cores; on a cluster, give one."""
        return self._workflow.cores if self._workflow.local_exec and not self._on_node else 1

    def built(self, goal: str, checkpoints: Any) -> str:
        """Schedule the jobs for a requested output, and return the path of its final result.

        The output's files under reports/ are copies of that result. Snakemake is forced to copy
        them again whenever their contents differ from it, whatever their modification times.
        """
        schedule, forced = self._schedule(), self._workflow.dag.forcefiles
        together = list(dict.fromkeys([goal, *self._named_goals()]))
        sharing = [name for other in together for name in self.study.sharing(other)]
        with _plainly():
            manifests = {check for g in together for check in self.plan.downloads(g).values()}
            if not all(Path(output_of(check)).exists() for check in manifests):
                check_downloads(self.study, together, self._workflow)
                forced.update(self.study.files(goal))
            for check in manifests:
                checkpoints.download.get(name=check.name, key=check.key)
            if new := [other for other in together if other not in self._asked]:
                schedule.add(map(self.plan.final, new), self.plan.possible(sharing).values())
                check_jobs(schedule.jobs.values(), self._workflow)
                self._asked.update(new)
                self._leave_descriptions()
                jobs = {
                    job.output: job.cost.seconds
                    for job in schedule.jobs.values()
                    if job.stage != "download"
                }
                files = [os.path.abspath(file) for g in self._asked for file in self.study.files(g)]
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
        """Schedule the jobs that check an output's data sets, and list the files they write."""
        with _plainly():
            goals = [goal, *self._named_goals()]
            downloads = list({check: 0 for g in goals for check in self.plan.downloads(g).values()})
        self._schedule().jobs |= {
            check.key: Job([check], check.name, check.key) for check in downloads
        }
        self._leave_descriptions()
        return list(map(output_of, downloads))

    def unused(self, wildcards: Any) -> list[str]:
        """List the result files that no study uses, which the rule `prune` offers to delete."""
        with _plainly():
            return unused(self.plan)

    def start(self) -> None:
        """Record that a run begins. Snakemake calls this once the working directory is locked."""
        # Snakemake's limit on submissions starts a timer for each finished job that never stops,
        # and over hundreds of jobs those take time. On a cluster, `jobs` is the limit.
        self._workflow.scheduler.job_rate_limiter = None
        self._locked = True
        if self._workflow.local_exec and self.python == sys.executable:
            start_server(shlex.split(self.launcher))
        self._leave_descriptions()
        if self._named_goals():
            self._record.start()

    def finish(self) -> None:
        """Record what a run has built. Snakemake calls this after success and after an error."""
        if self._named_goals():
            self._record.finish(self._asked)

    def _find_goals(self) -> list[str]:
        """List the tables, figures, models and exports that the command line asks for."""
        dag, study = self._workflow.dag, self.study
        groups = {"all": study.groups["index"], **study.groups}
        named = [goal for rule in dag.targetrules for goal in groups.get(rule.name, ())]
        if dag.targetfiles:
            named += [
                goal for goal in study.goals if dag.targetfiles.intersection(study.files(goal))
            ]
        return [goal for goal in study.goals if goal in named]

    def _new_schedule(self) -> Schedule:
        """Make the schedule, which must wait until Snakemake has chosen its executor."""
        workflow, dag = self._workflow, self._workflow.dag
        if workflow.local_exec:
            if workflow.nodes is not None:  # -j without a cluster means cores
                workflow.register_resource("_cores", min(workflow.nodes, workflow.cores))
                workflow.register_resource("_nodes", None)
            if "mem_mb" not in workflow.global_resources:
                workflow.register_resource("mem_mb", int(MEMORY_SHARE * memory_limit() / 1e6))
        folders = {str(file).split("/{")[0] for rule in dag.forcerules for file in rule.output}
        if "results/extract" in folders:  # two rules write there
            dag.forcerules.update(r for r in workflow.rules if r.name.endswith("extract_pair"))
        files = {str(file) for file in dag.forcefiles if file.startswith("results/")}
        if not (files or any(folder.startswith("results/") for folder in folders)):
            return Schedule()
        return Schedule(lambda stage, file: f"results/{stage}" in folders or file in files)

    def _describe(self, key: str) -> dict[str, Any]:
        """Give the inputs, settings and cost of the job with this key, or {} if none must run."""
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
        """On a cluster, write each new job's description to a file for the node that runs it."""
        if self._locked and not (self._workflow.local_exec or self._workflow.dryrun):
            for key in self._schedule().jobs.keys() - self._left:
                write_json(_description_file(key), self._describe(key))
                self._left.add(key)


def _description_file(key: str) -> Path:
    return Path("results", "jobs", f"{key}.json")


@contextmanager
def _plainly() -> Iterator[None]:
    """Exit with the plain message of an input error, which Snakemake would wrap in a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        # Once a job has run, Snakemake takes an exit for Ctrl-C, and would drop its message.
        print(f"Error: {error}", file=sys.stderr, flush=True)
        sys.exit(1)
