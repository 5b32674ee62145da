"""The types that state a paper's conclusion as a comparison between experiments' scores."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from statistics import fmean
from typing import Any

from actionwords.papers.targets import TARGETS, published

#: The `metric` of a claim that compares encoding times. Its first side should be the faster one.
TIME = "time"


@dataclass(frozen=True)
class Side:
    """One side of a comparison that tests a paper's claim: experiments whose scores are averaged.

    Each experiment is called a cell. Its name begins with that of its table or figure, as in
    `peng_fig5/raw/fv`.

    Attributes:
        patterns: shell-style patterns that match the cells' names, separated by spaces.
        but: settings that the claim overrides in those experiments.
        network: options of the learned descriptors that the claim overrides in those experiments.
        choose: a function that narrows down the matching names, given the data set's name.
        printed: patterns to use instead of `patterns` when looking up the paper's published scores.
            They are needed where those scores are listed under other experiment names, such as
            those of another table.
    """

    patterns: str
    but: Mapping[str, Any] = field(default_factory=dict)
    network: Mapping[str, Any] = field(default_factory=dict)
    choose: Callable[[list[str], str], list[str]] = lambda names, _: names
    printed: str = ""

    def select(self, names: Iterable[str], dataset: str, printed: bool = False) -> list[str]:
        """Select from `names` the experiments that form this side of a comparison on one data set.

        A comparison tests a paper's claim by setting two groups of experiments, its sides, against
        each other.

        Args:
            printed: whether `names` label the paper's published scores instead of ours. They are
                then matched against `self.printed`, if that is set. If it is not set and this side
                changes the experiments' settings, nothing matches, because the paper's scores are
                for the unchanged settings.
        """
        differs = self.but or self.network or self.printed
        patterns = (self.printed if printed and differs else self.patterns).split()
        return self.choose(
            [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)],
            dataset,
        )


@dataclass(frozen=True)
class Claim:
    """A paper's conclusion, or a control that we added, which is tested by comparing scores.

    A contrast is a pair of sides, and a side is a group of experiments whose scores are averaged.
    The claim holds if, in every one of its contrasts, the first side scores above the second.

    Attributes:
        sentence: the claim in words, as the report prints it.
        source: where the paper makes the claim. It is empty for a control, which we added.
        contrasts: the pairs of sides to compare.
        parts: if there are several contrasts, a few words on each that tell it from the others.
        loss: the claim still holds if the first side falls short of the second by less than this
            many percentage points.
        margin: if it is given, the claim is instead that the two sides differ by less than this
            many percentage points.
        metric: the metric to compare, or TIME. By default it is each data set's main metric.
        frames: the fewest frames that a data set's median clip must have to test the claim.
        needs: what the user's configuration lacks if a side matches no experiment although the
            claim's tables and figures are built, such as "a second data set". The report gives it
            as the reason for "untestable".
        remark: what else a reader must know to understand the verdict, in whole sentences.
    """

    name: str
    sentence: str
    source: str
    contrasts: Sequence[tuple[Side, Side]]
    parts: Sequence[str] = ()
    loss: float = 0
    margin: float | None = None
    metric: str | None = None
    frames: int = 0
    needs: str = ""
    remark: str = ""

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
        """The paper that makes the claim: "peng" (Peng et al. 2014) or "lan" (Lan et al. 2015).

        It is "control" if we added the claim.
        """
        return self.targets[0].split("_")[0] if self.source else "control"


def published_effects(claim: Claim) -> dict[str, float]:
    """Compute the score difference behind a paper's claim from its printed tables, by data set."""
    numbers: dict[str, dict[str, float]] = defaultdict(dict)
    for target in TARGETS:
        for dataset, cells in published(target).items():
            numbers[dataset] |= {f"{target}/{n}": float(value) for n, value in cells.items()}
    effects = {}
    for dataset, known in numbers.items():
        contrasts = [
            [[known[name] for name in side.select(known, dataset, printed=True)] for side in pair]
            for pair in claim.contrasts
        ]
        if all(a and b for a, b in contrasts):
            effects[dataset] = min(fmean(a) - fmean(b) for a, b in contrasts)
    return effects
