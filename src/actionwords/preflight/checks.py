"""The checks before a download or a long job: the unpacker, disk, memory and networks' weights."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, cast

from snakemake.settings.types import DeploymentMethod

from actionwords.datasets.expected import IGNORE_ESTIMATES, SIZES, published_manifest
from actionwords.datasets.public.gather import require_unpacker, will_download
from actionwords.errors import InputError
from actionwords.features.networks.weights import LIBRARIES, is_video_network, locate, require_extra
from actionwords.plan.plan import Plan
from actionwords.plan.schedule import Job
from actionwords.preflight.estimate import by_stage, jobs_left, unchecked
from actionwords.stages.settings import Network
from actionwords.study.study import Study
from actionwords.support.machine import memory_limit

OVERRIDE = f"These are estimates. To start anyway, set {IGNORE_ESTIMATES}=1 in the environment."


class Execution(NamedTuple):
    """Whether a run's jobs run on this machine, and whether each has its own conda environment."""

    local: bool
    conda: bool


def _execution(workflow: Any) -> Execution | None:
    """Read from Snakemake's workflow object how jobs will run; None if they are only listed."""
    if not workflow.executor_plugin or workflow.dryrun or workflow.touch:
        return None
    methods = workflow.deployment_settings.deployment_method
    return Execution(workflow.local_exec, DeploymentMethod.CONDA in methods)


def check_downloads(study: Study, goals: Sequence[str], workflow: Any) -> None:
    """Raise an InputError if a run could not finish with the public data sets that it will fetch.

    Such a data set is taken at its published size, unless the user has only a subset of it.

    Args:
        goals: the outputs that the run was asked for, such as tables and models.
        workflow: Snakemake's workflow object, which says where and whether jobs will run.
    """
    if execution := _execution(workflow):
        _check_downloads(study, tuple(goals), execution)


@cache  # Snakemake asks once for every goal
def _check_downloads(study: Study, goals: Sequence[str], execution: Execution) -> None:
    """Plan some goals on the published sizes of their data sets, and check what they need."""
    plan, faults = Plan(study), []
    downloads = unchecked(plan, goals)
    # Videos that are at hand may have finished results, which only their check can reveal.
    if not any(will_download(one.source, Path(one.resources)) for one in downloads.values()):
        return
    for name, download in downloads.items():
        if download.source.format in SIZES and not download.source.subset:
            plan.assumed[name] = published_manifest(download.source, download.seed)
        # Under conda or on a cluster, the download has other programs, and checks them itself.
        if execution.local and not execution.conda:
            faults += _caught(require_unpacker, download.source, Path(download.resources))
    if plan.assumed:
        faults += _faults(jobs_left(plan, [*plan.possible(goals)]), execution)
    _refuse(faults)


def check_jobs(jobs: Collection[Job], workflow: Any) -> None:
    """Raise an InputError if the machine lacks something that the scheduled jobs will need."""
    if execution := _execution(workflow):
        _refuse(_faults([job for job in jobs if not os.path.exists(job.output)], execution))


def shortages(jobs: Collection[Job], on_this_machine: bool = True) -> Iterator[str]:
    """Yield a message if the disk is too small for some jobs, and another if the memory is.

    Args:
        on_this_machine: whether the jobs run here. A cluster's nodes have memory of their own.
    """
    # The two folders may be links to different disks.
    needed, folders = Counter[int](), {}
    for stage, total in by_stage(jobs).items():
        folder = Path("resources" if stage == "download" else "results")
        folder = folder if folder.exists() else Path()
        folders[device := folder.stat().st_dev] = folder
        needed[device] += round(total.disk)
    for device, folder in folders.items():
        if needed[device] > (free := shutil.disk_usage(folder).free):
            yield (
                f"The run needs about {needed[device] / 1e9:,.1f} GB of disk, and "
                f"{free / 1e9:,.1f} GB are free in {folder.resolve()}. Make room, ask for fewer "
                "targets, work on a larger disk with --directory, or lower "
                "`max_descriptors_per_video`."
            )
    largest = max(jobs, key=lambda job: job.cost.memory, default=None)
    if on_this_machine and largest and largest.cost.memory > (limit := memory_limit()):
        yield (
            f"A job of the stage {largest.stage} needs up to {largest.cost.memory / 1e9:.1f} GB of "
            f"memory, and this machine allows {limit / 1e9:.1f} GB. Use a larger machine, ask for "
            "fewer targets, or use smaller codebooks."
        )


def _faults(jobs: Collection[Job], execution: Execution) -> list[str]:
    """List a message for each thing that some jobs will need, and that is missing."""
    faults = [] if os.environ.get(IGNORE_ESTIMATES) else [*shortages(jobs, execution.local)]
    faults += [OVERRIDE] * bool(faults)
    networks = {
        cast(Network, result.settings).extractor.build().pretrained_network
        for job in jobs
        if job.stage == "network"
        for result in job.results
    }
    for name in sorted(networks):
        faults += _caught(_check_weights, name)
        if is_video_network(name) and not execution.conda:
            faults += _caught(require_extra, (*LIBRARIES, "onnx", "onnxruntime"))
    return faults


def _check_weights(network: str) -> None:
    """Raise an InputError if a pretrained network's file of weights is incomplete or damaged."""
    if not find_spec("safetensors"):  # under conda, only the network's own environment has it
        return
    from safetensors import SafetensorError, safe_open

    for file in sorted(locate(network).glob("*.safetensors")):
        try:
            safe_open(file, "numpy")  # compares the file's header with its length
        except SafetensorError as error:
            raise InputError(
                f"The weights of the network {network} are damaged ({error}). Delete {file}, and "
                "download or copy it again."
            ) from None


def _caught(check: Callable[..., None], *arguments: object) -> list[str]:
    """Run a check, and return a list with the message of its InputError if it raises one."""
    try:
        check(*arguments)
    except InputError as error:
        return [str(error)]
    return []


def _refuse(faults: Sequence[str]) -> None:
    """Raise one InputError with all the messages, if there are any."""
    if faults:
        raise InputError("\n  ".join(["This run could not finish.", *dict.fromkeys(faults)]))
