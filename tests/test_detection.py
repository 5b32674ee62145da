"""Long recordings: pieces, windows, bouts and their metrics, and the commands detect and show."""

import shutil
from fractions import Fraction

import av
import numpy as np
import pytest
from direct import Build
from helpers import film, needs_torch, read_csv, recordings, tiny_network, write_csv

from actionwords import BagOfWords, Clip, DenseTrajectories, InputError, Model
from actionwords.cli import main
from actionwords.datasets.selection import select
from actionwords.detection.bouts import merged, tally
from actionwords.detection.evidence import cell_of, evidence
from actionwords.detection.thresholds import smoothed
from actionwords.encoding.normalise import Normalisation
from actionwords.encoding.representation import Representation
from actionwords.encoding.vocabulary import Vocabulary
from actionwords.evaluation.metrics import METRICS
from actionwords.features import pieces
from actionwords.features.channel import Channel
from actionwords.features.pieces import STEP
from actionwords.features.shard import Shard, write_shard
from actionwords.index.windows import StoredFeatures, View, WindowChannel, window_vectors
from actionwords.model.timeline import open_timeline
from actionwords.plan.result import upstream

HEADER = ["path", "label", "start", "end"]
SMALL = {"features": "dt", "descriptors": ["hof"], "words": 2, "pca": 6}
LONG = {"long": {"format": "csv", "path": "events.csv", "shards": 1, "independent": True}}


def stored(video, path, threads=1, per_second=None):
    dt = DenseTrajectories()
    with write_shard(path) as shard:
        pieces.add_recording(
            [shard],
            "",
            Clip(video),
            [dt],
            lambda p: pieces.describe_piece(p, [dt], per_second),
            threads,
        )
    return Shard(path)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    write_csv(folder / "events.csv", [HEADER, *recordings(folder, 6, 6)])
    built = Build(
        folder, "experiments", "index", "models/long-e", datasets=LONG, experiments={"e": SMALL}
    )
    built.new, built.model = recordings(folder, 1, 9, first=9), built.files["models/long-e"]
    return built


def test_pieces_give_the_same_features_on_any_threads_and_nearly_those_of_unbroken_tracking(
    trained, tmp_path
):
    video = trained.folder / "long9.y4m"
    one, three = (stored(video, tmp_path / f"{n}.npz", n) for n in (1, 3))
    assert len(one.videos[""]["chunks"]) == 3
    np.testing.assert_equal(one.group(), three.group())
    frames = np.concatenate([rows["frame"] for rows in one.chunks("", ["frame"])])
    unbroken = DenseTrajectories().extract(video)["frame"]
    np.testing.assert_equal(frames[frames < pieces.PIECE], unbroken[unbroken < pieces.PIECE])
    for start in range(0, 660, 60):  # no gap and no doubling where pieces meet
        counts = [((start + 30 <= each) & (each < start + 90)).sum() for each in (frames, unbroken)]
        assert counts[0] == pytest.approx(counts[1], rel=0.25, abs=5)


def test_the_cap_is_by_time(trained, tmp_path):
    capped = stored(trained.folder / "long9.y4m", tmp_path / "a.npz", per_second=10)
    frames = np.concatenate([rows["frame"] for rows in capped.chunks("", ["frame"])])
    counts = np.bincount((frames // 15).astype(int))
    assert counts.max() == np.median(counts) == 6  # 15 frames last 0.6 s


@pytest.mark.parametrize(("encoder", "mirror"), [("fv", 0), ("svc-k", 2), ("vq", 0)])
def test_windows_from_sums_over_steps_equal_direct_encoding(
    trained, tmp_path, rng, encoder, mirror
):
    shard = stored(trained.folder / "long9.y4m", tmp_path / "a.npz")
    plain, flipped = (
        np.vstack(list(Channel(["hof"], mirror=m).rows([shard], ""))) for m in (0, mirror)
    )
    middle = np.concatenate([rows["frame"] for rows in shard.chunks("", ["frame"])]) - 7.5
    bag = BagOfWords(encoder, 3, pca=4).fit([plain])
    vocabulary = Vocabulary(bag.projection_, bag.codebook_)
    representation = Representation(vocabulary, bag.encoder_, "sum", Normalisation())
    reader, features = Channel(["hof"], mirror=mirror), StoredFeatures(shard, "", False)
    view = View([WindowChannel(features, reader, representation)], activity=False)
    some = np.sort(rng.choice(view.steps, 9, replace=False))
    for centres, length in [(np.arange(view.steps), 3), (some, 1), (some, 7)]:
        vectors = np.vstack([batch for [batch] in window_vectors([view], length, centres)])
        for centre, vector in zip(centres, vectors, strict=True):
            within = abs(middle // STEP - centre) <= length // 2
            expected = bag.transform([plain[within], flipped[within]]).sum(axis=0)
            np.testing.assert_allclose(
                vector, expected / (np.linalg.norm(expected) or 1), atol=3e-3
            )


def test_the_metrics_are_the_literal_ones(rng):
    frames, tallies, counts = np.arange(0.05, 30, 0.1), np.zeros((40, 3, 2, 3)), np.zeros((3, 2, 3))
    for video, label in np.ndindex(40, 3):
        true = merged(np.sort(rng.uniform(0, 30, 2 * rng.integers(4))).reshape(-1, 2))
        found = merged([np.sort(each + rng.normal(0, 1.5, 2)) for each in (*true, (9, 9))])
        tallies[video, label] = tally(true, found, frames)
        for t in frames:
            a, b = (any(start <= t < end for start, end in each) for each in (true, found))
            counts[label, 0] += a and b, b and not a, a and not b
        free = found.tolist()
        for a, b in true:
            near = [
                [c, d] for c, d in free if (min(b, d) - max(a, c)) / (max(b, d) - min(a, c)) >= 0.5
            ]
            counts[label, 1] += bool(near), 0, not near
            free = [each for each in free if each not in near[:1]]
        counts[label, 1, 1] += len(free)
    right, false, missed = counts.T
    precision, recall = right / (right + false), right / (right + missed)
    expected = 100 * (2 * precision * recall / (precision + recall)).mean(axis=1)
    assert [
        METRICS[name](tallies, None).item() for name in ("frame_f1", "bout_f1")
    ] == pytest.approx(expected)


def test_frame_accuracy_is_a_mean_over_the_recordings_that_have_bouts():
    tallies = np.zeros((3, 2, 2, 3))
    tallies[0, :, 0] = [[90, 100, 400], [0, 100, 0]]
    tallies[1, :, 0] = [[3, 4, 3], [0, 0, 50]]
    assert METRICS["frame_accuracy"](tallies, None).item() == pytest.approx((45 + 75) / 2)


def test_smoothing_is_a_moving_average():
    assert smoothed(np.array([3.0, 0, 0, 6]), 3).tolist() == [2, 1, 2, 4]


def test_bouts_are_found_in_held_out_recordings_also_where_nothing_moves(trained):
    by_class = {(r["class"], r["metric"]): r for r in trained.report("experiments_classes.csv")}
    by_class = {key: row for key, row in by_class.items() if key[1].endswith("_f1")}
    assert len(by_class) == 6
    assert all(float(r["ci_low"]) < float(r["value"]) > 85 for r in by_class.values())
    assert [row["metric"] for row in trained.report()] == ["bout_f1", "frame_f1", "frame_accuracy"]
    assert sum(row["truth"] != "" for row in trained.report("predictions.csv")) == 36
    assert "Annotated and detected bouts" in (trained.files["index"] / "index.html").read_text()


def test_shuffled_events_score_at_chance(trained, tmp_path, rng):
    """Bouts of their usual length, anywhere. A detector that knows nothing hits few of those."""
    folder = shutil.copytree(trained.folder, tmp_path / "copy")
    rows = [list(row.values()) for row in read_csv(folder / "events.csv")]
    starts = rng.uniform(0, 14, len(rows))
    write_csv(
        folder / "events.csv",
        [HEADER, *([p, name, t, t + 1.6] for (p, name, *_), t in zip(rows, starts, strict=True))],
    )
    built = Build(folder, datasets=LONG, experiments={"e": SMALL})
    assert built.jobs["extract"] == 0
    bouts, frames, _ = (float(row["value"]) for row in built.report())
    assert bouts < 25
    assert frames < 36  # always answering yes gets 30


def test_a_partial_annotation_is_not_punished_for_what_it_leaves_out(trained, tmp_path):
    folder = shutil.copytree(trained.folder, tmp_path / "copy")
    rows = [list(row.values()) for row in read_csv(folder / "events.csv")]
    marked = [row for i, row in enumerate(rows) if i % 6 < 3] + [
        [row[0], "", 0, row[2]] for row in rows[::6]
    ]
    write_csv(folder / "events.csv", [HEADER, *marked])
    whole, partial = (
        float(
            Build(
                folder,
                datasets={"long": {**LONG["long"], "partial": flag}},
                experiments={"e": SMALL},
            ).report()[1]["value"]
        )
        for flag in (False, True)
    )
    assert partial > 85 > 75 > whole


def test_a_detector_uses_one_view_of_each_source(trained):
    [served] = trained.plan.final("models/long-e").settings.training.sets
    assert len(served.indexes[0].settings.views) == 2
    [job] = [job for job in trained.schedule.jobs.values() if job.stage == "detector"]
    [sent] = trained.schedule.arguments(job)[1]["results"].values()
    assert [view["position"] for view in sent["training"]["candidates"]] == [False, True]
    assert len(Model(trained.model).detector.views) == 1


def test_new_labels_need_no_new_index(trained, tmp_path):
    folder = shutil.copytree(trained.folder, tmp_path / "copy")
    rows = [list(row.values()) for row in read_csv(folder / "events.csv")]
    merged_classes = [[path, name.replace("down", "right"), *times] for path, name, *times in rows]
    write_csv(folder / "events.csv", [HEADER, *merged_classes[1:]])
    built = Build(folder, "experiments", "models/long-e", datasets=LONG, experiments={"e": SMALL})
    assert set(built.jobs) == {"detect", "detector", "report"}


def test_no_test_recording_shapes_the_index_that_scores_it(trained):
    manifest, [scores] = (
        trained.plan.checked("long").manifest,
        [
            result
            for job in trained.schedule.jobs.values()
            if job.stage == "detect"
            for result in job.results
        ],
    )
    for served in scores.settings.sets:
        tested = {manifest.videos[i].key for f in served.folds for i in manifest.folds[f].test}
        fitted = [r for r in upstream(served.indexes) if r.stage in ("pca", "axes")]
        assert {result.stage for result in fitted} == {"pca", "axes"}
        for result in fitted:
            settings = result.settings if result.stage == "pca" else result.settings.views[0][0]
            videos = settings.features.videos
            read = select(manifest, videos.shards, videos.part, videos.folds, videos.keys)
            assert tested.isdisjoint(video.key for shard in read.values() for video in shard)


def test_a_single_recording_is_enough(tmp_path):
    write_csv(tmp_path / "events.csv", [HEADER, *recordings(tmp_path, 1, 24)])
    datasets = {"long": {"format": "csv", "path": "events.csv", "shards": 1}}
    built = Build(
        tmp_path, "experiments", "models/long-e", datasets=datasets, experiments={"e": SMALL}
    )
    assert min(float(row["value"]) for row in built.report()) > 85
    assert (
        "stretches of one recording" in (built.files["experiments"] / "experiments.md").read_text()
    )
    new = recordings(tmp_path, 1, 3, first=9)
    found = Model(built.files["models/long-e"]).detect(tmp_path / "long9.y4m")
    assert [bout[0] for bout in found] == [row[1] for row in new]


@needs_torch
def test_best_learns_from_recordings(trained, tmp_path):
    folder = shutil.copytree(trained.folder, tmp_path / "copy")
    best = {
        "from": "best",
        "descriptors": ["hof"],
        "words": 2,
        "pca": 6,
        "network": tiny_network(folder),
    }
    model = Build(folder, "models/long-e", datasets=LONG, experiments={"e": best}).files[
        "models/long-e"
    ]
    found = Model(model, network=best["network"]).detect(folder / "long9.y4m")
    assert [bout[0] for bout in found] == [row[1] for row in trained.new]


def test_detect_writes_bouts_budget_and_timeline_in_the_files_own_times(trained, tmp_path):
    """The copy's frames come a fifth more slowly from second 10 on, and begin at second 100."""

    def time(t):
        return t + max(t - 10, 0) / 4

    with av.open(str(varying := tmp_path / "varying.mkv"), "w") as container:
        stream = container.add_stream("ffv1", width=64, height=48)
        stream.codec_context.time_base = Fraction(1, 1000)
        for i, picture in enumerate(Clip(trained.folder / "long9.y4m")):
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts, frame.time_base = round(1000 * (time(i / 25) + 100)), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    arguments = [
        "detect",
        str(trained.model),
        str(varying),
        "-o",
        str(out := tmp_path / "out"),
        "--elan",
    ]
    main(arguments)
    bouts = read_csv(out / "bouts.csv")
    assert list(bouts[0]) == ["path", "label", "start", "end", "probability", "note"]
    assert [row["label"] for row in bouts] == [row[1] for row in trained.new]
    expected = [[time(start), time(end)] for _, _, start, end in trained.new]
    np.testing.assert_allclose(
        [[float(row["start"]), float(row["end"])] for row in bouts], expected, atol=0.45
    )
    budget = {row["label"]: row for row in read_csv(out / "budget.csv")}
    first = [
        float(row["end"]) - float(row["start"])
        for row in bouts
        if row["label"] == bouts[0]["label"]
    ]
    own = budget[bouts[0]["label"]]
    assert (own["count"], own["latency"]) == ("3", bouts[0]["start"])
    assert [float(own["total"]), float(own["mean"])] == pytest.approx(
        [sum(first), sum(first) / 3], abs=0.01
    )
    assert list(read_csv(out / "varying.probabilities.csv")[0]) == [
        "start",
        "end",
        "down",
        "freeze",
        "right",
    ]
    assert {"varying.png", "varying.eaf"} < {path.name for path in out.iterdir()}
    with pytest.raises(SystemExit, match="Use `actionwords detect`"):
        main(["predict", str(trained.model), str(varying)])


def test_a_model_of_clips_detects_too_and_says_what_it_cannot(trained, squares, tmp_path, capsys):
    model, video = (
        str(squares.build("models/squares-e").files["models/squares-e"]),
        str(trained.folder / "long9.y4m"),
    )
    main(["detect", model, video, "-o", str(tmp_path / "out")])
    assert "knows no background" in capsys.readouterr().err
    bouts, budget = (read_csv(tmp_path / f"out/{name}.csv") for name in ("bouts", "budget"))
    assert all("knows no background" in row["note"] for row in bouts + budget)
    assert {row["unfamiliar"] for row in budget} == {""}  # such a model cannot tell
    for _, label, start, end in (row for row in trained.new if row[1] != "freeze"):
        assert [
            row["label"]
            for row in bouts
            if float(row["start"]) < (start + end) / 2 < float(row["end"])
        ] == [label]
    main(["predict", model, video])
    printed = capsys.readouterr()
    assert all("`actionwords detect` says what happens when" in text for text in printed)


def test_evidence_is_what_a_score_loses_without_a_squares_trajectories(trained):
    model, (_, label, start, end) = (
        Model(trained.model),
        next(row for row in trained.new if row[1] == "right"),
    )
    with open_timeline(model, trained.folder / "long9.y4m") as timeline:
        step, j = round(12.5 * (start + end)) // STEP, model.classes.index(label)
        [(number, view)] = timeline.views.items()
        [(features, reader, represent)], weights = view.channels, timeline.weights[number][:, j]
        found = evidence(timeline.views, {number: weights}, step, 3)
        rows, _ = features.by_step(np.arange(step - 1, step + 2))
    descriptors = np.hstack([reader.descriptors(rows), reader.places(rows, features.entry, True)])
    cell = cell_of(rows["x"], rows["y"], (64, 48))
    assert set(found) == set(cell)
    for square, value in found.items():
        change = represent([descriptors]) - represent([descriptors[cell != square]])
        assert value == pytest.approx(change @ weights[: len(change)], abs=2e-3)


@pytest.mark.parametrize("with_model", [False, True])
def test_show_draws_on_every_frame_and_overwrites_only_its_own(trained, tmp_path, with_model):
    video, out = film(tmp_path / "a.avi", frames=30), tmp_path / "out.mp4"
    arguments = ["show", str(video), "-o", str(out), *["--model", str(trained.model)] * with_model]
    main(arguments)
    main(arguments)
    frames = list(Clip(out))
    assert (len(frames), frames[0].shape[1]) == (30, 640)
    assert (np.ptp(frames[10][40:440], axis=2) > 40).sum() > 100  # the video itself is grey
    shutil.copy(video, out)
    with pytest.raises(SystemExit, match="no earlier output"):
        main(arguments)


def test_what_running_sums_cannot_give_is_refused(trained):
    with pytest.raises(InputError, match="Long recordings cannot have `xyt`"):
        Build(trained.folder, datasets=LONG, experiments={"e": {"xyt": True}})
