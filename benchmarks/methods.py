"""Accuracy against cost: python benchmarks/methods.py WORK DATASET=METHOD,METHOD...

WORK is a new folder, which gets the studies and the plot cost.png. DATASET is a list of videos, or
a public set's format, `:` and the folder of a copy. The method `network` is X-CLIP alone, and
`best@0.3.0` is that release's method. A release's methods run as one study from an empty directory,
with one seed. A method's cost is the CPU time of every job behind it, shared or not, and of the
work around them: Snakemake, the check and the report.
"""

import os
import sys
from pathlib import Path

import pandas as pd
from studies import NETWORK_ALONE, run_study

from actionwords.figures.style import BLUE, DPI, draw_scores, panels
from actionwords.support.events import cpu_seconds

EXPERIMENTS = {"baseline": {}, "network": NETWORK_ALONE}


def costs(work, dataset, methods, release):
    """Tabulate each method's accuracy, its interval, and its CPU seconds."""
    form, _, path = dataset.rpartition(":")
    datasets = {"d": {"format": form or "csv", "path": os.path.abspath(path), "shards": 8}}
    experiments = {name: EXPERIMENTS.get(name, {"from": name}) for name in methods}
    # Compiling the kernels and converting the network are done once, and are not counted.
    demo = {"d": {"format": "demo", "performers": 4, "shards": 1}}
    small = {name: experiments[name] | {"words": 2} for name in experiments}
    run_study(work / "warm-up", "s", release, datasets=demo, experiments=small)
    tables, total = run_study(work, "s", release, datasets=datasets, experiments=experiments)
    logs = {log.stem: cpu_seconds(log) or 0 for log in work.glob("results/logs/*/*.log")}
    index = pd.read_csv(work / "results/index/s.csv").dropna(subset="experiment")
    index = index[index["stage"] != "download"]
    index["job"] = [Path(file).stem for file in index["file"]]
    around = total - sum(logs[job] for job in set(index["job"]))
    own = index.groupby("experiment")["job"].agg(lambda jobs: sum(map(logs.get, set(jobs))))
    scores = tables("experiments").query("metric == 'accuracy'")
    scores = scores.assign(seconds=scores["experiment"].map(own) + around)
    return scores.assign(experiment=scores["experiment"] + (f" in {release}" if release else ""))


def draw(panel, table, title):
    """Draw each method as a point, with its interval."""
    minutes = table["seconds"] / 60
    draw_scores(panel, minutes, table, False, color=BLUE, marker="o")
    for name, *point in zip(table["experiment"], minutes, table["value"], strict=True):
        panel.annotate(name, point, (4, -2), textcoords="offset points")
    panel.set(title=title, xlabel="CPU minutes for the whole study", ylabel="accuracy (%)")
    panel.set_xlim(0, 1.35 * minutes.max())


def main(work, *runs):
    work = Path(work).resolve()
    work.mkdir()
    figure, axes = panels(1, len(runs), 2.6, 4 * len(runs))
    for run, panel in zip(runs, axes.flat, strict=True):
        dataset, methods = run.rsplit("=", 1)
        title = dataset.split(":")[0] if ":" in dataset else Path(dataset).parent.name
        by_release = {}
        for name, _, release in (method.partition("@") for method in methods.split(",")):
            by_release.setdefault(release, []).append(name)
        table = pd.concat(
            costs(work / f"{title}{release}", dataset, names, release)
            for release, names in by_release.items()
        )
        shown = table[["experiment", "value", "ci_low", "ci_high", "seconds"]]
        print(shown.round(1).to_string(index=False), flush=True)
        draw(panel, table, title)
    figure.savefig(work / "cost.png", dpi=DPI / 2)


if __name__ == "__main__":
    main(*sys.argv[1:])
