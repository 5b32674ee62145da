"""Running commands in forks of a process that has already imported the libraries.

Importing takes longer than the commands of most tests. A forked command is still a process of its
own, with its own folder, environment, output and exit status. All forked runs of the workflow
share one job server.
"""

import atexit
import multiprocessing
import multiprocessing.forkserver
import os
import runpy
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from actionwords.home import PACKAGE
from actionwords.stages.handover import ADDRESS_VARIABLE

IMPORTED = [
    *("pytest", "snakemake.cli", "actionwords.runs.adapter", "actionwords.figures.names"),
    *(f"actionwords.commands.{name}" for name in ("run", "plan", "predict", "train")),
]


def run_forked(arguments, cwd=None, input=None):
    """Run `actionwords ARGUMENTS` as `subprocess.run` would, capturing its output as text."""
    context, address = _servers()
    with TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        for file, text in zip(streams, (input or "", "", ""), strict=True):
            file.write_text(text)
        environment = {**os.environ, ADDRESS_VARIABLE: address}
        process = context.Process(target=_command, args=(arguments, cwd, environment, streams))
        process.start()
        process.join()
        outputs = [file.read_text() for file in streams[1:]]
    return subprocess.CompletedProcess(arguments, process.exitcode, *outputs)


@cache
def _servers():
    from actionwords.stages.server import start_server

    start_server([sys.executable, "-P", str(PACKAGE / "stages/__main__.py")])
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(IMPORTED)
    # Waiting for the fork server makes the commands' CPU time count as the test suite's.
    atexit.register(multiprocessing.forkserver._forkserver._stop)
    return context, os.environ.pop(ADDRESS_VARIABLE)


def _command(arguments, cwd, environment, streams):
    from actionwords.cli import main
    from actionwords.runs import adapter

    for descriptor, file in enumerate(streams):
        os.dup2(os.open(file, os.O_RDWR | os.O_APPEND), descriptor, inheritable=True)
    os.set_inheritable(0, True)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    os.chdir(cwd or ".")
    os.environ.clear()
    os.environ.update(environment)
    adapter.start_server = lambda launcher: None
    os.execv = _become_snakemake
    sys.argv = ["actionwords", *arguments]
    main(arguments)


def _become_snakemake(_, command):
    assert command[1:3] == ["-m", "snakemake"]
    sys.argv = command[2:]
    runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
    sys.exit()
