"""The types that state a paper's claim as a comparison between the scores of groups of recipes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from actionwords.papers.targets import TARGETS


@dataclass(frozen=True)
class Side:
    """One side of a comparison: a group of cells whose scores are averaged.

    A cell is one recipe of a table or figure. Here it is named `target/cell`, as in
    `peng_fig5/raw/fv`.

    Attributes:
        patterns: shell-style patterns that match the cells' names, separated by spaces.
        but: settings that the claim overrides in the recipes of those cells.
        choose: a function that narrows down the matching names, given the data set's name.
        printed: patterns that match the paper's published scores for this side, if the paper prints
            them under other cells.
    """

    patterns: str
    but: Mapping[str, Any] = field(default_factory=dict)
    choose: Callable[[list[str], str], list[str]] = lambda names, _: names
    printed: str = ""

    def select(self, names: Iterable[str], dataset: str, printed: bool = False) -> list[str]:
        """Select the cell names that belong to this side of the comparison on one data set.

        Args:
            printed: whether the names are those of the paper's published scores. A side that
                overrides settings matches none of those, unless it has `printed` patterns.
        """
        patterns = (
            self.printed if printed and (self.but or self.printed) else self.patterns
        ).split()
        return self.choose(
            [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)],
            dataset,
        )


@dataclass(frozen=True)
class Claim:
    """A conclusion that can be tested by comparing scores.

    The claim holds if, in every one of its contrasts, the first side scores above the second.

    Attributes:
        sentence: the claim in words, as the report prints it.
        source: where the paper makes the claim. It is empty for a control, which we added.
        contrasts: the pairs of sides to compare.
        loss: the claim still holds if the first side falls short of the second by less than this
            many percentage points.
        margin: if it is given, the claim is instead that the two sides differ by less than this
            many percentage points.
        metric: the metric to compare. By default it is each data set's main metric.
        frames: the fewest frames that a data set's median clip must have to test the claim.
        needs: what the study lacks if a side matches no cell although the claim's targets run, such
            as "a second data set". The report gives it as the reason for "untestable".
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
        """The names of the tables and figures whose scores this claim compares."""
        sides = [side for contrast in self.contrasts for side in contrast]
        target_patterns = {
            pattern.split("/")[0] for side in sides for pattern in side.patterns.split()
        }
        return [
            name
            for name in TARGETS
            if any(fnmatchcase(name, pattern) for pattern in target_patterns)
        ]

    @property
    def paper(self) -> str:
        """The paper that makes the claim, "peng" or "lan", or "control" if we added the claim."""
        return self.targets[0].split("_")[0] if self.source else "control"
