"""The command `evaluate`, and the evidence in the report of `train`, on synthetic videos."""

import csv
import json
import re
import shutil
import zipfile
from collections import Counter
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from arena import HEIGHT, RATE, WIDTH, arena_frames, arena_video
from browser import check_page, needs_chromium, open_page
from direct import Build
from helpers import read_csv, write_csv
from PIL import Image
from sklearn.metrics import balanced_accuracy_score

from actionwords import Model
from actionwords.cli import main
from actionwords.datasets.manifest import Fold, Manifest, Video
from actionwords.model.training import TrainedOn, training_record
from actionwords.video.region import Region

HEADER = ["path", "label", "start", "end", "group"]
SMALL = {"features": "dt", "descriptors": ["hof"], "words": 2, "pca": 6}
SHAKE = "=shake <b>"  # a label that a spreadsheet or a browser would act on
SECONDS, TRAINING, NEW = 10, range(3), range(3, 8)


def bouts_of(number):
    starts = 0.8 + number / 10 + 3 * np.arange(3)
    return [(("shake", "nod")[(number + k) % 2], t, t + 2) for k, t in enumerate(starts)]


def rows_of(folder, numbers, names=None):
    names = {"shake": SHAKE, "nod": "nod"} | (names or {})
    return [
        [folder / f"m{n}.mkv", names[label], start, end, f"mouse{n}"]
        for n in numbers
        for label, start, end in bouts_of(n)
    ]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Make eight recordings. Train good.npz on three, and bad.npz with swapped labels."""
    folder = tmp_path_factory.mktemp("lab")
    for number in (*TRAINING, *NEW):
        arena_video(folder / f"m{number}.mkv", SECONDS, bouts_of(number), number)
    for name, names in (("bad", {"shake": "nod", "nod": SHAKE}), ("good", None)):
        write_csv(folder / "events.csv", [HEADER, *rows_of(folder, TRAINING, names)])
        datasets = {"d": {"format": "csv", "path": "events.csv", "shards": 1}}
        built = Build(folder, "models/d-e", datasets=datasets, experiments={"e": SMALL})
        shutil.copy(built.files["models/d-e"], folder / f"{name}.npz")
    return folder


@pytest.fixture
def evaluate(lab, tmp_path, monkeypatch):
    """Give a function that evaluates a model on some rows, and returns the rows of scores.csv."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ACTIONWORDS_CACHE", str(lab / "cache"))

    def run(rows, *options, model=lab / "good.npz", header=HEADER):
        write_csv(Path("new.csv"), [header, *rows])
        main(["evaluate", str(model), "new.csv", "-o", "out", *map(str, options)])
        return {row["metric"]: row for row in reversed(read_csv(Path("out/scores.csv")))}

    return run


def refused(evaluate, *arguments, **options):
    with pytest.raises(SystemExit) as stopped:
        evaluate(*arguments, **options)
    assert not Path("out").exists()
    return str(stopped.value)


def test_two_models_and_two_coders_on_new_recordings(lab, evaluate, capsys):
    rows = rows_of(lab, NEW)
    rows[0][1] = ""  # a bout that the annotator overlooked, and one that is not there
    rows.append([lab / "m4.mkv", "nod", 9.3, 9.9, "mouse4"])
    write_csv(Path("ben.csv"), [HEADER, *rows_of(lab, NEW[:3])])
    scores = evaluate(rows, "--against", lab / "bad.npz", "--second-coder", "ben.csv")
    # All 8 + 7 bouts are found, and the annotator has one nod less and one more.
    assert float(scores["bout_f1"]["value"]) == pytest.approx((100 + 1400 / 16) / 2)
    assert float(scores["frame_accuracy"]["value"]) > 85
    assert scores["bout_f1"]["note"] == ""

    detected = [
        row for row in read_csv(Path("out/predictions.csv")) if row["path"].endswith("m5.mkv")
    ]
    detected = [row for row in detected if row["experiment"] == "good.npz"]
    expected = [start for _, start, *_ in Model(lab / "good.npz").detect(lab / "m5.mkv")]
    assert [float(row["start"]) for row in detected] == pytest.approx(expected)
    differences = read_csv(Path("out/differences.csv"))
    assert {(row["experiment"], row["better"]) for row in differences} == {("good.npz",) * 2}
    assert {row["class"] for row in differences} == {"", "nod", f"'{SHAKE}"}
    [ceiling] = (
        row
        for row in read_csv(Path("out/agreement.csv"))
        if [*row.values()][1:5] == ["good.npz", "nod", "second coder", "count"]
    )
    assert (float(ceiling["f1"]), ceiling["recordings"]) == (80, "3")

    printed, page = capsys.readouterr().out, Path("out/index.html").read_text()
    assert "good.npz is better" in printed
    assert "(trivial)" in printed
    assert "<b>" not in page
    misses = page[page.index("The worst misses") :].split("<h4>")[0]
    assert "0:09.3 to 0:09.9" in misses
    assert "data:image/jpeg" in misses
    methods = unescape(page.split('class="methods">')[1].split("</div>")[0])
    for fact in (
        "5 recordings",
        "3 video files of 3 subjects",
        "second person coded 3",
        "Viterbi AJ",
        "No test video was among",
    ):
        assert fact in methods


def test_two_coders_in_one_export_of_boris(lab, evaluate):
    header = ["Observation id", "Source", "Time offset (s)", "Media duration (s)", "Behavior"]
    header += ["Behavior type", "Start (s)", "Stop (s)", "Media file name"]
    rows = [
        [coder, f"player #1:{path}", 0, SECONDS, "nod", "STATE", start + delay, end, path]
        for coder, delay in (("m3_anna", 0), ("m3_ben", 0.5))
        for path, label, start, end, _ in rows_of(lab, [3])
        if label == "nod"
    ]
    coders = "--observations", "*_anna", "--second-observations", "*_ben"
    evaluate(rows, *coders, "--ignore", SHAKE, header=header)
    ceiling = [row for row in read_csv(Path("out/agreement.csv")) if row["rater"] == "second coder"]
    assert [float(row["bias"]) for row in ceiling] == pytest.approx([0, -1])


def test_regions_of_one_picture_are_scored_separately(lab, evaluate):
    """The right half of the picture shows mouse 4. The left half has the same labels, wrongly."""
    times = np.arange(SECONDS * RATE) / RATE
    halves = [arena_frames(times, bouts_of(number), number) for number in (3, 4)]
    Path("both").mkdir()
    for count, pair in enumerate(zip(*halves, strict=True)):
        Image.fromarray(np.hstack(pair)).save(f"both/{count}.png")
    rows = [
        ["both", *row[1:4], name, name, left, 0, WIDTH, HEIGHT]
        for name, left in (("left", 0), ("right", WIDTH))
        for row in rows_of(lab, [4])
    ]
    evaluate(rows, "--fps", RATE, header=[*HEADER, "region", "left", "top", "width", "height"])
    matched = Counter()
    for row in read_csv(Path("out/recordings.csv")):
        matched[row["path"]] += int(row["matched_count"])
    assert matched == {"both [left]": 0, "both [right]": 3}
    assert "data:image/jpeg" in Path("out/index.html").read_text()


@needs_chromium
def test_the_page_fits_a_phone(lab, evaluate):
    evaluate(rows_of(lab, NEW), model=lab / "bad.npz")
    with open_page(Path("out/index.html"), 390, "dark") as page:
        assert page.locator(".boards .scroll").evaluate("e => e.scrollWidth <= e.clientWidth")
        assert check_page(page, "dark") > 0


def test_training_videos_and_subjects_are_refused_skipped_or_marked(lab, evaluate):
    copy = shutil.copy(lab / "m0.mkv", "renamed.mkv")
    rows = [[copy, *row[1:4], "newcomer"] for row in rows_of(lab, [0])]
    rows += [[*row[:4], "Mouse_01"] for row in rows_of(lab, [3])] + rows_of(lab, [4])
    message = refused(evaluate, rows)
    assert "renamed.mkv: good.npz was trained on this video" in message
    assert "m3.mkv: good.npz was trained on its subject, 'Mouse_01'" in message
    assert "m4.mkv" not in message
    assert "Label other subjects" in refused(evaluate, rows[:6], "--trained-on", "skip")

    assert evaluate(rows, "--trained-on", "skip")["bout_f1"]["dataset"] == "new"
    assert {Path(row["path"]).name for row in read_csv(Path("out/recordings.csv"))} == {"m4.mkv"}
    assert [row["scored"] for row in read_csv(Path("out/videos.csv"))].count("True") == 1

    scores = evaluate(rows + rows_of(lab, NEW[2:]), "--trained-on", "mark", "--no-frames")
    assert scores["bout_f1"]["dataset"] == "new (leaky)"
    assert "too optimistic" in scores["bout_f1"]["note"]
    assert "data:image/jpeg" not in Path("out/index.html").read_text()
    assert "No test video was among" not in Path("out/index.html").read_text()


def test_an_older_model_says_that_it_cannot_be_checked(lab, evaluate, capsys):
    with zipfile.ZipFile(lab / "good.npz") as new, zipfile.ZipFile("old.npz", "w") as old:
        for name in new.namelist():
            content = new.read(name)
            if name == "header.json":
                assert b"mouse" not in content
                content = json.dumps(
                    {k: v for k, v in json.loads(content).items() if k != "training"}
                )
            old.writestr(name, content)
    scores = evaluate(rows_of(lab, [3]), model="old.npz")
    for text in (
        scores["bout_f1"]["note"],
        capsys.readouterr().out,
        Path("out/index.html").read_text(),
    ):
        assert "does not record which videos and subjects" in text


def test_subjects_must_be_named_or_declared_independent(lab, evaluate):
    rows, header = [row[:4] for row in rows_of(lab, [3, 4])], HEADER[:4]
    assert "--independent" in refused(evaluate, rows, header=header)
    note = evaluate(rows, "--independent", header=header)["bout_f1"]["note"]
    assert "These labels do not name the subjects" in note
    assert not evaluate(rows, "--groups", r"(m\d)", header=header)["bout_f1"]["note"]


def test_classes_that_only_one_side_has(lab, evaluate):
    rows = rows_of(lab, [3, 4], {"nod": "sniff"})
    assert "--ignore sniff" in refused(evaluate, rows)
    scores = evaluate(rows, "--ignore", "sniff")
    assert float(scores["bout_f1"]["value"]) == 50
    assert "The labels have no bout of nod" in scores["bout_f1"]["note"]
    scores = evaluate(rows, "--ignore", "sniff", "--ignore", "nod")
    assert (float(scores["bout_f1"]["value"]), scores["bout_f1"]["note"]) == (100, "")


def test_faulty_labels_are_refused_before_any_work(lab, evaluate):
    rows = [
        *rows_of(lab, [3]),
        [lab / "m4.mkv", "nod", 50, 60, "x"],
        ["gone.mkv", "nod", 1, 2, "y"],
    ]
    message = refused(evaluate, rows)
    assert "gone.mkv is missing" in message
    assert "it ends at 60 s" in message
    clips = [[lab / "m3.mkv", "nod", "x"]]
    assert "start and end times" in refused(evaluate, clips, header=["path", "label", "group"])
    assert "again" in refused(evaluate, rows[:3], "--against", lab / "good.npz")
    assert "own annotations" in refused(
        evaluate, rows[:3], "--second-coder", Path("new.csv").resolve()
    )
    write_csv(Path("ben.csv"), [HEADER, *rows_of(lab, [5])])
    assert "coded none" in refused(evaluate, rows[:3], "--second-coder", "ben.csv")


def test_a_users_files_in_the_output_folder_are_kept(lab, evaluate):
    evaluate(rows_of(lab, [4]))
    Path("out/videos.csv").write_text("mine")
    evaluate(rows_of(lab, [3]))
    assert Path("out/videos.csv").read_text() == "mine"
    for name in ("videos.new.csv", "recordings.csv"):
        assert "m3.mkv" in Path("out", name).read_text()


def test_another_arena_of_a_training_video_is_new():
    def arena(left, subject):
        region = Region("r", left, 0, 100, 100)
        known = {"files": {"v": "d" * 64}, "preparation": {"crop": region.crop}}
        return Video("v", "v", [], region=region, subject=subject, **known)

    record = training_record(Manifest([arena(0, "rat 1")], [Fold([0], [])], "", False), {})
    trained = TrainedOn(json.loads(json.dumps(record)))
    tested = [arena(10, "rat 2"), arena(100, "rat 2"), arena(100, "rat1"), arena(100, "rat 10")]
    assert list(map(trained.overlap, tested)) == ["video", "", "subject", ""]


def test_clips_get_the_labels_of_predict(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for number in range(8):
        for label in ("shake", "nod", "rest"):
            folder = Path("old" if number < 3 else "new", label)
            arena_video(folder / f"m{number}.mkv", 1.2, [(label, 0, 2)], len(label) * 10 + number)
    datasets = {"d": {"format": "folders", "path": "old", "group_pattern": r"m\d", "shards": 1}}
    model = Build(tmp_path, "models/d-e", datasets=datasets, experiments={"e": SMALL}).files
    model = str(model["models/d-e"])
    Path("new/nod/m7.mkv").rename("new/shake/m7-mislabelled.mkv")
    main(["evaluate", model, "new", "--groups", r"m\d", "-o", "out"])
    capsys.readouterr()
    main(["predict", model, "new"])
    predicted = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    columns = ("label", "probability")
    assert {
        f"new/{r['path']}": [r[c] for c in columns] for r in read_csv(Path("out/predictions.csv"))
    } == {r["path"]: [r[c] for c in columns] for r in predicted}
    truth = [Path(row["path"]).parent.name for row in predicted]
    expected = 100 * balanced_accuracy_score(truth, [row["label"] for row in predicted])
    accuracy, _ = read_csv(Path("out/scores.csv"))
    assert (float(accuracy["value"]), float(accuracy["trivial"])) == pytest.approx(
        (expected, 100 / 3)
    )
    assert "no features" in read_csv(Path("out/videos.csv"))[5]["note"]
    page = Path("out/index.html").read_text()
    assert "data:image/jpeg" in page
    assert "C = 100" in page
    with pytest.raises(SystemExit, match="trained on this video"):
        main(["evaluate", model, "old", "--independent", "-o", "out"])


def test_the_report_of_training_opens_with_the_classes_and_ends_with_the_methods(lab, tmp_path):
    folder = shutil.copytree(lab, tmp_path / "lab")
    write_csv(folder / "ben.csv", [HEADER, *rows_of(lab, TRAINING)[1:]])
    datasets = {
        "d": {"format": "csv", "path": "events.csv", "shards": 1, "second_coder": ["ben.csv"]}
    }
    built = Build(
        folder, "experiments", "index", datasets=datasets, experiments={"baseline": SMALL}
    )
    page = unescape((built.files["index"] / "index.html").read_text())
    headings = re.findall("<h2.*?>(.*?)</h2>", page)
    assert (headings[0], headings[-1]) == ("Your classes", "Methods, to paste into a paper")
    assert not re.search("STIP|Lan et al|papers|iDT with|Improved dense traj", page)
    assert Model(lab / "good.npz").header.training["fingerprint"] in page
    assert "2 visual words" in page

    def ceilings(build):
        rows = build.report("experiments_agreement.csv")
        return [
            float(r["bias"])
            for r in rows
            if (r["rater"], r["measure"]) == ("second coder", "count")
        ]

    assert ceilings(built) == pytest.approx([-1 / 3, 0])
    write_csv(folder / "ben.csv", [HEADER, *rows_of(lab, TRAINING)])
    again = Build(folder, datasets=datasets, experiments={"baseline": SMALL})
    assert (ceilings(again), dict(again.jobs)) == ([0, 0], {"report": 1})
