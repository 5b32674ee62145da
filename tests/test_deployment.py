"""Where jobs run: in conda environments, from a read-only install, and within the memory."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import psutil
import pytest
from plans import jobs_for, plan_for
from project import SMALL

from actionwords.datasets.expected import SIZES
from actionwords.support.machine import memory_limit

PREFIX = os.environ.get("ACTIONWORDS_CONDA_PREFIX")
KERNEL = """
import numpy as np
from actionwords.encoding.kernels import smallest
print(smallest(np.float32([[3, 1, 2]]), 2), smallest.stats.cache_hits.total())
"""


@pytest.mark.skipif(
    not PREFIX, reason="needs conda, and ACTIONWORDS_CONDA_PREFIX for its environments"
)
def test_conda_environments_give_the_same_scores(project, built):
    shutil.rmtree(project.folder / "results")
    result = project.run("all", "--sdm", "conda", "--conda-prefix", PREFIX)
    assert len(set(re.findall(r"Activating conda environment: (.*)", result.text))) == 4
    np.testing.assert_allclose(project.scores(), built.scores(), atol=0.02)


def test_a_clusters_time_limit_grows_with_the_work():
    jobs = jobs_for(plan_for({"hollywood2": SIZES["hollywood2"].manifest()}), "lan_fig3")
    hours = [job.cost.seconds / 3600 for job in jobs if job.stage == "pca"]
    assert min(hours) < 1
    assert max(hours) > 16  # the finest stride, on every trajectory of 200 videos


def test_jobs_that_start_snakemake_anew_read_what_the_main_process_planned(project, built):
    """The executor runs each job as a cluster's would, but here."""
    for stage in ("classify", "report"):
        shutil.rmtree(project.folder / "results" / stage)
    submit = "--cluster-generic-submit-cmd", "bash"
    result = project.run(
        "--executor",
        "cluster-generic",
        *submit,
        "-j",
        "2",
        "--seconds-between-status-checks",
        "1",
        "--default-resources",
        "disk_mb=1",
    )
    assert set(result.jobs) == {"download", "pool", "fuse", "classify", "report", "experiments"}
    assert "Provided resources: mem_mb" not in result.text.split("Job stats")[0]
    assert project.report() == built.report()


def kernels(cache, count):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(cache)}
    jobs = [
        subprocess.Popen([sys.executable, "-c", KERNEL], env=environment, stdout=subprocess.PIPE)
        for _ in range(count)
    ]
    return sorted(job.communicate()[0].decode().strip() for job in jobs)


@pytest.mark.slow
def test_of_concurrent_jobs_one_compiles_and_the_others_load(tmp_path):
    assert kernels(tmp_path, 3) == ["[[1 2]] 0", "[[1 2]] 1", "[[1 2]] 1"]
    assert len(list(tmp_path.rglob("*.nbc"))) == 1  # and so none lies in the package


@pytest.mark.parametrize("ending", ["nbc", "nbi"])
@pytest.mark.slow
def test_a_damaged_cache_is_made_again(tmp_path, ending):
    kernels(tmp_path, 1)
    [file] = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(file.read_bytes()[:100] + bytes(100) + file.read_bytes()[200:])
    assert kernels(tmp_path, 2) == ["[[1 2]] 0", "[[1 2]] 1"]


@pytest.mark.slow
def test_kernels_run_in_forked_workers(tmp_path):
    script = (
        "import multiprocessing, numpy as np\n"
        "from actionwords.encoding.kernels import smallest\n"
        "def work(k): return smallest(np.float32([[3, 1, 2]]), k).tolist()\n"
        "with multiprocessing.get_context('fork').Pool(2) as pool: print(pool.map(work, [1, 2]))"
    )
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output == "[[[1]], [[1, 2]]]\n"


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("0::/", {"memory.max": "1000"}),
        ("0::/job/step", {"job/memory.max": "1000", "job/step/memory.max": "max"}),
        ("4:memory:/docker/abc", {"memory/memory.limit_in_bytes": "1000"}),
    ],
)
def test_a_containers_memory_limit_counts(tmp_path, line, files):
    assert memory_limit(tmp_path) == psutil.virtual_memory().total
    named = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": f"1:cpu:/\n{line}", **named}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert memory_limit(tmp_path) == 1000


@pytest.mark.slow
def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert kernels(tmp_path / "file/cache", 1) == ["[[1 2]] 0"]


def test_local_jobs_share_a_limit_on_memory_that_the_user_can_lower(project):
    text = project.run("-j", "1").text  # without a cluster, that is cores
    assert re.search(r"Provided resources: .*mem_mb\D+\d{4}", text)
    assert "Provided cores: 1" in text
    result = project.run("--resources", "mem_mb=300", experiments={"e": {**SMALL, "C": 9}})
    assert re.search(r"Provided resources: mem_mb\D+300\b", result.text)
    assert result.jobs["classify"] == 1
