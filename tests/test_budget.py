"""`actionwords plan`, and `prune`."""

import re
import shutil
from collections import Counter

import pytest
from plans import plan_for
from project import SMALL

from actionwords.commands.plan import costs
from actionwords.datasets.expected import SIZES
from actionwords.datasets.vocabulary import vocabularies
from actionwords.study.job import upstream

OTHER = {"e": {**SMALL, "encoder": "vq", "words": 2}}


def planned(project, *arguments, **study):
    text = project.run(*arguments, command="plan", **study).stdout
    return {stage: int(jobs) for stage, jobs in re.findall(r"^(\w+) +(\d+) ", text, re.MULTILINE)}


def test_plan_counts_the_jobs_that_are_left(project):
    project.run()
    assert planned(project) == {"total": 0}
    expected = planned(project, "reports/s/experiments.md", experiments=OTHER)
    del expected["total"]
    assert {**expected, "experiments": 1} == project.run(experiments=OTHER).jobs
    shutil.rmtree(project.folder / "results")
    fresh = planned(project)
    assert (fresh["download"], fresh["extract"], fresh["total"]) == (1, 2, 10)
    assert not project.outputs("extract")


def test_stand_ins_have_the_pools_of_the_real_protocols():
    pools = {name: len(vocabularies(size.manifest())) for name, size in SIZES.items()}
    assert pools == {"hmdb51": 3, "ucf101": 1, "ucf50": 2, "hollywood2": 1, "kth": 1}


def test_the_hybrid_on_ucf101_is_within_its_budget():
    plan = plan_for({"ucf101": SIZES["ucf101"].manifest()})
    jobs = [*upstream([plan.final("peng_table5")]), *plan.downloads("peng_table5")]
    seconds, disk = Counter(), Counter()
    for job, cost in costs(jobs, plan.study.datasets.values()).items():
        seconds[job.stage] += cost.seconds
        disk[job.stage] += cost.disk
    assert disk["pool"] == 8 * 4 * 13_320**2
    assert disk["extract"] == pytest.approx(400e6 * 480, rel=0.2)
    assert 12 * 3600 < seconds["extract"] < seconds.total() < 25 * 3600
    assert disk.total() < 250e9


def test_prune_asks_and_deletes_only_what_the_study_cannot_use(project):
    kept = set(project.folder.glob("results/*/*/*.npz"))
    project.run(experiments=OTHER)
    everything = set(project.folder.glob("results/*/*/*.npz"))
    assert len(everything - kept) == 3  # a codebook, its statistics and their scores
    assert "Nothing was deleted" in project.run("prune", input="").stdout
    assert set(project.folder.glob("results/*/*/*.npz")) == everything
    project.run("prune", input="y\n")
    assert set(project.folder.glob("results/*/*/*.npz")) == kept

    # Until the videos are checked again, nothing is known to be unused.
    project.rows = project.rows[1:]
    assert "results of squares are kept" in project.run("prune", input="y\n").stdout
    assert set(project.folder.glob("results/*/*/*.npz")) == kept
