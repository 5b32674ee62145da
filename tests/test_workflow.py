"""The workflow from outside: what it computes, and what it computes again."""

import os
import shutil

import numpy as np
import pytest
from helpers import film
from project import MOTIONS, SMALL

from actionwords.home import HOME


def test_videos_without_features_count_and_are_listed(built):
    accuracy, average_precision = built.report()
    assert list(accuracy) == ["dataset", "experiment", "metric", "value", "ci_low", "ci_high"]
    # Both empty videos get one guess, so one of them is wrong, or both are.
    assert float(accuracy["value"]) in (95.24, 90.48)
    assert float(accuracy["ci_low"]) < float(accuracy["value"]) <= float(accuracy["ci_high"])
    assert 90 < float(average_precision["value"]) <= 100
    assert [row["video"] for row in built.report("experiments_empty.csv")] == [
        "short.avi",
        "static.avi",
    ]
    assert np.isfinite(built.scores()).all()


def test_a_second_run_does_nothing(built):
    assert "Nothing to be done" in built.run().text


def test_reports_follow_their_keys_and_going_back_is_free(project, built):
    jobs = project.run(experiments={"e": {**SMALL, "encoder": "vq", "words": 2}}).jobs
    assert jobs["codebook"] == jobs["encode"] == 1
    assert jobs["extract"] == jobs["pca"] == 0
    assert project.report() != built.report()
    shutil.rmtree(project.folder / ".snakemake")
    assert set(project.run().jobs) == {"report", "experiments"}
    assert project.report() == built.report()


def test_only_edited_code_runs_again(project, tmp_path):
    home = tmp_path / "checkout"
    for name in ("src", "workflow", "envs", "profiles", "config"):
        shutil.copytree(HOME / name, home / name)
    shutil.copy(HOME / "Snakefile", home)

    def edit(file, old, new):
        path = home / "src/actionwords" / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def run():
        return project.run(env={**os.environ, "PYTHONPATH": str(home / "src")}).jobs

    edit("features/idt/flow.py", '"""The trajectories', '# A comment.\n"""Our trajectories')
    edit("encoding/voting.py", "return block.hard()", "return 2 * block.hard()")
    assert set(run()) == {"download", "report", "experiments"}

    edit("encoding/fisher.py", "2 * priors", "3 * priors")
    assert set(run()) == {"encode", "pool", "fuse", "classify", "report", "experiments"}

    # A helper in a file of its own, which Numba's cache would miss.
    before = {path.name[:12]: dict(np.load(path)) for path in project.outputs("extract")}
    edit(
        "features/borders.py",
        "rows[i, margin], rows[i, last]",
        "rows[i, margin] / 2, rows[i, last] / 2",
    )
    assert run()["extract"] == 2
    assert len(project.outputs("extract")) == 4
    after = dict(np.load(newest := project.outputs("extract")[-1]))
    name = next(name for name in after if name.endswith("/hof"))
    assert not np.array_equal(after[name], before[newest.name[:12]][name])


def test_no_test_video_reaches_pca_codebook_or_svm(project, built):
    """Replace and relabel all test videos but one: nothing fitted, nor that one's scores, moves."""
    rows = sorted(project.rows)
    kept, *others = [row for row in rows if row[2] == "test"]
    for seed, row in enumerate(others):
        film(project.folder / row[0], 100 + seed, velocity=(2, -1), frames=25)
        row[1] = list(MOTIONS)[seed % 3]
    project.rows = rows
    experiments = {"e": {**SMALL, "C": "cv"}}
    assert project.run(experiments=experiments).jobs["pca"] == 1
    for stage in ("pca", "codebook"):
        np.testing.assert_equal(project.arrays(stage), built.arrays(stage))
    changed = project.scores()

    for row in others:
        shutil.copy(built.folder / row[0], project.folder)
    project.rows = built.rows
    assert project.run(experiments=experiments).jobs["extract"] == 0
    original = project.scores()
    np.testing.assert_allclose(changed[0], original[0], atol=1e-5, err_msg=kept[0])
    assert not np.allclose(changed[1], original[1], atol=0.01)


def test_shuffled_labels_score_at_chance(project, rng):
    rows, values = project.rows, []
    for _ in range(3):
        labels = rng.permutation([row[1] for row in rows])
        project.rows = [
            [path, label, split] for (path, _, split), label in zip(rows, labels, strict=True)
        ]
        jobs = project.run().jobs
        assert jobs["extract"] == jobs["codebook"] == jobs["encode"] == 0
        values.append(float(project.report()[0]["value"]))
    assert np.mean(values) == pytest.approx(100 / 3, abs=15)  # 2.5 standard errors


def test_the_numbers_do_not_depend_on_the_core_count(project, built):
    shutil.rmtree(project.folder / "results")
    assert project.run("--cores", "1").jobs["extract"] == 2
    np.testing.assert_equal(project.scores(), built.scores())


def test_only_the_shard_of_a_changed_video_is_extracted_again(project):
    name = project.folder / project.rows[0][0]
    times = name.stat()
    film(name, 99)
    os.utime(name, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert project.run().jobs["extract"] == 1
    project.rows = [*project.rows, [film(project.folder / "new.avi", 98).name, "right", "train"]]
    assert project.run().jobs["extract"] == 1
    project.rows = project.rows[1:]
    assert project.run().jobs["extract"] == 1


def test_a_file_that_cannot_be_decoded_stops_the_run(project):
    (project.folder / "static.avi").write_text("<html>")
    result = project.run(check=False)
    assert result.returncode == 1
    assert "static.avi cannot be decoded" in result.stdout
    assert "Traceback" not in result.text


def test_a_misspelt_key_stops_the_run_before_any_job(project):
    result = project.run(experiments={"e": {"encodre": "vq"}}, check=False)
    assert result.returncode == 1
    assert "'encodre' is no setting" in result.text
    assert "Traceback" not in result.text
    assert not result.jobs
