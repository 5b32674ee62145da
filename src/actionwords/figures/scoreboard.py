"""The scores that the page leads with: for each data set, every method side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from actionwords.figures.captions import tested
from actionwords.figures.lan_tables import RERANKED
from actionwords.figures.peng_tables import HYBRID_ROWS
from actionwords.figures.results import Data

#: By target: whose it is, the cells that the paper leads with, and what its rows are called.
HEADLINES = {
    "peng_table5": ("Peng", {"hybrid": "hybrid"}, HYBRID_ROWS),
    "lan_table4": ("Lan", {"mir": "with MIR", "rank-fusion": "full method"}, RERANKED),
}


def scoreboard(
    data: Data,
    experiments: pd.DataFrame,
    targets: Sequence[Mapping[str, Any]],
    tables: Mapping[str, pd.DataFrame],
) -> dict[str, Any]:
    """Its experiments, each paper's method, and whatever beats that in its table.

    Args:
        experiments, tables: the CSV of the experiments, and that of each of the HEADLINES.
    """
    own, rows = experiments[experiments["dataset"] == data.title], []
    for name, scores in own.groupby("experiment", sort=False):
        main, *other = (scores[scores["metric"] == each].iloc[0] for each in data.metrics)
        rows.append({**main, "name": name, "other": other[0]["value"] if other else None})
    for target in (each for each in targets if each["name"] in HEADLINES):
        paper, leading, titles = HEADLINES[target["name"]]
        table = tables[target["name"]]
        table = table[table["dataset"] == data.title].set_index("cell")
        if table.empty:
            continue
        cell = next(iter(leading)) if data.manifest.multi_label else list(leading)[-1]
        shown = {cell: f"{paper}: {leading[cell]}"}
        for rival in table.index[table["value"] > table["value"][cell]]:
            shown[rival] = (
                f"{paper}: {titles[rival].replace('Control:', 'control,').replace('With', 'with')}"
            )
        about = {"target": target["name"], "scaled": bool(target["departures"] or target["caps"])}
        rows += [
            {**table.loc[each], "name": name, "other": table["map"][each], **about}
            for each, name in shown.items()
        ]
    best = max((row["value"] for row in rows), default=0)
    for row in rows:
        row["best"] = len(rows) > 1 and f"{row['value']:.1f}" == f"{best:.1f}"
    return {"data": data, "tested": tested(data), "rows": rows}
