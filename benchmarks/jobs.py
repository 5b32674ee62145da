"""Running and measuring the workflow's jobs without Snakemake."""

import json
import os
import subprocess
import sys

from actionwords.home import PACKAGE


def measure(command, **options):
    """A command's CPU seconds and peak megabytes."""
    text = options.pop("input", "")
    process = subprocess.Popen(command, stdin=subprocess.PIPE, text=True, **options)
    with process.stdin:
        process.stdin.write(text)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3


def run_job(job, schedule):
    """Likewise for a job."""
    files, settings = schedule.arguments(job)
    inputs = [word for name, paths in files.items() for word in (f"--{name}", *paths)]
    command = [sys.executable, "-P", PACKAGE / "stages/__main__.py", job.stage, *inputs]
    command += ["-o", job.output, "--log", "job.log", "--settings", "-"]
    return measure(command, input=json.dumps(settings))
