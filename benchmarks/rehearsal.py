"""Rehearse the full-size run: build `headline` from config/hmdb51.yaml on a stand-in of HMDB51.

    PYTHONPATH=tests python benchmarks/rehearsal.py WORK FOLDER_OF_OFFICIAL_LISTS

The stand-in (see stand_in.py) is served on loopback, and only the addresses in the configuration
change. The script prints `plan`'s estimate, starts the run, kills it while it encodes, resumes it,
and compares its CPU time and peak disk with the estimate. The scores say nothing about real video.
It needs Linux, and a program that unpacks RAR archives.
"""

import argparse
import ctypes
import os
import resource
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
import stand_in
import yaml
from archives import serve

from actionwords.datasets.expected import IGNORE_ESTIMATES
from actionwords.home import HOME
from actionwords.plan.plan import Plan
from actionwords.preflight.estimate import by_stage, jobs_left
from actionwords.study.config import read_study
from actionwords.support.events import cpu_seconds

ADOPT_ORPHANS = 36  # Linux's PR_SET_CHILD_SUBREAPER, so that killed jobs' CPU time counts too
KILLED_AFTER = 10  # finished jobs of the stage encode
POLL = 1  # seconds between two measurements of the disk


def children_seconds():
    """Give the CPU time of all descendants that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Rehearsal:
    """Runs commands in the working directory, and measures them.

    Attributes:
        seconds: the CPU time of all commands so far.
        peak, stage_peaks: the most bytes that all results, and each stage's results, held.
    """

    def __init__(self, options):
        self.options, self.seconds, self.peak, self.stage_peaks = options, 0, 0, {}

    def run(self, *arguments, kill_when=lambda: False):
        """Run `actionwords` to its end, or kill it and all its jobs once `kill_when()` is true."""
        print(f"\n$ actionwords {' '.join(arguments)}", flush=True)
        self.seconds -= children_seconds()
        process = psutil.Popen([sys.executable, "-m", "actionwords", *arguments, *self.options])
        while process.poll() is None:
            time.sleep(POLL)
            self.measure_disk()
            if kill_when():
                process.suspend()
                for member in psutil.Process().children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
                process.wait()
        with suppress(ChildProcessError):
            while True:
                os.wait()
        self.seconds += children_seconds()
        return process.returncode

    def measure_disk(self):
        """Add up the sizes of each stage's results, and keep the largest sums."""
        sizes = Counter()
        for file in Path("results").glob("*/*.npz"):
            with suppress(FileNotFoundError):  # temporary results come and go
                sizes[file.parent.name] += file.stat().st_size
        self.peak = max(self.peak, sizes.total())
        self.stage_peaks |= {s: max(size, self.stage_peaks.get(s, 0)) for s, size in sizes.items()}


def finished_results():
    """Give the time at which each result that is not temporary was written."""
    files = Path("results").glob("*/[!.]*.npz")
    return {f: f.stat().st_mtime_ns for f in files if f.parent.name not in ("pool", "fuse")}


def compare(estimate, rehearsal):
    """Print the planned and the measured CPU time and disk, by stage and in total."""
    print(f"\n{'stage':9}{'planned s':>10}{'taken s':>9}{'planned GB':>12}{'peak GB':>9}")
    for stage, total in estimate.items():
        logs = Path("results/logs", stage).glob("*.log")
        taken, peak = (
            sum(cpu_seconds(log) or 0 for log in logs),
            rehearsal.stage_peaks.get(stage, 0),
        )
        print(
            f"{stage:9}{total.seconds:10.0f}{taken:9.0f}{total.disk / 1e9:12.2f}{peak / 1e9:9.2f}"
        )
    seconds, disk = (sum(getattr(t, n) for t in estimate.values()) for n in ("seconds", "disk"))
    print(
        f"\nCPU time, with Snakemake and the killed jobs: {rehearsal.seconds / 60:.1f} minutes, "
        f"{rehearsal.seconds / seconds - 1:+.0%} from the planned {seconds / 60:.1f}.\n"
        f"Peak size of the results: {rehearsal.peak / 1e9:.1f} GB, "
        f"{rehearsal.peak / disk - 1:+.0%} from the planned {disk / 1e9:.1f}."
    )


def main(work, lists, cores, every):
    ctypes.CDLL(None).prctl(ADOPT_ORPHANS, 1, 0, 0, 0)
    contents, truncated = stand_in.archives(lists, every)
    work.mkdir(parents=True)
    os.chdir(work)
    # Before the download, the run would ask for the disk that the real videos' features need.
    os.environ[IGNORE_ESTIMATES] = "1"
    config = yaml.safe_load((HOME / "config/hmdb51.yaml").read_text())
    rehearsal = Rehearsal(["--cores", str(cores), "--configfile", "hmdb51.yaml"])
    with serve({f"/{name}": content for name, content in contents.items()}) as (server, _):
        parts = zip(("videos", "lists"), contents, strict=True)
        mirrors = {part: [{"url": f"{server}/{name}"}] for part, name in parts}
        config["datasets"]["hmdb51"] |= {"mirrors": mirrors} | (
            {"subset": True} if every > 1 else {}
        )
        Path("hmdb51.yaml").write_text(yaml.safe_dump(config))
        # `plan` knows the stand-in's sizes only once its videos have been checked.
        assert rehearsal.run("run", "headline", "--until", "download", "--quiet") == 0
    print(f"The download and the check took {rehearsal.seconds:.0f} CPU seconds.")
    rehearsal.run("plan", "headline")
    estimate, rehearsal.seconds = by_stage(jobs_left(Plan(read_study(config)), ["headline"])), 0

    def encoding():
        return len(list(Path("results/encode").glob("[!.]*.npz"))) >= KILLED_AFTER

    assert rehearsal.run("run", "headline", kill_when=encoding) == -signal.SIGKILL
    kept = finished_results()
    assert rehearsal.run("run", "--unlock") == 0
    assert rehearsal.run("run", "headline") == 0
    assert kept.items() <= finished_results().items(), "Finished work was repeated."
    print(table := Path("reports/hmdb51/headline.md").read_text())
    assert truncated in table.replace("\\", ""), "The report does not name the truncated video."
    compare(estimate, rehearsal)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=Path, help="a new folder, on a disk with 50 GB free")
    parser.add_argument("lists", type=Path, help="the folder of HMDB51's lists of splits")
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--every", type=int, default=1, help="try it on every so-manyth video")
    main(**vars(parser.parse_args()))
