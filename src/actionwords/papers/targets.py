"""The tables and figures of Peng et al. 2014 and Lan et al. 2015, and their published scores."""

import csv
from functools import cache

from actionwords.home import HOME
from actionwords.papers import headline, lan, peng

PAPERS = {"peng": peng.TARGETS, "lan": lan.TARGETS}
TARGETS = {target.name: target for targets in PAPERS.values() for target in targets}


@cache
def published(target: str) -> dict[str, dict[str, str]]:
    """Read the scores that a paper printed in one table, by data set and then by experiment.

    The scores remain strings, so that they keep exactly the digits that were printed. A table or
    figure without published scores gives an empty dictionary. The table `headline` has the scores
    of all the tables that it quotes, under names of the form TABLE/EXPERIMENT.
    """
    numbers: dict[str, dict[str, str]] = {}
    if target == headline.HEADLINE.name:
        for table in headline.QUOTED_TABLES:
            for dataset, scores in published(table).items():
                named = {f"{table}/{cell}": score for cell, score in scores.items()}
                numbers.setdefault(dataset, {}).update(named)
    elif (file := HOME / f"config/published/{target}.csv").exists():
        for row in csv.DictReader(file.read_text().splitlines()):
            numbers.setdefault(row["dataset"], {})[row["cell"]] = row["value"]
    return numbers
