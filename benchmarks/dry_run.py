"""Planning all of config/paper.yaml: python benchmarks/dry_run.py FOLDER_OF_OFFICIAL_LISTS.

No video is needed. Manifests come from the lists of HMDB51 and UCF101, and from the published
sizes of UCF50 and Hollywood2.
"""

import os
import re
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from actionwords.datasets.expected import SIZES
from actionwords.datasets.folds import given_splits
from actionwords.datasets.public.benchmarks import BENCHMARKS
from actionwords.datasets.stamps import visible_files
from actionwords.home import HOME
from actionwords.plan.plan import Plan
from actionwords.plan.schedule import output_of
from actionwords.study.config import read_study

CONFIG = HOME / "config/paper.yaml"


def manifest(name, lists):
    expected = SIZES[name].manifest()
    if name not in ("hmdb51", "ucf101"):
        return replace(expected, multi_label=BENCHMARKS[name].multi_label)
    size = {"frames": expected.videos[0].frames, "size": expected.videos[0].size}
    listed = BENCHMARKS[name].read(lists)
    return given_splits([replace(video, files={video.path: video.id}, **size) for video in listed])


def main(folder):
    lists = {path.name: path for path in visible_files(Path(folder).resolve())}
    with TemporaryDirectory() as work:
        os.chdir(work)
        plan = Plan(read_study(yaml.safe_load(CONFIG.read_text())))
        for name in plan.study.datasets:
            manifest(name, lists).save(output_of(plan.download(name)))
        command = [sys.executable, "-m", "actionwords", "run", "-n", "--configfile", CONFIG]
        start = time.perf_counter()
        result = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        seconds, usage = time.perf_counter() - start, os.times()
        os.chdir(HOME)
    if result.returncode:
        raise SystemExit(result.stdout[-3000:])
    jobs = re.findall(r"^total +(\d+)", result.stdout, re.MULTILINE)[-1]
    memory = max(map(int, re.findall(r"mem_mb=(\d+)", result.stdout)))
    print(
        f"{int(jobs):,} jobs in {seconds:.0f} s ({usage.children_user + usage.children_system:.0f} "
        f"s of CPU); the largest declares {memory / 1e3:.1f} GB"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
