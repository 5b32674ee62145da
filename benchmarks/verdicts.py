"""List the verdicts that differ between two builds of the claims, as a Markdown table.

    python benchmarks/verdicts.py OLD/claims.csv NEW/claims.csv [OLD_NAME=NEW_NAME ...]

Each further argument pairs a data set that has another name in the new build, such as
`jhmdb=jhmdb-cv`. A claim or data set that a build lacks is listed as "not tested" there.
"""

import sys

import pandas as pd

from actionwords.figures.text import frame_table

KEY = ["claim", "dataset"]


def read_verdicts(file):
    """Read a claims.csv, and add a column `outcome` that gives each verdict with its effect."""
    table = pd.read_csv(file, dtype=dict.fromkeys(KEY, str))
    outcomes = [
        f"{row.verdict}, {row.effect:+z.1f} ({row.ci_low:+z.1f} to {row.ci_high:+z.1f})"
        for row in table.itertuples()
    ]
    return table.assign(outcome=table["verdict"].where(table["effect"].isna(), outcomes))


def changed_verdicts(old_file, new_file, renamed):
    """Tabulate the old and new outcome of each claim and data set whose verdict has changed.

    Args:
        renamed: maps a data set's name in the old file to its name in the new file.
    """
    old, new = read_verdicts(old_file).replace({"dataset": renamed}), read_verdicts(new_file)
    both = old.merge(new, "outer", KEY, suffixes=("_old", "_new"))
    changed = both[both["verdict_old"] != both["verdict_new"]]
    outcomes = {"outcome_old": "old", "outcome_new": "new"}
    return changed[[*KEY, *outcomes]].rename(columns=outcomes).fillna("not tested")


if __name__ == "__main__":
    old_path, new_path, *pairs = sys.argv[1:]
    print(frame_table(changed_verdicts(old_path, new_path, dict(p.split("=") for p in pairs))))
