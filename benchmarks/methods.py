"""Accuracy against cost: python benchmarks/methods.py PLOT.png DATASET=METHOD,METHOD...

DATASET is a list of videos, or a public set's format, `:` and the folder of a copy. Each set's
methods run as one study from an empty directory, with one seed. A method's cost is the CPU time of
every job behind it, shared or not, and of the work around them: Snakemake, the check, the report.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import yaml
from jobs import measure

from actionwords.figures.style import BLUE, DPI, draw_scores, panels
from actionwords.support.events import cpu_seconds


def study(dataset, methods):
    """Each method's accuracy, its interval, and its CPU seconds."""
    form, _, path = dataset.rpartition(":")
    settings = {"format": form or "csv", "path": os.path.abspath(path), "shards": 8}
    experiments = {name: {} if name == "baseline" else {"from": name} for name in methods}
    with TemporaryDirectory() as name:
        work = Path(name)
        (work / "s.yaml").write_text(
            yaml.safe_dump({"datasets": {"d": settings}, "experiments": experiments})
        )
        command = [sys.executable, "-m", "actionwords", "run", "experiments"]
        total, _ = measure([*command, "--configfile", "s.yaml"], cwd=work)
        logs = {log.stem: cpu_seconds(log) or 0 for log in work.glob("results/logs/*/*.log")}
        index = pd.read_csv(work / "results/index/s.csv").dropna(subset="experiment")
        scores = pd.read_csv(work / "reports/s/experiments.csv").query("metric == 'accuracy'")
    index = index[index["stage"] != "download"]
    index["job"] = [Path(file).stem for file in index["file"]]
    around = total - sum(logs[job] for job in set(index["job"]))
    own = index.groupby("experiment")["job"].agg(lambda jobs: sum(map(logs.get, set(jobs))))
    return scores.assign(seconds=scores["experiment"].map(own) + around)


def main(plot, *runs):
    figure, axes = panels(1, len(runs), 2.2, 3.2 * len(runs))
    for run, panel in zip(runs, axes.flat, strict=True):
        dataset, methods = run.rsplit("=", 1)
        table = study(dataset, methods.split(","))
        print(table.drop(columns=["dataset", "metric"]).round(1).to_string(index=False), flush=True)
        minutes = table["seconds"] / 60
        draw_scores(panel, minutes, table, False, color=BLUE, marker="o")
        for name, *point in zip(table["experiment"], minutes, table["value"], strict=True):
            panel.annotate(name, point, (4, -2), textcoords="offset points")
        title = dataset.split(":")[0] if ":" in dataset else Path(dataset).parent.name
        panel.set(title=title, xlabel="CPU minutes for the whole study", ylabel="accuracy (%)")
        panel.set_xlim(0, 1.2 * minutes.max())
    figure.savefig(plot, dpi=DPI / 2)


if __name__ == "__main__":
    main(*sys.argv[1:])
