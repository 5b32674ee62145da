"""Reading when each action happens: lists, BORIS and ELAN."""

import shutil

import pytest
from helpers import write_csv

from actionwords.datasets.formats import boris
from actionwords.datasets.formats.elan import as_elan
from actionwords.datasets.own import list_own
from actionwords.errors import InputError
from actionwords.study.dataset import read_dataset

HEADER = ["path", "label", "start", "end"]
LENGTHS = {"video_test_25fps_180s.mp4": 179.96, "video_test_25fps_360s.mp4": 359.96}


def source(path, format="csv", **settings):
    return read_dataset("d", {"format": format, "path": str(path), **settings}).source


def bouts(*arguments, **settings):
    return {v.id: [tuple(b[:3]) for b in v.bouts] for v in list_own(source(*arguments, **settings))}


@pytest.fixture
def exports(shared, tmp_path, monkeypatch):
    """With empty files for their videos, in a folder of another name."""
    shutil.copytree(
        shared / "data/exports", tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    tmp_path.chmod(0o700)
    (tmp_path / "mine").mkdir()
    for name in (*LENGTHS, "video_01.mp4", "video_02.mp4"):
        (tmp_path / "mine" / name).touch()
    monkeypatch.setattr(boris, "declared_seconds", lambda path: LENGTHS[path.split("/")[-1]])
    return tmp_path


def test_boris_own_aggregated_export(exports):
    file = exports / "boris_aggregated.tsv"
    with pytest.raises(InputError, match="line 5: 'p' is a point event"):
        bouts(file, "boris")
    first, second = bouts(file, "boris", point_events=0).values()
    assert first == [("s", 1.8, 8.125), ("s", 10.25, 23.35), ("s", 26.775, 31.475)]
    assert (len(second), second[0]) == (7, ("s", 47.805, 73.53))
    assert pytest.approx(bouts(file, "boris", point_events=1)[f"mine/{min(LENGTHS)}"][3]) == (
        "p",
        32.325,
        33.325,
    )

    # Without the first file's events, nothing says where the second begins.
    lines = file.read_text().splitlines(keepends=True)
    file.write_text("".join(line for line in lines if "180s" not in line))
    with pytest.raises(InputError, match=r"line 2: the observation lasts 539.920 s.* 360.0 s"):
        bouts(file, "boris", point_events=0)


def test_boris_own_tabular_export(exports):
    [found] = bouts(exports / "boris_tabular.csv", "boris").values()
    assert found == [("s", 3.3, 7.75), ("s", 9.9, 16.2), ("s", 18.35, 24.475), ("s", 38.425, 46.1)]


def test_boris_with_paths_of_another_computer_and_a_bout_across_files(tmp_path):
    for name in ("day1/a.mp4", "day2/a.mp4", "b.mp4"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    header = [
        "Observation id",
        "Source",
        "Time offset (s)",
        "Media duration (s)",
        "Behavior",
        "Start (s)",
        "Stop (s)",
    ]
    files = r"player #1:C:\Users\x\day2\a.mp4;C:\Users\x\b.mp4|player #2:other.mp4"
    file = write_csv(
        tmp_path / "e.csv", [header, ["one", files, "0.0", "10.000;20.000|5", "dig", 8, 13]]
    )
    assert bouts(file, "boris") == {"b.mp4": [("dig", 0, 3)], "day2/a.mp4": [("dig", 8, 10)]}
    for old, new, message in (
        ("0.0,", "2.5,", "time offset of 2.5"),
        ("day2", "day3", "could be any of 2"),
        ("b.mp4", "c.mp4", "c.mp4 is not under"),
    ):
        (other := tmp_path / "f.csv").write_text(file.read_text().replace(old, new))
        with pytest.raises(InputError, match=f"line 2: .*{message}"):
            bouts(other, "boris")


def test_a_file_of_elan(exports):
    words = [("I", 0.49, 1.59), ("like", 2.01, 3.67), ("cats", 4.37, 5.98)]
    assert bouts(exports / "elan.eaf", "elan") == {
        "mine/video_01.mp4": words,
        "mine/video_02.mp4": words,
    }
    assert bouts(exports, "elan", tiers=["pos"])["mine/video_01.mp4"][1] == ("verb", 2.01, 3.67)
    assert len({video.group for video in list_own(source(exports, "elan"))}) == 1


def test_what_we_export_for_elan_is_read_back(tmp_path):
    (video := tmp_path / "a #1 50%.mp4").touch()
    found = [("<b> & c", 0.5, 1.25), ("走", 1, 3)]
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.eaf").write_bytes(
        as_elan(video, tmp_path / "out", ["<b> & c", "none", "走"], found)
    )
    assert bouts(tmp_path / "out", "elan") == {video.name: found}
