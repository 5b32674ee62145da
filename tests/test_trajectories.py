import tracemalloc

import numpy as np
import pytest
from helpers import actionwords, film, moving_square

from actionwords.errors import InputError
from actionwords.features.extractor import concatenate, count
from actionwords.features.idt.histograms import ALL_BINS, BINS, patch_histograms
from actionwords.features.idt.trajectories import DenseTrajectories, ImprovedTrajectories
from actionwords.features.registry import EXTRACTORS
from actionwords.video.clip import Clip


def test_shape_is_the_direction_of_motion(tmp_path):
    rows = DenseTrajectories().extract(Clip(film(tmp_path / "a.avi", velocity=(1, -1))))
    step = np.median(rows["shape"].reshape(-1, 2), axis=0)
    np.testing.assert_allclose(step, np.array([1, -1]) / np.sqrt(2) / 15, atol=0.003)


def test_only_improved_trajectories_ignore_a_panning_camera(tmp_path):
    video = film(tmp_path / "a.avi", velocity=(0, 0), pan=(1, 0), size=(160, 120), side=2)
    assert count(DenseTrajectories().extract(Clip(video))) > 800
    assert count(ImprovedTrajectories().extract(Clip(video))) < 40


@pytest.mark.parametrize(
    "settings", [{"velocity": (0, 0)}, {"frames": 15}, {"frames": 1}, {"size": (30, 24)}], ids=str
)
def test_static_short_and_tiny_videos_give_no_rows(tmp_path, settings):
    rows = ImprovedTrajectories().extract(Clip(film(tmp_path / "a.avi", **settings)))
    assert rows["x"].shape == (0,)
    assert rows["hof"].shape == (0, 108)


def test_sixteen_frames_are_enough(tmp_path):
    assert set(
        ImprovedTrajectories().extract(Clip(film(tmp_path / "a.avi", frames=16)))["frame"]
    ) == {15}


@pytest.mark.parametrize("options", [{}, {"length": 7, "time_cells": 2, "patch": 16, "cells": 3}])
def test_late_description_equals_describing_each_trajectory_alone(rng, options):
    dt = DenseTrajectories(**options)
    steps, span = list(dt.track(moving_square(rng, 24), None)), dt.length // dt.time_cells
    expected = []
    for step in steps:
        for level, corners in zip(step.level, step.patch_corners(dt.patch), strict=True):
            frames = np.zeros((dt.length, dt.cells, dt.cells, ALL_BINS), np.float32)
            for age, seen in enumerate(steps[step.frame - dt.length : step.frame]):
                patch = corners[age : age + 1].copy()
                patch_histograms(
                    seen.grey[level], seen.flow[level], patch, dt.patch, np.array([age]), frames
                )
            expected.append(
                [frames[i * span : (i + 1) * span].mean(axis=0) for i in range(dt.time_cells)]
            )
    rows = concatenate(dt.describe(steps))
    assert len(expected) > 20
    for name, bins in BINS.items():
        assert rows[name].shape[1] == dt.descriptors[name]
        np.testing.assert_allclose(
            rows[name], np.array(expected)[..., bins].reshape(len(expected), -1), atol=1e-6
        )


def test_memory_does_not_grow_with_length(tmp_path):
    def peak(frames):
        clip = Clip(film(tmp_path / f"{frames}.avi", frames=frames))
        tracemalloc.start()
        total = sum(map(count, ImprovedTrajectories().stream(clip)))
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return total, used

    peak(20)  # compiles
    (few, short), (many, long) = peak(100), peak(600)
    assert many > 4 * few
    assert long < 1.1 * short


def test_boxes_reach_the_camera_estimate(tmp_path):
    video = film(tmp_path / "a.avi", size=(160, 120), side=112)
    boxes = tmp_path / "a.bb"
    boxes.write_text(
        "frame boxes\n" + "".join(f"{t} {10 + t} 0 {130 + t} 119 0.9\n" for t in range(20))
    )
    unboxed = count(ImprovedTrajectories().extract(Clip(video)))  # the square passes for the camera
    assert count(ImprovedTrajectories().extract(Clip(video, boxes=boxes))) > 3 * unboxed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0\n" * 19, "19 frames"),
        ("0\n" * 21, "21 frames, but the video has 20"),
        ("0 1 2 3\n", "line 1"),
    ],
)
def test_boxes_that_do_not_fit_are_refused(tmp_path, text, message):
    (tmp_path / "a.bb").write_text(text)
    with pytest.raises(InputError, match=message):
        ImprovedTrajectories().extract(Clip(film(tmp_path / "a.avi"), boxes=tmp_path / "a.bb"))


def test_command_names_a_file_that_is_no_video(tmp_path):
    (tmp_path / "notes.avi").write_text("not a video")
    result = actionwords("extract", "notes.avi", "-o", "out.npz", cwd=tmp_path, check=False)
    assert result.returncode == 1
    assert result.text == "Error: notes.avi cannot be decoded as a video. Replace or remove it.\n"
    assert not (tmp_path / "out.npz").exists()


@pytest.mark.parametrize("name", ["idt", "dt", "stip"])
def test_features_are_the_same_on_any_number_of_threads(tmp_path, name):
    video = film(tmp_path / "a.avi", frames=140, velocity=(2, 1), pan=(1, 0), size=(128, 96))
    boxes = tmp_path / "a.bb"
    boxes.write_text("".join(f"{t} {t % 50} 10 {t % 50 + 60} 80 1\n" for t in range(140)))
    one, three = (EXTRACTORS[name]().extract(Clip(video, boxes=boxes, threads=n)) for n in (1, 3))
    assert len(one["frame"]) > 10
    for column in one:
        np.testing.assert_array_equal(three[column], one[column])


def test_smaller_and_fewer_frames_give_places_in_the_videos_own(tmp_path):
    video = film(
        tmp_path / "a.avi", frames=40, velocity=(2, 0), pan=(1, 0), size=(256, 192), side=60
    )
    cheap = EXTRACTORS["idt"](side=96, patch=16, every=2, length=6, warp=False)
    full, rows = (each.extract(video) for each in (EXTRACTORS["idt"](length=12), cheap))
    assert set(rows["frame"]) <= set(range(12, 40, 2))
    assert (rows["scale"].min(), cheap.lag) == (2, 6)
    for name in ("x", "y"):
        assert np.median(rows[name]) == pytest.approx(np.median(full[name]), abs=10)
