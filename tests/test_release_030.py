"""A working directory of release 0.3.0.

release-0.3.0.zip holds what commit 929b0b4 wrote for the study below: its features and its models.
answers/ holds what that commit's `predict` printed, and what its `detect` wrote, for new videos.
"""

import csv
import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from direct import Build
from helpers import film, needs_torch, read_csv, recordings, tiny_network, write_csv
from project import MOTIONS

from actionwords import Model
from actionwords.cli import main

pytestmark = needs_torch

SMALL = {"descriptors": ["hof", "mbhx"], "words": 2, "pca": 3}
FUSED = {**SMALL, "classifier": "ridge", "mirror": True, "network": "network-0"}
LISTED = {"format": "csv", "shards": 1}
#: Each data set has only two groups. That is too few to choose weights, so no source gets zero.
STUDY = {
    "datasets": {
        "clips": {**LISTED, "path": "clips.csv", "max_descriptors_per_video": 10},
        "long": {
            **LISTED,
            "path": "events.csv",
            "independent": True,
            "max_descriptors_per_second": 8,
        },
    },
    "experiments": {
        "svm": {**SMALL, "features": "dt", "datasets": ["clips"]},
        "ridge": {**FUSED, "features": "dt", "vectors": "vectors.csv", "datasets": ["clips"]},
        "detector": {**FUSED, "features": ["dt", "idt"], "datasets": ["long"]},
        "plain": {**SMALL, "features": "dt", "datasets": ["long"]},
    },
}
NEW_CLIPS = [f"new-{label}.y4m" for label in MOTIONS]
NEW_RECORDING = "long4.y4m"
#: By model, the further arguments that applying it needs.
ARGUMENTS = {
    "clips-svm": [],
    "clips-ridge": ["--network", "network-0", "--vectors", "vectors.csv"],
    "long-detector": ["--network", "network-0"],
    "long-plain": [],
}


def write_inputs(folder):
    """Write the videos, labels, table of vectors and network that the release was given."""
    rows = [[f"{label}{i}.y4m", label] for label in MOTIONS for i in range(6)]
    table = [["path", "a", "b", "c"]]
    for seed, (name, label) in enumerate([*rows, *zip(NEW_CLIPS, MOTIONS, strict=True)]):
        film(folder / name, seed, velocity=MOTIONS[label], frames=17, side=14)
        noise = np.random.default_rng(seed).normal(0, 0.3, 3)
        table.append([name, *np.add(noise, (*MOTIONS[label], 5)).round(3)])
    grouped = [[*row, i % 2, ("train", "test")[i % 2]] for i, row in enumerate(rows)]
    write_csv(folder / "clips.csv", [["path", "label", "group", "split"], *grouped])
    write_csv(folder / "vectors.csv", table)
    write_csv(folder / "events.csv", [["path", "label", "start", "end"], *recordings(folder, 2, 6)])
    recordings(folder, 1, 6, first=4)
    tiny_network(folder)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    write_inputs(tmp_path)
    zipfile.ZipFile(Path(__file__).with_name("release-0.3.0.zip")).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def assert_same_rows(now, then, tolerance=2e-3):
    """Compare the columns that the release wrote: text exactly, and numbers up to rounding."""
    assert len(now) == len(then) > 0
    for column in then[0]:
        ours, theirs = ([row[column] for row in rows] for rows in (now, then))
        if column in ("path", "label"):
            assert ours == theirs
        else:
            np.testing.assert_allclose(np.double(ours), np.double(theirs), 0, tolerance)


@pytest.mark.parametrize("name", ["clips-ridge", "long-detector"])
def test_all_three_sources_of_a_stored_model_have_weight(folder, name):
    model = Model(f"models/{name}.npz", network="network-0", vectors="vectors.csv")
    assert [weights.any() for weights in model.classifiers.weights.values()] == [True] * 3
    assert any(channel.mirror for channel in model.header.channels)


@pytest.mark.parametrize("name", ["clips-svm", "clips-ridge"])
def test_its_models_of_clips_predict_the_same(folder, name, capsys):
    main(["predict", f"models/{name}.npz", *NEW_CLIPS, *ARGUMENTS[name]])
    now = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    assert_same_rows(now, read_csv(f"answers/{name}.csv"))


@pytest.mark.parametrize("name", ["clips-svm", "long-detector"])
def test_its_models_detect_the_same_bouts_with_the_same_probabilities(folder, name):
    main(["detect", f"models/{name}.npz", NEW_RECORDING, "-o", "now", *ARGUMENTS[name]])
    for file in ("bouts.csv", "long4.probabilities.csv"):
        then = read_csv(f"answers/{name}/{file}")
        # Paths now start from the output folder.
        then = [row | {"path": f"../{row['path']}"} if "path" in row else row for row in then]
        assert_same_rows(read_csv(f"now/{file}"), then)


def test_its_features_are_not_extracted_again_and_train_the_same_model(folder, capsys):
    built = Build(folder, *(f"models/{name}" for name in ARGUMENTS), **STUDY)
    jobs = [job for job in built.schedule.jobs.values() if job.stage in ("extract", "network")]
    assert [job.name for job in jobs] == ["scene-step1-00"]  # which the release did not have
    main(["predict", str(built.files["models/clips-ridge"]), *NEW_CLIPS, *ARGUMENTS["clips-ridge"]])
    now = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    assert_same_rows(now, read_csv("answers/clips-ridge.csv"))
