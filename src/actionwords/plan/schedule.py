"""Which results are finished, and which job computes each of the others."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import takewhile
from math import inf
from pathlib import Path
from typing import Any, cast

from actionwords.plan.costs import BASE_MEMORY, START
from actionwords.plan.result import Cost, Result, together, upstream
from actionwords.revisions.components import stage_code
from actionwords.stages.settings import STAGES, Classify, Page
from actionwords.support.digests import digest
from actionwords.support.plain_data import dump
from actionwords.support.storage import keys_in

#: Stages whose results are large, and are deleted once their one reader has run.
TEMPORARY = ("fuse", "pool")
ENDINGS = {"download": ".json", "report": "", "page": ""}  # the last two are folders
RESULT_NAME = f"[!.]*-{'[0-9a-f]' * 16}"  # a glob pattern, without the file's ending
MOST_RESULTS = 1000  # of one job
#: Seconds, for a job whose results share nothing but its start.
LONG_ENOUGH = {"encode": 30, "network": 60}
MOST_TEMPORARY = 1e10  # bytes of Gram matrices, for one job that classifies
MOST_HELD = 9e9  # bytes, by all the results of one job


def output_of(result: Result, key: str = "", name: str = "") -> str:
    """The file of a result that is computed alone, or else of a job's key and name."""
    ending = ENDINGS.get(result.stage, ".npz")
    return f"results/{result.stage}/{name or result.name}-{key or result.key}{ending}"


@dataclass(frozen=True, eq=False)
class Job:
    """One call of a stage. `temporary` are the jobs whose outputs only this one reads."""

    results: Sequence[Result]
    name: str
    key: str
    temporary: Sequence["Job"] = ()

    @property
    def stage(self) -> str:
        """The name of its rule."""
        return self.results[0].stage

    @cached_property
    def output(self) -> str:
        """What it writes."""
        return output_of(self.results[0], self.key, self.name)

    @cached_property
    def cost(self) -> Cost:
        """With the time and memory that Python itself takes."""
        total = together([each.cost for each in self.results])
        memory = BASE_MEMORY + total.memory + total.held
        return Cost(START.get(self.stage, 1) + total.alone, total.disk, memory)


class Schedule:
    """Gathers missing results into jobs. No result is computed twice, whatever goals ask for it.

    Args:
        forced: whether to compute a result again, given its stage and file; and so all after it.

    Attributes:
        jobs: by their keys.
    """

    def __init__(self, forced: Callable[[str, str], bool] | None = None) -> None:
        self.jobs: dict[str, Job] = {}
        self._files: dict[str, str] = {}
        self._forced, self._on_disk = forced, cache(_on_disk)
        self._again: dict[str, bool] = {}

    def finished(self, result: Result) -> str | None:
        """The file that already holds a result."""
        if result.stage == "download":  # a checkpoint, which has run before all else is planned
            return output_of(result)
        file = self._on_disk(result.stage).get(result.key)
        return None if file and self._forced and self._runs_again(result) else file

    def file(self, result: Result) -> str | None:
        """The file that holds a result, or that a job will write."""
        return self._files.get(result.key) or self.finished(result)

    def add(self, finals: Iterable[Result], sharing: Iterable[Result] = ()) -> None:
        """Schedule all that some results need.

        Args:
            sharing: results whose tracking is done too, if it can join a pass that runs anyway.
        """
        missing = list(upstream(finals, self.file))
        passes = {(each.stage, each.batch) for each in missing if each.batch and each.cost.shared}
        joining = [r for r in upstream(sharing, self.file) if (r.stage, r.batch) in passes]
        batches = defaultdict(list)
        for result in upstream([*missing, *joining], self.file):
            if result.stage not in TEMPORARY:
                batches[result.stage, result.batch or result.key].append(result)
        for job in (_job(part) for batch in batches.values() for part in _parted(batch)):
            self._files |= {result.key: job.output for result in job.results}
            pools = [pool for fuse in job.temporary for pool in fuse.temporary]
            self.jobs |= {each.key: each for each in (job, *job.temporary, *pools)}

    def arguments(self, job: Job) -> tuple[dict[str, list[str]], dict[str, Any]]:
        """A job's input files by name, and its settings, which refer to those by their places."""
        inputs: dict[str, dict[str, int]] = defaultdict(dict)
        own = {result.key: each.output for each in job.temporary for result in each.results}

        def refer(value: object) -> str | None:
            if not isinstance(value, Result):
                return None
            name, file = value.settings.gives, own.get(value.key) or str(self.file(value))
            return f"{name}/{inputs[name].setdefault(file, len(inputs[name]))}/{value.key}"

        results = {}
        for result in job.results:
            settings = result.settings
            if isinstance(settings, Page):
                settings = replace(settings, jobs=self._behind(result))
            results[result.key] = dump(settings, refer)
        told = {"code": dump(stage_code(job.stage)), "results": results}
        return {name: list(files) for name, files in inputs.items()}, told

    def _behind(self, final: Result) -> dict[str, list[str]]:
        """The names of the jobs that computed, or will compute, all before a result; by stage."""
        found = defaultdict(set)
        for result in upstream(final.inputs):
            if file := self.file(result):
                stem = Path(file).name.removesuffix(ENDINGS.get(result.stage, ".npz"))
                found[result.stage].add(stem)
                name, _, key = stem.rpartition("-")
                for i in range(len(getattr(result.settings, "folds", ()))):
                    for stage in TEMPORARY:
                        found[stage].add(f"{name}-{digest(stage, key, i)}")
        return {stage: sorted(found[stage]) for stage in STAGES if stage in found}

    def _runs_again(self, result: Result) -> bool:
        if result.key not in self._again and self._forced:
            file = self._on_disk(result.stage).get(result.key, "")
            self._again[result.key] = result.stage != "download" and (
                self._forced(result.stage, file) or any(map(self._runs_again, result.inputs))
            )
        return self._again[result.key]


def _on_disk(stage: str) -> dict[str, str]:
    """A stage's files by the keys of their results. Of two that hold one, the newer counts."""
    files = Path("results", stage).glob(RESULT_NAME + ENDINGS.get(stage, ".npz"))
    found: dict[str, str] = {}
    for file in sorted(files, key=os.path.getmtime):
        own = file.name.rpartition("-")[2][:16]
        found |= dict.fromkeys(keys_in(file) if STAGES[stage].batched else [own], str(file))
    return found


def _parted(batch: Sequence[Result]) -> Iterator[list[Result]]:
    part, grams, seconds, held = [], dict[str, float](), 0.0, 0.0
    for result in sorted(batch, key=_neighbours):
        part.append(result)
        grams |= {each.key: each.cost.disk for each in _grams(result)}
        seconds += result.cost.seconds * (not result.cost.shared)
        held += result.cost.held
        full = len(part) == MOST_RESULTS or held > MOST_HELD or sum(grams.values()) > MOST_TEMPORARY
        if full or seconds > LONG_ENOUGH.get(result.stage, inf):
            yield part
            part, grams, seconds, held = [], {}, 0, 0
    yield from [part] * bool(part)


def _neighbours(result: Result) -> str:
    """Sorts together the cells that share Gram matrices, and networks that share a layer."""
    pools = (each.name for each in _grams(result) if each.stage == "pool")
    return next(pools, result.name * bool(result.cost.held))


def _grams(result: Result) -> list[Result]:
    """The temporary results behind a cell's scores under one vocabulary set."""
    if not isinstance(result.settings, Classify):
        return []
    kernels = cast(list[Result], result.settings.folds[0].kernels)
    return [*kernels, *(gram for kernel in kernels for gram in kernel.inputs)]


def _job(results: Sequence[Result]) -> Job:
    """Temporary files are named after their reader, or Snakemake would rerun all their readers."""
    words = zip(*(each.name.split("-") for each in results), strict=False)
    name = "-".join(each[0] for each in takewhile(lambda w: len(set(w)) == 1, words)) or "several"
    key = results[0].key if len(results) == 1 else digest(sorted(each.key for each in results))
    temporary = []
    if results[0].stage == "classify":
        cells = [cast(Classify, each.settings).folds for each in results]
        for i, served in enumerate(zip(*cells, strict=True)):
            kernels = list(dict.fromkeys(cast(Result, k) for each in served for k in each.kernels))
            grams = list(dict.fromkeys(gram for kernel in kernels for gram in kernel.inputs))
            pool = Job(grams, name, digest("pool", key, i))
            temporary.append(Job(kernels, name, digest("fuse", key, i), [pool]))
    return Job(results, name, key, temporary)
