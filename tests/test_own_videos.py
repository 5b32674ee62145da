"""Manifests and videos as people have them."""

import os
import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import film, write_csv

from actionwords.datasets import check
from actionwords.datasets.manifest import Manifest
from actionwords.datasets.own import list_own
from actionwords.datasets.source import Source
from actionwords.errors import InputError
from actionwords.features import probe as limits
from actionwords.features.extractor import count
from actionwords.features.idt.trajectories import ImprovedTrajectories
from actionwords.features.probe import probe
from actionwords.features.video import Clip, Preparation
from actionwords.stages import download

CLEAN = "path,label,group\nday 1/a.avi,NA,01\nday 1/b.avi,01,1\nç.avi,1,01\n"
OWN = Preparation(short_side=240, max_fps=30)
needs_ffmpeg = pytest.mark.skipif(
    not shutil.which("ffmpeg"), reason="needs ffmpeg to make the videos"
)


def listed(folder, text, encoding="utf-8", **settings):
    (folder / "videos.csv").write_bytes(text.encode(encoding))
    videos = list_own(Source("csv", str(folder / "videos.csv"), **settings))
    return [(os.path.relpath(video.path, folder), video.labels, video.group) for video in videos]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("path,label,group", '"Path","LABEL", "Group"'),
        "My videos,,\n\n" + CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("\n", ",notes\n"),
        CLEAN + "./day 1/a.avi,NA,01",
    ],
)
def test_a_manifest_as_people_save_it_equals_a_clean_one(tmp_path, text):
    assert listed(tmp_path, text) == [
        ("day 1/a.avi", ["NA"], "01"),
        ("day 1/b.avi", ["01"], "1"),
        ("ç.avi", ["1"], "01"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,class\na.avi,x\n", "needs a header row"),
        ("path,label\n", "lists no videos"),
        ("path,label,Label\na.avi,x,y\n", "two columns named 'label'"),
        ("path,label\na.avi,\n", "line 2: the label is empty"),
        ("path,label\na,b.avi,x\n", "line 2: more cells"),
        ("path,label,split\n\na.avi,x,val\n", "line 3: the split is 'val'"),
        (
            "path,label\na.avi,x\na.avi,y\n",
            "line 3: a.avi is labelled both 'x' and 'y'.*multi_label",
        ),
        ("path,label,group\na.avi,x,1\na.avi,x,2\n", "another group"),
    ],
)
def test_a_faulty_manifest_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        listed(tmp_path, text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named(tmp_path, encoding):
    with pytest.raises(InputError, match="Save it as 'CSV UTF-8'"):
        listed(tmp_path, CLEAN, encoding)


def test_labels_that_look_the_same_are_the_same(tmp_path):
    found = listed(tmp_path, "path,label\na.avi,caf\xe9 run\nb.avi,cafe\u0301\xa0 run\n")
    assert [labels for _, labels, _ in found] == [["caf\xe9 run"]] * 2


def test_several_rows_give_several_labels(tmp_path):
    assert listed(tmp_path, "path,label\na.avi,y\nb.avi,\na.avi,x\n", multi_label=True) == [
        ("a.avi", ["x", "y"], None),
        ("b.avi", [], None),
    ]


def test_folders_pass_over_what_is_hidden_or_no_video(tmp_path):
    for name in (
        "walk/mouse1_a.MOV",
        "walk/day2/mouse12_b.mp4",
        "walk/._a.MOV",
        "walk/Thumbs.db",
        ".old/a.avi",
        "notes.txt",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    videos = list_own(Source("folders", str(tmp_path), group_pattern=r"^(mouse\d+)"))
    assert [(video.labels, video.group) for video in videos] == [
        (["walk"], "mouse12"),
        (["walk"], "mouse1"),
    ]
    with pytest.raises(InputError, match="finds no group in walk/"):
        list_own(Source("folders", str(tmp_path), group_pattern="^rat"))


@pytest.mark.parametrize(
    "name",
    ["-a $b 'c' \"d\";#%03d.AVI", "http:é 動画.avi", "line\nbreak.avi", os.fsdecode(b"\xff.avi")],
)
def test_any_name_opens(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    film(tmp_path / "a.avi").rename(name)
    assert len(list(Clip(name))) == 20


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)
    return arguments[-1]


@needs_ffmpeg
def test_a_phones_rotation_is_applied(tmp_path):
    plain = ffmpeg("-i", film(tmp_path / "a.avi"), "-c:v", "mpeg4", tmp_path / "a.mp4")
    upright = b"".join(n.to_bytes(4, signed=True) for n in (65536, 0, 0, 0, 65536))
    quarter_turn = b"".join(n.to_bytes(4, signed=True) for n in (0, 65536, 0, -65536, 0))
    before, _, after = plain.read_bytes().rpartition(upright)  # the track's matrix
    (tmp_path / "phone.MOV").write_bytes(before + quarter_turn + after)
    np.testing.assert_equal(
        list(Clip(tmp_path / "phone.MOV")), np.rot90(list(Clip(plain)), -1, (1, 2))
    )


@needs_ffmpeg
def test_a_grey_portrait_video_of_odd_size_is_shrunk(tmp_path):
    video = ffmpeg(
        "-i",
        film(tmp_path / "a.avi"),
        "-vf",
        "scale=251:443",
        "-pix_fmt",
        "gray",
        "-c:v",
        "ffv1",
        tmp_path / "a.mkv",
    )
    assert count(ImprovedTrajectories().extract(clip := Clip(video, OWN))) > 100
    assert clip.extent == (240, 424, 20)


def kept_frames(video, preparation=OWN):
    clip = Clip(video, preparation)
    return [clip.index for _ in clip]


@pytest.mark.parametrize(
    ("fps", "expected"),
    [(25, range(24)), (29.97, range(24)), (60, range(0, 24, 2)), (120, [0, 3, 7, 11, 15, 19, 23])],
)
def test_only_fast_videos_lose_frames(tmp_path, fps, expected):
    assert kept_frames(film(tmp_path / "a.avi", frames=24, fps=fps)) == list(expected)


@needs_ffmpeg
@pytest.mark.parametrize("container", ["mp4", "mkv"])
def test_a_variable_rate_is_resampled_by_timestamp(tmp_path, container):
    """One second at 60 frames/s, then one at 20."""
    chosen = ("-vf", r"select=lt(n\,60)+not(mod(n\,3))", "-vsync", "vfr", "-c:v", "mpeg4")
    video = ffmpeg(
        "-i", film(tmp_path / "a.avi", frames=120, fps=60), *chosen, tmp_path / f"a.{container}"
    )
    assert kept_frames(video) == [*range(0, 60, 2), *range(60, 80)]
    assert not probe(video, OWN).missing


def test_crop(tmp_path):
    video = film(tmp_path / "a.avi")
    assert (
        np.array(list(Clip(video, Preparation([4, 2, 40, 33]))))
        == np.array(list(Clip(video)))[:, 2:35, 4:44]
    ).all()
    with pytest.raises(InputError, match=r"does not fit.*64x48"):
        probe(video, Preparation([30, 0, 40, 33]))


def cut(video, share):
    video.write_bytes(video.read_bytes()[: int(share * video.stat().st_size)])
    return video


def test_a_cut_off_video_is_told_from_a_header_that_is_a_little_off(tmp_path):
    assert "of 100 frames" in probe(cut(film(tmp_path / "a.avi", frames=100), 0.6), OWN).missing
    assert not probe(cut(film(tmp_path / "b.avi", frames=100), 0.97), OWN).missing


def test_the_benchmarks_own_clips_pass_for_whole(shared):
    clips = [*(shared / "data/samples").rglob("*.avi"), *(shared / "reference").glob("*.avi")]
    assert [probe(clip, Preparation()).missing for clip in clips] == [""] * 10


@pytest.mark.parametrize(
    ("limit", "message"),
    [("MOST_PIXELS", "8K"), ("MOST_PREPARED_PIXELS", "short side"), ("MOST_HOURS", "hours")],
)
def test_limits(tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 0)
    with pytest.raises(InputError, match=message):
        probe(film(tmp_path / "a.avi"), OWN)


def run_check(folder, rows, **settings):
    write_csv(folder / "videos.csv", [["path", "label", "group", "split"], *rows])
    source = {"format": "csv", "path": str(folder / "videos.csv"), **settings}
    disk = {"density": 0.002, "cap": None, "stored": str(folder / "results")}
    download.run(
        folder / "manifest.json", source, 0, str(folder), str(folder / "memory.json"), disk
    )
    return Manifest.load(folder / "manifest.json")


def test_one_check_reports_every_fault(tmp_path, monkeypatch):
    for seed, name in enumerate("abcd"):
        film(tmp_path / f"{name}.avi", seed, frames=40)
    shutil.copy(tmp_path / "a.avi", tmp_path / "copy.avi")
    cut(tmp_path / "d.avi", 0.5)
    (tmp_path / "empty.avi").touch()
    (tmp_path / "page.avi").write_text("<html>")
    monkeypatch.setattr(check.shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    rows = [
        [f"{name}.avi", "xy"[i % 2], f"g{i}", "train"]
        for i, name in enumerate(["a", "b", "d", "empty", "page", "gone"])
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
        "GB are free",
        "  g1",
        "a.avi = copy.avi",
        "  rare",
    ):
        assert words in str(raised.value)
    assert not (tmp_path / "manifest.json").exists()


def test_a_subset_says_so(tmp_path):
    rows = [
        [film(tmp_path / f"{i}.avi", i).name, "xy"[i % 2], i, "train" if i < 2 else "test"]
        for i in range(3)
    ]
    manifest = run_check(tmp_path, [*rows, ["gone.avi", "x", 9, "test"]], subset=True)
    assert manifest.caveats == ["subset of 3 out of 4 videos"]
