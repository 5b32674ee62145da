"""The scoreboard, a table at the top of the HTML report that compares all methods' scores."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from actionwords.figures.captions import tested
from actionwords.figures.evidence.trivial import trivial_score
from actionwords.figures.lan_tables import RERANKED
from actionwords.figures.peng_tables import HYBRID_ROWS
from actionwords.figures.results import Data
from actionwords.figures.tables import are_best

#: The tables that hold the papers' headline results. Each has its paper's authors, the titles
#: of the cells that the paper leads with, and the titles of all its rows.
HEADLINES = {
    "peng_table5": ("Peng et al.", {"hybrid": "Hybrid"}, HYBRID_ROWS),
    "lan_table4": ("Lan et al.", {"mir": "With MIR", "rank-fusion": "Full method"}, RERANKED),
}


def scoreboard(
    data: Data,
    experiments: pd.DataFrame,
    targets: Sequence[Mapping[str, Any]],
    tables: Mapping[str, pd.DataFrame],
    summaries: Mapping[str, str],
) -> dict[str, Any]:
    """Collect the rows of the report's table that compares all methods on one data set.

    The row with the highest score is marked as `best`. There is a row for each of the user's
    experiments, for each paper's headline method (the one that it proposes), and for any row of the
    paper's table that beats the headline method. A row has the score and interval of the data set's
    main metric, and each other metric's row in `other_scores`.

    Args:
        experiments: the content of experiments.csv.
        targets: for each table and figure, its name, the settings that differ from the paper's, and
            any limits on the number of descriptors for each video.
        tables: the content of the CSV file of each table that holds a headline method
            (`peng_table5` and `lan_table4`), if it was built.
        summaries: a few words on what each experiment is, by the experiment's name.
    """
    experiment_scores, rows = experiments[experiments["dataset"] == data.title], []
    for name, scores in experiment_scores.groupby("experiment", sort=False):
        main, *others = (scores[scores["metric"] == metric].iloc[0] for metric in data.metrics)
        other_scores = {row["metric"]: row for row in others}
        rows.append(
            {**main, "name": name, "about": summaries.get(name, ""), "other_scores": other_scores}
        )
    for target in (target for target in targets if target["name"] in HEADLINES):
        paper, leading, titles = HEADLINES[target["name"]]
        table = tables[target["name"]]
        table = table[table["dataset"] == data.title].set_index("cell")
        if table.empty:
            continue
        cell = next(iter(leading)) if data.manifest.multi_label else list(leading)[-1]
        rivals = table.index[table["value"] > table["value"][cell]]
        shown = {cell: leading[cell]} | {rival: titles[rival] for rival in rivals}
        link = {"target": target["name"], "scaled": bool(target["departures"] or target["caps"])}
        rows += [
            {
                **table.loc[shown_cell],
                "name": name,
                "about": f"our {'control for' if name.startswith('Control') else 'run of'} {paper}",
                "other_scores": {"map": {"value": table["map"][shown_cell]}},
                **link,
            }
            for shown_cell, name in shown.items()
        ]
    for row, best in zip(rows, are_best([row["value"] for row in rows]), strict=True):
        row["best"] = best
    cells = list(data.cells)[:1]
    trivial = {
        metric: trivial_score(data, cell, metric) for cell in cells for metric in data.metrics
    }
    return {"data": data, "tested": tested(data), "rows": rows, "trivial": trivial}
