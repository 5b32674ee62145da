"""A run as people see it: a line for each stage, the time left, and at the end the answer."""

import csv
import os
import shutil
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

#: What each stage does.
DOING = {
    "download": "checking the videos",
    "extract": "finding features",
    "network": "applying the network",
    "sample": "sampling volumes",
    "learn": "learning descriptors",
    "describe": "applying descriptors",
    "pca": "fitting PCA",
    "codebook": "fitting codebooks",
    "encode": "encoding",
    "pool": "normalising",
    "fuse": "fusing",
    "classify": "testing classifiers",
    "rerank": "re-ranking",
    "axes": "fitting the index",
    "indexing": "indexing",
    "detect": "testing detectors",
    "detector": "training the model",
    "timing": "timing encoders",
    "model": "training the model",
    "export": "writing vectors",
    "report": "tables and figures",
    "page": "writing the page",
}
UP_TO_DATE = "Nothing to be done: all results are up to date."
QUIET = 60  # seconds between lines of progress in a file or a pipe, at least
MOST_ROWS = 20


class Terminal:
    """Follows a run's events. Jobs are known by their outputs, `results/<stage>/...`.

    Attributes:
        files: those that the run was asked for.
    """

    def __init__(self) -> None:
        self.files: list[str] = []
        self.finished: Counter[str] = Counter()
        self._seconds: dict[str, float] = {}  # estimates
        self._shares: dict[str, float] = {}
        self._began: dict[str, float] = {}
        self._spent: Counter[str] = Counter()
        self._cores, self._live = 1, sys.stdout.isatty()
        self._start = self._shown = time.monotonic()
        self._tenths = 0

    def hear(self, event: str, job: str = "", **facts: Any) -> None:
        """Take in one event."""
        now = time.monotonic()
        if event == "planned":
            self._start = self._start if self._seconds else now
            self._seconds, self.files, self._cores = facts["jobs"], facts["files"], facts["cores"]
            return
        self._began.setdefault(job, now)
        self._shares[job] = 1 if event == "done" else facts["share"]
        if event == "done":
            stage = _stage(job)
            self.finished[stage] += 1
            self._spent[stage] += now - self._began.pop(job)  # type: ignore[assignment]
            waiting = [*self._began, *(j for j in self._seconds if self._shares.get(j) != 1)]
            if stage not in map(_stage, waiting):
                jobs = f"{self.finished[stage]:5,} job{'s' if self.finished[stage] > 1 else ' '}"
                self.say(f"  {stage:9} {DOING[stage]:21}{jobs} {duration(self._spent[stage]):>8}")
        self._show(now)

    def say(self, line: str) -> None:
        """Print a line that stays."""
        print("\r\033[K" * self._live + line, flush=True)

    def status(self, line: str) -> None:
        """Show a line until the next, on a terminal alone."""
        if self._live:
            print(f"\r\033[K{line[: shutil.get_terminal_size().columns - 1]}", end="", flush=True)

    def _show(self, now: float) -> None:
        total = sum(self._seconds.values())
        done = sum(seconds * self._shares.get(job, 0) for job, seconds in self._seconds.items())
        doing = ", ".join(dict.fromkeys(DOING[_stage(job)] for job in self._began))
        share, left = min((self._shares[job] for job in self._began), default=0.0), ""
        if total:
            # The estimates count as a minute of experience, and then the pace so far takes over.
            pace = (now - self._start + 60) / (done + 60 * self._cores)
            share, left = done / total, f", about {duration(pace * (total - done))} left"
        line = f"  [{'#' * round(20 * share):20}] {share:4.0%}{left}: {doing}".removesuffix(": ")
        self.status(line)
        if not self._live and int(10 * share) != self._tenths and now - self._shown > QUIET:
            self._tenths, self._shown = int(10 * share), now
            self.say(line)

    def conclude(self) -> None:
        """Print the scores, and where the files are."""
        self.status("")
        if not self.finished.keys() - {"download"}:
            print(UP_TO_DATE)
        files = {Path(os.path.relpath(file)) for file in self.files}
        for file in (each for each in files if each.name == "experiments.csv"):
            print("", *_scores(file), sep="\n")
        models = sorted(each for each in files if each.parent.name == "models")
        vectors = sorted(each for each in files if each.parent.name == "vectors")
        pages = [each for each in files if each.name == "index.html"]
        folders = sorted({f"{each.parent}/" for each in files - {*models, *vectors}})
        print()
        kinds = {"Report:": pages or folders, "Model:": models, "Vectors:": vectors}
        for label, places in kinds.items():
            for place in places if len(places) < 5 else [f"{Path(places[0]).parent}/"]:
                print(f"{label:7} {place}")


def duration(seconds: float) -> str:
    """Roughly."""
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _stage(job: str) -> str:
    return job.split("/")[1]


def _scores(file: Path) -> list[str]:
    from tabulate import tabulate

    table: dict[tuple[str, ...], dict[str, str]] = {}
    rows = list(csv.DictReader(file.read_text(encoding="utf-8").splitlines()))
    for row in rows:
        interval = (
            f" ({float(row['ci_low']):.1f} to {float(row['ci_high']):.1f})" if row["ci_low"] else ""
        )
        names = {"data set": row["dataset"], "experiment": row["experiment"]}
        metric = row["metric"].replace("map", "mAP")
        table.setdefault((*names.values(),), names)[metric] = (
            f"{float(row['value']):5.1f}{interval}"
        )
    lines = tabulate(list(table.values())[:MOST_ROWS], "keys", disable_numparse=True).splitlines()
    more = [f"and {len(table) - MOST_ROWS} more in {file}"] * (len(table) > MOST_ROWS)
    lacking = not all(row["ci_low"] for row in rows)
    note = "In percent, on videos that were held out of training; with 95% intervals"
    left_out = dict.fromkeys(
        f"{row['dataset']}: the mean {row['metric'].replace('map', 'mAP')} leaves out "
        f"{row['left_out'].replace('|', ', ')}, for lack of test examples."
        for row in rows
        if row["left_out"]
    )
    return [*lines, *more, f"{note}{' from five test groups on' * lacking}.", *left_out]
