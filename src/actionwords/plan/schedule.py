"""Finding which planned results are on disk, and grouping the others into Snakemake jobs."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import takewhile
from math import inf
from pathlib import Path
from typing import Any, cast

from actionwords.plan.costs import BASE_MEMORY, LEAST_START, START
from actionwords.plan.result import Cost, Result, together, upstream
from actionwords.revisions.components import stage_code
from actionwords.stages.paired_files import job_stem, pair_name, second_file
from actionwords.stages.settings import STAGES, Classify, Page
from actionwords.support.digests import digest
from actionwords.support.plain_data import dump
from actionwords.support.storage import keys_in

#: Stages whose results are large, and are deleted once their one reader has run.
TEMPORARY = ("fuse", "pool")
ENDINGS = {"download": ".json", "report": "", "page": ""}  # the last two are folders
RESULT_NAME = f"[!.]*-{'[0-9a-f]' * 16}"  # a glob pattern, without the file's ending
MOST_RESULTS = defaultdict(lambda: 1000, extract=2)  # that one job of a stage computes
#: A job whose results share nothing but its start takes no more of them after so many seconds.
LONG_ENOUGH = {"pca": 1, "codebook": 1, "encode": 30, "network": 60}
MOST_TEMPORARY = 1e10  # bytes of Gram matrices, for one job that classifies
MOST_HELD = 9e9  # bytes of memory that all the results of one job hold


def output_of(result: Result, key: str = "", name: str = "") -> str:
    """Give the path of the file for a planned result (one output of a workflow stage).

    If one job computes several results, pass that job's `key` and `name`, which then name the file.
    """
    ending = ENDINGS.get(result.stage, ".npz")
    return f"results/{result.stage}/{name or result.name}-{key or result.key}{ending}"


@dataclass(frozen=True, eq=False)
class Job:
    """One run of a workflow stage. `temporary` lists the jobs whose outputs only this job reads."""

    results: Sequence[Result]
    name: str
    key: str
    temporary: Sequence["Job"] = ()

    @property
    def stage(self) -> str:
        """The name of the job's stage, which is also the name of its rule."""
        return self.results[0].stage

    @cached_property
    def output(self) -> str:
        """The path of the file or folder that the job writes."""
        return output_of(self.results[0], self.key, self.name)

    @cached_property
    def cost(self) -> Cost:
        """The job's estimated CPU seconds and bytes, including what Python itself takes."""
        total = together([result.cost for result in self.results])
        memory = BASE_MEMORY + total.memory + total.held
        return Cost(START.get(self.stage, LEAST_START) + total.alone, total.disk, memory)


class Schedule:
    """Groups the planned results that are not on disk into jobs, so that none is computed twice.

    Args:
        forced: whether to compute a result again, given its stage and file. All results that
            depend on it are then computed again too.

    Attributes:
        jobs: the scheduled jobs, by their keys.
    """

    def __init__(self, forced: Callable[[str, str], bool] | None = None) -> None:
        self.jobs: dict[str, Job] = {}
        self._files: dict[str, str] = {}
        self._forced, self._on_disk = forced, cache(_on_disk)
        self._again: dict[str, bool] = {}

    def finished(self, result: Result) -> str | None:
        """Give the path of the file that already holds a planned result, or None if none does."""
        if result.stage == "download":  # a checkpoint, which has run before all else is planned
            return output_of(result)
        if result.stage in TEMPORARY:  # each job makes its own, even if an earlier run left some
            return None
        file = self._on_disk(result.stage).get(result.key)
        return None if file and self._forced and self._runs_again(result) else file

    def file(self, result: Result) -> str | None:
        """Give the path where a planned result is, or will be written; None if not scheduled."""
        return self._files.get(result.key) or self.finished(result)

    def add(self, finals: Iterable[Result], sharing: Iterable[Result] = ()) -> None:
        """Schedule the jobs that are still needed to compute some final results.

        Args:
            sharing: further results, computed only if they can join a pass over the same videos.
        """
        missing = list(upstream(finals, self.file))
        passes = {(r.stage, r.batch) for r in missing if r.batch and r.cost.shared}
        joining = [r for r in upstream(sharing, self.file) if (r.stage, r.batch) in passes]
        batches = defaultdict(list)
        for result in upstream([*missing, *joining], self.file):
            if result.stage not in TEMPORARY:
                batches[result.stage, result.batch or result.key].append(result)
        for job in (_job(part) for batch in batches.values() for part in _parted(batch)):
            self._files |= {result.key: job.output for result in job.results}
            self._files[job.results[-1].key] = second_file(job.output)  # differs only for a pair
            pools = [pool for fuse in job.temporary for pool in fuse.temporary]
            self.jobs |= {member.key: member for member in (job, *job.temporary, *pools)}

    def arguments(self, job: Job) -> tuple[dict[str, list[str]], dict[str, Any]]:
        """Give a job's input files by kind, and its settings, naming inputs as `kind/index/key`."""
        inputs: dict[str, dict[str, int]] = defaultdict(dict)
        temporary = {
            result.key: helper.output for helper in job.temporary for result in helper.results
        }

        def refer(value: object) -> str | None:
            if not isinstance(value, Result):
                return None
            name, file = value.settings.gives, temporary.get(value.key) or str(self.file(value))
            return f"{name}/{inputs[name].setdefault(file, len(inputs[name]))}/{value.key}"

        results = {}
        for result in job.results:
            settings = result.settings
            if isinstance(settings, Page):
                settings = replace(settings, jobs=self._behind(result))
            results[result.key] = dump(settings, refer)
        arguments = {"code": dump(stage_code(job.stage)), "results": results}
        return {name: list(files) for name, files in inputs.items()}, arguments

    def _behind(self, final: Result) -> dict[str, list[str]]:
        """List, by stage, the names of the jobs that compute what a result depends on."""
        names = defaultdict(set)
        for result in upstream(final.inputs):
            if file := self.file(result):
                stem = job_stem(Path(file).name.removesuffix(ENDINGS.get(result.stage, ".npz")))
                names[result.stage].add(stem)
                name, _, key = stem.rpartition("-")
                for i in range(len(getattr(result.settings, "folds", ()))):
                    for stage in TEMPORARY:
                        names[stage].add(f"{name}-{digest(stage, key, i)}")
        return {stage: sorted(names[stage]) for stage in STAGES if stage in names}

    def _runs_again(self, result: Result) -> bool:
        if result.key not in self._again and self._forced:
            file = self._on_disk(result.stage).get(result.key, "")
            self._again[result.key] = result.stage != "download" and (
                self._forced(result.stage, file) or any(map(self._runs_again, result.inputs))
            )
        return self._again[result.key]


def _on_disk(stage: str) -> dict[str, str]:
    """Map the key (digest) of each stored result of a stage to the newest file that holds it."""
    files = Path("results", stage).glob(RESULT_NAME + ENDINGS.get(stage, ".npz"))
    by_key: dict[str, str] = {}
    for file in sorted(files, key=os.path.getmtime):
        key = file.name.rpartition("-")[2][:16]
        by_key |= dict.fromkeys((STAGES[stage].batched and keys_in(file)) or [key], str(file))
    return by_key


def _parted(batch: Sequence[Result]) -> Iterator[list[Result]]:
    """Divide planned results into jobs, by limits on their number, memory, disk and CPU time."""
    part, grams, seconds, held = [], dict[str, float](), 0.0, 0.0
    for result in sorted(batch, key=_neighbours):
        part.append(result)
        grams |= {gram.key: gram.cost.disk for gram in _grams(result)}
        seconds += result.cost.seconds * (not result.cost.shared)
        held += result.cost.held
        full = len(part) == MOST_RESULTS[result.stage] or sum(grams.values()) > MOST_TEMPORARY
        if full or held > MOST_HELD or seconds > LONG_ENOUGH.get(result.stage, inf):
            yield part
            part, grams, seconds, held = [], {}, 0, 0
    yield from [part] * bool(part)


def _neighbours(result: Result) -> str:
    """Give a sort key that groups results that share Gram matrices, a ConvISA layer or a flow."""
    pools = (gram.name for gram in _grams(result) if gram.stage == "pool")
    return next(pools, result.name * bool(result.cost.held or result.stage == "extract"))


def _grams(result: Result) -> list[Result]:
    """List the Gram matrices that a planned classifier reads in its first fold, if it is one."""
    if not isinstance(result.settings, Classify):
        return []
    kernels = cast(list[Result], result.settings.folds[0].kernels)
    return [*kernels, *(gram for kernel in kernels for gram in kernel.inputs)]


def _job(results: Sequence[Result]) -> Job:
    """Make the job that computes some results, with the jobs for its temporary Gram matrices.

    Each job gets its own temporary files: remaking a shared one would rerun all jobs that read it.
    """
    words = zip(*(result.name.split("-") for result in results), strict=False)
    name = "-".join(same[0] for same in takewhile(lambda w: len(set(w)) == 1, words)) or "several"
    if results[0].stage == "extract" and len(results) == 2:
        name = pair_name(results[0].name, results[1].name)
    key = results[0].key if len(results) == 1 else digest(sorted(result.key for result in results))
    temporary = []
    if results[0].stage == "classify":
        cells = [cast(Classify, result.settings).folds for result in results]
        for i, served in enumerate(zip(*cells, strict=True)):
            kernels = list(dict.fromkeys(cast(Result, k) for cell in served for k in cell.kernels))
            grams = list(dict.fromkeys(gram for kernel in kernels for gram in kernel.inputs))
            pool = Job(grams, name, digest("pool", key, i))
            temporary.append(Job(kernels, name, digest("fuse", key, i), [pool]))
    return Job(results, name, key, temporary)
