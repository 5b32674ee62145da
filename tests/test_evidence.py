"""The evidence on each class, against values that were worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest
from annotated import blank_video
from outcomes import of_clips, of_recordings
from recordings import ffmpeg, needs_ffmpeg
from sklearn.metrics import precision_recall_fscore_support

from actionwords.datasets.fingerprint import fingerprint
from actionwords.datasets.manifest import Fold, Manifest, Video
from actionwords.detection import annotation
from actionwords.evaluation.metrics import mean_average_precision
from actionwords.figures.evidence import errors
from actionwords.figures.evidence.evidence import Evidence
from actionwords.figures.evidence.pipeline import Codebook, describe_pipeline
from actionwords.figures.evidence.references import cited_in
from actionwords.figures.evidence.trivial import trivial_score
from actionwords.figures.intervals import Intervals
from actionwords.figures.results import Cell, Data
from actionwords.video import seeking
from actionwords.video.clip import Clip
from actionwords.video.preparation import Preparation

#: Three recordings of 100 s. Of five detections of `a`, two match: 10-20 and 0-50.
ANNOTATED = [[("a", 10, 20), ("a", 40, 50), ("b", 60, 80)], [("a", 0, 60)], [("b", 0, 10)]]
DETECTED = [
    [("a", 12, 20), ("a", 48, 56), ("a", 60, 80)],
    [("a", 0, 50)],
    [("b", 0, 10), ("a", 90, 94)],
]


def scores_of(evidence, name, column="value"):
    table = evidence.classes
    return table[table["class"] == name].set_index("metric")[column].to_dict()


def test_the_scores_of_a_class_in_recordings():
    evidence = of_recordings(ANNOTATED, DETECTED)
    assert scores_of(evidence, "a") == pytest.approx(
        {
            **{"bout_precision": 200 / 5, "bout_recall": 200 / 3, "bout_f1": 400 / 8},
            # 8 + 2 + 50 s are right, of 90 s detected and 80 s annotated.
            **{"frame_precision": 6000 / 90, "frame_recall": 75, "frame_f1": 12000 / 170},
            **{"false_alarms_per_hour": 3 * 12, "false_alarm_videos": 100},
        }
    )
    # Always reporting `a` makes three bouts, of which the one in the second recording matches.
    assert scores_of(evidence, "a", "trivial") == pytest.approx(
        {
            **{"bout_precision": 100 / 3, "bout_recall": 100 / 3, "bout_f1": 100 / 3},
            **{"frame_precision": 8000 / 300, "frame_recall": 100, "frame_f1": 16000 / 380},
            **{"false_alarms_per_hour": 0, "false_alarm_videos": 0},
        }
    )
    assert [scores_of(evidence, "b")[m] for m in ("bout_recall", "false_alarm_videos")] == [50, 0]


def test_the_trivial_answers_on_recordings():
    data = of_recordings(ANNOTATED, DETECTED).data
    every_class = "every class all the time"
    assert trivial_score(data, "e", "bout_f1") == (pytest.approx(100 / 6), every_class)
    assert trivial_score(data, "e", "frame_f1").value == pytest.approx(8000 / 380 + 3000 / 330)
    # `a` is 1/2, all and none of the recordings' labelled time, and `b` is 1/2, none and all.
    assert trivial_score(data, "e", "frame_accuracy") == (50, "always 'a'")


def test_a_detector_that_fires_in_every_recording_is_shown_up():
    """Seven of 13 recordings are a fall. Always answering `fall` scores 70, and this one 67."""
    annotated = [[("fall", 1, 9)]] * 7 + [[]] * 6
    evidence = of_recordings(
        annotated, [[("fall", 0, 8)]] * 12 + [[("fall", 0, 4), ("fall", 5, 9)]], 10
    )
    assert evidence.data.value("e", "bout_f1") == pytest.approx(200 / 3)
    assert trivial_score(evidence.data, "e", "bout_f1") == (70, "always 'fall'")
    assert scores_of(evidence, "fall")["false_alarm_videos"] == 100
    [row] = evidence.verdicts.itertuples()
    assert row.verdict == "not usable"
    assert "F1 of bouts 66.7, and it needs 85.0 (trivial: 70.0)" in row.reason
    assert "false alarms" in row.advice


def test_false_alarms_an_hour_count_only_known_time_and_zero_is_not_certain():
    annotated = [[("a", 0, 10), ("", 10, 60)]] * 6
    detected = [[("a", 0, 10), ("a", 80, 90)]] * 6  # the second lies in unknown time
    evidence = of_recordings(annotated, detected, partial=True)
    assert scores_of(evidence, "a")["false_alarms_per_hour"] == 0
    assert scores_of(evidence, "a", "ci_high")["false_alarms_per_hour"] == pytest.approx(
        36.89, 1e-3
    )
    assert "not an unbiased test" in evidence.partial_caveat
    assert not of_recordings(ANNOTATED, DETECTED).partial_caveat
    detected[0] = [("a", 0, 10), ("a", 30, 35)]
    evidence = of_recordings(annotated, detected, partial=True)
    assert scores_of(evidence, "a")["false_alarms_per_hour"] == pytest.approx(10)


def test_each_recording_is_judged_once_for_the_detector(monkeypatch):
    calls, judged = [], annotation.Annotation.judged
    monkeypatch.setattr(
        annotation.Annotation, "judged", lambda self, b: calls.append(b.shape[1]) or judged(self, b)
    )
    of_recordings(ANNOTATED, DETECTED)
    assert calls.count(4) == 3  # only detections have a fourth column, their probability


def test_the_scores_of_clips_by_hand_and_by_scikit_learn(rng):
    evidence = of_clips("aaaabbbbbc", "aaabbbaacc")
    found, trivial = scores_of(evidence, "a"), scores_of(evidence, "a", "trivial")
    assert [found[m] for m in ("precision", "recall", "f1", "false_alarm_videos")] == pytest.approx(
        [60, 75, 600 / 9, 200 / 6]
    )
    assert [trivial[m] for m in ("precision", "recall", "f1", "map")] == pytest.approx(
        [40, 100, 800 / 14, 40]
    )
    assert trivial_score(evidence.data, "e", "accuracy").value == pytest.approx(100 / 3)
    [constant] = mean_average_precision(np.zeros((10, 3)), evidence.manifest.truth)
    assert trivial_score(evidence.data, "e", "map").value == pytest.approx(constant)

    truth, answers = rng.choice([*"abcd"], (2, 200)).tolist()
    table = of_clips(truth, answers).classes.pivot(index="metric", columns="class", values="value")
    expected = 100 * np.array(precision_recall_fscore_support(truth, answers)[:3])
    np.testing.assert_allclose(table.loc[["precision", "recall", "f1"]], expected)


def test_each_recordings_counts_and_durations_and_their_agreement():
    evidence = of_recordings(ANNOTATED, DETECTED)
    rows = evidence.recordings[evidence.recordings["class"] == "a"]
    columns = ["annotated_count", "answered_count", "annotated_duration", "answered_duration"]
    assert rows[columns].to_numpy().tolist() == [[2, 3, 20, 36], [1, 1, 60, 50], [0, 1, 0, 4]]
    count, duration = evidence.agreement[evidence.agreement["class"] == "a"].itertuples()
    # The counts' mean squares are 13/6, 2/3 and 1/6.
    assert (count.bias, count.icc, count.f1) == pytest.approx((2 / 3, 3 / 4, 50))
    assert (duration.bias, duration.annotated_mean) == pytest.approx((10 / 3, 80 / 3))
    assert np.isnan(count.icc_low)  # three subjects give no interval


def test_a_second_coder_and_the_detector_are_compared_on_the_time_that_both_people_coded():
    second = {
        0: {"bouts": [["a", 10, 18], ["", 18, 30]], "partial": True},
        1: {"bouts": [["a", 0, 20], ["a", 30, 60], ["unknown", 0, 9]], "partial": False},
    }
    table = of_recordings(ANNOTATED, DETECTED, second=second).agreement
    table = table[table["class"] == "a"].set_index(["rater", "measure"])
    ceiling, detector = table.loc["second coder"], table.loc["detector where both coded"]
    assert ceiling["recordings"].tolist() == detector["recordings"].tolist() == [2, 2]
    # The annotator has 10 + 60 s there, the second coder 8 + 50 s, and the detector as many.
    assert ceiling["f1"].tolist() == pytest.approx([400 / 5, 11600 / 128])
    assert ceiling["bias"].tolist() == [0.5, -6]
    assert detector["f1"].tolist() == pytest.approx([100, 11600 / 128])


def test_the_errors_with_what_was_there_instead():
    table = of_recordings(ANNOTATED, DETECTED).errors
    assert table.to_numpy().tolist() == [
        ["false alarm", "a", 0, 60, 80, 20, 60, 80, "b"],
        ["miss", "b", 0, 60, 80, 20, 60, 80, "a"],
        ["miss", "a", 0, 40, 50, 8, 40, 48, ""],
        ["false alarm", "a", 0, 48, 56, 6, 50, 56, ""],
        ["false alarm", "a", 2, 90, 94, 4, 90, 94, ""],
    ]
    assert errors.worst(table, errors.FALSE_ALARM)["start"].tolist() == [60, 90, 48]
    split = of_recordings([[("a", 0, 30)]], [[("a", 0, 10), ("a", 11, 20), ("a", 21, 30)]])
    assert split.errors["kind"].tolist() == ["miss"]
    assert split.has_unmatched(errors.FALSE_ALARM)


@pytest.mark.parametrize(
    ("reviewed", "expected"), [((20, 21), "usable"), ((19, 22), "not usable")], ids=["cut", "whole"]
)
def test_a_class_is_judged_by_frames_if_pieces_cut_through_its_bouts(reviewed, expected):
    """The detector finds ten seconds. A piece of one second inside them does not contradict it."""
    annotated = [[("a", 20, 21), ("", *reviewed), ("", 50, 53)]] * 30
    [row] = of_recordings(annotated, [[("a", 15, 25)]] * 30, partial=True).verdicts.itertuples()
    assert (row.verdict, "were not judged" in row.reason) == (expected, expected == "usable")


def test_verdicts_and_what_to_label_next():
    truth = "a" * 40 + "b" * 40 + "c" * 40 + "d" * 4 + "e" * 12
    answers = "a" * 40 + "b" * 5 + "c" * 75 + "d" * 4 + "e" * 7 + "a" * 5
    table = of_clips(truth, answers).verdicts.set_index("class")
    assert list(table["verdict"].items()) == [
        ("a", "usable"),
        ("d", "uncertain"),
        ("e", "uncertain"),
        ("b", "not usable"),
        ("c", "not usable"),  # its F1 of 69.6 falls short of (45.5 + 100) / 2
    ]
    assert table.advice["a"] == ""
    assert "confused with 'c'" in table.advice["b"]
    assert "only 4 clips" in table.reason["d"]
    assert "only 12 clips from 12 subjects" in table.advice["e"]
    few_subjects = of_clips(truth, truth, groups=[i % 4 for i in range(len(truth))])
    assert set(few_subjects.verdicts["verdict"]) == {"uncertain"}


def test_coders_who_disagree_are_told_to_settle_the_definition():
    second = {0: {"bouts": [["b", 0, 30]], "partial": False}}
    table = of_recordings(ANNOTATED, DETECTED, second=second).verdicts.set_index("class")
    assert table.advice["b"].startswith("The two coders disagree on it (F1 of bouts 0).")


def test_the_fingerprint_follows_contents_and_labels_but_not_names():
    one = Video("a", "/a", ["x"], files={"/a": "11"}, bouts=[["x", 1, 2]], subject="s")
    two = replace(one, id="b", path="/b", files={"/b": "22"})
    moved = replace(one, id="c", path="/c", files={"/c": "11"}, bouts=[["x", 1.0, 2.0]])
    assert fingerprint([one, two]) == fingerprint([two, moved])
    changes = {"files": {"/a": "33"}, "bouts": [["x", 1, 2.01]], "subject": "t", "labels": []}
    changed = {fingerprint([replace(one, **{name: value})]) for name, value in changes.items()}
    assert len(changed | {fingerprint([one])}) == 5


@pytest.mark.parametrize(
    ("network", "kind", "summary", "cited"),
    [
        ("facebook/dinov2-small", "network", "DT + DINOv2; SVM", {"Oquab"}),
        ("microsoft/xclip-base-patch32", "video-network", "DT + X-CLIP; SVM", {"Ni"}),
        ("", "video-network", "DT + X-CLIP; SVM", {"Ni"}),
        ("google/vit-base", "network", "DT + vit-base; SVM", set()),
    ],
)
def test_only_the_methods_and_networks_that_were_used_are_cited(network, kind, summary, cited):
    def source(name, **more):
        features = {"name": name, "options": {"length": 9}}
        return {"features": features, "steps": [1], "cap": 500, "descriptors": {}, **more}

    channel = {"columns": ["hog"], "encoder": {"name": "vlad", "options": {}}, "pooling": "sum"}
    channel |= {"normalisation": {"power": 0.5, "intra": True, "norm": "l2"}, "xyt": 0, "mirror": 2}
    header = {
        "sources": [
            source("dt"),
            source("idt"),
            source(kind, network=network, fingerprint="f" * 64),
        ],
        "channels": [channel | {"source": number} for number in range(3)],
        **{"conditions": None, "precomputed": False, "kernels": [{}]},
    }
    used = {0: Codebook(32, 20), 2: None}
    found = describe_pipeline(header, used, {"C": 10, "candidates": []})
    assert found["summary"] == summary
    authors = {reference.split()[0] for reference in cited_in(found["text"])}
    assert authors == {"Wang", "Jégou", "Peng", "Chang", *cited}
    assert "Improved" not in found["text"]
    assert ("[add its reference]" in found["text"]) == (not cited)
    for setting in (network, "length=9", "500", "20 dim", "32 visual", "intra", "mirror", "C = 10"):
        assert setting in found["text"]


@needs_ffmpeg
@pytest.mark.parametrize("name", ["b-frames.mp4", "late.mkv", "stream.ts", "old.avi"])
def test_frames_found_by_seeking_are_those_found_by_decoding(tmp_path, name):
    codec = "mpeg4" if name == "old.avi" else "libx264 -preset veryfast -bf 2"
    late = "-output_ts_offset 50" * (name == "late.mkv")
    source = "-f lavfi -i testsrc=d=8:s=96x64:r=10"
    path = str(ffmpeg(source, f"-c:v {codec} -g 15 -pix_fmt yuv420p {late}", tmp_path / name))
    preparation, times = Preparation(crop=[8, 0, 64, 48]), [0.03, 1.46, 1.47, 4.25, 7.86, 9]
    expected = seeking._by_decoding(Clip(path, preparation), times)
    assert len(expected) == 5
    assert not np.array_equal(expected[0], expected[1])
    np.testing.assert_array_equal(seeking.frames_at(path, preparation, times), expected)


def test_a_late_frame_is_found_without_decoding_the_whole_recording(tmp_path, monkeypatch):
    path = str(blank_video(tmp_path / "long.mkv", 200))
    monkeypatch.setattr(seeking, "_by_decoding", None)
    [frame] = seeking.frames_at(path, Preparation(), [179.5])
    assert frame.max() == frame.min() == 180


def test_clips_with_several_labels_are_averaged_over_splits_and_seeds():
    """The second seed finds no `a`, and so has no precision. Only the first split tests `b`."""
    labels = [["a", "b"], ["a"], [], ["a"], []]
    videos = [Video(f"v{i}", "", names, f"g{i}") for i, names in enumerate(labels)]
    manifest = Manifest(videos, [Fold([], [0, 1, 2]), Fold([], [3, 4])], "", False, True)
    first = [np.array([[1, 1], [0, 0], [0, 1]], bool), np.array([[1, 0], [1, 0]], bool)]
    seeds = [first, [np.zeros_like(answers) for answers in first]]
    scores = [[1.0 * answers for answers in by_split] for by_split in seeds]
    data = Data("d", "csv", manifest, cells={"e": Cell(scores, np.ones((5, 2)), seeds)})
    evidence = Evidence(Intervals(data, 0), "e")
    a, b = scores_of(evidence, "a"), scores_of(evidence, "b")
    assert (a["precision"], a["recall"], b["precision"], b["recall"]) == (75, 37.5, 50, 50)
    assert "accuracy" not in a
    assert evidence.verdicts["examples"].tolist() == [3, 1]
