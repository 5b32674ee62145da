"""How many descriptors MIFS gets under a cap, counted in what the workflow really encodes."""

from pathlib import Path

import numpy as np
import pytest
from direct import Build
from helpers import film, write_csv
from test_volumes import Corner

from actionwords import Model
from actionwords.features.channel import Channel
from actionwords.features.idt.trajectories import DenseTrajectories
from actionwords.features.shard import temporary_shards
from actionwords.learning.described import Sampler, add_described
from actionwords.papers.claims import CLAIMS
from actionwords.papers.targets import TARGETS
from actionwords.study.config import read_study
from actionwords.video.clip import Clip

CAP = 120
NETWORK = {"width": 2, "size": 2, "steps": 1, "training_volumes": 50}
STUDY = {
    "datasets": {"d": {"format": "csv", "path": "videos.csv", "shards": 1}},
    "targets": {"lan": {"max_descriptors_per_video": CAP, "super_words": 1, **NETWORK}},
    "experiments": {
        "plain": {"from": "lan_table2/neither", "descriptors": "hof"},
        "stacked": {"from": "lan_table2/mifs", "descriptors": "hof"},
    },
}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """Build Table 2 on clips whose numbers of trajectories lie on both sides of the cap."""
    folder, rows = tmp_path_factory.mktemp("mifs"), [["path", "label", "split"]]
    for i, side in enumerate([24, 24, 24, 16, 12, 16]):
        velocity = [(2, 0), (-2, 0)][i % 2]
        film(folder / f"{i}.y4m", i, frames=34, size=(96, 64), side=side, velocity=velocity)
        rows.append([f"{i}.y4m", i % 2, "test" if i > 3 else "train"])
    write_csv(folder / "videos.csv", rows)
    return Build(folder, "lan_table2", "experiments", **STUDY)


def counts(build, goal):
    """By cell: how many descriptors of each video were encoded, and how many were found."""
    [data] = build.plan.final(goal).settings.datasets
    return {
        cell: np.load(build.folder / build.schedule.file(result))[f"{result.key}/counts"].T
        for cell, [result] in zip(data.cells, data.scores, strict=True)
    }


def test_every_cell_of_table_2_encodes_equally_many_descriptors_of_every_video(build):
    cells = counts(build, "lan_table2")
    (control, found_alone), (_, found_stacked) = cells["neither"], cells["mifs"]
    assert (found_stacked > found_alone).all()
    assert control.min() < control.max()  # the cap limits some videos, and not others
    for encoded, _ in cells.values():
        np.testing.assert_array_equal(encoded, control)
    assert "only as many descriptors" in (build.files["lan_table2"] / "lan_table2.md").read_text()


def test_an_experiments_cap_counts_all_frame_steps_together(build):
    cells = counts(build, "experiments")
    for encoded, found in cells.values():
        np.testing.assert_array_equal(encoded, np.minimum(found, CAP))
    assert (cells["stacked"][0] > cells["plain"][0]).any()  # below the cap, MIFS still adds


def test_all_mifs_in_the_papers_targets_and_claims_is_matched():
    study = read_study({"datasets": {"a": {"format": "demo"}}})
    settings = {recipe.mifs for t in TARGETS.values() for recipe in study.cells(t).values()}
    assert settings == {False, "matched"}
    changes = {side.but.get("mifs") for c in CLAIMS for pair in c.contrasts for side in pair}
    assert changes == {None, "always_matched"}


def test_without_a_cap_mifs_adds_descriptors_and_its_control_does_not(build):
    targets = {"lan": {"super_words": 1, **NETWORK}}
    datasets = {"d": {**STUDY["datasets"]["d"], "max_descriptors_per_video": None, "store": True}}
    free = Build(build.folder, "claims", datasets=datasets, targets=targets, papers=["lan_table2"])
    encoded = {cell: pair[0] for cell, pair in counts(free, "claims").items()}
    control = encoded["lan_table2/mifs mifs=always_matched"]
    np.testing.assert_array_equal(control, encoded["lan_table2/neither"])
    assert (encoded["lan_table2/mifs"] > control).all()


def test_a_model_of_release_0_3_keeps_its_scores(tmp_path):
    """Commit 929b0b4 wrote this model of LOP and LOF, with MIFS under a cap, and these scores."""
    model = Model(Path(__file__).with_name("mifs-lop-0.3.0.npz"))
    video = film(tmp_path / "new.y4m", 9, frames=24, velocity=(1, 0))
    assert model.scores(video) == pytest.approx([0.6688, -0.6689], abs=2e-3)


def test_frame_steps_that_share_a_sampler_describe_less_and_give_the_same_features(tmp_path):
    video = film(tmp_path / "a.y4m", 0, frames=52, size=(96, 64), side=24, velocity=(1, 0))

    def read(sampler):
        def write(shards, step):
            [shard] = shards
            clip, tracker = Clip(video, step=step), DenseTrajectories()
            add_described(shard, "a", clip, tracker, ["hog"], {"corner": Corner()}, 20, sampler)

        with temporary_shards([1, 2, 3], write) as [levels]:
            channel = Channel(["hog", "corner"], xyt=True, cap=20)
            described = sum(sum(level.videos["a"]["chunks"]) for level in levels)
            return np.vstack([*channel.rows(levels, "a")]), channel.counts(levels, "a"), described

    (rows, counts, described), (expected, expected_counts, alone) = read(Sampler(20)), read(None)
    np.testing.assert_array_equal(rows, expected)
    assert counts == expected_counts
    assert 20 < described < alone
