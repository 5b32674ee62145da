"""The checks before a download or a long job, and what happens after a job fails."""

import os
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from archives import serve
from helpers import actionwords, write_study
from plans import jobs_for, plan_for, videos
from project import SMALL

from actionwords.datasets.expected import IGNORE_ESTIMATES
from actionwords.datasets.folds import given_splits
from actionwords.errors import InputError
from actionwords.preflight import checks
from actionwords.preflight.estimate import by_stage
from actionwords.study.config import read_study

MANIFEST = given_splits(videos(range(36), frames=50, size=(320, 240)))


class Workflow:
    """The attributes of Snakemake's workflow object in a plain run on this machine."""

    executor_plugin, local_exec, dryrun, touch = "local", True, False, False
    deployment_settings = SimpleNamespace(deployment_method=set())

    def __init__(self, **attributes):
        vars(self).update(attributes)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Give a function that sets the free disk and the memory that the checks see."""
    monkeypatch.chdir(tmp_path)

    def equip(disk=1e15, memory=1e15):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=disk))
        monkeypatch.setattr(checks, "memory_limit", lambda: memory)

    equip()
    return equip


def test_the_disk_must_hold_every_stage_and_the_memory_the_largest_job(machine, monkeypatch):
    jobs = jobs_for(plan_for({"hmdb51": MANIFEST}), "peng_table5")
    disk = sum(total.disk for total in by_stage(jobs).values())
    memory = max(job.cost.memory for job in jobs)
    assert by_stage(jobs)["extract"].disk < 0.9 * disk
    machine(1.01 * disk, memory)
    checks.check_jobs(jobs, Workflow())
    machine(0.99 * disk, 0.99 * memory)
    with pytest.raises(InputError, match=f"(?s)GB of disk.*GB of memory.*{IGNORE_ESTIMATES}"):
        checks.check_jobs(jobs, Workflow())
    checks.check_jobs(jobs, Workflow(dryrun=True))
    machine(memory=1)
    checks.check_jobs(jobs, Workflow(local_exec=False))
    monkeypatch.setenv(IGNORE_ESTIMATES, "1")
    checks.check_jobs(jobs, Workflow())


def test_a_download_is_taken_at_its_published_size_unless_it_is_a_subset_or_done(machine, tmp_path):
    def check(**settings):
        study = read_study({"datasets": {"a": {"format": "jhmdb", **settings}}})
        checks.check_downloads(study, ["experiments"], Workflow())

    check()
    machine(disk=1e9)
    with pytest.raises(InputError, match=r"1\.0 GB are free"):
        check()
    check(subset=True)
    (unpacked := tmp_path / "resources/jhmdb/JHMDB_video-0/run").mkdir(parents=True)
    (unpacked / "a.avi").touch()
    check()


def test_truncated_weights_are_refused_before_any_job(machine, tmp_path):
    safetensors = pytest.importorskip("safetensors.numpy")
    (folder := tmp_path / "network").mkdir()
    (folder / "config.json").write_text('{"model_type": "dinov2", "hidden_size": 8}')
    (folder / "preprocessor_config.json").write_text("{}")
    safetensors.save_file({"weight": np.ones(100)}, folder / "model.safetensors")
    plan = plan_for({"hmdb51": MANIFEST}, experiments={"e": {"network": str(folder)}})
    checks.check_jobs(jobs := jobs_for(plan, "experiments"), Workflow())
    os.truncate(weights := folder / "model.safetensors", weights.stat().st_size - 10)
    with pytest.raises(InputError, match=r"weights .* are damaged"):
        checks.check_jobs(jobs, Workflow())


@pytest.mark.slow
def test_a_run_without_an_unpacker_stops_before_any_download(tmp_path):
    (programs := tmp_path / "bin").mkdir()
    (programs / "bash").symlink_to(shutil.which("bash"))
    with serve({}) as (server, requested):
        datasets = {
            name: {"format": "ucf50", "subset": True, "mirrors": {"videos": [{"url": url}]}}
            for name, url in (("a", f"{server}/a.zip"), ("b", f"{server}/b.rar"))
        }
        write_study(tmp_path / "s.yaml", datasets=datasets)
        options = {"cwd": tmp_path, "env": {**os.environ, "PATH": str(programs)}}
        refused = actionwords("run", "--configfile=s.yaml", check=False, show_jobs=False, **options)
    assert refused.returncode == 1
    assert "b.rar needs unar" in refused.text
    assert not requested


@pytest.mark.parametrize("show_jobs", [False, True])
def test_a_run_names_a_fault_that_it_finds_after_checking_the_videos(project, tmp_path, show_jobs):
    (tmp_path / "sitecustomize.py").write_text(
        "import shutil, types\nshutil.disk_usage = lambda _: types.SimpleNamespace(free=1000)\n"
    )
    shutil.rmtree(project.folder / "results")
    options = {"cwd": project.folder, "env": {**os.environ, "PYTHONPATH": str(tmp_path)}}
    refused = actionwords("run", "--configfile=s.yaml", check=False, show_jobs=show_jobs, **options)
    assert refused.returncode == 1
    assert refused.text.count("GB of disk") == 1
    assert show_jobs or refused.text.endswith(f"{checks.OVERRIDE}\n")
    assert any(project.folder.glob("results/download/csv-*.json"))
    assert not project.outputs("extract")


def test_independent_jobs_go_on_after_a_failure(project):
    hopeless = {f"bad{length}": {"feature_options": {"length": length}} for length in (30, 33)}
    # The sound experiment needs a new PCA too, which must not share a job with a failing one.
    project.study(experiments={**hopeless, "e": {**SMALL, "encoder": "vq", "words": 2, "pca": 3}})
    before = len(project.outputs("classify"))
    arguments = "run", "experiments", "-c1", "--configfile=s.yaml"
    failed = actionwords(*arguments, cwd=project.folder, check=False, show_jobs=False)
    assert failed.returncode == 1
    assert failed.text.count("videos give no features") == 1
    assert "2 jobs failed" in failed.text
    assert len(project.outputs("classify")) == before + 1
