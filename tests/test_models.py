import csv
import io
import json
import os
import zipfile
from itertools import product

import cv2
import numpy as np
import pandas as pd
import pytest
from helpers import actionwords, film, moving_square, write_csv
from project import MOTIONS, SMALL

from actionwords import __version__
from actionwords.cli import main
from actionwords.datasets.synthetic.demo import write_video
from actionwords.errors import InputError
from actionwords.model.model import Model

NETWORK = {"descriptor_options": {"width": 8, "size": 8, "steps": 5}, "training_volumes": 200}
EXPERIMENTS = {
    "hybrid": {
        "features": "dt",
        "descriptors": ["hof", "shape"],
        "encoder": ["fv", "svc-k"],
        "words": 3,
        "intra": True,
        "norm": "l1",
        "max_descriptors_per_video": 20,
    },
    "learned": {
        "features": "dt",
        "descriptors": ["lof", "hog"],
        "words": 2,
        "fusion": "score",
        "xyt": True,
        "mifs": True,
        **NETWORK,
    },
    "three-sources": {
        "channels": [{"features": "dt", "descriptors": "hof"}, {"features": "stip", "pca": 4}],
        "words": 1,
        "vectors": "mine.csv",
    },
}


@pytest.mark.filterwarnings("ignore::actionwords.VideoWarning")
def test_a_model_of_a_folds_training_videos_predicts_that_folds_scores(squares, rng):
    table = [[row[0], *rng.normal(size=3)] for row in squares.rows]
    vectors = write_csv(squares.folder / "mine.csv", [["path", "a", "b", "c"], *table])
    study = {"experiments": EXPERIMENTS, "dataset": {"short_side": 44, "shards": 1}}
    expected = squares.build(**study)
    rows = sorted(squares.rows)
    # A split needs a test video, so the model's own manifest has folds instead.
    training = [row[:2] for row in rows if row[2] == "train"]
    write_csv(squares.folder / "videos.csv", [["path", "label"], *training])
    study["dataset"]["independent"] = True
    goals = [f"{kind}/squares-{name}" for kind in ("models", "vectors") for name in EXPERIMENTS]
    files = squares.build(*goals, **study).files
    tested = [squares.folder / path for path, _, role in rows if role == "test"]
    for name in EXPERIMENTS:
        model = Model(files[f"models/squares-{name}"], vectors=vectors)
        for video, scores in zip(tested, expected.scores(name), strict=True):
            np.testing.assert_allclose(model.scores(video), scores, atol=2e-3)
        stored = np.load(files[f"vectors/squares-{name}"])
        assert list(zip(stored["paths"], stored["labels"], strict=True)) == list(
            map(tuple, training)
        )
        encoded = model.encode(squares.folder / stored["paths"][3])
        np.testing.assert_allclose(encoded, stored["vectors"][3], atol=1e-3)


def test_a_model_brings_new_videos_to_its_size_and_refuses_slow_ones(squares, tmp_path, capsys):
    model = squares.build("models/squares-e").files["models/squares-e"]
    (new := tmp_path / "new/deep").mkdir(parents=True)
    frames = list(moving_square(np.random.default_rng(500), velocity=MOTIONS["down"]))
    write_video(new / "large.avi", (cv2.resize(each, None, fx=3, fy=3) for each in frames), 25)
    write_video(new / "slow.avi", iter(frames), 10)
    write_video(new / "small.avi", (cv2.resize(each, (44, 33)) for each in frames), 25)
    with pytest.raises(SystemExit, match="1 of 3 files"):
        main(["predict", str(model), str(new.parent)])
    printed = capsys.readouterr()
    assert [row["label"] for row in csv.DictReader(io.StringIO(printed.out))] == [
        "down",
        "",
        "down",
    ]
    assert "slow.avi has 10 frames/s, and the model was trained at 25" in printed.err
    assert "max_fps: 10" in printed.err

    content = model.read_bytes()
    with pytest.raises(SystemExit, match="is no earlier output"):
        main(["extract", str(new / "slow.avi"), "-o", str(model)])
    assert model.read_bytes() == content


def test_predict_needs_only_the_models_file(project, tmp_path):
    project.rows = [[path, f"={label}", role] for path, label, role in project.rows]
    project.run("models")
    (project.folder / "reports/s/models/squares-e.npz").rename(tmp_path / "m.npz")
    project.folder.rename(tmp_path / "gone")
    for label, velocity in MOTIONS.items():
        film(tmp_path / f"new, {label}.avi", 500, velocity=velocity)
    film(tmp_path / "still.avi", velocity=(0, 0))
    (tmp_path / "broken.avi").touch()
    names = [*(f"new, {label}.avi" for label in MOTIONS), "broken.avi", "still.avi"]
    result = actionwords("predict", "m.npz", *names, cwd=tmp_path, check=False)
    header, *rows = csv.reader(io.StringIO(result.stdout))
    assert header == ["path", "label", "score", "probability", "note"]
    assert [row[:2] for row in rows[:3]] == [
        [f"new, {label}.avi", f"'={label}"] for label in MOTIONS
    ]
    assert all(float(row[2]) > 0 for row in rows[:3])
    assert [row[4] for row in rows[:3]] == [""] * 3
    assert rows[3][:4] == ["broken.avi", "", "", ""]
    assert "cannot be decoded" in rows[3][4]
    assert "static or too short" in rows[4][4]
    assert float(rows[4][3]) < min(float(row[3]) for row in rows[:3])
    assert result.returncode == 1
    assert "broken.avi cannot be decoded" in result.stderr
    assert "still.avi has no features" in result.stderr


def test_predict_with_fisher_vectors_imports_nothing_that_is_slow(squares):
    study = {"experiments": {"e": {**SMALL, "encoder": "fv"}}}
    model = squares.build("models/squares-e", **study).files["models/squares-e"]
    command = "predict", model, film(squares.folder / "new.avi")
    actionwords(*command)  # which may have to compile
    profile = actionwords(*command, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.split("|")[-1].strip() for line in profile.splitlines()}
    assert "numba" in imported
    slow = "scipy.sparse", "scipy.linalg", "sklearn", "pandas", "matplotlib"
    assert [name for name in imported if name.startswith(slow)] == []


def test_the_command_tells_its_version():
    assert actionwords("--version").stdout == f"actionwords {__version__}\n"


def version_1(path, **changes):
    """Built from docs/formats.md, not by our writer: VQ of the shape, with a word for each way."""
    words = np.float32([[1, 0] * 15, [0, 1] * 15]) / 15
    arrays = {
        "channels/0/codebook/words": words,
        "channels/0/weights": np.float32([[2, 0, 1.5], [0, 2, 0]]),
    }
    np.savez(path, **arrays, **{"kernels/0/intercept": np.full(3, -1.0)})
    channel = {
        "columns": ["shape"],
        "xyt": False,
        "encoder": {"name": "vq", "options": {}},
        "pooling": "sum",
    }
    header = {
        "kind": "model",
        "version": 1,
        "classes": ["right", "down", "sideways"],
        "multi_label": False,
        "caveats": [],
        "preparation": {"crop": None, "short_side": 240, "max_fps": 30},
        "precomputed": False,
        "boxes": False,
        "features": {"name": "dt", "options": {"length": 15}},
        "steps": [1],
        "cap": 50000,
        "descriptors": {},
        "channels": [{**channel, "normalisation": {"power": 0.5, "intra": False, "norm": "l2"}}],
        "kernels": [{"channels": [0], "order": 2}],
        "score_mean": "geometric",
    }
    with zipfile.ZipFile(path, "a") as file:
        file.writestr("header.json", json.dumps(header | changes))
    return path


@pytest.mark.parametrize(
    ("multi_label", "labels"), [(False, [("right", 1)]), (True, [("right", 1), ("sideways", 0.5)])]
)
def test_a_model_of_format_version_1_predicts(tmp_path, multi_label, labels):
    model = Model(version_1(tmp_path / "m.npz", multi_label=multi_label))
    assert model.labels(model.scores(film(tmp_path / "a.avi", velocity=(1, 0)))) == labels


def test_a_model_of_format_version_1_gives_no_label_without_features(tmp_path):
    assert (
        Model(version_1(tmp_path / "m.npz")).scores(film(tmp_path / "a.avi", velocity=(0, 0)))
        is None
    )


def test_a_model_says_what_else_it_needs(tmp_path):
    with pytest.raises(InputError, match="with boxes"):
        Model(version_1(tmp_path / "a.npz", boxes=True)).scores("any.avi")
    with pytest.raises(InputError, match=r"plugins.*'mine'"):
        Model(version_1(tmp_path / "b.npz", descriptors={"c": {"name": "mine", "options": {}}}))


def test_a_grid_over_seeds_gives_means_a_table_and_predictions(squares):
    experiments = {"g": {**SMALL, "descriptors": "hog", "grid": {"C": [1, 100], "pca": [2, 8]}}}
    built = squares.build("experiments", "grid_g", experiments=experiments, seeds=[3, 4])
    table = [row for row in built.report("grid_g.csv", "grid_g") if row["metric"] == "accuracy"]
    assert [(row["C"], row["pca"]) for row in table] == list(product(["1", "100"], ["2", "8"]))
    predictions = pd.DataFrame(built.report("predictions.csv"))
    assert list(predictions)[:7] == [
        "dataset",
        "experiment",
        "seed",
        "split",
        "path",
        "truth",
        "label",
    ]
    assert set(predictions.seed) == {"3", "4"}
    right = (predictions.truth == predictions.label).groupby(
        [predictions.experiment, predictions.truth]
    )
    for row in table:
        assert float(row["value"]) == pytest.approx(
            100 * right.mean()[row["experiment"]].mean(), abs=0.01
        )


def test_paired_differences_say_which_is_best(squares):
    experiments = {"looks": {**SMALL, "descriptors": "hog"}, "motion": SMALL}
    project = squares.build(experiments={**experiments, "same": {**SMALL, "C": 99}})
    rows = [
        row for row in project.report("experiments_differences.csv") if row["metric"] == "accuracy"
    ]
    assert [(row["experiment"], row["against"], row["better"]) for row in rows] == [
        ("motion", "looks", "motion"),
        ("same", "looks", "same"),
        ("same", "motion", "cannot tell"),
    ]
    # Agreeing on 20 videos leaves room for a difference of three. Unpaired, mAP's would be wide.
    assert (rows[2]["ci_low"], rows[2]["ci_high"]) == ("-15.0", "15.0")
    last = project.report("experiments_differences.csv")[-1]
    assert (last["metric"], last["ci_low"], last["ci_high"]) == ("map", "0.0", "0.0")
