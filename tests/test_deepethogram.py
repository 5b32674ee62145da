"""Reading DeepEthogram's tables of frames."""

import numpy as np
import pandas as pd
import pytest
from annotated import blank_video, bouts, read, spans
from helpers import write_csv

from actionwords.datasets.formats.annotations import annotation_files, annotation_format
from actionwords.datasets.formats.elan import as_elan
from actionwords.datasets.own.events import WHOLE
from actionwords.errors import AnnotationWarning, InputError
from actionwords.video.clip import Clip


def labels(file, dig, rear=None):
    """Save a table as DeepEthogram does, from a list of frames for each class."""
    table = pd.DataFrame({"dig": dig, "rear": np.minimum(dig, 0) if rear is None else rear})
    table.insert(0, "background", np.where(table.dig < 0, -1, table.max(axis=1) < 1))
    table.to_csv(file)
    return file


def test_runs_of_frames_are_bouts(tmp_path):
    blank_video(tmp_path / "a.mkv", 6)
    [video] = read(labels(tmp_path / "a_labels.csv", [1, 1, 0, 0, 1, 1], [0, 1, 1, 0, 0, 0]))
    assert spans(video) == [("", 0, 6), ("dig", 0, 2), ("dig", 4, 6), ("rear", 1, 3)]
    assert not video.partial


def test_unlabelled_frames_are_unknown(tmp_path):
    blank_video(tmp_path / "a.mkv", 6)
    file = labels(tmp_path / "a_labels.csv", [-1, 0, 1, -1, 1, 0], [-1, 0, 0, -1, -1, 0])
    [video] = read(file)
    assert (video.partial, spans(video)) == (True, [("", 1, 3), ("", 5, 6), ("dig", 2, 3)])


@pytest.mark.parametrize(("name", "codec"), [("a.mkv", "ffv1"), ("a.mp4", "h264")])
def test_bouts_have_the_times_of_their_frames_at_a_variable_rate(tmp_path, name, codec):
    rng = np.random.default_rng(0)
    times = 3 + np.cumsum(rng.choice([0.04, 0.04, 0.2, 1], 60))
    clip = Clip(blank_video(tmp_path / name, times=times, codec=codec))
    decoded = np.array([clip.time for _ in clip])
    dig = np.append(rng.integers(0, 2, 59), 0)
    shown = np.zeros(60, int)
    for label, start, end in bouts(labels(tmp_path / "a_labels.csv", dig))[name]:
        if label:
            assert np.abs(decoded - start).min() < 1e-5 > np.abs(decoded - end).min()
            shown[(decoded > start - 1e-5) & (decoded < end - 1e-5)] = 1
    np.testing.assert_array_equal(shown, dig)


def test_a_project_folder(tmp_path):
    for name, table in (("m1", "m1_labels"), ("m2", "scores"), ("m3", "m3_labels"), ("m4", "")):
        folder = blank_video(tmp_path / "DATA" / name / f"{name}.mkv", 3).parent
        (folder / "record.yaml").touch()
        labels(folder / f"{name}_predictions.csv", [1, 1, 1])
        if table:
            labels(folder / f"{table}.csv", [-1, -1, -1] if name == "m3" else [0, 1, 0])
    assert [format for _, format in annotation_files(tmp_path)] == ["deepethogram"] * 3
    with pytest.warns(AnnotationWarning, match=r"m3_labels\.csv is left out"):
        found = bouts(tmp_path, format="deepethogram")
    expected = [("", 0, 3), ("dig", 1, 2)]
    assert found == {"DATA/m1/m1.mkv": expected, "DATA/m2/m2.mkv": expected}


def test_videos_in_another_folder(tmp_path):
    blank_video(tmp_path / "videos/day1/a.mkv", 3)
    (tmp_path / "notes").mkdir()
    file = labels(tmp_path / "notes/a_labels.csv", [0, 1, 0])
    with pytest.raises(InputError, match="no video named a is under"):
        bouts(file)
    assert list(bouts(file, videos=str(tmp_path / "videos"))) == ["day1/a.mkv"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[0, 1, 0], [1, 0, 1]], r"has 2 rows, but .*a\.mkv has 6 frames"),
        ([[0, 1, 0], [2, 0, 1]], "line 3: the frame's number should be 1"),
        ([[0, 1, 0], [1, 0, 0.7]], "line 3: '0.7' under 'dig' should be 1, 0, or -1"),
        ([[0, 1, 0], [1, 0]], "line 3: '' under 'dig' should be 1, 0, or -1"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(tmp_path, rows, message):
    blank_video(tmp_path / "a.mkv", 6)
    with pytest.raises(InputError, match=message):
        bouts(write_csv(tmp_path / "a_labels.csv", [["", "background", "dig"], *rows]))


def test_a_list_with_an_index_column_is_no_table_of_frames(tmp_path):
    rows = [["", "path", "label"], [0, "a.mp4", "background"], [1, "b.mp4", "dig"]]
    assert annotation_format(write_csv(tmp_path / "my_labels.csv", rows)) is None


def test_a_table_that_a_spreadsheet_saved_again(tmp_path):
    blank_video(tmp_path / "a.mkv", 3)
    (file := tmp_path / "a.csv").write_text(
        "dig;Background;Frame;notes\n0,0;1,0;1;\n1,00E+00;0,0;2;unsure\n-1,0;-1,0;3;\n"
    )
    with pytest.warns(AnnotationWarning, match="'notes' .* is left out"):
        assert bouts(file) == {"a.mkv": [("", 0, 2), ("dig", 1, 2)]}


def test_a_table_of_groups_leaves_unlabelled_frames_unknown(tmp_path):
    for name in "ab":
        blank_video(tmp_path / f"{name}.mkv", 6)
    file = labels(tmp_path / "a_labels.csv", [0, 1, 0, -1, -1, -1])
    rows = [["path", "label", "group"], ["a.mkv", "", "rat1"], ["b.mkv", "", "rat2"]]
    annotated, only_listed = read(file, write_csv(tmp_path / "groups.csv", rows))
    assert (annotated.group, annotated.partial) == ("rat1", True)
    assert spans(annotated) == [("", 0, 3), ("dig", 1, 2)]
    assert (only_listed.partial, spans(only_listed)) == (False, [("", 0, WHOLE)])


def test_two_tables_for_one_video_are_refused(tmp_path):
    blank_video(tmp_path / "a.mkv", 3)
    files = labels(tmp_path / "a_labels.csv", [1, 0, 0]), labels(tmp_path / "a.csv", [1, 1, 0])
    with pytest.raises(InputError, match=r"a\.mkv is labelled in both .*a_labels\.csv and "):
        read(*files)


def test_the_same_bout_in_two_tools_is_refused(tmp_path):
    video = blank_video(tmp_path / "a.mkv", 3)
    (elan := tmp_path / "a.eaf").write_bytes(as_elan(video, tmp_path, ["dig"], [("dig", 0.5, 2)]))
    with pytest.raises(InputError, match=r"'dig' in a\.mkv is also marked in"):
        read(labels(tmp_path / "a_labels.csv", [1, 0, 0]), elan)
