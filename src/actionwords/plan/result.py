"""A result of a stage, and the key that says what it is."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from actionwords.revisions.components import stage_code
from actionwords.stages.settings import Input, Settings
from actionwords.support.digests import digest
from actionwords.support.plain_data import dump


class Cost(NamedTuple):
    """Estimates, in CPU seconds and bytes.

    Attributes:
        seconds, disk: its own.
        memory, held: what it needs while it is computed, and what it holds throughout its job.
        shared: the seconds of each part of a pass over videos, which a job does only once.
    """

    seconds: float = 0
    disk: float = 0
    memory: float = 0
    shared: Mapping[Hashable, float] = {}
    held: float = 0

    @property
    def alone(self) -> float:
        """Its seconds, if it shares nothing."""
        return self.seconds + sum(self.shared.values())


def together(costs: Collection[Cost]) -> Cost:
    """The cost of one job that does them all."""
    shared: dict[Hashable, float] = {}
    for cost in costs:
        shared |= {part: max(each, shared.get(part, 0)) for part, each in cost.shared.items()}
    seconds, disk, memory, _, held = zip(*costs, strict=True)
    return Cost(sum(seconds), sum(disk), max(memory), shared, sum(held))


class Result(Input):
    """What a stage makes of some settings, which hold the results that it reads.

    Attributes:
        name: for people. Only the key tells results apart.
        batch: results with the same one may be computed by one job.
        keyed: all that decides it, as plain values.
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
        """The results that it reads."""
        found: dict[Input, str] = {}
        dump(self.settings, lambda each: _key_of(each) and found.setdefault(each, each.key))
        return [each for each in found if isinstance(each, Result)]


def upstream(
    results: Iterable[Result], stop: Callable[[Result], object] = lambda _: False
) -> Iterator[Result]:
    """The results and all that they follow from, each once, short of those at which to stop."""
    seen, waiting = set(), list(results)[::-1]
    while waiting:
        if (result := waiting.pop()).key not in seen:
            seen.add(result.key)
            if not stop(result):
                waiting += result.inputs[::-1]
                yield result


def _key_of(value: Any) -> str | None:
    return value.key if isinstance(value, Input) else None
