"""Listing the jobs that a run still needs, and adding up their time and disk."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, cast

from actionwords.datasets.expected import FRAME, SIZES
from actionwords.datasets.manifest import Manifest
from actionwords.plan import costs
from actionwords.plan.plan import Plan
from actionwords.plan.result import Cost, Result
from actionwords.plan.schedule import TEMPORARY, Job, Schedule, output_of
from actionwords.stages.settings import STAGES, Download


class Total(NamedTuple):
    """The number of some jobs, their CPU seconds, and the most bytes that they hold on disk."""

    jobs: int
    seconds: float
    disk: float


def unchecked(plan: Plan, goals: Sequence[str]) -> dict[str, Download]:
    """Find the data sets that some goals need, and whose videos have not been checked yet.

    A goal is an output that can be requested, such as a table or a model. The result holds the
    settings of each data set's check, by the data set's name.
    """
    return {
        name: cast(Download, result.settings)
        for name, result in _checks(plan, goals).items()
        if not Path(output_of(result)).exists()
    }


def jobs_left(plan: Plan, goals: Sequence[str], everything: bool = False) -> list[Job]:
    """List the jobs that are still needed to build some goals, including any downloads.

    Args:
        plan: a plan that assumes a manifest for each data set that has not been checked yet.
        everything: whether to list the finished jobs too.
    """
    schedule = Schedule((lambda *_: True) if everything else None)
    sharing = [name for goal in goals for name in plan.study.sharing(goal)]
    schedule.add(map(plan.final, goals), plan.possible(sharing).values())
    counted: set[str] = set()
    checks = [
        _check_job(result, plan.checked(name).manifest, counted)
        for name, result in _checks(plan, goals).items()
        if everything or name in plan.assumed
    ]
    return [*checks, *schedule.jobs.values()]


def by_stage(jobs: Collection[Job]) -> dict[str, Total]:
    """Add up the jobs of each workflow stage, such as "extract", in the order of the stages."""
    members, disk = defaultdict(list), defaultdict[str, float](float)
    for job in jobs:
        members[job.stage].append(job)
        disk[job.stage] += job.cost.disk * (job.stage not in TEMPORARY)
    # Temporary results, such as Gram matrices, take disk only until their classifier has run.
    for job in (job for job in jobs if job.stage == "classify"):
        for alive in (job.temporary, [pool for fuse in job.temporary for pool in fuse.temporary]):
            stage = alive[0].stage
            disk[stage] = max(disk[stage], sum(temporary.cost.disk for temporary in alive))
    return {
        stage: Total(len(found), sum(job.cost.seconds for job in found), disk[stage])
        for stage in STAGES
        if (found := members[stage])
    }


def _checks(plan: Plan, goals: Sequence[str]) -> Mapping[str, Result]:
    """Plan the download and check of every data set that some goals need, by its name."""
    return {name: result for goal in goals for name, result in plan.downloads(goal).items()}


def _check_job(result: Result, manifest: Manifest, counted: set[str]) -> Job:
    """Make the job that downloads and checks a data set, with its estimated time and disk.

    A download needs twice its size, because the archive is kept beside the unpacked copy. What an
    earlier run has downloaded needs no more room.

    Args:
        counted: the download folders whose disk another job already counts, because data sets of
            one format share their download. This job's folder is added to them.
    """
    settings, videos = cast(Download, result.settings), manifest.distinct.values()
    source, disk = settings.source, 0.0
    if source.format in SIZES and not source.path and settings.resources not in counted:
        counted.add(settings.resources)
        present = sum(file.lstat().st_size for file in Path(settings.resources).rglob("*"))
        disk = max(2 * SIZES[source.format].download - present, 0)
    seconds = costs.DECODING * sum(video.frames * video.pixels for video in videos) / FRAME
    result.cost = Cost(seconds, disk, result.cost.memory)
    return Job([result], result.name, result.key)
