"""Reading when each action happens from a table."""

import re
from dataclasses import replace

import pytest
from helpers import film, list_own, write_csv

from actionwords.datasets.check import examine
from actionwords.datasets.folds import recordings_protocol
from actionwords.datasets.own.events import WHOLE
from actionwords.errors import InputError
from actionwords.study.dataset import read_dataset

HEADER = ["path", "label", "start", "end"]


def source(path, format="csv", **settings):
    return read_dataset("d", {"format": format, "path": str(path), **settings}).source


def bouts(*arguments, **settings):
    return {v.id: [tuple(b[:3]) for b in v.bouts] for v in list_own(source(*arguments, **settings))}


def test_times_in_either_form_overlaps_and_background(tmp_path):
    rows = [
        ["a.mp4", "groom", "1.5", "0:00:04"],
        ["a.mp4", "rear", "2,5", "1:02.5"],
        ["b.mp4", "", "", ""],
    ]
    file = write_csv(tmp_path / "e.csv", [["file", "behavior", "Start (s)", "Stop time"], *rows])
    assert bouts(file) == {
        "a.mp4": [("groom", 1.5, 4), ("rear", 2.5, 62.5)],
        "b.mp4": [("", 0, WHOLE)],
    }
    with pytest.raises(InputError, match="line 2: give 'start_frame' in seconds"):
        bouts(
            write_csv(
                file, [["path", "label", "start_frame", "end_frame"], ["a.mp4", "groom", 3, 9]]
            )
        )
    assert not source(write_csv(file, [HEADER, ["a.mp4", "groom", "", ""]])).recordings


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["groom", "3", "2"], "before it starts"),
        (["groom", "3", "3"], "point event.*point_events"),
        (["groom", "3", ""], "has no end"),
        (["groom", "", ""], "has no start"),
        *(
            (["groom", text, "9999"], "should be a time")
            for text in ("-1", "1,234", "1:75", "nan", "3s")
        ),
    ],
)
def test_a_faulty_row_is_named(tmp_path, row, message):
    file = write_csv(tmp_path / "e.csv", [HEADER, ["a.mp4", "rear", 0, 1], ["a.mp4", *row]])
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        bouts(file)


def test_a_bout_may_outlast_its_recording_only_a_little(tmp_path):
    film(tmp_path / "a.avi", frames=50)
    given = source(
        write_csv(tmp_path / "e.csv", [HEADER, ["a.avi", "x", 1, 2.2], ["a.avi", "y", 1, 9]])
    )
    examined = examine(list_own(given), given, {})
    assert examined.videos[0].bouts[0] == ["x", 1, 2]
    assert re.search(
        r"\(1\).*\n.*line 3: it ends at 9 s, and a.avi at 2.0 s", str(examined.faults[0])
    )


def test_a_recording_and_its_group_lie_in_one_fold(tmp_path):
    rows = [[f"{i % 12}.mp4", "ab"[i % 2], i, i + 1, f"g{i % 6}"] for i in range(48)]
    videos = list_own(source(write_csv(tmp_path / "e.csv", [[*HEADER, "group"], *rows])))
    manifest = recordings_protocol([replace(v, salt=v.id) for v in videos], 0)
    assert (len(manifest.videos), len(manifest.folds)) == (12, 5)
    for fold in manifest.folds:
        assert set(manifest.units[fold.train]).isdisjoint(manifest.units[fold.test])
