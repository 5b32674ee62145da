"""A working directory of release 0.2.1.

release-0.2.1.zip holds what commit 0ce56af wrote for the study below, by `run models`: its features
with their jobs' descriptions, its models, and what its `predict` printed for NEW with each model.
"""

import csv
import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from direct import Build
from helpers import actionwords, film, moving_square, read_csv, write_csv, write_study, write_y4m
from project import MOTIONS

from actionwords.cli import main
from actionwords.features.shard import Shard
from actionwords.stages import extract

NETWORK = {"descriptor_options": {"width": 4, "size": 4, "steps": 5}, "training_volumes": 100}
STUDY = {
    "datasets": {"d": {"format": "csv", "path": "videos.csv", "independent": True, "shards": 2}},
    "experiments": {
        "plain": {"descriptors": ["hof", "hog"], "words": 2, "pca": 4},
        "points": {"features": "stip", "encoder": ["vlad", "vq"], "words": 2, "pca": 3},
        "learned": {
            "descriptors": ["lof", "shape"],
            "words": 1,
            "fusion": "score",
            "xyt": True,
            **NETWORK,
        },
    },
}
NEW = [f"new-{label}.y4m" for label in MOTIONS]


def write_videos(folder):
    """One has wide pixels, which 0.2.1 tracked squeezed."""
    rows = [[f"{label}{i}.y4m", label] for label in MOTIONS for i in range(5)]
    for seed, (name, label) in enumerate([*rows, *zip(NEW, MOTIONS, strict=True)]):
        film(folder / name, seed, velocity=MOTIONS[label], frames=17, side=14)
    frames = moving_square(np.random.default_rng(99), frames=17, size=(48, 48), side=14)
    write_y4m(folder / "wide.y4m", frames, "4:3")
    write_csv(folder / "videos.csv", [["path", "label"], *rows, ["wide.y4m", "right"]])
    write_study(folder / "s.yaml", **STUDY)


@pytest.fixture
def folder(tmp_path):
    write_videos(tmp_path)
    zipfile.ZipFile(Path(__file__).with_name("release-0.2.1.zip")).extractall(tmp_path)
    return tmp_path


def test_only_the_video_that_was_misread_is_extracted_again(folder, monkeypatch):
    opened, open_clip = [], extract.open_clip
    monkeypatch.setattr(
        extract, "open_clip", lambda v, step: opened.append(v.id) or open_clip(v, step)
    )
    experiments = {name: STUDY["experiments"][name] for name in ("plain", "points")}
    old_shards = {path: path.read_bytes() for path in folder.glob("results/extract/d/*.npz")}
    upgraded = Build(folder, **{**STUDY, "experiments": experiments})
    assert opened == ["wide.y4m"] * 2  # for iDT and for STIP
    converted = list(folder.glob("results/extract/*.npz"))
    assert sorted(path.stat().st_nlink for path in converted) == [1, 1, 2, 2]  # two take no room
    assert {path: path.read_bytes() for path in old_shards} == old_shards
    (folder / "results/jobs").rename(folder / "descriptions")  # they are not needed any more
    assert not Build(folder, **{**STUDY, "experiments": experiments}).jobs

    def features(paths):
        return {
            key: (each.videos[key]["found"], each.videos[key]["extent"])
            for each in map(Shard, paths)
            for key in each.videos
        }

    kept = features(folder.glob("results/extract/idt*"))
    (folder / "results").rename(folder / "earlier")
    fresh = Build(folder, **{**STUDY, "experiments": experiments})
    assert fresh.jobs["extract"] == 4
    assert features(folder.glob("results/extract/idt*")) == kept
    np.testing.assert_allclose(upgraded.scores("plain"), fresh.scores("plain"), atol=0.05)


@pytest.mark.parametrize("name", STUDY["experiments"])
def test_its_models_predict_the_same_labels_and_scores(folder, name, capsys, monkeypatch):
    monkeypatch.chdir(folder)
    main(["predict", f"reports/s/models/d-{name}.npz", *NEW])
    now, then = list(csv.DictReader(io.StringIO(capsys.readouterr().out))), read_csv(f"{name}.csv")
    assert [row["label"] for row in now] == [row["label"] for row in then]
    assert [float(row["score"]) for row in now] == pytest.approx(
        [float(row["score"]) for row in then], abs=2e-3
    )


@pytest.mark.slow
def test_its_models_and_features_outlast_a_run_and_prune(folder):
    before = set(folder.rglob("*.npz"))
    actionwords("run", "peng_table1", "--configfile", "s.yaml", cwd=folder)
    actionwords("run", "prune", "--configfile", "s.yaml", cwd=folder, input="y\n")
    assert set(folder.rglob("*.npz")) == before
