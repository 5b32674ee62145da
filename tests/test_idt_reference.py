"""Agreement with the outputs of Wang and Schmid's programs."""

from itertools import islice

import numpy as np
import pytest
from helpers import actionwords, relative_error
from scipy.spatial import KDTree

from actionwords.features.extractor import concatenate
from actionwords.features.idt.trajectories import ImprovedTrajectories
from actionwords.video.clip import Clip

DESCRIPTORS = ("shape", "hog", "hof", "mbhx", "mbhy")
BOXING, BOWLING = "person01_boxing_d1_uncomp", "v_Bowling_g01_c01"


def assert_agreement(ours, theirs, share, descriptors):
    """Trajectories match if they end on one frame, at one scale, within 0.5 px."""
    a, b = (np.c_[10 * z["frame"], 100 * z["scale"], z["x"], z["y"]] for z in (ours, theirs))
    distance, partner = KDTree(a).query(b)
    found = distance < 0.5
    assert found.mean() >= share
    assert (KDTree(b).query(a)[0] < 0.5).mean() >= share
    for name in descriptors:
        assert np.median(relative_error(ours[name][partner[found]], theirs[name][found])) < 0.02


def extract(video, features, folder):
    actionwords("extract", video, "--features", features, "-o", folder / "out.npz")
    return dict(np.load(folder / "out.npz"))


def test_plain_trajectories(shared, tmp_path):
    ours = extract(shared / f"reference/{BOXING}.avi", "dt", tmp_path)
    assert set(ours) == {"frame", "x", "y", "scale", *DESCRIPTORS}
    assert all(column.dtype == np.float32 for column in ours.values())
    assert_agreement(ours, np.load(shared / f"reference/{BOXING}.dt.npz"), 0.98, DESCRIPTORS)


def test_moving_camera_given_their_homographies(shared):
    theirs, idt = np.load(shared / f"reference/{BOWLING}.idt.npz"), ImprovedTrajectories()
    frames = islice(Clip(shared / f"reference/{BOWLING}.avi"), 60)
    steps = idt.track(frames, lambda t, *_: theirs["homography"][t - 1])
    assert_agreement(concatenate(idt.describe(steps)), theirs, 0.98, DESCRIPTORS)


@pytest.mark.parametrize(("name", "frames"), [(BOXING, np.inf), (BOWLING, 60)])
def test_our_own_homographies(shared, tmp_path, name, frames):
    ours = extract(shared / f"reference/{name}.avi", "idt", tmp_path)
    ours = {key: column[ours["frame"] < frames] for key, column in ours.items()}
    assert_agreement(ours, np.load(shared / f"reference/{name}.idt.npz"), 0.93, ["hog"])
