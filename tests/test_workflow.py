"""The workflow from outside: what it computes, and what it computes again."""

import os
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from helpers import actionwords, film, read_csv, write_study
from project import MOTIONS, SMALL

from actionwords.errors import InputError
from actionwords.stages import download
from actionwords.study.files import read_file
from actionwords.support.storage import Archive


def test_videos_without_features_count_and_are_listed(built):
    accuracy, average_precision = built.report()
    assert list(accuracy) == [
        "dataset",
        "experiment",
        "metric",
        "value",
        "ci_low",
        "ci_high",
        "left_out",
        "trivial",
        "trivial_answer",
    ]
    # Both empty videos get one guess, so one of them is wrong, or both are.
    assert round(float(accuracy["value"]), 2) in (95.24, 90.48)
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
    assert set(project.run().jobs) == {"experiments"}
    assert project.report() == built.report()


def test_copied_results_serve_another_folder_and_a_renamed_data_set(built, tmp_path):
    subprocess.run(["cp", "-r", built.folder / "results", tmp_path], check=True)
    study = read_file(built.folder / "s.yaml") | {"experiments": {"e": SMALL}}
    study["datasets"] = {
        "renamed": {"format": "csv", "path": str(built.folder / "videos.csv"), "shards": 2}
    }
    write_study(tmp_path / "t.yaml", **study)
    jobs = actionwords("run", "experiments", "--configfile", "t.yaml", cwd=tmp_path).jobs
    assert set(jobs) == {"report", "experiments"}


def test_a_dry_run_changes_nothing_and_its_commands_run_as_printed(project, built):
    shutil.rmtree(project.folder / "results")
    project.run("--until", "download")
    before = project.files()
    arguments = "run", "experiments", "-n", "-p", "--configfile", "s.yaml"
    text = actionwords(*arguments, cwd=project.folder).text
    actionwords(*arguments, "--config", "seed=1", cwd=project.folder)
    assert project.files() == before

    waiting = re.findall(r"^ +input: (.*?)$.*?^Shell command: (.*?)$", text, re.M | re.S)
    assert len(waiting) == 10
    (project.folder / "results/logs/publish/s").mkdir(parents=True, exist_ok=True)
    (project.folder / "reports/s").mkdir(parents=True, exist_ok=True)
    for files, command in waiting:
        for file in files.split(", "):
            assert file in command or command.startswith("cp ")
            assert (project.folder / file).exists()
        subprocess.run(["bash", "-c", command], cwd=project.folder, check=True)
    assert project.report() == built.report()


def test_a_run_is_untouched_by_a_dry_run_and_by_a_rival_of_its_name(project, built):
    shutil.rmtree(project.folder / "results")
    (project.folder / "other").mkdir()
    rival = read_file(project.folder / "s.yaml") | {"experiments": {"e": {**SMALL, "C": 0.001}}}
    rival["datasets"]["squares"]["path"] = "../videos.csv"
    write_study(project.folder / "other/s.yaml", **rival)
    project.wait_for("pca", process := project.start())
    process.suspend()
    try:
        refused = actionwords(
            "run", "--configfile", "other/s.yaml", cwd=project.folder, check=False
        )
        actionwords("run", "-n", "--configfile", "s.yaml", "--config", "seed=1", cwd=project.folder)
    finally:
        process.resume()
    assert process.wait() == 0
    assert project.report() == built.report()
    later = actionwords("run", "--configfile", "other/s.yaml", cwd=project.folder, check=False)
    for result in (refused, later):
        assert "reports/s/ belongs to s.yaml. Give other/s.yaml a name of its own" in result.text


def test_after_a_change_no_file_passes_for_current(project):
    def there():
        return {path.name for path in (project.folder / "reports/s").rglob("*.*")}

    # Targets may also follow the study.
    actionwords("run", "--configfile", "s.yaml", "all", "models", cwd=project.folder)
    everything = there()
    assert {"index.html", "squares-e.npz"} < everything
    project.rows = [[path, label.upper(), split] for path, label, split in project.rows]
    project.run()
    moved = {path.name for path in project.folder.glob("results/outdated/s/*/**/*.*")}
    assert everything - there() == moved == {"index.html", "squares-e.npz"}
    assert {row["truth"] for row in project.report("predictions.csv")} == {"RIGHT", "DOWN", "LEFT"}


def test_the_index_names_an_experiments_files_and_each_says_what_made_it(built):
    rows = [r for r in read_csv(built.folder / "results/index/s.csv") if r["experiment"] == "e"]
    assert {row["file"] for row in rows if row["stage"] != "download"} == {
        str(path.relative_to(built.folder)) for path in built.folder.glob("results/*/*.npz")
    }
    with Archive(built.outputs("codebook")[0], "codebook") as archive:
        made = archive.header["made_by"]
    [settings] = made["results"].values()
    assert (settings["words"], made["versions"]["numpy"]) == (1, np.__version__)
    assert made["code"]["revision"].isdecimal()


def test_forcing_a_rule_repeats_it_and_what_follows(project):
    project.run()
    jobs = project.run("--forcerun", "encode").jobs
    assert set(jobs) == {"encode", "pool", "fuse", "classify", "report", "experiments"}


def test_no_test_video_reaches_pca_codebook_or_svm(squares):
    """Replace and relabel all test videos but one: nothing fitted, nor that one's scores, moves."""
    experiments = {"e": {**SMALL, "C": "cv"}}
    original = squares.build(experiments=experiments).scores()
    fitted = {stage: squares.arrays(stage) for stage in ("pca", "codebook")}
    rows = sorted(squares.rows)
    kept, *others = [row for row in rows if row[2] == "test"]
    for seed, row in enumerate(others):
        film(squares.folder / row[0], 100 + seed, velocity=(2, -1), frames=25)
        row[1] = list(MOTIONS)[seed % 3]
    squares.rows = rows
    changed = squares.build(experiments=experiments)
    assert changed.jobs["pca"] == 1
    np.testing.assert_equal({stage: squares.arrays(stage) for stage in fitted}, fitted)
    np.testing.assert_allclose(changed.scores()[0], original[0], atol=1e-5, err_msg=kept[0])
    assert not np.allclose(changed.scores()[1], original[1], atol=0.01)


def test_shuffled_labels_score_at_chance(squares, rng):
    rows, values = squares.rows, []
    for _ in range(3):
        labels = rng.permutation([row[1] for row in rows])
        squares.rows = [
            [path, label, split] for (path, _, split), label in zip(rows, labels, strict=True)
        ]
        built = squares.build()
        assert built.jobs["extract"] == built.jobs["codebook"] == built.jobs["encode"] == 0
        values.append(float(built.report()[0]["value"]))
    assert np.mean(values) == pytest.approx(100 / 3, abs=15)  # 2.5 standard errors


def test_labels_that_change_during_the_check_are_not_stored_under_the_old_key(squares):
    rows, plan = squares.rows, squares.build().plan
    check = plan.download("squares")
    squares.rows = [
        [path, "left" if label == "down" else label, split] for path, label, split in rows
    ]
    with pytest.raises(InputError, match="changed during the check"):
        download.run(
            squares.folder / "results/download/new.json",
            replace(check.settings, probes=str(squares.folder / "p.json")),
        )
    assert not (squares.folder / "results/download/new.json").exists()


def test_the_numbers_do_not_depend_on_the_core_count(project, built):
    shutil.rmtree(project.folder / "results")
    assert project.run("--cores", "1").jobs["extract"] == 2
    np.testing.assert_equal(project.scores(), built.scores())


def test_only_the_shard_of_a_changed_video_is_extracted_again(squares):
    name = squares.folder / squares.rows[0][0]
    times = name.stat()
    film(name, 99)
    os.utime(name, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert squares.build().jobs["extract"] == 1
    squares.rows = [*squares.rows, [film(squares.folder / "new.avi", 98).name, "right", "train"]]
    assert squares.build().jobs["extract"] == 1
    squares.rows = squares.rows[1:]
    assert squares.build().jobs["extract"] == 1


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
