"""What a table's columns are taken to mean, and that none is misread or dropped in silence."""

import pytest
from annotated import blank_video

from actionwords.datasets.own.data import OwnData
from actionwords.errors import InputError
from actionwords.study.dataset import read_dataset


def read(folder, *lines, **settings):
    (file := folder / "table.csv").write_text("\n".join(lines))
    return OwnData(read_dataset("d", {"format": "csv", "path": str(file), **settings}).source)


def spans(data):
    return [tuple(bout[1:3]) for video in data.videos for bout in video.bouts]


def with_column(heading, values, **others):
    """Make a list of eight clips of two classes, with more columns whose values are repeated."""
    columns = {"path": [f"{i}.mp4" for i in range(8)], "label": "ab", **others, heading: values}
    rows = ([str(cells[i % len(cells)]) for cells in columns.values()] for i in range(8))
    return [",".join(columns), *map(",".join, rows)]


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("start (mm:ss),end (mm:ss)", "1:30,2:00"),
        ("Begin Time - hh:mm:ss.ms,End Time - hh:mm:ss.ms", "00:01:30.000,00:02:00.000"),
        ("from,to", "90,120"),
        ("bout_start,bout_end", "90,120"),
        ("startTime,stopTime", "90,120"),
        ("tstart,tend", "90,120"),
        ("onset,offset", "90,120"),
        ("time,duration", "90,30"),
        ("Start (s),Duration (s)", "90,30"),
        ("start_ms,end_ms", "90000,120000"),
        ("start (min),end (min)", "1.5,2"),
        ("start,end", "9.0E+01,1.2e2"),
        ("start,end", '"90,000","120,0"'),
        ("start_ms,end_ms", '"90,000.0","120.000,0"'),
        ("start_frame,end_frame,start_s,end_s", "2250,3000,90,120"),
        ("start,end,duration,probability,notes", "90,120,30,0.93,seen at 1:31"),
    ],
)
def test_times_are_read_under_many_headings(tmp_path, headings, cells):
    assert spans(read(tmp_path, f"path,label,{headings}", f"a.mp4,dig,{cells}")) == [(90, 120)]


@pytest.mark.parametrize(
    ("headings", "cells", "message"),
    [
        ("first_frame,last_frame", "30,90", "times in 'first_frame'"),
        ("Anfang,Ende", "1.5,4", "times in 'Anfang' .* and 'Ende'"),
        ("Anfang,Dauer", "8,2", "times in 'Anfang'"),
        ("Anfang,duration", "8,2", "times in 'Anfang'"),
        (",", "1.5,4", "times in 'column 3'"),
        ("wann", "0:12.5", "times in 'wann'"),
        ("span", "1.5-4.0", "times in 'span'"),
        ("time", "12", "times in 'time'"),
        ("wann", "3\na.mp4,dig,9", "times in 'wann'"),
        ("start (samples),end (samples)", "10,20", "times in 'start"),
        ("start,Ende", "1,2", "has no end.*--column end="),
        ("start (mm.ss),end (mm.ss)", "1.30,2.00", "ambiguous"),
        ("start (hh:mm),end (hh:mm)", "1:30,2:00", "ambiguous"),
        ("start,end", "0.000012,0.000041", "less than one frame.*fractions of a day"),
        ("start,end", "0.001,0.004", "less than one frame"),
        ("start,end", "1,3\na.mp4,dig,4,6\na.mp4,dig,7,7.0001", "line 4: the bout lasts 0.0001"),
        ("start,end", '"1,1",1.234', "'1.234' is ambiguous"),
        ("start,end", '"1,100",1200', "Write 1.100 or 1100"),
        ("start,end", "1,2\na.mp4,\uff44ig,3,4", "how they are typed"),
        ("start,end", "1,1e99", "should be a time"),
    ],
)
def test_times_that_cannot_be_read_are_refused(tmp_path, headings, cells, message):
    blank_video(tmp_path / "a.mp4", codec="mpeg4")
    with pytest.raises(InputError, match=message):
        read(tmp_path, f"path,label,{headings}", f"a.mp4,dig,{cells}")


def test_the_user_can_say_what_a_column_is(tmp_path):
    lines = "Film,Verhalten,Anfang,Ende", "a.mp4,dig,1.5,4"
    columns = {"path": "Film", "label": "Verhalten"}
    timed = read(tmp_path, *lines, columns=columns | {"start": "Anfang", "end": "ende"})
    assert spans(timed) == [(1.5, 4)]
    clips = read(tmp_path, *lines, columns=columns, ignore_columns=["Anfang", "Ende"])
    assert (clips.source.recordings, clips.videos[0].labels) == (False, ["dig"])
    with pytest.raises(InputError, match=r"'grup' is no column.*'group'"):
        read(tmp_path, "path,label,group", "a.mp4,dig,1", ignore_columns=["grup"])


def test_one_column_can_hold_point_events(tmp_path):
    columns = {"start": "t", "end": "t"}
    data = read(tmp_path, "path,label,t", "a.mp4,dig,5", columns=columns, point_events=1)
    assert spans(data) == [(4.5, 5.5)]


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("notes", ["", "dark at 0:03", "fine"]),
        ("score", [1, 2, 3, 4]),
        ("probability", [0.5, 0.93]),
        ("duration", ["0:03", "0:04.5"]),
        ("width,height,fps,frames", ["240,320,25,100"]),
        ("age,weight", ["12,25.5", "14,31"]),
        ("from", ["youtube", "lab", "lab"]),
        ("class_id", [0, 1]),
        ("id", range(8)),
        ("camera", ["cam1", "cam1", "cam2"]),
        ("sex", "MMF"),
        ("clip_no,points", ["1,50", "2,70"]),
        ("humidity", [40.5, 51, 47]),
    ],
)
@pytest.mark.parametrize("others", [{"group": "wwxxyyzz"}, {"split": ["train"] * 5 + ["test"] * 3}])
def test_harmless_columns_are_not_refused(tmp_path, heading, values, others):
    data = read(tmp_path, *with_column(heading, values, **others))
    data.check_groups()
    assert (len(data.videos), data.source.recordings) == (8, False)


@pytest.mark.parametrize("heading", ["mouse_id", "patient", "group_id", "SubjectID", "Rat no."])
def test_a_subject_column_gives_the_groups(tmp_path, heading):
    rows = [f"{i}.mp4,dig,1,2,s{i // 2}" for i in range(4)]
    data = read(tmp_path, f"path,label,start,end,{heading}", *rows)
    assert data.check_groups() == []
    assert [video.group for video in data.videos] == ["s0", "s0", "s1", "s1"]


def test_recordings_need_groups_or_the_word_that_they_are_independent(tmp_path):
    lines = "path,label,start,end,Tier", *(f"{i}.mp4,dig,1,2,{i // 2}" for i in range(4))
    with pytest.raises(
        InputError, match=r"(?s)which subject 4.*--column group=Tier.*--independent"
    ):
        read(tmp_path, *lines).check_groups()
    [remark] = read(tmp_path, *lines, independent=True).check_groups()
    assert "'0' of the column 'Tier' is in both 0.mp4 and 1.mp4" in remark


@pytest.mark.parametrize(
    ("heading", "values", "others", "settings"),
    [
        ("subject", "1234", {"group": ["saline"] * 4 + ["drug"] * 4}, {}),
        ("Tier", ["m1", "m2", "m3", "m4"], {"group": ["saline"] * 4 + ["drug"] * 4}, {}),
        ("subject", "1234", {"group": "wwxxyyzz", "split": ["train"] * 6 + ["test"] * 2}, {}),
        ("wer", ["ann", "bo", "cy", "di"], {"split": ["train"] * 6 + ["test"] * 2}, {}),
        ("Tier", "1234", {}, {"independent": True}),
        ("subject", "1234", {}, {"group_pattern": "[0-3]|mp4"}),
    ],
)
def test_a_subject_on_both_sides_is_refused(tmp_path, heading, values, others, settings):
    lines = with_column(heading, values, **others)
    with pytest.raises(InputError, match=rf"(?s)'{heading}' is in both.*--ignore-column {heading}"):
        read(tmp_path, *lines, **settings).check_groups()
    assert read(tmp_path, *lines, **settings, ignore_columns=[heading]).check_groups() == []


def test_subjects_within_their_groups_do_not_leak(tmp_path):
    lines = with_column("subject", "11223344", group=["saline"] * 4 + ["drug"] * 4)
    assert read(tmp_path, *lines).check_groups() == []
    chosen = read(tmp_path, *lines, columns={"group": "subject"})
    assert "".join(video.group for video in chosen.videos) == "11223344"


def test_the_order_of_rows_and_columns_changes_nothing(tmp_path, rng):
    rows = [[f"{i % 5}.mp4", "ab"[i % 2], i, i + 0.5, f"m{i % 5 // 2}", 0.9] for i in range(20)]
    expected = sorted((row[0], row[4], row[1], row[2], row[3]) for row in rows)
    for _ in range(10):
        table = [["file", "behavior", "from", "to", "mouse", "score"], *rng.permutation(rows)]
        order = rng.permutation(6)
        data = read(tmp_path, *(",".join(row[i] for i in order) for row in table))
        assert sorted((v.id, v.group, *b[:3]) for v in data.videos for b in v.bouts) == expected
