"""A job that the job server runs behaves like one that starts by itself."""

import os
import shutil
import socket
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from actionwords.home import PACKAGE
from actionwords.stages.handover import ADDRESS_VARIABLE, KILLED

#: A stand-in for the stages, which says who its parent is and then does what its settings say.
STAGE = """
import os, sys, time

def main(words, settings):
    print(os.getppid(), os.getcwd(), os.environ["NOTE"], sys.argv[1], flush=True)
    exec(settings)
"""


@pytest.fixture
def served(tmp_path):
    """A server on a copy of the package, and a function that starts a job in that copy."""
    package = shutil.copytree(PACKAGE, tmp_path / "actionwords")
    (package / "stages/job.py").write_text(STAGE)
    launcher = [sys.executable, "-P", package / "stages/__main__.py"]
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := str(tmp_path / "jobs"))
        listener.listen()
        command = [*launcher, "serve", str(listener.fileno())]
        server = psutil.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])

    def start(settings):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        environment = os.environ | {ADDRESS_VARIABLE: address, "NOTE": "ü"}
        job = subprocess.Popen(
            [*launcher, "stage", "-"], **pipes, text=True, cwd=package, env=environment
        )
        with job.stdin:
            job.stdin.write(settings)
        return job, job.stdout.readline().split()

    yield server, package, start
    server.communicate(timeout=30)


@pytest.mark.parametrize(
    ("settings", "status", "message"),
    [
        ("pass", 0, ""),
        ("sys.exit(1)", 1, ""),
        ("1 / 0", 1, "ZeroDivisionError"),
        ("os.kill(os.getpid(), 9)", KILLED, "was killed"),
    ],
)
def test_a_job_has_its_own_folder_environment_output_and_status(served, settings, status, message):
    server, package, start = served
    job, said = start(settings)
    assert said == [str(server.pid), str(package), "ü", "stage"]
    assert job.wait() == status
    assert message in job.stderr.read()


def test_a_job_ends_when_its_command_is_killed(served):
    server, _, start = served
    job, _ = start("time.sleep(600)")
    [worker] = server.children()
    job.kill()
    for _ in range(600):
        if worker.status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(0.05)
    pytest.fail("the job is still running")


def test_after_an_edit_jobs_do_not_run_the_code_that_the_server_holds(served):
    _, package, start = served
    assert start("pass")[0].wait() == 0
    (package / "stages/job.py").write_text(STAGE.replace("sys.argv[1]", "'changed'"))
    for _ in range(2):
        job, said = start("pass")
        assert (said[0], said[-1], job.wait()) == (str(os.getpid()), "changed", 0)


def test_a_run_gives_the_scores_of_jobs_that_no_server_ran(built, squares):
    np.testing.assert_equal(built.scores(), squares.build().scores())
