from dataclasses import dataclass

import numpy as np
import pytest
from helpers import film

from actionwords.features.channel import Channel
from actionwords.features.extractor import concatenate
from actionwords.features.idt.trajectories import DenseTrajectories, ImprovedTrajectories
from actionwords.features.idt.volumes import STREAMS, with_volumes
from actionwords.features.shard import Shard, add_video, write_shard
from actionwords.learning import described
from actionwords.learning.descriptor import Descriptor
from actionwords.video.clip import Clip


def everything(extractor, video):
    return concatenate(with_volumes(extractor, Clip(video), STREAMS, lambda step: step.level >= 0))


@pytest.mark.parametrize(
    ("extractor", "motion"), [(DenseTrajectories(), (2, 1)), (ImprovedTrajectories(), (3, 1))]
)
def test_a_volume_follows_a_known_motion(tmp_path, extractor, motion):
    """The square moves by (2, 1) and the background by (-1, 0), which stabilising takes off."""
    video = film(
        tmp_path / "a.avi", frames=16, velocity=(2, 1), pan=(-1, 0), size=(200, 160), side=64
    )
    rows = everything(extractor, video)
    on_the_square = (np.hypot(rows["x"] - 99, rows["y"] - 80) < 10) & (rows["scale"] == 1)
    grey, flow = rows["grey"][on_the_square], rows["flow"][on_the_square]
    assert len(grey) > 8
    assert grey.shape[1:] == (1, 15, 32, 32)
    assert (grey == grey[:, :, :1]).all()
    first = next(iter(Clip(video)))[..., 0]
    x, y = (
        round(rows[axis][on_the_square][0] - 7.5 * speed) for axis, speed in (("x", 2), ("y", 1))
    )
    assert (grey[0, 0, 0] == first[y - 16 : y + 16, x - 16 : x + 16]).all()
    np.testing.assert_allclose(np.median(flow, axis=(0, 2, 3, 4)), motion, atol=0.1)


@dataclass
class Corner(Descriptor):
    name = "corner"

    def transform(self, volumes):
        return volumes[:, 0, :, 0, 0]


@pytest.mark.parametrize("held", [10, 1024])
@pytest.mark.parametrize("cap", [None, 25])
def test_a_pass_keeps_the_trajectories_that_extraction_keeps(tmp_path, monkeypatch, cap, held):
    monkeypatch.setattr(described, "HELD", (held, held))
    video, dt = film(tmp_path / "a.avi", frames=50), DenseTrajectories()
    with write_shard(tmp_path / "a.npz") as shard:
        add_video(shard, "plain", clip := Clip(video), dt, dt.stream(clip), cap)
        described.add_described(shard, "pass", Clip(video), dt, ["hog"], {"corner": Corner()}, cap)
    shard, rows = Shard(tmp_path / "a.npz"), everything(dt, video)
    assert shard.videos["plain"] == shard.videos["pass"]
    assert shard.videos["pass"]["found"] == len(rows["x"]) > 75
    np.testing.assert_equal(
        *(list(Channel(["hog"], xyt=True).read([shard], key)) for key in ("plain", "pass"))
    )
    [stored] = shard.chunks("pass", ["x", "corner"])
    expected = rows["grey"][np.isin(rows["x"], stored["x"]), 0, :, 0, 0] / 255
    np.testing.assert_allclose(stored["corner"], expected, atol=1e-3)
