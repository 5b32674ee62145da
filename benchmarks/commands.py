"""Time every command and the library, with this checkout and with release 0.3.0, in one run.

    python benchmarks/commands.py WORK --falls EVENTS.csv --clips VIDEOS.csv
        [--jhmdb FOLDER] [--jigsaws EVENTS.csv] [--only PART...]

`--falls` is the table of UR Fall Detection, and `--clips` any list of labelled clips with groups.
Nothing else should run meanwhile. Each row is printed, and added to WORK/times.csv. Compiling the
kernels, which happens once after installing, is not counted.
"""

import argparse
import csv
import shutil
import sys
import time
from pathlib import Path

import footage
import pandas as pd
import yaml
from jobs import measure
from studies import environment, release_folder

from actionwords.video.timing import declared_seconds

NOW, RELEASE = "now", "0.3.0"
CHECKOUT = Path(__file__).resolve().parents[1]
HOMES = {NOW: CHECKOUT, RELEASE: release_folder(RELEASE)}
COLUMNS = ["work", "input", "CPU s", "elapsed s", "MB", "release's CPU s", "its elapsed s", "ratio"]
DECODE_ONLY = (
    "import av, sys; file = av.open(sys.argv[1]); file.streams.video[0].thread_type = 'AUTO'\n"
    "for _ in file.decode(video=0): pass"
)
NEVER_STILL = (
    "import runpy; from actionwords.features.idt import stillness; stillness.STILL_LEVELS = -1\n"
    "runpy.run_module('actionwords', run_name='__main__')"
)


class Benchmark:
    """The inputs of the benchmark, and a method for each of its parts."""

    def __init__(self, options):
        self.options, self.work = options, options.work.resolve()
        self.versions = [NOW] if options.no_release else [NOW, RELEASE]
        (inputs := self.work / "inputs").mkdir(parents=True, exist_ok=True)
        self.inputs = inputs
        falls = absolute(options.falls).query("path.str.contains('cam0')")
        order = falls.path.drop_duplicates().sample(frac=1, random_state=0)
        is_training = (order.map(declared_seconds).cumsum().shift(fill_value=0) < 120).to_numpy()
        self.recordings = order[~is_training].tolist()
        self.falls = [path for path in self.recordings if Path(path).name.startswith("fall")]
        tables = {"two-minutes": order[is_training], "few": self.recordings[:5]}
        for name, paths in (tables | {"others": self.recordings}).items():
            falls[falls.path.isin(paths)].to_csv(inputs / f"{name}.csv", index=False)
        clips = absolute(options.clips).sample(frac=1, random_state=0)
        few_clips = clips[clips.label.isin(clips.label.unique()[:3])].groupby("label").head(8)
        few_clips.to_csv(inputs / "clips.csv", index=False)
        self.clips = clips.path.drop(few_clips.index).tolist()[:30]

    def time(self, work, size, *arguments, versions=None, keep=False, start=("-m", "actionwords")):
        """Run one command with each version, by default in an empty folder with an empty cache.

        In the arguments, `{own}` stands for a folder that stays, and `{home}` for the version's
        code. If `work` is None, nothing is recorded.
        """
        row = [work, size]
        for version in versions or self.versions:
            own = self.work / version
            if not keep:
                shutil.rmtree(own / "run", ignore_errors=True)
            (own / "run").mkdir(parents=True, exist_ok=True)
            words = [str(word).format(own=own, home=HOMES[version]) for word in arguments]
            variables = environment(None if version == NOW else version)
            variables = {**variables, "ACTIONWORDS_CACHE": str(own / "run/cache")}
            with open(own / "log.txt", "a") as log:
                began, streams = time.perf_counter(), {"stdout": log, "stderr": log}
                command = [sys.executable, *start, *words]
                cpu, megabytes = measure(command, cwd=own / "run", env=variables, **streams)
            row += [round(cpu, 1), round(time.perf_counter() - began, 1)]
            row += [round(megabytes)] * (version == NOW)
        if work:
            row += [round(row[2] / row[5], 2)] if len(row) > 5 else []
            print(*row, sep=" | ", flush=True)
            with open(self.work / "times.csv", "a", newline="") as table:
                csv.writer(table).writerows([COLUMNS] * (not table.tell()) + [row])

    def call(self, work, size, *arguments):
        """Time a call of the library, together with the start of Python."""
        self.time(work, size, *arguments, start=[Path(__file__).with_name("library_calls.py")])

    def warm_up(self):
        """Compile the kernels of each version."""
        for extractor in ("ImprovedTrajectories", "InterestPoints"):
            self.call(None, "", "extract", extractor, self.falls[0])
        self.call(None, "", "bag_of_words", 2, 200, 8)
        self.call(None, "", "lop", 300)
        self.train(None)

    def train(self, work="train --method fast"):
        """Train the two models that the other parts apply."""
        for size, table in {"24 clips": "clips", "2 minutes of recordings": "two-minutes"}.items():
            options = ["--method", "fast", "-o", f"{table}.npz"]
            self.time(work, size, "train", self.inputs / f"{table}.csv", *options)
            for version in self.versions:
                shutil.copy(self.work / version / f"run/{table}.npz", self.work / version)

    def library(self):
        """Time the library's entry points."""
        for size, clips in {"1 clip": self.clips[:1], "5 clips": self.clips[:5]}.items():
            for extractor in ("ImprovedTrajectories", "DenseTrajectories", "InterestPoints"):
                self.call(extractor, size, "extract", extractor, *clips)
            self.call("Model.scores", size, "model", "scores", "{own}/clips.npz", *clips)
        for size, videos in {"1 fall": self.falls[:1], "10 falls": self.falls[:10]}.items():
            self.call("Model.detect", size, "model", "detect", "{own}/two-minutes.npz", *videos)
        for videos, words in ((10, 16), (100, 128)):
            size = f"{videos} generated videos, {words} words"
            self.call("BagOfWords", size, "bag_of_words", videos, 2000, words, "fv")
        for videos, values in ((100, 1000), (3000, 30_000)):
            self.call("OneVsRest", f"{videos} generated videos", "one_vs_rest", videos, values)
        for volumes in (1000, 10_000):
            self.call("LOP", f"{volumes} generated volumes", "lop", volumes)

    def commands(self):
        """Time the commands on short inputs. Some of them are newer than the release."""
        detector, example = "{own}/two-minutes.npz", f"{self.falls[0]}@1-2"
        for count in (1, 30):
            self.time(
                "predict", f"{count} clips", "predict", "{own}/clips.npz", *self.clips[:count]
            )
        for count, table in ((5, "few"), (len(self.recordings), "others")):
            size, videos = f"{count} short recordings", self.recordings[:count]
            self.time("detect", size, "detect", detector, *videos, "-o", "out")
            self.time("summarise", size, "summarise", "out/bouts.csv", "-o", "sum", **LATER)
            labels = self.inputs / f"{table}.csv"
            self.time("evaluate", size, "evaluate", detector, labels, "-o", "out", versions=[NOW])
            self.time("find --like", size, "find", *videos, "--like", example, versions=[NOW])
        minute = footage.write(self.inputs / "minute.mp4", footage.played(self.recordings), 60)
        for size, video in {"1 fall": self.falls[0], "1 minute": minute}.items():
            self.time("show --model", size, "show", video, "--model", detector, "-o", "out.mp4")
        for study in ("config", "paper"):
            self.time(
                "plan", f"{study}.yaml", "plan", "--configfile", f"{{home}}/config/{study}.yaml"
            )

    def large_pictures(self):
        """Time `detect` at 640x480, and at 1080p beside a program that only decodes."""
        detect = "detect", "{own}/two-minutes.npz"
        self.time("detect", "2 minutes of 640x480", *detect, self._busy(), "-o", "out")
        for rate in ("12M", "3M"):
            path, frames = self.inputs / f"1080p-{rate}.mp4", footage.played(self.recordings)
            video = footage.looped(footage.write(path, frames, 15, (1920, 1080), rate), 8)
            size = f"2 minutes of 1080p at {rate}bit/s"
            versions = None if rate == "12M" else [NOW]
            self.time("detect", size, *detect, video, "-o", "out", versions=versions)
            self.time("decoding alone", size, video, versions=[NOW], start=["-c", DECODE_ONLY])

    def hours(self):
        """Time a busy hour and a mostly still one, and check that skipping changes no bout."""
        detect, frames = ("detect", "{own}/two-minutes.npz"), footage.played(self.falls, 0.9)
        still = footage.write(self.inputs / "still.mp4", frames, 360, (640, 480))
        hours = {"a busy hour": (self._busy(), 30), "an hour, nine tenths still": (still, 10)}
        for size, (part, times) in hours.items():
            hour = footage.looped(part, times)
            self.time("detect", size, *detect, hour, "-o", "out", versions=[NOW])
            self.time("detect again", size, *detect, hour, "-o", "again", **LATER)
            self.time("find --like", size, "find", hour, "--like", f"{hour}@1-2", **LATER)
        self.time("decoding alone", size, hour, versions=[NOW], start=["-c", DECODE_ONLY])
        for start in (["-m", "actionwords"], ["-c", NEVER_STILL]):
            self.time(None, "", *detect, still, "-o", "out", versions=[NOW], start=start)
            bouts = pd.read_csv(self.work / NOW / "run/out/bouts.csv")[["start", "end"]]
            print("Bouts,", "not" * (start[0] == "-c"), "skipping:", bouts.to_numpy().tolist())

    def demo(self):
        """Time the demo with every target, and a second run that has nothing to do."""
        run = "run", "--configfile", "{home}/config/config.yaml"
        self.time("run", "the demo", *run)
        self.time("run", "the finished demo", *run, keep=True)

    def jhmdb(self):
        """Time `motion` on J-HMDB."""
        self._study("motion", "J-HMDB", "jhmdb", self.options.jhmdb, "experiments")

    def jigsaws(self):
        """Time `fast` on JIGSAWS suturing, with its scores and its model."""
        self._study("fast", "JIGSAWS", "csv", self.options.jigsaws, "experiments", "models")

    def tests(self):
        """Time each version's own tests. Both find the same reference clips, if there are any."""
        if not (link := HOMES[RELEASE].parent / "shared").is_symlink():
            link.symlink_to(CHECKOUT.parent / "shared")
        self.time("pytest", "all tests", "{home}", start=["-c", RUN_TESTS])
        for version in self.versions:
            print(version, (self.work / version / "log.txt").read_text().splitlines()[-1])

    def _busy(self):
        frames = footage.played(self.recordings)
        return footage.write(self.inputs / "busy.mp4", frames, 120, (640, 480))

    def _study(self, method, size, format, path, *targets):
        """Time one method on one data set, and print each version's scores."""
        data = {"format": format, "path": str(path.resolve())}
        study = {"datasets": {"data": data}, "experiments": {method: {"from": method}}}
        (file := self.inputs / "study.yaml").write_text(yaml.safe_dump(study))
        self.time(f"run, with {method}", size, "run", *targets, "--configfile", file)
        for version in self.versions:
            scores = pd.read_csv(self.work / version / "run/reports/study/experiments.csv")
            print(version, scores.groupby("metric")["value"].mean().round(4).to_dict())


def absolute(table):
    """Read a table of videos, and make its paths absolute."""
    rows = pd.read_csv(table)
    return rows.assign(path=[str(table.resolve().parent / path) for path in rows.path])


#: The options for a command that the release lacks, and that goes on from the command before it.
LATER = {"versions": [NOW], "keep": True}
RUN_TESTS = "import os, sys, pytest; os.chdir(sys.argv[1]); pytest.main(['-q'])"
PARTS = [
    "warm_up",
    "train",
    "library",
    "commands",
    "large_pictures",
    "hours",
    "demo",
    "jhmdb",
    "jigsaws",
    "tests",
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("work", type=Path)
    for name in ("falls", "clips", "jhmdb", "jigsaws"):
        parser.add_argument(f"--{name}", type=Path, required=name in ("falls", "clips"))
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--no-release", action="store_true")
    benchmark = Benchmark(options := parser.parse_args())
    print(*COLUMNS, sep=" | ")
    for part in options.only:
        if getattr(options, part, True):
            getattr(benchmark, part)()
