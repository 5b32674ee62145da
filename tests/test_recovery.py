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


def kill_during(project, stage):
    """kill -9 the workflow and its jobs once one of a stage's has begun its work."""
    command = [sys.executable, "-m", "actionwords", "run", "experiments", "--configfile", "s.yaml"]
    process = psutil.Popen(
        command, cwd=project.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while not list(project.folder.glob(f"results/jobs/{stage}/*/*.lock")):
        assert process.poll() is None
        time.sleep(0.002)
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


def test_many_videos_without_features_stop_the_run(project):
    result = project.run(
        check=False, experiments={"e": {"feature_options": {"length": 30}, "descriptors": "hof"}}
    )
    assert result.returncode == 1
    assert "18 of 18 training videos give no features" in result.stdout
    assert "Traceback" not in result.text
