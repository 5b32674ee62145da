"""The check before extraction: faults, and videos that differ in size or rate."""

import shutil
from dataclasses import replace

import pytest
from helpers import film, run_check
from recordings import ffmpeg, needs_ffmpeg
from test_timestamps import joined

from actionwords.datasets import check
from actionwords.datasets.manifest import Video
from actionwords.datasets.source import Source
from actionwords.errors import InputError
from actionwords.video.clip import Clip
from actionwords.video.conditions import Conditions, comparable
from actionwords.video.preparation import Preparation
from actionwords.video.probe import Probe

OWN = Preparation(short_side=240, max_fps=30)


def cut(video, share):
    video.write_bytes(video.read_bytes()[: int(share * video.stat().st_size)])
    return video


def rows_for(*videos):
    """The last is tested."""
    roles = ["train"] * (len(videos) - 1) + ["test"]
    return [[video.name, "xy"[i % 2], i, roles[i]] for i, video in enumerate(videos)]


def test_one_check_reports_every_fault(tmp_path):
    for seed, name in enumerate("abcd"):
        film(tmp_path / f"{name}.avi", seed, frames=40)
    shutil.copy(tmp_path / "a.avi", tmp_path / "copy.avi")
    shutil.copy(tmp_path / "b.avi", tmp_path / "relabelled.avi")
    cut(tmp_path / "d.avi", 0.5)
    (tmp_path / "empty.avi").touch()
    (tmp_path / "page.avi").write_text("<html>")
    rows = [
        [f"{name}.avi", "xy"[i % 2], f"g{i}", "train"]
        for i, name in enumerate(["a", "b", "d", "empty", "page", "gone", "relabelled"])
    ]
    with pytest.raises(InputError) as raised:
        run_check(
            tmp_path, [*rows, ["copy.avi", "x", "g9", "test"], ["c.avi", "rare", "g1", "test"]]
        )
    for words in (
        "gone.avi",
        "empty.avi cannot",
        "page.avi cannot",
        "d.avi ends after",
        "  g1",
        "a.avi = copy.avi",
        "b.avi (y) = relabelled.avi (x)",
        "  rare",
    ):
        assert words in str(raised.value)
    assert not (tmp_path / "manifest.json").exists()


def test_a_subset_and_cut_off_videos_go_on_if_allowed_and_say_so(tmp_path):
    videos = [film(tmp_path / f"{i}.avi", i, frames=40) for i in range(3)]
    cut(videos[0], 0.6)
    rows = [*rows_for(*videos), ["gone.avi", "x", 9, "test"]]
    manifest = run_check(tmp_path, rows, subset=True, allow_cut_off=True)
    assert manifest.caveats == ["subset of 3 out of 4 videos"]
    assert manifest.notes == ["1 cut off or damaged, and read as far as possible"]


@needs_ffmpeg
def test_a_remuxed_copy_is_the_same_video(tmp_path):
    raw, b = (film(tmp_path / f"{name}.avi", i) for i, name in enumerate(["raw", "1"]))
    a = ffmpeg("-i", raw, "-c:v ffv1", tmp_path / "0.avi")  # Matroska cannot hold raw RGB
    copy = ffmpeg("-i", a, "-c copy", tmp_path / "remuxed.mkv")
    with pytest.raises(InputError, match=r"(?s)both train and test.*0\.avi = remuxed\.mkv"):
        run_check(tmp_path, rows_for(a, b, copy))


def test_a_file_of_kth_may_end_within_its_last_range(tmp_path):
    path = str(cut(film(tmp_path / "a.avi", frames=37), 0.83))
    ranges = [
        Video(name, path, ["x"], first=first, last=36) for name, first in (("a", 24), ("b", 33))
    ]
    assert check.examine(ranges[:1], Source("kth"), {}).faults == []
    [fault] = check.examine(ranges, Source("kth"), {}).faults
    assert "before b begins" in str(fault)


def test_a_study_comes_to_one_size_and_rate(tmp_path):
    videos = [
        film(tmp_path / "large.avi", 0, frames=40, fps=30, size=(128, 96)),
        film(tmp_path / "slow.avi", 1, frames=20, fps=15),
        film(tmp_path / "fast.avi", 2, frames=78, fps=60),
    ]
    manifest = run_check(tmp_path, rows_for(*videos), short_side=240, max_fps=30)
    for video in manifest.videos:
        assert len(list(clip := Clip(video.path, Preparation(**video.preparation)))) == 20
        assert clip.extent == (64, 48, 20) == (*video.size, video.frames)
    assert "15 frames/s" in manifest.notes[1]


def test_a_damaged_record_of_earlier_checks_is_made_again(tmp_path):
    rows = rows_for(*(film(tmp_path / f"{i}.avi", i) for i in range(3)))
    expected = run_check(tmp_path, rows)
    [record] = tmp_path.rglob("probes*.json")
    for text in ("", record.read_text().replace('"frames": 20', '"frames": 28')):
        record.write_text(text)
        assert run_check(tmp_path, rows) == expected


def seen(size=(320, 240), rate=30, repeats=1):
    return Probe(size, rate, 40, 40, repeats, "", True)


def named(*probes):
    return {f"v{i}": each for i, each in enumerate(probes)}


@pytest.mark.parametrize(
    ("probes", "changes"),
    [
        ([seen(), seen((1920, 1080), 24), seen((528, 224), 60)], {}),
        ([seen((200 + i, 130 + 9 * i)) for i in range(20)], {}),  # crops
        ([seen()] * 16 + [seen(repeats=2)] * 3 + [seen(repeats=3)], {}),  # the web's footage
        ([seen()] * 5 + [seen((160, 120))] * 5, {"short_side": 120, "min_side": 120}),
        ([seen()] * 20 + [seen((160, 120))], {"min_side": 240}),
        ([seen()] * 5 + [seen(rate=15), seen(rate=None)], {"max_fps": 15}),
        ([seen()] * 6 + [seen(repeats=3)] * 3, {"max_fps": 10}),
    ],
)
def test_what_makes_videos_comparable(probes, changes):
    assert vars(comparable(OWN, named(*probes))) == vars(OWN) | changes
    assert comparable(Preparation(), named(*probes)) == Preparation()


def test_one_far_slower_video_does_not_drag_a_study_down():
    with pytest.raises(InputError, match=r"(?s)`max_fps: 2`.*v3: 2 frames/s"):
        comparable(OWN, named(seen(), seen(), seen(), seen(rate=2)))


def test_a_new_video_is_brought_to_the_training_conditions_or_refused():
    def adapted(trained, video, preparation=OWN):
        conditions = Conditions.of(preparation, [trained])
        conditions.check_rate("new.mp4", video)
        return conditions.adapt(preparation, "new.mp4", video)

    assert adapted(seen(), seen((160, 120))).size((160, 120)) == (320, 240)
    assert adapted(seen((160, 120)), seen()).size((320, 240)) == (160, 120)
    assert adapted(seen(rate=15), seen()).max_fps == 15
    assert adapted(seen(), seen(rate=25)).max_fps == 30
    cropping = Preparation([10, 20, 100, 80])
    assert adapted(seen(), seen((640, 480)), cropping).crop == [20, 40, 200, 160]
    for video, message in (
        (seen(rate=15), r"new\.mp4 has 15 frames/s.*trained at 30.*`max_fps: 15`"),
        (seen(repeats=3), r"10 frames/s \(padded to 30.*trained at 30.*`max_fps: 10`"),
        (seen((64, 48)), "48 pixels.*trained at 240"),
    ):
        with pytest.raises(InputError, match=message):
            adapted(seen(), video)
    with pytest.raises(InputError, match="crop is for 320x240"):
        adapted(seen(), seen((640, 360)), cropping)


@needs_ffmpeg
def test_features_of_a_video_are_not_reused_once_its_timestamps_are_mended(tmp_path):
    path = str(joined(tmp_path, "ts", "-c:v mpeg2video", [0, 100]))
    [video] = check.examine([Video("a", path, ["x"])], Source("csv"), {}).videos
    assert video.key != replace(video, salt="").key
