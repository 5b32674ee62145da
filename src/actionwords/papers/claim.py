"""A claim: cells that should beat others, or do about as well."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from actionwords.papers.targets import TARGETS


@dataclass(frozen=True)
class Side:
    """Some cells, whose scores are averaged. A cell is named `target/cell`.

    Attributes:
        patterns: shell patterns for their names, between spaces.
        but: settings that the claim changes in their recipes.
        choose: picks among the matches, given the data set's name.
        printed: patterns for the paper's own numbers, if it gives them as other cells.
    """

    patterns: str
    but: Mapping[str, Any] = field(default_factory=dict)
    choose: Callable[[list[str], str], list[str]] = lambda names, _: names
    printed: str = ""

    def select(self, names: Iterable[str], dataset: str, printed: bool = False) -> list[str]:
        """Those of the names that it stands for."""
        patterns = (
            self.printed if printed and (self.but or self.printed) else self.patterns
        ).split()
        return self.choose([n for n in names if any(fnmatchcase(n, p) for p in patterns)], dataset)


@dataclass(frozen=True)
class Claim:
    """It holds if the first side of every contrast beats the second.

    Attributes:
        source: where the paper says it; empty for a control, which is ours.
        loss: in points. The first side may fall short of the second by less than this.
        margin: in points. If there is one, the claim is that the sides differ by less.
        metric: by default a data set's main one.
        frames: the least that a data set's median clip must have.
        needs: what is lacking if a side has no cells though its targets run.
    """

    name: str
    sentence: str
    source: str
    contrasts: Sequence[tuple[Side, Side]]
    loss: float = 0
    margin: float | None = None
    metric: str | None = None
    frames: int = 0
    needs: str = ""

    @property
    def targets(self) -> list[str]:
        """Those whose cells it compares."""
        sides = [side for contrast in self.contrasts for side in contrast]
        heads = {pattern.split("/")[0] for side in sides for pattern in side.patterns.split()}
        return [name for name in TARGETS if any(fnmatchcase(name, head) for head in heads)]

    @property
    def paper(self) -> str:
        """Whose claim it is: "peng", "lan", or for one of ours "control"."""
        return self.targets[0].split("_")[0] if self.source else "control"
