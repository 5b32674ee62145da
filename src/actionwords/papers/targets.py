"""The targets of the papers, and the numbers that the papers give for them."""

import csv
from functools import cache

from actionwords.home import HOME
from actionwords.papers import lan, peng

PAPERS = {"peng": peng.TARGETS, "lan": lan.TARGETS}
TARGETS = {target.name: target for targets in PAPERS.values() for target in targets}


@cache
def published(target: str) -> dict[str, dict[str, str]]:
    """By data set and cell, with the digits that were printed."""
    numbers: dict[str, dict[str, str]] = {}
    if (file := HOME / f"config/published/{target}.csv").exists():
        for row in csv.DictReader(file.read_text().splitlines()):
            numbers.setdefault(row["dataset"], {})[row["cell"]] = row["value"]
    return numbers
