"""After a crash or a full disk, the same command finishes with the same numbers."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest
from helpers import film

from actionwords.errors import InputError


def heed_ctrl_c():
    """A shell's background job, as the tests may be, ignores it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def kill_during(project, stage):
    """kill -9 the workflow and its jobs once one of a stage's has begun its work."""
    project.wait_for(stage, process := project.start())
    process.suspend()
    for each in [*process.children(recursive=True), process]:
        with suppress(psutil.NoSuchProcess):
            each.kill()
    assert process.wait() == -signal.SIGKILL


def test_kill_9_at_every_stage(project, built):
    for folder in ("results", "reports", ".snakemake"):
        shutil.rmtree(project.folder / folder)
    project.study()
    for stage in (
        "download",
        "extract",
        "pca",
        "codebook",
        "encode",
        "pool",
        "fuse",
        "classify",
        "report",
    ):
        kill_during(project, stage)
        if stage == "extract":
            assert "--unlock" in project.run(check=False).text
            project.run("--unlock")
        else:  # the same, without the seconds that Snakemake takes to start
            shutil.rmtree(project.folder / ".snakemake/locks")
    project.run()
    np.testing.assert_equal(project.scores(), built.scores())
    assert project.report() == built.report()
    assert not list(project.folder.rglob(".partial*"))


def test_a_full_disk(project, built):
    """A limit on the size of files makes writes fail as a full disk does."""
    shutil.rmtree(project.folder / "results")
    size = min(map(os.path.getsize, built.outputs("extract"))) // 2
    failed = project.run(
        check=False, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    )
    assert failed.returncode == 1
    assert "Make room, and run the same command again" in failed.stdout
    assert "Traceback" not in failed.text
    assert not project.outputs("extract")
    project.run()
    np.testing.assert_equal(project.scores(), built.scores())


def test_many_videos_without_features_stop_the_run(squares):
    with pytest.raises(InputError, match="18 of 18 training videos give no features"):
        squares.build(experiments={"e": {"feature_options": {"length": 30}, "descriptors": "hof"}})


@pytest.mark.slow
def test_ctrl_c_prints_no_traceback_and_leaves_nothing_behind(tmp_path):
    video = film(tmp_path / "long.avi", frames=3000)
    command = [sys.executable, "-m", "actionwords", "extract", video, "-o", tmp_path / "out.npz"]
    process = psutil.Popen(command, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c)
    while str(video) not in [file.path for file in process.open_files()]:
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"", -signal.SIGINT)
    assert list(tmp_path.iterdir()) == [video]


def test_ctrl_c_during_a_run_prints_no_traceback(project, built):
    shutil.rmtree(project.folder / "results")
    process = project.start(
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, process_group=0, preexec_fn=heed_ctrl_c
    )
    project.wait_for("extract", process)
    os.killpg(process.pid, signal.SIGINT)
    assert b"Traceback" not in process.communicate()[0]
    assert process.returncode
    project.run()
    assert project.report() == built.report()
