"""The command `train`: what it reads, what it refuses, and that it loses nothing.

The workflow is replaced by a stand-in that publishes a model. test_demo.py runs the real one.
"""

import re
from pathlib import Path

import pytest
from annotated import blank_video
from helpers import film, list_own, tiny_network, write_csv

from actionwords.cli import main
from actionwords.commands import train as command
from actionwords.commands.training.study_file import exclusive
from actionwords.datasets.formats.elan import as_elan
from actionwords.features.networks.weights import is_installed
from actionwords.study.config import read_study
from actionwords.study.files import read_file

HEADER = ["path", "label", "start", "end", "mouse_id"]
ROWS = [
    [f"m{i}.avi", label, start, start + 0.5, f"mouse{i // 2}"]
    for i in range(4)
    for label, start in (("dig", 0.2), ("nod", 1))
]
MODEL = Path("reports/events/models/events-fast.npz")


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    """Record the commands that start the workflow. The model that it gives is the table's text."""
    commands = []

    def follow(arguments):
        commands.append(arguments)
        if Path("events.csv").exists():
            MODEL.parent.mkdir(parents=True, exist_ok=True)
            MODEL.write_bytes(Path("events.csv").read_bytes())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(command, "follow", follow)
    return commands


@pytest.fixture
def events(tmp_path):
    for i in range(4):
        film(tmp_path / f"m{i}.avi", i, frames=50)
    return write_csv(tmp_path / "events.csv", [HEADER, *ROWS])


@pytest.fixture
def clips(tmp_path):
    for mouse in range(4):
        (folder := tmp_path / "clips" / "ab"[mouse % 2]).mkdir(parents=True, exist_ok=True)
        for day in range(2):
            (folder / f"mouse{mouse}-day{day}.mp4").touch()
    return tmp_path / "clips"


def train(*arguments):
    main(["train", *arguments, "--method", "fast"])


def written(name="events"):
    return read_study(read_file(f"{name}.yaml"), [f"{name}.yaml"])


def users_files():
    files = [*Path().glob("*.*"), *Path("reports").rglob("*")]
    return {file: file.read_bytes() for file in files if file.is_file()}


def elan_file(file, video, *bouts):
    file.write_bytes(as_elan(video, file.parent, sorted({bout[0] for bout in bouts}), bouts))


def test_it_says_what_it_read(events, capsys, runs):
    write_csv(events, [[*HEADER, "notes"], *([*row, "fine"] for row in ROWS)])
    before = users_files()
    train("events.csv", "--dry-run")
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    assert lines[:3] == [
        "Read events.csv: 4 recordings, 2 groups, 0.1 minutes.",
        "2 classes: dig (4 bouts, 2 s), nod (4 bouts, 2 s)",
        "Groups: mouse0 (2 recordings), mouse1 (2 recordings)",
    ]
    assert "Columns used: path, label, start, end, mouse_id (as group). Ignored: notes." in lines
    assert (users_files(), runs) == (before, [])


def test_the_written_study_has_the_options(events, runs):
    options = "--crop 0 8 48 32 --partial --ignore nod -c 3"
    train("events.csv", *options.split())
    source = written().datasets["events"].source
    assert (source.crop, source.partial) == ([0, 8, 48, 32], True)
    # The ignored class was watched, so its time is known to be background.
    assert [bout[:3] for bout in list_own(source)[0].bouts] == [["dig", 0.2, 0.7], ["", 1, 1.5]]
    assert runs[0][-2:] == ["--cores", "3"]


@pytest.mark.slow
@pytest.mark.skipif(not is_installed(), reason="needs the extra `network`")
def test_the_written_study_has_the_network(events, tmp_path):
    folder = tiny_network(tmp_path)
    train("events.csv", "--network", Path(folder).name)
    [(_, recipe)] = written().models.values()
    assert recipe.network == folder
    second = tiny_network(tmp_path, seed=1)
    train("events.csv", "--network", folder, "--network", second)
    [(_, recipe)] = written().models.values()
    assert list(recipe.networks) == [folder, second]


def test_no_pattern_that_leaks_is_suggested_or_taken(clips, capsys):
    with pytest.raises(SystemExit, match=r"(?s)mouse0-day0.mp4.*--groups.*--independent") as raised:
        train("clips")
    [suggested] = re.findall(r"'(\^.*?)'", str(raised.value))
    for pattern, message in (
        (suggested, "finds no group"),
        ("^([^_]+)", "every video a group of its own"),
        (r"^(mouse0|.*)", "the whole name of a file"),
    ):
        with pytest.raises(SystemExit, match=message):
            train("clips", "--groups", pattern)
    train("clips", "--groups", r"^(mouse\d+)", "-n")
    assert "Read clips: 8 clips, 4 groups" in capsys.readouterr().out.splitlines()[-3]


def test_stray_annotations_do_not_displace_clips(clips, capsys):
    video = clips / "a/mouse0-day0.mp4"
    elan_file(video.with_suffix(".eaf"), video, ("dig", 0, 1))
    with pytest.raises(
        SystemExit, match=r"refers to 7 of the videos.*--format folders.*--format elan"
    ):
        train("clips", "--independent")
    train("clips", "--independent", "--format", "folders", "-n")
    assert "8 clips" in capsys.readouterr().out
    train("clips", "--independent", "--format", "elan", "-n")
    assert "Not annotated, and so not used (7)" in capsys.readouterr().out


def test_a_second_label_needs_asking_and_an_ignored_clip_is_left_out(tmp_path, capsys):
    rows = [["path", "label"], ["a.mp4", "dig"], ["b.mp4", "nod"], ["c.mp4", "rare"]]
    write_csv(tmp_path / "list.csv", [*rows, ["a.mp4", "nod"]])
    with pytest.raises(SystemExit, match=r"line 5: a.mp4 is labelled both.*--multi-label"):
        train("list.csv", "--independent")
    train("list.csv", "--independent", "--multi-label", "-n")
    assert "dig (1 clip), nod (2 clips), rare (1 clip)" in capsys.readouterr().out
    write_csv(tmp_path / "list.csv", rows)
    train("list.csv", "--independent", "--ignore", "rare", "-n")
    assert "Read list.csv: 2 clips" in capsys.readouterr().out


def test_files_of_several_kinds_keep_videos_of_one_name_apart(tmp_path):
    for i, folder in enumerate(["rat1/mon", "rat1/tue", "rat2/mon"]):
        (tmp_path / folder).mkdir(parents=True)
        film(tmp_path / folder / "video.avi", i, frames=50)
    write_csv(tmp_path / "rat1/mon/notes.csv", [HEADER[:4], ["video.avi", "dig", 0.1, 1]])
    elan_file(tmp_path / "rat1/tue/v.eaf", tmp_path / "rat1/tue/video.avi", ("dig", 0.2, 1))
    boris = ["Observation id", "Media file", "Behavior", "Start (s)", "Stop (s)"]
    write_csv(tmp_path / "rat2/mon/b.csv", [boris, ["one", "video.avi", "dig", 0.3, 1]])
    files = "rat1/mon/notes.csv", "rat1/tue/v.eaf", "rat2/mon/b.csv"
    with pytest.raises(SystemExit, match="which subject 3 of the videos show"):
        train(*files)
    train(*files, "--groups", r"rat\d", "--time-offset", "0")
    videos = list_own(written("notes").datasets["notes"].source)
    assert [(video.id, video.group, video.bouts[0][1]) for video in videos] == [
        ("rat1/mon/video.avi", "rat1", 0.1),
        ("rat1/tue/video.avi", "rat1", 0.2),
        ("rat2/mon/video.avi", "rat2", 0.3),
    ]


def test_one_export_keeps_videos_of_one_name_apart(tmp_path, capsys):
    videos = [blank_video(tmp_path / f"cards/mouse{i}/video.mkv", 30 * i) for i in (1, 3)]
    (tmp_path / "notes").mkdir()
    header = ["Observation id", "Media file", "Behavior", "Start (s)", "Stop (s)"]
    rows = [[f"o{i}", video, "dig", 1, 2] for i, video in enumerate(videos)]
    file = write_csv(tmp_path / "notes/b.csv", [header, *rows])
    with pytest.raises(SystemExit, match=r"such as mouse1/video\.mkv"):
        train(str(file))
    train(str(file), "--independent", "-n")
    assert "2 recordings, 2 groups, 2.0 minutes" in capsys.readouterr().out


def test_two_tables_may_share_a_recording_but_not_a_bout(events, tmp_path, capsys):
    write_csv(tmp_path / "more.csv", [HEADER[:4], ["m0.avi", "dig", 1.5, 1.9]])
    train("events.csv", "more.csv", "-n")
    assert re.search(r"4 recordings, 2 groups.*\n.*dig \(5 bouts", capsys.readouterr().out)
    write_csv(tmp_path / "more.csv", [HEADER[:4], ["m0.avi", "dig", 0.3, 0.8]])
    with pytest.raises(
        SystemExit, match=r"more.csv, line 2: .*also marked in .*events.csv, line 2"
    ):
        train("events.csv", "more.csv")


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        (["m0.avi", "rare", 0, 1], "", "--ignore rare"),
        (["m0.avi", "dig", 5, 6], "", "past the end"),
        (["m0.avi", "dig", 1.99, 2.3], "", "past the end"),
        (["m0.avi", "dig", 2.3, 2.3], "--point-events 1", "past the end"),
        (["m0.avi", "dig", 1, 1], "--point-events -1", "should be seconds"),
        (["gone.avi", "dig", 0, 1], "", "missing"),
        (ROWS[0][:4], "--ignore nodd", "Did you mean 'nod'"),
        (ROWS[0][:4], "--partial -o other.npz", "other.npz exists"),
    ],
)
def test_a_refused_command_changes_nothing(events, runs, row, options, message):
    train("events.csv")
    Path("other.npz").write_text("the model of another study")
    write_csv(events, [HEADER, *ROWS, [*row, "mouse0"]])
    before = users_files()
    with pytest.raises(SystemExit, match=message):
        train("events.csv", "--crop", "0", "0", "48", "32", *options.split())
    assert (users_files(), len(runs)) == (before, 1)


def test_a_class_of_one_recording_can_be_left_out(events, runs):
    write_csv(events, [HEADER, *ROWS, ["m0.avi", "rare", 1, 1, "mouse0"]])
    train("events.csv", "--ignore", "rare")
    assert list_own(written().datasets["events"].source)[0].labels == ["dig", "nod"]


def test_a_study_that_is_running_or_edited_stays(events):
    train("events.csv")
    before = users_files()
    with exclusive(Path("events.yaml")), pytest.raises(SystemExit, match="Another `actionwords"):
        train("events.csv", "--partial")
    (lock := Path(".snakemake/locks/0.output.lock")).parent.mkdir()
    lock.write_text("reports/events/index.html\n")
    with pytest.raises(SystemExit, match=r"is being run.*--unlock"):
        train("events.csv", "--partial")
    assert users_files() == before
    lock.unlink()
    Path("events.yaml").write_text("seed: 1\n")
    with pytest.raises(SystemExit, match="a study of your own"):
        train("events.csv")
    assert Path("events.yaml").read_text() == "seed: 1\n"


def test_training_again_keeps_the_earlier_model(events, capsys):
    train("events.csv", "-o", "m.npz")
    first = MODEL.read_bytes()
    train("events.csv", "-o", "m.npz")
    assert list(MODEL.parent.iterdir()) == [MODEL]
    write_csv(events, [HEADER, *ROWS, ["m0.avi", "dig", 1.5, 1.9, "mouse0"]])
    train("events.csv", "-o", "m.npz")
    [kept] = MODEL.parent.glob("earlier/*")
    assert kept.read_bytes() == first != MODEL.read_bytes() == Path("m.npz").read_bytes()
    assert f"is kept as {kept}" in capsys.readouterr().out
