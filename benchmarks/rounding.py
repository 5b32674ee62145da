"""Labels with int8 and float32 weights: python benchmarks/rounding.py WORK JHMDB

JHMDB is a copy of that data set. The study runs in the folder WORK, and reuses the features that
are there. Each precision has its own classifier, so the comparison covers training as well.
"""

import sys
from pathlib import Path

from studies import run_study

from actionwords.recipes.recipe import METHODS


def main(work, copy):
    best = METHODS["best"]
    experiments = {}
    for precision in ("int8", "float32"):
        network = {"network": best.network, "feature_options": {"precision": precision}}
        experiments[f"alone-{precision}"] = {"channels": [network], "classifier": "ridge"}
        channels = [*(best.channels or [{}]), network]
        experiments[f"best-{precision}"] = {"from": "best", "network": None, "channels": channels}
    datasets = {"jhmdb": {"format": "jhmdb", "path": str(Path(copy).resolve()), "shards": 8}}
    tables, _ = run_study(Path(work), "rounding", datasets=datasets, experiments=experiments)
    labels = tables("predictions").pivot(
        index=["split", "path"], columns="experiment", values="label"
    )
    for method in ("alone", "best"):
        same = labels[f"{method}-int8"] == labels[f"{method}-float32"]
        print(f"{method}: {same.sum()} of {len(same)} test labels agree ({same.mean():.1%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
