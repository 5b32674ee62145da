"""A planned result (one output of a workflow stage), its estimated cost and its identifying key."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from actionwords.revisions.components import stage_code
from actionwords.stages.settings import Input, Settings
from actionwords.support.digests import digest
from actionwords.support.plain_data import dump


class Cost(NamedTuple):
    """The estimated cost of computing one output of a workflow stage, in CPU seconds and bytes.

    Attributes:
        seconds, disk: the time for work that no other output shares, and the output's size.
        memory, held: the memory needed only while it is computed, and that kept until its job ends.
        shared: the seconds of each task, such as tracking, that a job does once for all outputs.
    """

    seconds: float = 0
    disk: float = 0
    memory: float = 0
    shared: Mapping[Hashable, float] = {}
    held: float = 0

    @property
    def alone(self) -> float:
        """The total CPU seconds if no other result shares the work of reading the videos."""
        return self.seconds + sum(self.shared.values())


def together(costs: Collection[Cost]) -> Cost:
    """Combine the costs of several results into the cost of one job that computes them all."""
    shared: dict[Hashable, float] = {}
    for cost in costs:
        shared |= {part: max(time, shared.get(part, 0)) for part, time in cost.shared.items()}
    seconds, disk, memory, _, held = zip(*costs, strict=True)
    return Cost(sum(seconds), sum(disk), max(memory), shared, sum(held))


class Result(Input):
    """One planned output of a workflow stage. Its settings name the other results that it reads.

    Attributes:
        name: a name for people to read. Only the key tells results apart.
        batch: results with the same batch may be computed by one job.
        keyed: everything that decides the result, as plain values. The key is their digest.
    """

    def __init__(self, settings: Settings, name: str, cost: Cost, batch: Hashable = None) -> None:
        self.settings, self.stage = settings, settings.stage
        self.name, self.cost, self.batch = name[:80], cost, batch
        code = dump(stage_code(self.stage), keyed=True)
        self.keyed = {"code": code, **dump(settings, _key_of, keyed=True)}
        super().__init__(digest(self.keyed), "")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)

    @cached_property
    def inputs(self) -> list["Result"]:
        """The results that this result is computed from."""
        keys: dict[Input, str] = {}
        dump(self.settings, lambda value: _key_of(value) and keys.setdefault(value, value.key))
        return [value for value in keys if isinstance(value, Result)]


def upstream(
    results: Iterable[Result], stop: Callable[[Result], object] = lambda _: False
) -> Iterator[Result]:
    """Yield planned results (outputs of workflow stages) and all that they depend on, once each.

    A result for which `stop` is true is skipped, and its inputs are not followed.
    """
    seen, waiting = set(), list(results)[::-1]
    while waiting:
        if (result := waiting.pop()).key not in seen:
            seen.add(result.key)
            if not stop(result):
                waiting += result.inputs[::-1]
                yield result


def _key_of(value: Any) -> str | None:
    return value.key if isinstance(value, Input) else None
