"""A user's folder of videos, for the tests that run the workflow."""

import os
import re
import subprocess
import sys
import time

import psutil
from direct import Build, scores_behind
from helpers import actionwords, film, read_csv, write_csv, write_study

from actionwords.study.files import read_file
from actionwords.support.storage import Archive

MOTIONS = {"right": (1, 0), "down": (0, 1), "left": (-1, 0)}
HEADER = ["path", "label", "split"]
SMALL = {"features": "dt", "descriptors": ["hof"], "words": 1}


class Project:
    """A folder with 36 clips of a square that moves one of three ways, and two without features."""

    def __init__(self, folder):
        self.folder = folder

    def create(self):
        rows = [
            [f"{label} {i}$(x).avi", label, "test" if i > 5 else "train"]
            for label in MOTIONS
            for i in range(12)
        ]
        for seed, (name, label, _) in enumerate(rows):
            film(self.folder / name, seed, velocity=MOTIONS[label])
        film(self.folder / "static.avi", velocity=(0, 0))
        film(self.folder / "short.avi", frames=9)
        self.rows = [*rows, ["static.avi", "right", "test"], ["short.avi", "down", "test"]]
        return self

    @property
    def rows(self):
        return [list(row.values()) for row in read_csv(self.folder / "videos.csv")]

    @rows.setter
    def rows(self, rows):
        write_csv(self.folder / "videos.csv", [HEADER, *rows])

    def study(self, experiments=None, dataset=None, **settings):
        datasets = {
            "squares": {"format": "csv", "path": "videos.csv", "shards": 2, **(dataset or {})}
        }
        write_study(
            self.folder / "s.yaml",
            datasets=datasets,
            experiments=experiments or {"e": SMALL},
            **settings,
        )

    def run(
        self, *arguments, command="run", check=True, env=None, preexec_fn=None, input=None, **study
    ):
        """Without a target it builds `experiments`, and so spares the page."""
        self.study(**study)
        if not arguments or arguments[0].startswith("-"):
            arguments = ("experiments", *arguments)
        options = {"cwd": self.folder, "check": check, "env": env, "preexec_fn": preexec_fn}
        return actionwords(command, *arguments, "--configfile", "s.yaml", input=input, **options)

    def build(self, *goals, **study):
        """Likewise in this process, and without copying anything to reports/."""
        self.study(**study)
        return Build(self.folder, *goals, **read_file(self.folder / "s.yaml"))

    def scores(self, experiment="e"):
        """Those that the report last read."""
        index = read_csv(self.folder / "results/index/s.csv")
        [report] = (
            r["file"] for r in index if (r["target"], r["stage"]) == ("experiments", "report")
        )
        return scores_behind(self.folder, self.folder / report, experiment)

    def report(self, name="experiments.csv"):
        return read_csv(self.folder / "reports/s" / name)

    def outputs(self, stage):
        return sorted((self.folder / "results" / stage).glob("*.npz"), key=os.path.getmtime)

    def files(self):
        """The time and size of all but Snakemake's own."""
        paths = (path for path in self.folder.rglob("*") if ".snakemake" not in path.parts)
        return {
            path: (path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.is_file()
        }

    def start(self, **options):
        """A run of `experiments` in the background."""
        command = [
            sys.executable,
            "-m",
            "actionwords",
            "run",
            "experiments",
            "--configfile",
            "s.yaml",
        ]
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
        return psutil.Popen(command, cwd=self.folder, **options)

    def wait_for(self, stage, process):
        """Until one of a stage's jobs has begun."""
        while not list(self.folder.glob(f"results/logs/{stage}/*.lock")):
            assert process.poll() is None
            time.sleep(0.002)

    def arrays(self, stage):
        with Archive(self.outputs(stage)[-1], stage) as archive:
            return {re.sub("^[0-9a-f]{16}/", "", n): each for n, each in archive.group().items()}
