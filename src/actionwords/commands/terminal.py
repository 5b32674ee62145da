"""The terminal display of a workflow run: its finished stages, the time left, and the scores."""

import os
import shutil
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from actionwords.commands.score_lines import score_lines, verdict_lines
from actionwords.support.wording import counted

#: What each stage does, in the words that the user sees.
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
    "centre": "centring embeddings",
    "average": "averaging embeddings",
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
QUIET = 60  # the fewest seconds between two lines of progress in a file or a pipe
HELD_OUT = "In percent, on videos that were held out of training; with 95% intervals"


class Terminal:
    """Shows the progress of a run, from the events that the workflow and its jobs send.

    A job is identified by the path of its output, `results/<stage>/...`.

    Attributes:
        files: the files that the run was asked to build.
        finished: the number of finished jobs of each workflow stage, such as "extract".
    """

    def __init__(self) -> None:
        self.files: list[str] = []
        self.finished: Counter[str] = Counter()
        self._seconds: dict[str, float] = {}  # each job's estimated time
        self._shares: dict[str, float] = {}
        self._began: dict[str, float] = {}
        self._spent: Counter[str] = Counter()
        self._cores, self._live = 1, sys.stdout.isatty()
        self._start = self._shown = time.monotonic()
        self._tenths = 0

    def hear(self, event: str, job: str = "", **facts: Any) -> None:
        """Update the display with an event: the run was planned, or a job progressed or ended."""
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
                number, noun = counted(self.finished[stage], "job").split()
                jobs = f"{number:>5} {noun:4}"
                self.say(f"  {stage:9} {DOING[stage]:21}{jobs} {duration(self._spent[stage]):>8}")
        self._show(now)

    def say(self, line: str) -> None:
        """Print a line that stays on the screen, in place of any line of progress."""
        print("\r\033[K" * self._live + line, flush=True)

    def status(self, line: str) -> None:
        """Show a line of progress that the next line replaces. A file or a pipe gets nothing."""
        if self._live:
            print(f"\r\033[K{line[: shutil.get_terminal_size().columns - 1]}", end="", flush=True)

    def _show(self, now: float) -> None:
        """Show the progress bar with the time left. A file or a pipe gets a line now and then."""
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
        """Print the scores of a finished run, and where its reports and models are."""
        self.status("")
        if not self.finished.keys() - {"download"}:
            print(UP_TO_DATE)
        files = {Path(os.path.relpath(file)) for file in self.files}
        for file in (path for path in files if path.name == "experiments.csv"):
            print("", *score_lines(file.read_text(encoding="utf-8"), HELD_OUT), sep="\n")
        for file in (path for path in files if path.name == "experiments_verdicts.csv"):
            if lines := verdict_lines(file.read_text(encoding="utf-8")):
                print("", *lines, sep="\n")
        for file in (path for path in files if path.name == "headline.md" and len(files) <= 3):
            # If that table alone was asked for, show it in full, with its caption.
            print("", file.read_text(encoding="utf-8"), sep="\n", end="")
        models = sorted(path for path in files if path.parent.name == "models")
        vectors = sorted(path for path in files if path.parent.name == "vectors")
        pages = [path for path in files if path.name == "index.html"]
        folders = sorted({f"{path.parent}/" for path in files - {*models, *vectors}})
        print()
        kinds = {"Report:": pages or folders, "Model:": models, "Vectors:": vectors}
        for label, places in kinds.items():
            for place in places if len(places) < 5 else [f"{Path(places[0]).parent}/"]:
                print(f"{label:7} {place}")


def duration(seconds: float) -> str:
    """Write a duration in round seconds, minutes or hours, such as "40 s" or "2.5 h"."""
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _stage(job: str) -> str:
    """Read a job's workflow stage from the path of its output, `results/<stage>/...`."""
    return job.split("/")[1]
