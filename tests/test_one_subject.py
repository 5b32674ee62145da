"""The group checks and the folds for a single recording, and for recordings of one group."""

import numpy as np
import pytest
from annotated import blank_video
from helpers import write_csv

from actionwords.datasets.check import examine
from actionwords.datasets.folds import recordings_protocol
from actionwords.datasets.own.data import OwnData
from actionwords.datasets.source import Source
from actionwords.errors import InputError


def table(folder, headings, rows):
    file = write_csv(folder / "events.csv", [["path", "label", "start", "end", *headings], *rows])
    return OwnData(Source("csv", str(file), recordings=True))


def folds_of(data):
    assert data.check_groups() == []
    examined = examine(data.videos, data.source, {})
    assert examined.faults == []
    return recordings_protocol(examined.videos, seed=0)


def test_a_single_recording_needs_no_group_and_is_cut_into_five(tmp_path):
    blank_video(tmp_path / "a.mkv", times=np.arange(250) / 25)
    data = table(tmp_path, [], [["a.mkv", "dig", start, start + 1] for start in (0.5, 3.5, 8.5)])
    manifest = folds_of(data)
    assert "stretches of one recording" in manifest.protocol
    assert sorted(fold.test for fold in manifest.folds) == [[0], [1], [2], [3], [4]]
    spans = np.array([video.span for video in manifest.videos])
    np.testing.assert_array_equal(spans[1:, 0], spans[:-1, 1])
    labelled = sum(end - start for video in manifest.videos for _, start, end in video.bouts)
    assert labelled == pytest.approx(3)


def test_the_recordings_of_one_group_are_held_out_whole(tmp_path):
    rows = [
        [blank_video(tmp_path / f"{seconds}.mkv", seconds).name, "dig", 1, 2, "rat1", "rat1"]
        for seconds in (20, 21, 22)
    ]
    manifest = folds_of(table(tmp_path, ["group", "subject"], rows))
    assert "the recordings of one group" in manifest.protocol
    assert sorted(fold.test for fold in manifest.folds) == [[0], [1], [2]]


def test_one_group_does_not_hide_a_column_of_several_subjects(tmp_path):
    rows = [[f"{i}.mkv", "dig", 1, 2, "control", f"m{i // 2}"] for i in range(4)]
    with pytest.raises(InputError, match=r"'m0' of the column 'mouse' is in both 0\.mkv and 1\."):
        table(tmp_path, ["group", "mouse"], rows).check_groups()
