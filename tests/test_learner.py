"""The library under the labelling app: its queue, its model, its report and its sessions."""

import os
import signal
import time
import warnings
from itertools import pairwise

import numpy as np
import pytest
from arena import HEIGHT, WIDTH, arena_video
from sklearn.metrics import f1_score
from test_detector import behaviour, index_of, seen

from actionwords import InputError
from actionwords.detection.bouts import covers
from actionwords.labelling import ACCEPTED, BLIND, Footage, Label, Session
from actionwords.labelling.library import Indexed
from actionwords.labelling.model import Learner
from actionwords.labelling.pieces import random_spans, spans_by_footage
from actionwords.labelling.queue import Queue
from actionwords.labelling.report import f1_with_interval, make_report
from actionwords.labelling.worker import index_all
from actionwords.model import cached_video
from actionwords.support.stretches import runs

NAMES = "a", "b", "c"


class World:
    """Generated recordings with steps of a quarter of a second, and their true labels."""

    def __init__(self, rng, lengths=((20, 60),) * 4, noise=0.2, recordings=4, bouts=16):
        self.truth, self.indexes = {}, {}
        for number in range(recordings):
            footage = Footage(f"{number}.mp4")
            self.truth[footage] = truth = behaviour(rng, ["", *NAMES], lengths, bouts)
            vectors, status = seen(rng, truth, noise), np.arange(len(truth)) // 10 == 5
            index = index_of(vectors, vectors, status=status)
            self.indexes[footage] = type(index)(**vars(index) | {"times": index.times / 4})
        self.seconds = {footage: index.edges[-1] for footage, index in self.indexes.items()}

    def bouts(self, footage, name):
        return self.indexes[footage].edges[runs(self.truth[footage][:, NAMES.index(name)])]

    def answer(self, spans, origin=""):
        labels = []
        for footage, start, end, *_ in spans:
            labels.append(Label(footage, "", start, end, origin))
            for name in NAMES:
                cut = self.bouts(footage, name).clip(start, end)
                labels += [Label(footage, name, a, b, origin) for a, b in cut.tolist() if a < b]
        return labels

    def random(self, count, rng, labels=()):
        return random_spans(self.seconds, self.indexes, spans_by_footage(labels), count, rng)


@pytest.fixture
def world(rng):
    return World(rng)


def test_random_pieces_give_every_free_moment_the_same_chance(rng):
    short, long = Footage("short"), Footage("long")
    seconds, taken = {short: 2.5, long: 9}, {long: np.array([[0.7, 3.0], [8.5, 20]])}
    moments, hits = np.arange(0.05, 9, 0.1), {short: 0, long: 0}
    for _ in range(1500):
        for footage, start, end in random_spans(seconds, {}, taken, 3, rng):
            hits[footage] += (start < moments) & (moments < end)
    free = np.r_[moments < 2.5, ~covers(taken[long], moments)]
    chances = np.r_[hits[short], hits[long]] / 1500
    assert not chances[~free].any()
    np.testing.assert_allclose(chances[free], 0.3, atol=0.05)


@pytest.mark.parametrize("with_model", [False, True])
def test_the_queue_ends_without_asking_twice_or_about_unobserved_time(world, rng, with_model):
    labels, skipped = world.answer(world.random(40, rng)), (Footage("0.mp4"), 20.1, 30.1)
    model = Learner().fit(labels, world.indexes) if with_model else None
    pieces = Queue(world.indexes, model, labels, rng).propose(labels, [skipped], 10_000, rng)
    assert len({piece.footage for piece in pieces[:30]}) == 4
    for footage, seconds in world.seconds.items():
        asked = [piece[1:3] for piece in pieces if piece.footage == footage]
        others = [*spans_by_footage([*labels, skipped, (footage, 12.5, 15)])[footage].tolist()]
        assert all(a[1] <= b[0] + 1e-9 for a, b in pairwise(sorted([*map(list, asked), *others])))
        assert len(asked) > 0.7 * seconds


def test_the_queue_finds_a_rare_class_far_sooner_than_chance(rng):
    world = World(rng, [(100, 200)] * 3 + [(6, 7)], noise=0.1, bouts=24)
    first = Footage("0.mp4")
    labels = world.answer([*world.random(30, rng), (first, *world.bouts(first, "c")[-1])])
    queue = Queue(world.indexes, Learner().fit(labels, world.indexes), labels, rng)
    pieces = queue.propose(labels, (), 40, rng)
    sought = [piece for piece in pieces if "show c" in piece.reason]
    assert sought
    assert all(any(label.name == "c" for label in world.answer([piece])) for piece in sought)
    assert sum(label.name == "c" for label in world.answer(pieces)) >= 8  # chance gives about 1


def test_a_guess_is_the_recordings_prediction_cut_to_the_piece(rng):
    world = World(rng, bouts=60)
    model = Learner().fit(world.answer(world.random(80, rng)), world.indexes)
    for footage, start, end in [*world.random(60, rng), (Footage("0.mp4"), 0, 1)]:
        bouts = model.detect(footage)[1]
        cut = [(bout.name, max(bout.start, start), min(bout.end, end)) for bout in bouts]
        expected = [bout for bout in cut if bout[2] - bout[1] > 0.002]
        assert [bout[:3] for bout in model.guess(footage, start, end)] == expected


def test_any_few_labels_give_a_model_or_say_what_is_missing(rng):
    world, outcomes = World(rng, recordings=2, bouts=6), set()
    for _ in range(60):
        labels = [
            Label(
                Footage(f"{rng.integers(3)}.mp4"), rng.choice(["", "a", "b"]), start, start + length
            )
            for start in rng.uniform(0, 70, rng.integers(1, 7))
            for length in [rng.choice([0.01, 1, 1, 8])]
        ]
        try:
            model = Learner().fit(labels, world.indexes)
        except InputError as error:
            outcomes.add(str(error)[:9])
        else:
            outcomes.add("fitted")
            assert len(Queue(world.indexes, model, labels, rng).propose(labels, (), 3, rng)) == 3
            probabilities, _ = model.detect(Footage("0.mp4"))
            assert np.isfinite(probabilities[:50]).all()
            assert make_report(labels, model, 3).advice
    assert outcomes == {"fitted", "The model"}


def test_the_model_learns_nothing_from_the_blind_check_which_then_tests_it(rng):
    world = World(rng, noise=0.9)
    taught = world.answer(world.random(60, rng))
    pieces = world.random(120, rng, taught)
    labels = taught + world.answer(pieces, BLIND)
    model, without = (Learner().fit(given, world.indexes) for given in (labels, taught))
    np.testing.assert_equal(model.detector.arrays, without.detector.arrays)
    for report in make_report(labels, model, 4).classes:
        truth, detected = [], []
        for footage, start, end in pieces:
            moments = np.arange(start + 0.001, end, 0.002)
            bouts = [bout[1:3] for bout in model.detect(footage)[1] if bout.name == report.name]
            truth += [*covers(world.bouts(footage, report.name), moments)]
            detected += [*covers(np.array(bouts), moments)]
        assert report.blind_f1 == pytest.approx(100 * f1_score(truth, detected), abs=0.3)
        assert report.blind_interval[0] < report.blind_f1 < report.blind_interval[1]


def test_accepted_guesses_and_relabelled_pieces_are_no_blind_check(world, rng):
    pieces = world.random(150, rng)
    labels = world.answer(pieces, ACCEPTED) + world.answer(pieces, BLIND)
    report = make_report(labels, Learner().fit(labels, world.indexes), 4)
    assert (report.blind_pieces, report.blind_seconds) == (0, 0)
    assert report.reviewed_seconds == pytest.approx(sum(end - start for _, start, end in pieces))
    assert "blind check" in report.advice
    for row in report.classes:
        assert (row.blind_f1, row.blind_examples, row.recordings) == (None, 0, 4)
        assert row.accepted_seconds == row.seconds
        assert row.rough_f1 > 80


@pytest.mark.parametrize("pieces", [30, 300])
def test_the_interval_of_the_blind_f1_holds_the_true_f1(rng, pieces):
    kinds = np.array([[1, 1, 1], [0, 1, 0], [0, 0, 1], [0.5, 1, 0.5], [0, 0, 0]])
    shares = [0.2, 0.04, 0.03, 0.03, 0.7]
    right, annotated, detected = shares @ kinds
    intervals = [f1_with_interval(rng.choice(kinds, pieces, p=shares))[1] for _ in range(500)]
    covered = [low <= 200 * right / (annotated + detected) <= high for low, high in intervals]
    assert 0.93 < np.mean(covered) < 0.995


def test_a_session_goes_from_unlabelled_videos_to_predictions(tmp_path, cache_folder):
    first = Footage(str(arena_video(tmp_path / "1.mkv", 9, [("shake", 1, 3), ("nod", 5, 7)])))
    path = str(arena_video(tmp_path / "2.mkv", 9, [("nod", 1, 3), ("shake", 5, 7)]))
    (tmp_path / "broken.mp4").write_text("not a video")
    second, outside = Footage(path), Footage(path, (0, 0, WIDTH + 1, HEIGHT))
    with Session([first, Footage(str(tmp_path / "broken.mp4")), second, outside]) as session:
        assert [piece.guess for piece in session.next_pieces(3)] == [None] * 3
        assert session.prediction(first) is None
        with pytest.raises(InputError, match="not indexed yet"):
            session.like(first, 1, 3)
        labels = [Label(first, "", 0, 9), Label(first, "shake", 1, 3), Label(first, "nod", 5, 7)]
        session.set_labels(labels)
        assert session.wait(300, indexed=True)
        status = session.status()
        assert [row.state for row in status.indexing] == ["indexed", "failed"] * 2
        assert "broken.mp4" in status.indexing[1].notes[0]
        assert (status.no_model, status.fitting) == ("", False)
        assert [bout.name for bout in session.prediction(first).bouts] == ["shake", "nod"]
        classes, edges, probabilities, *_ = session.prediction(second)
        likeliest = probabilities[edges.searchsorted([2, 6])].argmax(axis=1)
        assert [classes[number] for number in likeliest] == ["nod", "shake"]
        pieces = session.next_pieces(5) + session.like(first, 5, 7)
        assert {piece.footage for piece in pieces + session.blind_pieces(5)} == {second}
        assert all(piece.guess is not None for piece in pieces)
        assert pieces[5].start < 2 < pieces[5].end

        session.set_labels([label._replace(name=label.name.upper()) for label in labels])
        assert session.wait(60)
        assert session.prediction(second).classes == ("NOD", "SHAKE")
        assert session.status().version > status.version
        session.set_recordings([])
        assert session.wait(60)
        assert (session.prediction(second), session.next_pieces(1)) == (None, [])
    assert len(list(cache_folder.glob("*-index-*"))) == 4


def test_the_regions_of_a_file_are_tracked_in_one_pass(tmp_path, monkeypatch):
    path = str(arena_video(tmp_path / "1.mkv", 4, [("shake", 1, 3)]))
    regions = [Footage(path, (left, 0, WIDTH - 8, HEIGHT)) for left in (0, 100, 8)]
    passes, track, messages = [], cached_video.add_regions, []
    monkeypatch.setattr(
        cached_video, "add_regions", lambda jobs, *rest: (passes.append(jobs), track(jobs, *rest))
    )
    with warnings.catch_warnings():
        index_all(regions, [regions[2]], messages.append)
    assert list(map(len, passes)) == [2]
    right, left = (message for message in messages if isinstance(message, Indexed))
    assert (left.footage, right.footage) == (regions[0], regions[2])
    assert not np.array_equal(left.full.vectors[0], right.full.vectors[0])


def test_a_killed_indexer_is_reported_and_closing_stops_a_busy_one(tmp_path, cache_folder):
    footage = Footage(str(arena_video(tmp_path / "1.mkv", 20, [("shake", 1, 19)])))
    with Session([footage]) as session:
        os.kill(session._library._worker[0].pid, signal.SIGKILL)
        assert session.wait(60, indexed=True)
        assert "Indexing stopped" in session.status().indexing[0].notes[0]
        assert session.next_pieces(1)  # the recording can still be labelled
    with Session([footage]) as session:
        process = session._library._worker[0]
        while session.status().indexing[0].state == "waiting":
            time.sleep(0.02)
    assert process.poll() is not None
    assert not list(cache_folder.glob("*-index-*"))
