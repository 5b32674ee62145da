"""The label file of the app: what `train` reads from it, and that nothing in it is lost."""

import csv
from functools import partial

import numpy as np
import pytest
from label_app import fill_disk

from actionwords.app.labels import bout_edits, project_edits
from actionwords.app.labels.files import SHEET, ChangedMeanwhileError
from actionwords.app.labels.store import Store
from actionwords.app.labels.work import Recording
from actionwords.datasets.own.data import OwnData
from actionwords.datasets.sheet import read_sheet
from actionwords.datasets.source import Source
from actionwords.errors import InputError
from actionwords.video.region import Region

VIDEOS = ["a.mp4", "day 2/b.mp4"]
A, B = (Recording(path).id for path in VIDEOS)


def edit(store, function, **arguments):
    return store.edit(store.current[1], partial(function, **arguments))


def mark(store, label, start, end, recording=A):
    edit(store, bout_edits.mark, recording=recording, label=label, start=start, end=end)


def rows(store, recording=A):
    return [row[:4] for row in store.work.recordings[recording].rows]


def as_train_reads(file):
    data = OwnData(Source("csv", str(file), recordings=True))
    return {video.id: video for video in data.videos}


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path, VIDEOS)
    for name in ("groom", "rear"):
        edit(store, project_edits.add_class, name=name)
    mark(store, "groom", 1, 2.5)
    return store


@pytest.fixture
def events(tmp_path):
    return tmp_path / "events.csv"


def test_train_reads_the_file_as_it_is_and_knows_only_the_reviewed_time(store, events):
    edit(store, bout_edits.answer, recording=A, start=10, end=13, bouts=[], how="answered")
    edit(store, project_edits.set_subjects, subjects={A: "m1", B: "m2"})
    assert events.read_text() == (
        "path,label,start,end,group,reviewed,format_version\n"
        "a.mp4,groom,1,2.5,m1,drawn,1\n"
        "a.mp4,,10,13,m1,answered,1\n"
    )
    [video] = as_train_reads(events).values()
    assert (video.partial, video.group) == (True, "m1")
    assert [bout[:3] for bout in video.bouts] == [["groom", 1, 2.5], ["", 10, 13]]


def test_random_edits_agree_with_a_table_of_frames_and_can_all_be_undone(store, tmp_path, rng):
    labels, history = ["", "groom", "rear"], []
    edit(store, bout_edits.clear, recording=A, start=0, end=60)
    expected = np.zeros((3, 60), bool)
    for _ in range(120):
        before = store.work
        start, end = sorted(rng.choice(61, 2, replace=False).tolist())
        end, lane = min(end, start + 12), rng.integers(3)
        span, known = {"start": start, "end": end}, rows(store)
        kind = rng.choice(
            ["mark", "answer", "clear", "delete", "change", "split"][: 6 if known else 2]
        )
        if kind in ("mark", "answer"):
            expected[lane, start:end] = True
            expected[0, start:end] |= kind == "answer"
            bouts = [(labels[lane], start, end)] if lane else []
            given = {"label": labels[lane]} if kind == "mark" else {"bouts": bouts, "how": "blind"}
            edit(store, getattr(bout_edits, kind), recording=A, **span, **given)
        elif kind == "clear":
            expected[:, start:end] = False
            edit(store, bout_edits.clear, recording=A, **span)
        elif kind == "split":
            row = known[rng.integers(len(known))][:3]
            if row[2] - row[1] > 1:
                edit(store, bout_edits.split, recording=A, row=row, at=row[1] + 1)
        else:
            row = known[rng.integers(len(known))][:3]
            expected[labels.index(row[0]), row[1] : row[2]] = False
            expected[lane, start:end] |= kind == "change"
            given = {"to": (labels[lane], start, end)} if kind == "change" else {}
            edit(store, getattr(bout_edits, kind), recording=A, row=row, **given)
        covered = np.zeros((3, 60), int)
        for label, first, last, _ in rows(store):
            covered[labels.index(label), first:last] += 1
        assert (covered == expected).all()
        assert Store(tmp_path, VIDEOS).work == store.work
        history += [before] if store.work != before else []
    latest = store.work
    for earlier in reversed(history):
        store.go_back(store.current[1])
        assert store.work == earlier
    for _ in history:
        store.go_back(store.current[1], redo=True)
    assert store.work == latest == Store(tmp_path, VIDEOS).work


def test_a_blind_piece_that_is_edited_in_sight_of_the_model_is_no_longer_blind(store):
    for start in (10, 20):
        bouts = [("rear", start, start + 1)]
        edit(
            store,
            bout_edits.answer,
            recording=A,
            start=start,
            end=start + 3,
            bouts=bouts,
            how="blind",
        )
    mark(store, "groom", 12, 14)
    assert [row[:3] for row in rows(store) if row[3] == "blind"] == [("", 20, 23), ("rear", 20, 21)]
    edit(store, bout_edits.answer, recording=A, start=2, end=4, bouts=[], how="blind")
    assert ("", 2, 4, "answered") in rows(store)


def test_classes_are_renamed_and_merged(store):
    mark(store, "rear", 2, 4)
    mark(store, "rear", 8, 9, B)
    edit(store, project_edits.rename_class, name="groom", to="Groom")
    edit(store, project_edits.merge_classes, name="rear", to="Groom")
    assert store.work.classes == ("Groom",)
    assert (rows(store), rows(store, B)) == ([("Groom", 1, 4, "drawn")], [("Groom", 8, 9, "drawn")])


@pytest.mark.parametrize("name", ["Groom", " groom ", "", "\u200b", "background", "x" * 81])
def test_a_class_that_train_would_refuse_or_confuse_is_refused_at_once(store, name):
    with pytest.raises(InputError):
        edit(store, project_edits.add_class, name=name)


def test_names_stay_text_in_a_spreadsheet_and_come_back_unchanged(tmp_path, events):
    videos, label = ["=1+1.mp4", ' a,"b";.mp4'], "=SUM(A1) <b>ü"
    store, ids = Store(tmp_path, videos), [Recording(path).id for path in videos]
    edit(store, project_edits.add_class, name=label)
    edit(store, project_edits.set_subjects, subjects=dict(zip(ids, ["@m1", "+/+"], strict=True)))
    for id in ids:
        mark(store, label, 1, 2, id)
    for file in (events, tmp_path / SHEET):
        cells = [cell for row in csv.reader(file.read_text().splitlines()) for cell in row]
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert Store(tmp_path, videos).work == store.work
    read = {id: (video.labels, video.group) for id, video in as_train_reads(events).items()}
    assert read == {videos[0]: ([label], "@m1"), videos[1]: ([label], "+/+")}


def test_regions_are_recordings_of_their_own_and_the_first_takes_the_labels(store, events):
    for name, left in (("left", 0), ("right", 80)):
        ids = [next(iter(store.work.recordings))]
        edit(
            store, project_edits.add_region, recordings=ids, name=name, rectangle=[left, 0, 80, 64]
        )
    left, right, _ = store.work.recordings
    mark(store, "rear", 3, 4, right)
    assert {id: (v.labels, v.region.crop) for id, v in as_train_reads(events).items()} == {
        "a.mp4 [left]": (["groom"], [0, 0, 80, 64]),
        "a.mp4 [right]": (["rear"], [80, 0, 80, 64]),
    }
    with pytest.raises(InputError, match="has labels"):
        edit(store, project_edits.remove_region, recording=right)
    edit(store, bout_edits.clear, recording=right, start=0, end=9)
    for id in (right, left):
        edit(store, project_edits.remove_region, recording=id)
    assert rows(store) == [("groom", 1, 2.5, "drawn")]


def test_an_edit_in_a_spreadsheet_is_taken_over_with_its_new_column(store, events):
    stale = store.current[1]
    events.write_text(
        "\ufeffpath;label;start;end;group;reviewed;format_version;note\r\n"
        "a.mp4;groom;1;2,75;;drawn;1;wet fur\r\n"
        "day 2\\b.mp4;dig;0:01:05;70;;;;\r\n"
    )
    with pytest.raises(ChangedMeanwhileError):
        store.edit(stale, partial(bout_edits.clear, recording=A, start=0, end=9))
    assert "2 rows added and 1 removed" in store.notice
    mark(store, "groom", 2, 3)
    assert events.read_text().splitlines()[1:] == [
        "a.mp4,groom,1,3,,drawn,1,wet fur",
        "day 2/b.mp4,dig,65,70,,drawn,1,",
    ]
    assert store.work.classes == ("groom", "rear", "dig")


@pytest.mark.parametrize("is_running", [True, False])
@pytest.mark.parametrize("is_deleted", [True, False])
def test_an_old_or_missing_file_is_noticed_and_the_labels_come_back(
    store, events, tmp_path, is_running, is_deleted
):
    old = events.read_text()
    mark(store, "rear", 5, 6)
    new = events.read_text()
    events.unlink() if is_deleted else events.write_text(old)
    store = store if is_running else Store(tmp_path, VIDEOS)
    store.refresh()
    assert f"0 rows added and {1 + is_deleted} removed" in store.notice
    [kept] = tmp_path.glob(".actionwords-label/earlier/*/events.csv")
    assert kept.read_text() == new
    store.go_back(store.current[1])
    assert events.read_text() == new


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "no column `path`"),
        (lambda text: text.replace("reviewed", "seen"), "no column `reviewed`"),
        (lambda text: text.replace("2.5", "2. May"), "line 2.*should be a time"),
        (lambda text: text.replace("2.5", "0.5"), "line 2.*must end after"),
        (lambda text: text.replace("groom", '"groom') + text.split("\n")[1], "not closed"),
        (lambda text: text.replace("drawn,1", "drawn,2"), "upgrade actionwords"),
    ],
)
def test_a_file_that_cannot_be_read_is_left_alone_until_the_user_restores_it(
    store, events, tmp_path, damage, message
):
    good = events.read_text()
    events.write_text(damaged := damage(good))
    for opened in (store, Store(tmp_path, VIDEOS)):
        with pytest.raises(InputError, match=message):
            mark(opened, "rear", 5, 6)
    assert events.read_text() == damaged
    store.restore()
    assert (events.read_text(), store.problem) == (good, "")
    assert [kept.read_text() for kept in tmp_path.glob(".*/earlier/*/events.csv")] == [damaged]


def test_a_write_by_another_program_during_a_save_is_not_overwritten(store, events):
    theirs = events.read_text() + "a.mp4,rear,7,8,,drawn,1\n"

    def slow_edit(work):
        events.write_text(theirs)
        return bout_edits.clear(work, A, 0, 9)

    with pytest.raises(ChangedMeanwhileError):
        store.edit(store.current[1], slow_edit)
    assert events.read_text() == theirs


def test_a_full_disk_refuses_the_edit_and_keeps_both_files(store, events, tmp_path):
    before = store.current, store.files.contents(), len(store.undo_steps)
    fill_disk(tmp_path)
    with pytest.raises(InputError, match=r"Not saved.*No space left"):
        edit(store, project_edits.set_subjects, subjects={A: "m1"})
    assert (store.current, store.files.contents(), len(store.undo_steps)) == before
    mark(store, "rear", 5, 6)
    assert "rear,5,6" in events.read_text()


def test_subjects_and_conditions_can_be_typed_into_the_sheet(store, events, tmp_path):
    edit(store, project_edits.set_subjects, subjects={A: "m1"})
    (tmp_path / SHEET).write_text("path,subject,condition\na.mp4,m7,drug\nday 2/b.mp4,m8,\n")
    store.refresh()
    assert as_train_reads(events)["a.mp4"].group == "m7"
    edit(store, project_edits.add_region, recordings=[A], name="cage", rectangle=[0, 0, 40, 40])
    first, second = read_sheet(tmp_path / SHEET).rows
    assert (first.region, first.columns) == (Region("cage", 0, 0, 40, 40), {"condition": "drug"})
    assert second.subject == "m8"


def test_the_labels_of_a_video_that_has_gone_are_kept(store, tmp_path, events):
    without_a = Store(tmp_path, VIDEOS[1:])
    mark(without_a, "rear", 5, 6, B)
    assert "a.mp4,groom,1,2.5" in events.read_text()


def test_an_events_csv_of_the_users_own_is_never_written_to(tmp_path, events):
    events.write_text(own := "path,label,start,end\na.mp4,groom,1,2\n")
    mark(Store(tmp_path, VIDEOS), "", 5, 6)
    assert events.read_text() == own
    assert rows(Store(tmp_path, VIDEOS)) == [("", 5, 6, "drawn")]
