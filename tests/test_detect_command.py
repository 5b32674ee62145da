"""What the commands `detect`, `show` and `cache` answer. All tests share one set of features."""

import ast
import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from annotated import read
from arena import HEIGHT, RATE, WIDTH, arena_video
from direct import Build
from helpers import call_counter, read_csv, write_csv
from PIL import Image
from recordings import ffmpeg, needs_ffmpeg

import actionwords
from actionwords import Clip
from actionwords.cli import main
from actionwords.commands.detecting import own_files, processing
from actionwords.commands.detecting.folder import open_folder
from actionwords.commands.detecting.names import output_names
from actionwords.commands.showing import captions
from actionwords.commands.showing.evidence_colours import FOR
from actionwords.commands.summarising import files as summary_files
from actionwords.index import windows
from actionwords.model import cached_check, cached_video
from actionwords.model.cache import Cache
from actionwords.support.storage import read_json, write_json
from actionwords.video.region import REGION_COLUMNS, Region

HEADER = ["path", "label", "start", "end", "group"]
SMALL = {"features": "dt", "descriptors": ["hof"], "words": 2, "pca": 6}
SHAKE, NOD = ("shake", 1, 3), ("nod", 4, 6)
TRAINING_SECONDS = 14
LEFT, RIGHT = Region("left", 0, 0, WIDTH, HEIGHT), Region("right/2", WIDTH, 0, WIDTH, HEIGHT)


def training_bouts(number):
    starts = 1 + number / 5 + 3.2 * np.arange(4)
    return [(("shake", "nod")[(number + k) % 2], t, t + 2) for k, t in enumerate(starts)]


def with_rest_and_sideways(number):
    """Label the motionless time as `rest`, and every shake also as `sideways`."""
    bouts = training_bouts(number)
    edges = [0, *(time for _, *times in bouts for time in times), TRAINING_SECONDS]
    rest = [("rest", *span) for span in np.reshape(edges, (-1, 2))]
    return bouts + rest + [("sideways", *times) for label, *times in bouts if label == "shake"]


def with_ghost(number):
    """Add a class that has nothing to do with the picture."""
    return [*training_bouts(number), ("ghost", 1 + 3.1 * number, 3 + 3.1 * number)]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Give a function that trains on four recordings of only two mice, under some labels."""
    folder = tmp_path_factory.mktemp("arena")
    for number in range(4):
        arena_video(folder / f"m{number}.mkv", TRAINING_SECONDS, training_bouts(number), number)

    @cache
    def train(labels):
        rows = [[f"m{n}.mkv", *bout, f"mouse{n // 2}"] for n in range(4) for bout in labels(n)]
        write_csv(folder / "events.csv", [HEADER, *rows])
        datasets = {"d": {"format": "csv", "path": "events.csv", "shards": 1}}
        built = Build(folder, "models/d-e", datasets=datasets, experiments={"e": SMALL})
        return shutil.copy(built.files["models/d-e"], folder / f"{labels.__name__}.npz")

    return train


@pytest.fixture
def model(trained):
    return trained(training_bouts)


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(processing, "DPI", 40)  # small pictures are drawn sooner
    monkeypatch.setattr(summary_files, "_plots", lambda *_: {})


@pytest.fixture
def work(monkeypatch):
    """Count how often a video is checked, tracked and indexed. Calling it reads and resets that."""
    return call_counter(
        monkeypatch,
        checked=(cached_check.CheckingDecoder, "__init__"),
        tracked=(cached_video, "add_regions"),
        indexed=(cached_video, "index_vectors"),
    )


def run(*arguments):
    main(list(map(str, arguments)))


def detect(model, *arguments, output="found"):
    run("detect", model, *arguments, "-o", output)
    return read_csv(f"{output}/bouts.csv")


def video(name, seconds=7, bouts=(SHAKE, NOD), **options):
    return arena_video(Path(name), seconds, bouts, **options)


def brief(name, seed=50):
    return video(name, 3.6, [SHAKE], seed=seed)


def assert_bouts(rows, *expected):
    assert [row["label"] for row in rows] == [label for label, *_ in expected]
    times = [[float(row["start"]), float(row["end"])] for row in rows]
    np.testing.assert_allclose(times, [span for _, *span in expected], atol=0.45)


def budget():
    return {row["label"]: row for row in read_csv("found/budget.csv")}


def stretches():
    rows = read_csv("found/stretches.csv")
    return [
        (r["status"], r["reason"], round(float(r["start"])), round(float(r["end"]))) for r in rows
    ]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def test_a_model_of_two_groups_finds_both_bouts_without_any_caveat(model):
    bouts = detect(model, video("plain.mkv"))
    assert_bouts(bouts, SHAKE, NOD)
    assert list(shake := budget()["shake"]) == [
        *("path", "label", "count", "total", "share", "mean", "latency"),
        *("observed", "unfamiliar", "length", "note"),
    ]
    assert (shake["observed"], shake["unfamiliar"]) == ("7.000", "0.000")
    assert {row["note"] for row in [*bouts, *budget().values()]} == {""}
    assert not stretches()
    assert not Path("found/INCOMPLETE.txt").exists()


def test_a_pause_inside_a_bout_is_unobserved_time(model, capsys):
    times = np.r_[np.arange(3 * RATE), 603 * RATE + np.arange(3 * RATE)] / RATE
    bouts = detect(model, video("pause.mkv", times, [("shake", 1, 605)]))
    assert_bouts(bouts, SHAKE, ("shake", 603, 605))
    assert all("borders on unobserved time" in row["note"] for row in bouts)
    measures = [float(budget()["shake"][name]) for name in ("total", "observed", "share")]
    assert measures == pytest.approx([4, 6, 4 / 6], rel=0.12)
    assert stretches() == [("unobserved", "gap in the recording", 3, 603)]
    [gap] = (row for row in read_csv("found/pause.probabilities.csv") if not row["shake"])
    assert float(gap["end"]) == 603
    assert "10 min unobserved (gap in the recording)" in capsys.readouterr().err


@pytest.mark.parametrize("slow", [3, 20])
def test_a_stretch_at_a_low_frame_rate_is_unobserved_time(model, slow):
    times = np.r_[np.arange(12 * RATE) / RATE, 12 + np.arange(5 * slow) / 5]
    assert_bouts(detect(model, video("dim.mkv", times, [SHAKE, ("nod", 12.4, 14.4)])), SHAKE)
    assert stretches() == [("unobserved", "low frame rate", 12, 12 + slow)]
    assert budget()["nod"]["observed"] == "12.000"
    assert "not observed" in budget()["nod"]["note"]


@pytest.mark.parametrize("labels", [training_bouts, with_rest_and_sideways])
def test_black_is_unobserved_and_an_empty_arena_is_flagged(trained, labels):
    gone = video("gone.mkv", 8, [("away", 0, 2), ("shake", 3, 5), ("dark", 6, 8)])
    bouts = detect(trained(labels), gone)
    assert stretches() == [
        ("unfamiliar", "unlike the training videos", 0, 2),
        ("unobserved", "black picture", 6, 8),
    ]
    assert_bouts([row for row in bouts if row["label"] == "shake"], ("shake", 3, 5))
    assert any(row["label"] == "rest" for row in bouts) == (labels is with_rest_and_sideways)
    for row in bouts:
        assert float(row["end"]) <= 6
        assert ("unlike the training videos" in row["note"]) == (float(row["start"]) < 2)
    assert {(r["observed"], r["unfamiliar"]) for r in budget().values()} == {("6.000", "2.000")}


def test_without_observed_time_the_measures_are_missing_and_not_zero(model):
    assert detect(model, video("black.mkv", 2, [("dark", 0, 2)])) == []
    for row in budget().values():
        assert [row[name] for name in ("count", "total", "share", "mean", "latency")] == [""] * 5
        assert (row["observed"], row["note"]) == (
            "0.000",
            "No part of this recording was observed.",
        )


def test_a_far_wider_view_is_flagged_in_the_tables_and_in_the_picture(model, capsys):
    detect(model, video("wide.mkv", 3, [SHAKE], margin=100), brief("usual.mkv"))
    assert stretches() == [("unfamiliar", "unlike the training videos", 0, 3)]
    flagged = [row["path"] for row in read_csv("found/budget.csv") if "unlike" in row["note"]]
    assert flagged == ["../wide.mkv"] * 2
    assert "3 s unfamiliar" in capsys.readouterr().err
    pictures = (np.int16(Image.open(f"found/{name}.png")) for name in ("wide", "usual"))
    yellow = [np.mean(picture[..., 0] - picture[..., 2] > 30) for picture in pictures]
    assert yellow[0] > 0.3 > 0.001 > yellow[1]


def test_only_pairs_that_overlap_in_training_overlap_in_the_output(trained):
    both = video("both.mkv", 7, [SHAKE, ("shake", 4, 6), NOD])
    bouts = detect(trained(with_rest_and_sideways), both)
    at_once = {
        frozenset(row["label"] for row in bouts if float(row["start"]) <= t < float(row["end"]))
        for t in np.arange(0.1, 7, 0.2)
    }
    assert {labels for labels in at_once if len(labels) > 1} == {frozenset({"shake", "sideways"})}
    assert sum(float(budget()[label]["share"]) for label in ("rest", "shake", "nod")) <= 1.002


def test_a_class_that_was_not_found_in_held_out_recordings_says_so(trained, capsys):
    detect(trained(with_ghost), brief("a.mkv"))
    doubted = [label for label, row in budget().items() if "not reliably find" in row["note"]]
    assert doubted == ["ghost"]
    assert "could not reliably find 'ghost'" in capsys.readouterr().err


def test_a_cut_off_video_says_so_in_every_row_also_when_it_is_cached(model):
    cut = video("cut.mkv")
    os.truncate(cut, cut.stat().st_size // 2)
    for output in ("first", "found"):
        rows = detect(model, cut, output=output) + read_csv(f"{output}/budget.csv")
        assert len(rows) == 3
        assert all("of 7.0 seconds" in row["note"] for row in rows)


def test_an_edited_constant_in_the_windows_is_refused(model):
    package = Path(shutil.copytree(Path(actionwords.__file__).parent, "actionwords"))
    file = package / Path(windows.__file__).relative_to(Path(actionwords.__file__).parent)
    tree = ast.parse(file.read_text())
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
    next(node for node in constants if type(node.value) is int).value += 1
    file.write_text(ast.unparse(tree))
    command = [sys.executable, "-m", "actionwords", "detect", model, brief("a.mkv"), "-o", "found"]
    assert "add --accept-edits" in subprocess.run(command, capture_output=True, text=True).stderr
    assert not Path("found").exists()


KILLED_AT_THE_THIRD_RECORDING = """
import os, signal, sys
from actionwords import cli
from actionwords.commands.detecting import processing

def index_regions(model, video, *rest, original=processing.index_regions):
    if video.endswith("2.mkv"):
        os.kill(os.getpid(), signal.SIGKILL)
    return original(model, video, *rest)

processing.index_regions, processing.DPI = index_regions, 40
cli.main(sys.argv[1:])
"""


def test_a_killed_command_leaves_a_marked_folder_and_goes_on(model, work, cache_folder):
    for number in range(4):
        brief(f"new/{number}.mkv", number)
    command = [sys.executable, "-c", KILLED_AT_THE_THIRD_RECORDING, "detect", model, "new"]
    assert subprocess.run([*command, "-o", "found"]).returncode == -signal.SIGKILL
    assert {"INCOMPLETE.txt", "1.png"} <= contents("found").keys()
    assert not {"bouts.csv", "budget.csv"} & contents("found").keys()
    shutil.rmtree(cache_folder)
    assert_bouts(detect(model, "new"), *[SHAKE] * 4)
    assert work()["tracked"] == 2
    detect(model, "new", output="whole")
    assert contents("found") == contents("whole")


def test_a_failed_recording_keeps_the_folder_incomplete_until_it_is_mended(model):
    Path("b.mkv").touch()
    with pytest.raises(SystemExit, match="1 of 2 files"):
        detect(model, brief("a.mkv"), "b.mkv")
    rows = read_csv("found/budget.csv")
    assert [row["count"] for row in rows] == ["0", "1", "", ""]
    assert "has no results" in rows[-1]["note"]
    detect(model, "a.mkv")
    assert "../b.mkv" in Path("found/INCOMPLETE.txt").read_text()
    assert len(detect(model, brief("b.mkv", 1))) == 2
    assert not Path("found/INCOMPLETE.txt").exists()


def test_a_mistyped_name_is_not_waited_for(model):
    with pytest.raises(SystemExit, match="1 of 1 file "):
        detect(model, "typo.mkv")
    detect(model, brief("a.mkv"))
    assert {row["path"] for row in read_csv("found/budget.csv")} == {"../a.mkv"}
    assert not Path("found/INCOMPLETE.txt").exists()


def test_recordings_are_added_and_changed_or_moved_ones_replace_their_results(model):
    detect(model, brief("a.mkv"))
    assert [row["path"] for row in detect(model, brief("b.mkv", 1))] == ["../a.mkv", "../b.mkv"]
    video("a.mkv", 3.6, [("nod", 1, 3)])
    assert [row["path"] for row in detect(model, Path("b.mkv").absolute())] == ["../b.mkv"]
    assert "a.mkv: It has changed" in Path("found/INCOMPLETE.txt").read_text()
    assert_bouts(detect(model, "a.mkv"), ("nod", 1, 3), SHAKE)
    os.renames("b.mkv", "moved/b.mkv")
    assert [row["path"] for row in detect(model, "moved")] == ["../a.mkv", "../moved/b.mkv"]
    assert sorted(path.name for path in Path("found").glob("*.png")) == ["a.png", "b.png"]


def test_another_model_a_second_command_and_a_foreign_folder_are_refused(trained, model):
    detect(model, brief("a.mkv"))
    before = contents("found")
    with pytest.raises(SystemExit, match=r"another model.*Name a new folder"):
        detect(trained(with_ghost), "a.mkv")
    with (
        open_folder(Path("found"), model),
        pytest.raises(SystemExit, match=r"Another .* is writing"),
    ):
        detect(model, "a.mkv")
    assert contents("found") == before
    with pytest.raises(SystemExit, match="Name a new folder"):
        detect(model, "a.mkv", output=".")
    assert not Path(".actionwords").exists()


def test_no_file_that_the_user_corrected_or_added_is_overwritten(model):
    detect(model, brief("a.mkv"), "--elan")
    mine = {"a.eaf": b"corrected", "bouts.csv": b"corrected too", "b.png": b"a photograph"}
    for name, content in mine.items():
        Path("found", name).write_bytes(content)
    detect(model, "a.mkv", "--elan")
    assert not list(Path("found").glob("*.new*"))  # nothing is new yet
    detect(model, video("a.mkv", 3.6, [("nod", 1, 3)]), brief("b.mkv", 1), "--elan")
    assert mine.items() < contents("found").items()
    assert_bouts(read_csv("found/bouts.new.csv"), ("nod", 1, 3), SHAKE)
    assert {"a.new.eaf", "b.new.png"} < contents("found").keys()


def test_each_file_is_written_once_however_many_recordings_there_are(model, monkeypatch):
    written, whole = Counter(), own_files.whole
    monkeypatch.setattr(own_files, "whole", lambda path: written.update([path.name]) or whole(path))
    detect(model, brief("a.mkv"), shutil.copy("a.mkv", "b.mkv"), shutil.copy("a.mkv", "c.mkv"))
    assert (written["bouts.csv"], max(written.values())) == (1, 1)


def test_train_reads_the_output_and_videos_of_one_name_keep_their_folders(model, capsys):
    brief("cards/mouse0/video.mkv")
    video("cards/mouse1/video.mkv", 3.6, [SHAKE, ("dark", 2.6, 4)])  # its bout has a note
    detect(model, "cards", "--elan", output="deep/found")
    names = sorted(path.name for path in Path("deep/found").glob("*.eaf"))
    assert names == ["mouse0-video.eaf", "mouse1-video.eaf"]
    for data in ("deep/found/bouts.csv", "deep/found"):
        run("train", data, "-n", "--independent")
        assert "2 recordings, 2 groups, 0.1 minutes" in capsys.readouterr().out


def test_train_says_how_the_bouts_of_a_single_recording_would_be_tested(model, capsys):
    detect(model, brief("a.mkv"))
    run("train", "found/bouts.csv", "-n")
    assert "the one recording is cut into 5 stretches" in capsys.readouterr().out


def test_paths_resolve_from_an_output_folder_behind_a_link(model):
    Path("disk/results").mkdir(parents=True)
    Path("link").symlink_to("disk/results")
    [row] = detect(model, brief("a.mkv"), output="link/found")
    path = Path("link/found", row["path"])
    assert path.samefile("a.mkv")
    assert os.path.exists(os.path.abspath(path))


def test_output_names_are_distinct_and_as_short_as_that_allows():
    expected = {
        "/x/alone.mp4": "alone",
        "/x/taken.mp4": "x-taken",
        "/x/a.mp4": "a.mp4",
        "/x/a.avi": "a.avi",
        "/m1/DCIM/clip.mp4": "m1-DCIM-clip",
        "/m2/DCIM/Clip.mp4": "m2-DCIM-Clip",
    }
    names = output_names(map(Path, expected), taken=["Taken"])
    assert {str(path): name for path, name in names.items()} == expected
    long_names = output_names([Path(folder, "v" * 250) for folder in ("/a", "/b")], []).values()
    assert [len(name) < 200 for name in set(long_names)] == [True, True]


@pytest.fixture
def decodings(monkeypatch):
    """Collect the path of every video whose frames are decoded for an extractor."""
    paths, frames = [], Clip._prepared_frames
    monkeypatch.setattr(Clip, "_prepared_frames", lambda c: paths.append(c.path) or frames(c))
    return paths


def arenas_sheet(*rows):
    write_csv("sheet.csv", [["path", "subject", "condition", *REGION_COLUMNS], *rows])
    return "--sheet", "sheet.csv"


def session_sheet(*paths):
    write_csv("sheet.csv", [["path", "session"], *([path, "day 1"] for path in paths)])
    return "--sheet", "sheet.csv"


def summary(label, folder="found"):
    return [row for row in read_csv(f"{folder}/summary.csv") if row["label"] == label]


def test_two_arenas_give_each_ones_bouts_from_one_decoding(model, decodings):
    both = video("two.mkv", beside=[("nod", 1.4, 3.4), ("shake", 4, 6)])
    sheet = arenas_sheet([both, "m1", "saline", *LEFT], [both, "m2", "drug", *RIGHT])
    bouts = detect(model, both, *sheet, "--elan", "--boris")
    assert decodings == ["two.mkv"]
    assert_bouts(bouts, SHAKE, NOD, ("nod", 1.4, 3.4), ("shake", 4, 6))
    assert [row["subject"] for row in bouts] == ["m1", "m1", "m2", "m2"]
    assert list(budget()["nod"].values())[-7:] == [*map(str, RIGHT), "m2", "drug"]
    assert {"two-left.png", "two-right_2.png"} < contents("found").keys()
    # A region gives exactly what a video of that arena alone gives.
    detect(model, video("alone.mkv"), output="alone")
    alone = contents("alone")["alone.probabilities.csv"]
    assert contents("found")["two-left.probabilities.csv"] == alone
    run("summarise", "found/bouts.csv", "-o", "again")
    assert contents("again").items() < contents("found").items()
    for exported in (["found/bouts.csv"], ["found/bouts.boris"], Path("found").glob("*.eaf")):
        left, right = read(*exported)
        assert (left.region, right.region) == (LEFT, RIGHT)
        read_back = [bout[:3] for bout in left.bouts + right.bouts if bout[0]]
        assert sorted(read_back) == sorted(
            [row["label"], float(row["start"]), float(row["end"])] for row in bouts
        )


def test_a_bout_crosses_from_one_file_of_a_session_into_the_next(model):
    video("GH010001.mkv", 6.08, [("shake", 4.08, 7)])  # its last step has only two frames
    video("GH020001.mkv", 6, [("shake", 0, 2)])
    sheet = session_sheet("GH010001.mkv", "GH020001.mkv")
    pieces = detect(model, "GH010001.mkv", *sheet, "--boris")
    assert_bouts(pieces, ("shake", 4.08, 6.08), ("shake", 0, 2))
    assert (pieces[0]["end"], pieces[1]["start"]) == ("6.080", "0.000")
    assert_bouts(read_csv("found/session_bouts.csv"), ("shake", 4.08, 8.08))
    [whole] = summary("shake")
    assert (whole["count"], whole["observed"]) == ("1", "12.08")
    assert float(whole["total"]) == pytest.approx(4, abs=0.45)
    files = [row for row in read_csv("found/budget.csv") if row["label"] == "shake"]
    assert [row["count"] for row in files] == ["1", "0"]
    assert float(files[0]["mean"]) == float(whole["mean"]) == float(whole["total"])
    for events in ("bouts.csv", "bouts.boris"):
        run("summarise", f"found/{events}", "-o", "again")
        [again] = summary("shake", "again")
        assert (again["count"], again["total"]) == ("1", whole["total"])


@needs_ffmpeg
@pytest.mark.parametrize("lead", [0.2, 2])
def test_a_file_whose_picture_starts_after_its_sound_follows_without_a_gap(model, lead):
    video("1.mkv", 4, [("shake", 2, 5)])
    picture = video("picture.mkv", 4, [("shake", 0, 2)])
    ffmpeg(
        f"-itsoffset {lead} -i", picture, "-f lavfi -i sine=d=4 -c:v copy -c:a flac", Path("2.mkv")
    )
    detect(model, "1.mkv", *session_sheet("1.mkv", "2.mkv"), "--boris")
    assert stretches() == [("unobserved", "before the first frame", 0, 2)] * (lead == 2)
    run("summarise", "found/bouts.csv", "-o", "again")
    assert_bouts(read_csv("again/session_bouts.csv"), ("shake", 2, 6))
    assert summary("shake") == summary("shake", "again")
    [observation] = json.loads(Path("found/bouts.boris").read_text())["observations"].values()
    assert [event[0] for event in observation["events"]] == pytest.approx([2, 6 + lead], abs=0.45)


def test_a_changed_sheet_replaces_only_the_results_that_it_outdates(model, work):
    both, other = video("two.mkv", 3.6, [SHAKE], beside=[("nod", 1, 3)]), brief("a.mkv")
    rows = [[other, "m0", "drug", *[""] * 5], [both, "m1", "drug", *LEFT]]
    detect(model, both, other, *arenas_sheet(*rows))
    work()
    rows[0][2] = "saline"
    other.unlink()  # a finished video may be archived
    detect(model, both, *arenas_sheet(*rows), "--bin", 2)
    assert [row["condition"] for row in summary("nod")] == ["saline"] * 2 + ["drug"] * 2
    assert work() == {}
    rows[1][3:] = RIGHT._replace(name="left")
    assert_bouts(detect(model, both, *arenas_sheet(*rows)), SHAKE, ("nod", 1, 3))
    before = contents("found")
    with pytest.raises(SystemExit, match="Give --sheet again"):
        detect(model, both)
    with pytest.raises(SystemExit, match=r"(?s)have no row in sheet.csv.*two.mkv"):
        detect(model, brief("b.mkv"), *session_sheet("b.mkv"))
    assert contents("found") == before


def test_a_session_has_results_only_while_all_of_its_files_can_be_used(model):
    sheet = session_sheet(brief("1.mkv"), brief("2.mkv", 1))
    assert len(detect(model, ".", *sheet)) == 2
    Path("2.mkv").write_bytes(b"")
    with pytest.raises(SystemExit, match="2 of 2 files"):
        detect(model, "1.mkv", *sheet)
    assert (read_csv("found/bouts.csv"), summary("shake")[0]["count"]) == ([], "")
    assert "in one session with 2.mkv" in Path("found/INCOMPLETE.txt").read_text()
    detect(model, video("2.mkv", 3.6, [("nod", 1, 3)]), *sheet)
    assert_bouts(read_csv("found/session_bouts.csv"), SHAKE, ("nod", 4.6, 6.6))
    assert not Path("found/INCOMPLETE.txt").exists()


def test_a_folder_whose_records_know_no_regions_sessions_or_lengths_is_added_to(model, work):
    detect(model, brief("a.mkv"))
    [file] = Path("found/.actionwords/recordings").iterdir()
    record = read_json(file)
    del record["region"], record["session"]
    for row in record["rows"]["budget.csv"]:
        del row["length"]
    write_json(file, record)
    work()
    assert_bouts(detect(model, "a.mkv", brief("b.mkv", 1), "--bin", 60), SHAKE, SHAKE)
    assert work()["tracked"] == 1
    run("summarise", "found", "-o", "again")
    assert [row["observed"] for row in summary("shake", "again")] == ["3.6", "3.6"]


def test_a_sheet_that_does_not_match_the_videos_is_refused_before_any_work(model):
    with pytest.raises(SystemExit, match=r"(?s)do not exist.*line 3: \S*typo.mkv"):
        detect(model, brief("a.mkv"), *session_sheet("a.mkv", "typo.mkv"))
    with pytest.raises(SystemExit, match=r"(?s)have no row in sheet.csv.*b.mkv"):
        detect(model, "a.mkv", brief("b.mkv"), *session_sheet("a.mkv"))
    assert not Path("found").exists()


def test_training_on_regions_decodes_once_and_gives_a_model_that_asks_for_them(decodings, tmp_path):
    rows = [[*HEADER, *REGION_COLUMNS]]
    for number in (0, 2):
        bouts = training_bouts(number), training_bouts(number + 1)
        name = video(f"{number}.mkv", TRAINING_SECONDS, bouts[0], seed=number, beside=bouts[1])
        for own, region in zip(bouts, (LEFT, RIGHT), strict=True):
            rows += [[name, *bout, region.name, *region] for bout in own]
    datasets = {"d": {"format": "csv", "path": str(write_csv("events.csv", rows))}}
    built = Build(tmp_path, "models/d-e", datasets=datasets, experiments={"e": SMALL})
    # The trajectories and the coarse pictures of the scene share one pass over a file.
    assert sorted(Counter(decodings).values()) == [1, 1]
    model, both = built.files["models/d-e"], video("two.mkv", beside=[("shake", 4, 6)])
    with pytest.raises(SystemExit, match="1 of 1 file"):
        detect(model, both)
    assert "only divided into regions" in Path("found/INCOMPLETE.txt").read_text()
    sheet = arenas_sheet([both, "m1", "", *LEFT], [both, "m2", "", *RIGHT])
    assert_bouts(detect(model, both, *sheet), SHAKE, NOD, ("shake", 4, 6))
    assert_bouts(detect(model, video("alone.mkv"), output="alone"), SHAKE, NOD)
    with pytest.raises(SystemExit, match=r"\[right/2\]: --crop 80 0 80 64"):
        run("show", "0.mkv", "--labels=events.csv", "-o", "a.mp4")
    shown = "--labels=events.csv", "--model", model, "--crop", *RIGHT.crop, "--end=0.2"
    run("show", "0.mkv", *shown, "-o", "a.mp4")
    assert len(list(Clip("a.mp4"))) == 5


def test_only_a_changed_file_is_tracked_again(trained, model, work):
    first = detect(model, brief("a.mkv"), output="1")
    assert work() == {"checked": 1, "tracked": 1, "indexed": 1}
    assert detect(model, "a.mkv", output="2") == first
    assert "rest" in {r["label"] for r in detect(trained(with_rest_and_sideways), "a.mkv")}
    run("show", "a.mkv", "--model", model, "--end", 0.2, "-o", "a.mp4")
    assert work() == {}
    assert_bouts(detect(model, Path("a.mkv").rename("b.mkv"), output="3"), SHAKE)
    assert work() == {"checked": 1}
    assert_bouts(detect(model, video("b.mkv", 3.6, [("nod", 1, 3)]), output="4"), ("nod", 1, 3))
    assert work() == {"checked": 1, "tracked": 1, "indexed": 1}


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def flip_a_byte_in_each_array(path):
    if zipfile.is_zipfile(path):
        content = bytearray(path.read_bytes())
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist()[1:]:
                content[member.header_offset - 1] ^= 255  # the last byte of the member before
        path.write_bytes(content)


@pytest.mark.parametrize("damage", [truncate, flip_a_byte_in_each_array])
def test_damaged_cache_files_are_made_again(model, work, damage):
    first = detect(model, brief("a.mkv"), output="1")
    for path in Cache().sizes():
        damage(path)
    assert detect(model, "a.mkv", output="2") == first
    assert work()["tracked"] == 2


def test_the_limit_evicts_the_least_recently_used_recording(model, work, monkeypatch):
    detect(model, brief("a.mkv"), brief("b.mkv", 1), output="1")
    detect(model, "a.mkv", output="2")
    limit = sum(Cache().sizes().values()) * 1.25
    monkeypatch.setenv("ACTIONWORDS_CACHE_GB", str(limit / 1e9))
    detect(model, brief("c.mkv", 2), output="3")
    assert sum(Cache().sizes().values()) <= limit
    work()
    detect(model, "a.mkv", "c.mkv", output="4")
    assert "tracked" not in work()
    detect(model, "b.mkv", output="5")
    assert work()["tracked"] == 1


def test_the_cache_is_described_and_cleared_but_foreign_files_stay(model, cache_folder, capsys):
    detect(model, brief("a.mkv"))
    files = f"in {len(list(cache_folder.glob('[!.]*')))} files"
    foreign = [cache_folder / name for name in ("thesis.tex", "actionwords-notes-2026.txt")]
    for path in foreign:
        path.write_text("mine")
    run("cache")
    printed = capsys.readouterr().out
    assert all(text in printed for text in (str(cache_folder), files, "20.0 GB", "_CACHE_GB"))
    run("cache", "--clear")
    assert "in 0 files" in capsys.readouterr().out
    assert set(cache_folder.glob("[!.]*")) == set(foreign)


@pytest.fixture
def captions_drawn(monkeypatch):
    """Collect the text of each caption that `show` draws, by its track's name and its time."""
    texts, draw = {}, captions._caption

    def watched(track, time, *rest):
        texts[track.name, round(time, 2)] = track.caption(time)
        return draw(track, time, *rest)

    monkeypatch.setattr(captions, "_caption", watched)
    return texts


def test_show_draws_a_part_with_both_labels_and_through_unobserved_time(model, captions_drawn):
    video("a.mkv", 8, [SHAKE, NOD, ("dark", 6, 8)])
    write_csv("mine.csv", [HEADER[:4], ["a.mkv", "groom", 5, 5.6], ["other.mkv", "dig", 0, 9]])
    part = "--start", "0:04.6", "--end", 6.6
    run("show", "a.mkv", "--model", model, "--labels", "mine.csv", *part, "-o", "a.mp4")
    frames = list(clip := Clip("a.mp4"))
    assert (len(frames), clip.time) == (50, pytest.approx(1.96))
    assert captions_drawn["Model", 5.2].startswith("nod ")
    assert captions_drawn["Model", 6.4] == "not observed: black picture"
    assert [captions_drawn["Yours", time] for time in (4.6, 5.2)] == ["no label", "groom"]
    # The colours are those of the evidence at this time, and not of the file's motionless start.
    assert (np.abs(frames[10][60:-50] - FOR).max(axis=2) < 90).sum() > 100


def test_show_draws_the_users_labels_without_a_model(captions_drawn):
    write_csv("mine.csv", [["clip", "what", "start", "end"], [brief("a.mkv"), "groom", 0.2, 9]])
    run("show", "a.mkv", "--labels=mine.csv", "--column=label=what", "--end=0.4", "-o", "a.mp4")
    assert list(captions_drawn.values()) == ["no label"] * 5 + ["groom"] * 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--start", 9], "ends at 3.6 s"),
        (["--start", 2, "--end", 1], "must be later"),
        (["--start", 1.01, "--end", 1.02], "no frames between"),
        (["--labels", "others.csv"], "is not among them"),
        (["--labels", "clips.csv"], "no start and end times"),
    ],
)
def test_show_refuses_what_it_cannot_draw(arguments, message):
    write_csv("others.csv", [HEADER[:4], ["b/a.mkv", "dig", 0, 1]])
    write_csv("clips.csv", [HEADER[:2], ["a.mkv", "dig"]])
    with pytest.raises(SystemExit, match=message):
        run("show", brief("a.mkv"), *arguments, "-o", "a.mp4")
    assert not Path("a.mp4").exists()
