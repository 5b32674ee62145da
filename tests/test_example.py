"""The practice recordings that `actionwords example` writes for the tutorial."""

import pandas as pd
import pytest

from actionwords.commands import example as command
from actionwords.datasets.own.data import OwnData
from actionwords.datasets.source import Source
from actionwords.errors import InputError


def test_the_two_folders_have_readable_labels_and_share_no_subject(tmp_path, monkeypatch):
    monkeypatch.setattr(command, "RECORDINGS_IN_FOLDER", 1)
    command.example(tmp_path)
    [first], [later] = (
        OwnData(Source("csv", str(tmp_path / name / "true-bouts.csv"), recordings=True)).videos
        for name in ("first", "later")
    )
    assert first.group != later.group
    assert {label for label, *_ in first.bouts} == {"wave", "kick", "squat", "freeze"}
    sheet = pd.read_csv(tmp_path / "later/sheet.csv")
    assert list(sheet["subject"]) == [later.group]
    assert [video.name for video in (tmp_path / "later").glob("*.avi")] == list(sheet["path"])


def test_a_folder_with_files_is_left_alone(tmp_path):
    (tmp_path / "events.csv").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        command.example(tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["events.csv"]
