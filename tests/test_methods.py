"""Mirroring, the pretrained network, and the methods `motion` and `best`."""

import csv
import io
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import actionwords, film, moving_square, needs_torch, tiny_network

from actionwords import DenseTrajectories, InputError, Model
from actionwords.cli import main
from actionwords.features.mirror import mirrored
from actionwords.features.networks import weights
from actionwords.features.networks.image import ImageNetwork
from actionwords.features.networks.inference import load_model
from actionwords.video.clip import Clip

SMALL = {"words": 2, "descriptors": ["hof", "mbhx"], "pca": 8}


def test_a_mirrored_descriptor_is_that_of_the_mirrored_video(rng):
    frames = list(moving_square(rng, 24, (2, 1), size=(160, 120), side=50))
    found, flipped = (
        pd.DataFrame(DenseTrajectories().describe(DenseTrajectories().track(each, None)))
        for each in (frames, [frame[:, ::-1].copy() for frame in frames])
    )
    # The two grids of points differ, so compare the means on one side of the square.
    sides = (
        np.hstack(found.x) < np.median(np.hstack(found.x)),
        np.hstack(flipped.x) > np.median(np.hstack(flipped.x)),
    )
    for name in DenseTrajectories().descriptors:
        ours, expected = (
            np.vstack(found[name])[sides[0]],
            np.vstack(flipped[name])[sides[1]].mean(axis=0),
        )
        errors = [
            np.linalg.norm(each.mean(axis=0) - expected) for each in (mirrored(name, ours, 2), ours)
        ]
        assert errors[0] < errors[1] / 2.5, name
        np.testing.assert_equal(mirrored(name, mirrored(name, ours, 2), 2), ours)


def test_left_against_right_is_solved_by_default_and_not_under_forced_mirroring(squares):
    squares.rows = [row for row in squares.rows if row[0].startswith(("left", "right"))]
    experiments = {
        "e": {"from": "motion", **SMALL},
        "forced": {**SMALL, "features": "dt", "mirror": True},
    }
    built = squares.build(experiments=experiments)
    default, forced = (float(row["value"]) for row in built.report() if row["metric"] == "accuracy")
    assert default == 100 > 80 > forced
    chosen = {row["setting"]: row["value"] for row in built.report("experiments_choices.csv")}
    assert (chosen["mirror"], chosen["chosen by"]) == ("false", "cross-validation")


def test_motion_needs_no_setting_when_the_subject_fills_the_frame(squares):
    """iDT takes all of this motion for the camera's. A motionless class stops no run."""
    ways = {"right": (1, 0), "down": (0, 1), "rest": (0, 0)}
    squares.rows = [
        [
            film(squares.folder / f"{label}-{i}.avi", i, velocity=way, pan=way, size=(96, 72)).name,
            label,
            "train" if i < 4 else "test",
        ]
        for label, way in ways.items()
        for i in range(9 if label == "rest" else 6)
    ]
    with pytest.raises(InputError, match="give no features"):
        squares.build(experiments={"e": SMALL})
    assert (
        squares.build(experiments={"e": {"from": "motion", **SMALL}}).report()[0]["value"]
        == "100.0"
    )


@needs_torch
def test_shuffled_labels_give_chance_with_everything_on(squares, rng):
    experiments = {"e": {"from": "best", **SMALL, "network": tiny_network(squares.folder)}}
    rows, values = squares.rows, []
    for _ in range(6):
        labels = rng.permutation([row[1] for row in rows])
        squares.rows = [[row[0], label, row[2]] for row, label in zip(rows, labels, strict=True)]
        values.append(float(squares.build(experiments=experiments).report()[0]["value"]))
    assert np.mean(values) == pytest.approx(100 / 3, abs=11)  # 2.5 standard errors


@needs_torch
@pytest.mark.parametrize(
    "method", [{"from": "best"}, {"features": "dt", "mirror": True, "xyt": True}]
)
def test_predict_answers_what_the_report_scored_also_without_features(squares, method, capsys):
    rest = [
        [
            film(squares.folder / f"rest{i}.avi", 200 + i, velocity=(0, 0)).name,
            "rest",
            "train" if i < 5 else "test",
        ]
        for i in range(7)
    ]
    squares.rows = rows = [*(row for row in squares.rows if row[0] != "static.avi"), *rest]
    network = tiny_network(squares.folder)
    study = {
        "experiments": {"e": {**method, **SMALL, "network": network if "from" in method else None}},
        "dataset": {"shards": 1},
    }
    reported = squares.build(**study).report("predictions.csv")
    assert [row["label"] for row in reported if row["truth"] == "rest"] == ["rest"] * 2
    training = "".join(f"{path},{label}\n" for path, label, role in rows if role == "train")
    (squares.folder / "videos.csv").write_text("path,label\n" + training)
    study["dataset"]["independent"] = True
    model = squares.build("models/squares-e", **study).files["models/squares-e"]
    main(
        [
            "predict",
            str(model),
            *(str(squares.folder / row["path"]) for row in reported),
            "--network",
            network,
        ]
    )
    for answer, row in zip(
        csv.DictReader(io.StringIO(capsys.readouterr().out)), reported, strict=True
    ):
        assert answer["label"] == row["label"]
        assert float(answer["probability"]) == pytest.approx(float(row["probability"]), abs=0.01)
    if "from" in method:
        assert network.encode() not in model.read_bytes()
        with pytest.raises(InputError, match="give --network"):
            Model(model)
        with pytest.raises(InputError, match="are not those that"):
            Model(model, network=tiny_network(squares.folder, seed=1))


def test_predict_can_list_all_classes_or_withhold_a_doubtful_label(squares, capsys):
    model = str(squares.build("models/squares-e").files["models/squares-e"])
    known, unknown = (
        squares.folder / squares.rows[0][0],
        film(squares.folder / "new.avi", 77, velocity=(0, -1)),
    )

    def printed(*arguments):
        main(["predict", model, *map(str, arguments)])
        return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))

    rows = printed(known, "--all")
    assert (rows[0]["label"], len(rows)) == ("right", 3)
    assert sum(float(row["probability"]) for row in rows) == pytest.approx(1, abs=1e-3)
    assert [row["label"] for row in printed(known, unknown, "--min-probability", "0.8")] == [
        "right",
        "",
    ]


@needs_torch
def test_the_network_is_pooled_where_the_trajectories_are(tmp_path):
    network, clip = ImageNetwork(tiny_network(tmp_path), side=42), Clip(film(tmp_path / "a.avi"))
    whole, patches = network.tokens(list(clip)[5])
    assert patches.shape == (3, 4, 8)
    places = np.array([*[[0.1, 0.5, 5]] * 4, [0.9, 0.9, 8], [0.5, 0.1, 30]])
    first, _ = network.describe(clip, 20, places)
    np.testing.assert_allclose(
        first["moving"][0], (2 * patches[1, 0] + patches[2, 3]) / 3, atol=1e-6
    )
    np.testing.assert_equal(first["whole"][0], whole)
    np.testing.assert_allclose(
        network.extract(clip)["moving"][0], patches.mean(axis=(0, 1)), atol=1e-6
    )


@needs_torch
def test_a_network_that_could_run_code_or_lacks_weights_is_refused(tmp_path):
    pickled, remote, deeper = (Path(tiny_network(tmp_path, seed)) for seed in range(3))
    (pickled / "model.safetensors").rename(pickled / "pytorch_model.bin")
    config = json.loads((remote / "config.json").read_text())
    own = {"model_type": "mine", "auto_map": {"AutoConfig": "mine.C", "AutoModel": "mine.M"}}
    (remote / "config.json").write_text(json.dumps(config | own))
    (remote / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (deeper / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 2}))
    for folder, cause in (
        (pickled, ".safetensors"),
        (remote, "cannot be loaded"),
        (deeper, "lacks weights"),
    ):
        with pytest.raises(InputError, match=cause):
            load_model(str(folder))
    assert not (tmp_path / "ran").exists()


def test_without_the_extra_the_error_is_the_command_that_installs_it(monkeypatch):
    monkeypatch.setattr(weights, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"Run: \S*pip install .*\[network\]"):
        weights.locate("any/name")


@needs_torch
def test_without_the_weights_a_run_stops_at_once(project, tmp_path):
    offline = {
        **os.environ,
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path),
    }
    result = project.run(experiments={"e": {"from": "best"}}, env=offline, check=False)
    assert "microsoft/xclip-base-patch32 is no folder, and cannot be downloaded" in result.text
    assert not result.jobs


def test_a_run_speaks_briefly_and_ends_with_the_answer_or_the_cause(project):
    def run(**options):
        return actionwords(
            "run",
            "experiments",
            "--configfile",
            "s.yaml",
            cwd=project.folder,
            show_jobs=False,
            **options,
        )

    shutil.rmtree(project.folder / "results")
    lines = run().text.splitlines()
    assert len(lines) < 25
    assert [line.split()[0] for line in lines[:2]] == ["download", "extract"]
    [scores] = [line for line in lines if line.split()[:2] == ["squares", "e"]]
    assert f"{float(project.report()[0]['value']):.1f} (" in scores
    assert lines[-1] == "Report: reports/s/"
    assert "Nothing to be done" in run().text
    (project.folder / "static.avi").write_text("<html>")
    failed = run(check=False)
    assert failed.returncode == 1
    assert "static.avi cannot be decoded" in failed.text
    assert len(failed.text.splitlines()) < 10
