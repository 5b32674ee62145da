"""Reading BORIS projects and exports."""

import gzip
import json
import random
import shutil

import pytest
from annotated import blank_video, bouts, read, spans
from helpers import write_csv

from actionwords.datasets.formats.annotations import annotation_files, annotation_format
from actionwords.datasets.own.events import WHOLE
from actionwords.errors import AnnotationWarning, InputError

pytestmark = pytest.mark.filterwarnings("error::actionwords.errors.AnnotationWarning")

OBSERVATION = {
    "Observation id": "one",
    "Observation type": "Media file",
    "Source": "player #1:D:/lab/a.mkv",
    "Time offset (s)": "0.0",
    "Coding duration": "20.000",
    "Media duration (s)": "20.000",
}


@pytest.fixture
def lab(tmp_path):
    """A folder with the videos a.mkv, of 20 seconds, and b.mkv, of 10."""
    blank_video(tmp_path / "a.mkv", 20)
    blank_video(tmp_path / "b.mkv", 10)
    return tmp_path


def aggregated(label="dig", start=2, end=5, **changes):
    cells = {"Behavior": label, "Behavior type": "STATE", "Start (s)": start, "Stop (s)": end}
    return OBSERVATION | cells | changes


def tabular(status, time, modifier="", **changes):
    cells = {"Subject": "", "Behavior": "dig", "Modifier #1": modifier, "Behavior type": status}
    return OBSERVATION | changes | cells | {"Time": time}


def export(file, *rows):
    return write_csv(file, [list(rows[0]), *(row.values() for row in rows)])


def observation(events=((2, "dig"), (5, "dig")), videos=(("a.mkv", 20),), **changes):
    """Make a project's observation. An event is a time, a behaviour and perhaps a modifier."""
    return {
        "type": "MEDIA",
        "file": {"1": [name for name, _ in videos], "2": []},
        "media_info": {"length": dict(videos)},
        "time offset": 0.0,
        "observation time interval": [0, 0],
        "events": [[time, "", label, "".join(rest), "", 0] for time, label, *rest in events],
    } | changes


def project(file, **observations):
    ethogram = {
        "0": {"code": "dig", "type": "State event"},
        "1": {"code": "peck", "type": "Point event"},
    }
    content = json.dumps({"behaviors_conf": ethogram, "observations": observations}).encode()
    file.write_bytes(gzip.compress(content) if file.suffix == ".gz" else content)
    return file


@pytest.mark.parametrize("name", ["p.boris", "p.boris.gz"])
def test_a_project_has_states_and_point_events(lab, name):
    file = project(lab / name, one=observation([(5, "dig"), (8, "peck"), (2, "dig")]))
    [video] = read(file, point_events=1)
    assert spans(video) == [("dig", 2, 5), ("peck", 7.5, 8.5)]
    assert (video.id, video.group, video.partial) == ("a.mkv", "one", False)


@pytest.mark.parametrize("offset", [100, -3])
def test_a_stated_offset_is_subtracted(lab, offset):
    start, end = 2 + offset, 5 + offset
    stored = observation([(start, "dig"), (end, "dig")], **{"time offset": offset})
    row = aggregated("dig", start, end, **{"Time offset (s)": offset})
    for file in (project(lab / "p.boris", one=stored), export(lab / "e.csv", row)):
        assert bouts(file, time_offset=7) == {"a.mkv": [("dig", 2, 5)]}


def test_an_export_that_does_not_state_its_offset(lab):
    row = aggregated(start=12, end=15)
    del row["Time offset (s)"]
    file = export(lab / "e.csv", row)
    with pytest.warns(AnnotationWarning, match=r"offset is taken as 0 in e\.csv.*Check.*\.boris"):
        assert bouts(file) == {"a.mkv": [("dig", 12, 15)]}
    assert bouts(file, time_offset=0) == {"a.mkv": [("dig", 12, 15)]}
    assert bouts(file, time_offset=10) == {"a.mkv": [("dig", 2, 5)]}
    with pytest.raises(InputError, match=r"line 2: .*before the video.*time offset"):
        bouts(file, time_offset=13)


def test_times_that_are_dates(lab):
    noon = 1_700_000_000
    stored = observation(
        [(noon + 2, "dig"), (noon + 603, "dig")],
        [("a.mkv", 20), ("b.mkv", 10)],
        media_creation_date_as_offset=True,
    )
    stored["media_info"]["media_creation_time"] = {"a.mkv": noon, "b.mkv": noon + 600}
    found = bouts(project(lab / "p.boris", one=stored))
    assert found == {"a.mkv": [("dig", 2, 20)], "b.mkv": [("dig", 0, 3)]}
    with pytest.raises(InputError, match=r"line 2: .* is a date.*\.boris"):
        bouts(export(lab / "e.csv", aggregated("dig", noon + 2, noon + 5)))
    row = aggregated("dig", noon + 2, noon + 5, **{"Time offset (s)": noon})
    assert bouts(export(lab / "e.csv", row)) == {"a.mkv": [("dig", 2, 5)]}


def test_time_outside_a_projects_interval_is_unknown(lab):
    changes = {"time offset": 100, "observation time interval": [1, 9]}
    stored = observation([(102, "dig"), (105, "dig")], [("a.mkv", 20), ("b.mkv", 10)], **changes)
    [video] = read(file := project(lab / "p.boris", one=stored))  # b.mkv was not coded
    assert (video.partial, spans(video)) == (True, [("", 1, 9), ("dig", 2, 5)])
    assert bouts(file, partial=True) == {"a.mkv": [("dig", 2, 5)]}

    stored["observation time interval"] = [1, 0]
    first, second = read(project(file, one=stored))
    assert (first.partial, spans(first)[0]) == (True, ("", 1, WHOLE))
    assert (second.partial, spans(second)) == (False, [])


@pytest.mark.parametrize("column", ["Coding duration", "Total duration", "Observation duration"])
def test_an_export_of_part_of_a_video_is_known_only_between_its_events(lab, column):
    rows = [aggregated("dig", 1, 3.5), aggregated("dig", 5.5, 8)]
    for row in rows:
        del row["Coding duration"]
        row[column] = 9
    with pytest.warns(AnnotationWarning, match="covers only part"):
        [video] = read(export(lab / "e.csv", *rows))
    assert (video.partial, spans(video)) == (True, [("", 1, 8), ("dig", 1, 3.5), ("dig", 5.5, 8)])


def test_a_video_of_the_right_name_and_the_wrong_length_is_refused(lab):
    row = aggregated(**{"Media duration (s)": 600, "Coding duration": 600})
    stored = observation(videos=[("E:/card/a.mkv", 600)])
    for file in (export(lab / "e.csv", row), project(lab / "p.boris", one=stored)):
        with pytest.raises(InputError, match=r"a\.mkv lasts 600\.0 s, but .*a\.mkv lasts 20\.0 s"):
            bouts(file)


def test_videos_of_one_name_outside_the_exports_folder_are_distinct(tmp_path):
    rows = []
    for number in (1, 2):
        video = blank_video(tmp_path / f"cards/mouse{number}/video.mkv")
        named = {"Observation id": f"o{number}", "Source": f"player #1:{video}"}
        rows.append(aggregated("dig", number, 5, **named))
    (tmp_path / "notes").mkdir()
    assert bouts(export(tmp_path / "notes/e.csv", *rows)) == {
        "mouse1/video.mkv": [("dig", 1, 5)],
        "mouse2/video.mkv": [("dig", 2, 5)],
    }


def test_two_coders_are_both_named_until_one_is_chosen(lab):
    anna = aggregated(**{"Observation id": "a_anna"})
    ben = aggregated("dig", 3, 6, **{"Observation id": "a_ben"})
    together = [export(lab / "both.csv", anna, ben)]
    for files in (together, [export(lab / "1.csv", anna), export(lab / "2.csv", ben)]):
        with pytest.raises(InputError, match=r"coded twice.*'a_anna'.*'a_ben'.*--observations"):
            bouts(*files)
        assert bouts(*files, observations=["*_ben"]) == {"a.mkv": [("dig", 3, 6)]}
    with pytest.raises(InputError, match="Did you mean 'a_anna'"):
        bouts(*together, observations=["a_ana"])


def test_observations_of_different_parts_of_a_video_share_a_group(lab):
    early = observation(**{"observation time interval": [0, 8]})
    late = observation(
        [(13, "dig"), (22, "dig")],
        [("a.mkv", 20), ("b.mkv", 10)],
        **{"observation time interval": [12, 30]},
    )
    first, second = read(project(lab / "p.boris", late=late, early=early))
    assert sorted(spans(first)) == [("", 0, 8), ("", 12, WHOLE), ("dig", 2, 5), ("dig", 13, 20)]
    assert (first.group, second.group) == ("early", "early")


def test_an_observation_without_events_is_background(lab):
    file = project(lab / "p.boris", one=observation(), calm=observation([], [("b.mkv", 10)]))
    with pytest.warns(AnnotationWarning, match="taken as background: calm"):
        _, calm = read(file)
    assert (calm.id, calm.bouts, calm.partial) == ("b.mkv", [], False)


def test_live_observations_have_no_video(lab):
    live = {"Observation id": "field", "Observation type": "Live observation", "Source": "NA"}
    row = aggregated(**live, **{"Media duration (s)": "NA"})
    stored = observation(type="LIVE", file=[])
    for file in (export(lab / "e.csv", row), project(lab / "p.boris", field=stored)):
        with pytest.raises(InputError, match="'field' is a live observation"):
            bouts(file)
    with pytest.warns(AnnotationWarning, match=r"left out: field \(a live observation\)"):
        assert bouts(export(lab / "e.csv", row, aggregated())) == {"a.mkv": [("dig", 2, 5)]}


def test_a_variable_named_status_is_not_the_events_status(lab):
    rows = [tabular("START", 2, Status="healthy"), tabular("STOP", 5, Status="healthy")]
    assert bouts(export(lab / "e.csv", *rows)) == {"a.mkv": [("dig", 2, 5)]}


def test_a_behaviour_overlaps_itself_with_two_modifiers(lab):
    marks = [("START", 1, "left"), ("START", 2, "right"), ("STOP", 4, "left"), ("STOP", 7, "right")]
    stored = observation([(time, "dig", modifier) for _, time, modifier in marks])
    rows = [tabular(*mark) for mark in marks]
    for file in (export(lab / "e.csv", *rows), project(lab / "p.boris", one=stored)):
        assert bouts(file) == {"a.mkv": [("dig", 1, 4), ("dig", 2, 7)]}


@pytest.mark.parametrize(
    ("statuses", "message"),
    [
        (["START"], "line 2: 'dig' starts, and never stops"),
        (["STOP"], "line 2: 'dig' stops, but never started"),
        (["START", "START"], "line 3: 'dig' starts again"),
        (["ON"], "line 2: 'ON' should be START, STOP or POINT"),
    ],
)
def test_unpaired_events_are_named(lab, statuses, message):
    with pytest.raises(InputError, match=message):
        bouts(export(lab / "e.csv", *(tabular(status, i) for i, status in enumerate(statuses))))


def test_a_longer_second_camera(lab):
    expected = {"a.mkv": [("dig", 2, 5)]}
    cameras = {"Source": "player #1:a.mkv|player #2:c.mkv", "Media duration (s)": "20.000|95.000"}
    assert bouts(export(lab / "e.csv", aggregated(**cameras))) == expected

    bout = {"Observation id": "one", "Behavior": "dig", "Start (s)": 2, "Stop (s)": 5}
    early_8 = bout | {"Source": "player #1: a.mkv; player #2: c.mkv; ", "Total length": 95}
    assert bouts(export(lab / "e.csv", early_8), time_offset=0) == expected

    tabular_7 = [
        ["Player #1", "a.mkv"],
        ["Player #2", "c.mkv"],
        ["Time offset (s)", "0.0"],
        ["Time", "Media file path", "Total length", "Behavior", "Status"],
        [2, "a.mkv", 95, "dig", "START"],
        [5, "a.mkv", 95, "dig", "STOP"],
    ]
    assert bouts(write_csv(lab / "e.csv", tabular_7)) == expected

    # This one names neither a second camera nor an earlier file without events.
    aggregated_7 = bout | {"Media file": "a.mkv", "Total length": 95}
    with pytest.raises(InputError, match=r"lasts 95\.0 s.* 20\.0 s.*longer second camera"):
        bouts(export(lab / "e.csv", aggregated_7))


def test_decimal_commas(lab):
    commas = {"Time offset (s)": "0,5", "Coding duration": "20,000", "Media duration (s)": "20,000"}
    row = aggregated("dig", "1,800", "8,125", **commas)
    assert bouts(export(lab / "e.csv", row)) == {"a.mkv": [("dig", 1.3, 7.625)]}
    with pytest.raises(InputError, match="'1,800'"):  # beside a point, it may be 1800
        bouts(export(lab / "e.csv", aggregated("dig", "2.5", "1,800")))


@pytest.mark.parametrize(
    "times", [("1,002.000", "1005.0"), ("1.002,000", "1005,0"), ("1 002.000", "1.005E+03")]
)
def test_numbers_and_headings_as_a_spreadsheet_may_save_them(lab, times):
    row = aggregated("dig", *times, **{"Time offset (s)": 1000})
    file = export(lab / "e.csv", {column.upper(): cell for column, cell in row.items()})
    assert bouts(file) == {"a.mkv": [("dig", 2, 5)]}


def test_joined_exports_that_use_one_name_for_two_videos(lab):
    other = {"Source": "player #1:b.mkv", "Media duration (s)": 10, "Coding duration": 10}
    parts = [export(lab / "1.csv", aggregated()), export(lab / "2.csv", aggregated(end=3, **other))]
    (file := lab / "joined.csv").write_text("".join(part.read_text() for part in parts))
    assert bouts(file) == {"a.mkv": [("dig", 2, 5)], "b.mkv": [("dig", 2, 3)]}


def test_a_folder_of_exports_with_their_project_and_other_tables(lab):
    (lab / "exports").mkdir()
    export(lab / "exports/one.csv", aggregated())
    export(lab / "exports/one tabular.csv", tabular("START", 2), tabular("STOP", 5))
    other = {"Observation id": "two", "Source": "player #1:b.mkv", "Media duration (s)": 10}
    export(lab / "exports/two.csv", aggregated("dig", 1, 2, **other, **{"Coding duration": 10}))
    (lab / "~$open.xlsx").write_bytes(b"locked")
    assert [format for _, format in annotation_files(lab)] == ["boris"] * 3
    assert bouts(lab, format="boris") == {"a.mkv": [("dig", 2, 5)], "b.mkv": [("dig", 1, 2)]}

    project(lab / "p.boris", one=observation([(3, "dig"), (6, "dig")]))
    write_csv(lab / "weights.csv", [["mouse", "grams"], [1, 25]])
    with pytest.warns(AnnotationWarning, match=r"left out.*weights\.csv"):
        assert bouts(lab, format="boris")["a.mkv"] == [("dig", 3, 6)]


def test_paths_of_another_computer_and_a_bout_across_files(tmp_path):
    for name, seconds in (("day1/a.mkv", 10), ("day2/a.mkv", 10), ("b.mkv", 20)):
        blank_video(tmp_path / name, seconds)
    files = {
        "Source": r"player #1:C:\Users\x\Day2\a.MKV;C:\Users\x\b.mkv|player #2:other.mkv",
        "Media duration (s)": "10.000;20.000|5",
        "Coding duration": 30,
    }
    file = export(tmp_path / "e.csv", aggregated("dig", 8, 13, **files))
    assert bouts(file) == {"day2/a.mkv": [("dig", 8, 10)], "b.mkv": [("dig", 0, 3)]}
    for old, new, message in (
        ("Day2", "day3", "could be any of 2"),
        ("b.mkv", "c.mkv", "c.mkv is not under"),
    ):
        (other := tmp_path / "f.csv").write_text(file.read_text().replace(old, new))
        with pytest.raises(InputError, match=f"line 2: .*{message}"):
            bouts(other)


@pytest.mark.parametrize("seed", range(5))
def test_each_coded_second_lands_in_its_video(lab, seed):
    rng = random.Random(seed)
    offset, times = rng.randint(-50, 50), sorted(rng.sample(range(31), 8))
    events = [(time + offset, "dig") for time in times]
    stored = observation(events, [("b.mkv", 10), ("a.mkv", 20)], **{"time offset": offset})
    found = bouts(project(lab / "p.boris", one=stored))
    for second in range(30):
        name, local = ("b.mkv", second) if second < 10 else ("a.mkv", second - 10)
        is_running = sum(time <= second for time in times) % 2 == 1
        assert any(start <= local < end for _, start, end in found[name]) == is_running


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"observations": {', "is damaged, or is no BORIS project"),
        (b'{"observations": {}}', "'behaviors_conf' is missing"),
        (b"[]", "not laid out as a BORIS project"),
    ],
)
def test_a_damaged_project(tmp_path, content, message):
    (file := tmp_path / "p.boris").write_bytes(content)
    with pytest.raises(InputError, match=message):
        bouts(file)


def test_a_faulty_observation_is_named_and_can_be_left_out(lab):
    for events, message in (([(2, "dig")], "never stops"), ([(2, "hop")], "not in the ethogram")):
        file = project(lab / "p.boris", one=observation(), bad=observation(events))
        with pytest.raises(InputError, match=f"observation 'bad', at 2.000 s: .*{message}"):
            bouts(file)
        assert bouts(file, observations=["one"]) == {"a.mkv": [("dig", 2, 5)]}


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("mouse.annot", "Bento annotation file\nMovie file(s): a.seq\n", "of Bento"),
        ("mouse.txt", "Bento annotation file\nMovie file(s): a.seq\n", "of Bento"),
        ("events.json", json.dumps([{"path": "a.mp4"}] * 5000), "a JSON file"),
        ("events.csv", json.dumps({"a.mp4": [1, 2]}), "a JSON file"),
    ],
    ids=lambda value: value[:12],
)
def test_unsupported_formats_are_named(tmp_path, name, content, kind):
    (file := tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"{kind}, which is not supported") as refusal:
        annotation_format(file)
    assert len(str(refusal.value)) < len(str(file)) + 250


def test_boris_own_exports(shared, tmp_path):
    for name in ("boris_aggregated.tsv", "boris_tabular.csv"):
        shutil.copyfile(shared / "data/exports" / name, tmp_path / name)
    for seconds in (180, 360):
        blank_video(tmp_path / f"mine/video_test_25fps_{seconds}s.mp4", seconds, codec="mpeg4")
    [found] = bouts(tmp_path / "boris_tabular.csv").values()
    assert found == [("s", 3.3, 7.75), ("s", 9.9, 16.2), ("s", 18.35, 24.475), ("s", 38.425, 46.1)]

    file = tmp_path / "boris_aggregated.tsv"
    with pytest.raises(InputError, match="line 5: 'p' is a point event"):
        bouts(file, time_offset=0)
    first, second = bouts(file, time_offset=0, point_events=0).values()
    assert first == [("s", 1.8, 8.125), ("s", 10.25, 23.35), ("s", 26.775, 31.475)]
    assert (len(second), second[0]) == (7, ("s", 47.765, 73.49))

    # Without the first file's events, nothing says where the second file begins.
    lines = file.read_text().splitlines(keepends=True)
    file.write_text("".join(line for line in lines if "180s" not in line))
    with pytest.raises(InputError, match=r"line 2: the observation lasts 539\.9 s.* 360\.0 s"):
        bouts(file, point_events=0)
