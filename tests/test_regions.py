"""Events tables with regions of the picture, and tables that say which time was reviewed."""

import pytest
from annotated import spans
from helpers import film, write_csv

from actionwords.datasets.check import examine
from actionwords.datasets.folds import leaks, recordings_protocol
from actionwords.datasets.manifest import Manifest
from actionwords.datasets.own.data import OwnData
from actionwords.errors import InputError
from actionwords.study.dataset import read_dataset
from actionwords.video.region import Region

EVENTS = ["path", "label", "start", "end"]
REGIONS = [*EVENTS, "region", "left", "top", "width", "height"]
LEFT, RIGHT = Region("a", 0, 0, 24, 32), Region("b", 24, 0, 24, 32)


def own_data(folder, rows, **settings):
    file = write_csv(folder / "events.csv", rows)
    return OwnData(read_dataset("d", {"format": "csv", "path": str(file), **settings}).source)


def test_only_the_rows_of_a_reviewed_table_are_known(tmp_path):
    rows = [
        [*EVENTS, "reviewed"],
        ["a.mp4", "groom", 1, 2, "drawn"],
        ["a.mp4", "", 2, 5, "accepted"],
        ["a.mp4", "", "", "", ""],
        ["b.mp4", "", "", "", ""],
    ]
    data = own_data(tmp_path, rows)
    assert [(video.partial, spans(video)) for video in data.videos] == [
        (True, [("groom", 1, 2), ("", 2, 5)])
    ]
    assert [video.id for video in data.unreviewed] == ["b.mp4"]
    complete = own_data(tmp_path, rows, ignore_columns=["reviewed"])
    assert [video.partial for video in complete.videos] == [False, False]


def test_a_table_in_which_nothing_is_reviewed_yet_is_read_but_not_trained_on(tmp_path):
    data = own_data(tmp_path, [[*EVENTS, "reviewed"], ["a.mp4", "", "", "", ""]])
    assert (data.videos, len(data.unreviewed)) == ([], 1)
    with pytest.raises(InputError, match="no time in them has been reviewed"):
        data.check_groups()


def test_each_region_is_a_recording_with_its_own_subject_and_crop(tmp_path):
    film(tmp_path / "v.avi", frames=50)
    rows = [
        [*REGIONS, "mouse"],
        ["v.avi", "groom", 0, 1, *LEFT, "m1"],
        ["v.avi", "rear", 1, 2, "a", "", "", "", "", "m1"],
        ["v.avi", "groom", 0.5, 1, *RIGHT, "m2"],
    ]
    data = own_data(tmp_path, rows)
    assert data.check_groups() == []
    examined = examine(data.videos, data.source, {})
    left, right = examined.videos
    assert not examined.faults + leaks(examined.videos)
    assert [left.id, left.group, right.id, right.group] == ["v.avi [a]", "m1", "v.avi [b]", "m2"]
    assert (left.labels, right.labels) == (["groom", "rear"], ["groom"])
    assert (right.preparation["crop"], tuple(right.size)) == ([24, 0, 24, 32], (24, 32))
    assert left.content != right.content
    assert left.number == right.number
    recordings_protocol(examined.videos, 0).save(tmp_path / "manifest.json")
    assert [v.region for v in Manifest.load(tmp_path / "manifest.json").videos] == [LEFT, RIGHT]


@pytest.mark.parametrize(
    ("region", "message"),
    [
        (["a", 1, 0, 24, 32], r"line 3: the region 'a' is \[1, 0, 24, 32\].*line 2"),
        (["b", "", "", "", ""], "line 3: the region 'b' has no rectangle"),
        (["", 24, 0, 24, 32], "line 3: the rectangle has no name"),
        (["b", 24, 0, 0, 32], "line 3: the width of the region 'b' is '0'"),
        (["b", "1.000", 0, 24, 32], "line 3: the left of the region 'b' is '1.000'"),
        (["b", 4, 0, 24, 32], "mostly the same part of the picture"),
        (["", "", "", "", ""], "mostly the same part of the picture"),
    ],
)
def test_a_faulty_region_is_named(tmp_path, region, message):
    rows = [REGIONS, ["v.avi", "groom", 0, 1, *LEFT], ["v.avi", "groom", 0, 1, *region]]
    with pytest.raises(InputError, match=message):
        own_data(tmp_path, rows, independent=True).check_groups()


def test_a_region_outside_the_picture_is_refused(tmp_path):
    film(tmp_path / "v.avi", frames=50)
    data = own_data(tmp_path, [REGIONS, ["v.avi", "groom", 0, 1, "far", 900, 0, 24, 32]])
    assert "does not fit v.avi [far]" in str(examine(data.videos, data.source, {}).faults[0])


def test_a_column_called_region_without_a_rectangle_is_no_region(tmp_path):
    rows = [[*EVENTS, "region"], ["v.avi", "groom", 0, 1, "CA1"], ["v.avi", "groom", 2, 3, "CA3"]]
    assert [video.region for video in own_data(tmp_path, rows).videos] == [None]
