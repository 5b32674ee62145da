"""`actionwords plan`, and `prune`."""

import re
import shutil
from collections import Counter

import pytest
from helpers import actionwords, film, write_study
from project import SMALL

from actionwords.datasets.expected import SIZES
from actionwords.datasets.vocabulary_sets import vocabulary_sets
from actionwords.runs.reasons import _changes, _distance, _in_words
from actionwords.study.files import read_file

OTHER = {"e": {**SMALL, "encoder": "vq", "words": 2}}


def planned(project, *arguments, **study):
    """Each stage's jobs, and all that was printed."""
    text = project.run(*arguments, command="plan", **study).stdout
    found = re.findall(r"^(\w+) +(\d+) ", text, re.MULTILINE)
    return {stage: int(jobs) for stage, jobs in found}, " ".join(text.split())


def test_plan_counts_the_jobs_that_are_left_and_says_why(project):
    project.run()
    assert planned(project) == ({}, "Nothing to be done: all results are up to date.")
    expected, text = planned(project, "reports/s/experiments.md", experiments=OTHER)
    assert "words changed from 1 to 2" in text
    del expected["total"]
    assert {**expected, "experiments": 1} == project.run(experiments=OTHER).jobs

    _, text = planned(project, experiments={"e": {**OTHER["e"], "power": 0.3}})
    assert re.search(
        r"pool 1 \S+ \S+ power changed from 0.5 to 0.3 fuse 1 \S+ \S+ follows pool", text
    )
    film(project.folder / "short.avi", 77)
    _, text = planned(project, experiments=OTHER)
    assert re.search(r"extract 1 \S+ \S+ the videos changed", text)
    assert "Videos of squares, changed: short.avi." in text

    shutil.rmtree(project.folder / "results")
    fresh, text = planned(project)
    assert (fresh["download"], fresh["extract"], fresh["total"]) == (1, 2, 10)
    assert not (project.folder / "results").exists()


def test_the_reason_comes_from_the_earlier_result_that_is_most_alike():
    def keyed(channels, words):
        return {"kernels": [{"words": words}] * channels}

    rivals = [list(_changes(then, keyed(4, 2), "", ())) for then in (keyed(1, 1), keyed(4, 1))]
    assert set(min(rivals, key=_distance)) == {("words", 1, 2)}


def test_a_departure_from_the_paper_is_told_as_a_change_of_that_setting():
    [change] = _changes({"departures": {}}, {"departures": {"C": [1, 100.0]}}, "", ())
    assert _in_words(None, *change) == "C changed from 100 to 1"


def test_stand_ins_have_the_vocabulary_sets_of_the_real_protocols():
    sets = {name: len(vocabulary_sets(size.manifest())) for name, size in SIZES.items()}
    assert sets == {
        "hmdb51": 3,
        "ucf101": 1,
        "ucf50": 2,
        "hollywood2": 1,
        "kth": 1,
        "jhmdb": 1,
        "ut-interaction": 2,
    }


def test_the_estimate_of_the_disk_is_near_what_real_clips_take(shared, squares):
    clips = sorted((shared / "data/ucf101").rglob("*.avi"))[::25]
    squares.rows = [
        [clip, "ab"[i % 2], "test" if i > 3 else "train"] for i, clip in enumerate(clips)
    ]
    built = squares.build(experiments={"e": {"descriptors": "hof", "words": 64}})
    estimated, written = Counter(), Counter()
    for job in built.schedule.jobs.values():
        estimated[job.stage] += job.cost.disk
        written[job.stage] += (squares.folder / job.output).stat().st_size
    for stage, tolerance in (("extract", 0.5), ("pca", 0.5), ("encode", 0.1)):
        assert estimated[stage] == pytest.approx(written[stage], rel=tolerance), stage


def test_prune_asks_and_keeps_what_any_study_uses(project):
    def results():
        return set(project.folder.glob("results/*/*.npz"))

    kept = results()
    project.run(experiments=OTHER)
    project.run()
    everything = results()
    assert len(everything - kept) == 3  # a codebook, its statistics and their scores
    assert "Nothing was deleted" in project.run("prune", input="").stdout
    assert results() == everything

    # Another study, which was never built and whose videos are not checked.
    other = {**read_file(project.folder / "s.yaml"), "seed": 5}
    write_study(project.folder / "other.yaml", **other)
    actionwords("run", "prune", "--configfile", "other.yaml", cwd=project.folder, input="y\n")
    assert results() == kept
    quiet = actionwords("run", "prune", cwd=project.folder, show_jobs=False)
    assert quiet.text == "There is nothing to delete.\n"
    assert "Nothing to be done" in project.run().text
