"""The rows of the table `headline`: each paper's main results, and the plain iDT baseline.

The table has no experiments of its own. Each row borrows one from a table of the papers, with the
settings, seeds and data sets that the user's configuration gives to that table.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from actionwords.papers.target import TABLE, Cells, Target


class Row(NamedTuple):
    """One row of the headline table, which sets a score of ours beside a published score.

    Attributes:
        cell: the experiment that we score, as TABLE/EXPERIMENT.
        quoted: the names of the published score, in the same form, if it is not listed under
            `cell`. The first name that is listed for a data set counts.
        metric: the metric of the row. By default it is the data set's main metric. A data set that
            lacks the metric has no such row.
    """

    title: str
    cell: str
    quoted: Sequence[str] = ()
    metric: str | None = None

    @property
    def published_names(self) -> Sequence[str]:
        """The names under which the row's published score may be listed."""
        return self.quoted or [self.cell]


BASELINE = "lan_table1/hand-crafted"
ROWS = [
    Row(
        "Wang and Schmid: the iDT baseline",
        BASELINE,
        ["lan_table4/Wang et al. [37]", "lan_table4/Wang et al. [36]"],
    ),
    Row("Lan et al.: the iDT baseline", BASELINE),
    Row("Peng et al.: the hybrid representation", "peng_table5/hybrid"),
    Row("Lan et al.: all descriptors, xyt and MIFS", "lan_table4/combined"),
    Row("Lan et al.: those with MIR", "lan_table4/mir", ["lan_table3/iteration5"], "map"),
    Row("Lan et al.: those with rank-score fusion", "lan_table4/rank-fusion", metric="accuracy"),
]


def recipes(cells_of: Callable[[str], Cells]) -> Cells:
    """Collect the settings of the rows' experiments, given a function that lists a table's.

    A user may limit the descriptors of each video in Lan's tables, to make the learned descriptors
    affordable. The baseline has no learned descriptors, so only the data set's limit applies to it.
    """
    cells = {row.cell: cells_of(table_of(row.cell))[row.cell.partition("/")[2]] for row in ROWS}
    return cells | {BASELINE: cells[BASELINE].but(max_descriptors_per_video="dataset")}


def table_of(cell: str) -> str:
    """Give the table in a name of the form TABLE/EXPERIMENT."""
    return cell.partition("/")[0]


#: The tables from which the rows borrow their experiments, and their published scores.
TABLES = list(dict.fromkeys(table_of(row.cell) for row in ROWS))
QUOTED_TABLES = sorted({table_of(name) for row in ROWS for name in row.published_names})
HEADLINE = Target("headline", "The main results", TABLE, "actionwords.figures.headline:headline")
