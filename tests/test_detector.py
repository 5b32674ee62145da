"""Detectors on generated indexes: the fast paths against literal ones, and what they learn."""

from itertools import product

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from actionwords import InputError
from actionwords.classify.linear import RidgeSums
from actionwords.classify.method import Candidate
from actionwords.datasets.manifest import Video
from actionwords.detection import context, training
from actionwords.detection.annotation import Annotation
from actionwords.detection.bouts import covers, intersection, merged, time_within
from actionwords.detection.detector import Detector
from actionwords.detection.examples import Recording
from actionwords.detection.sequence import SequenceDecoder, viterbi
from actionwords.detection.training import train_detector
from actionwords.evaluation.metrics import METRICS
from actionwords.index.steps import Status, step_status
from actionwords.index.stored import Index
from actionwords.support.stretches import runs

CLASSES = ["a", "b", "c"]
ONE_VIEW = [Candidate("idt", 1)]
#: What each class adds to a step's vector.
SIGNS = np.eye(3, 12) * 0.5


def index_of(*views, status=None):
    """Make an index whose steps last one second."""
    steps = len(views[0])
    status = np.zeros(steps, np.uint8) if status is None else np.uint8(status)
    vectors = dict(enumerate(map(np.float16, views)))
    return Index(np.arange(5 * steps + 1) / 5, status, np.zeros((steps, 64), np.float16), vectors)


def recording(truth, views, group, known=None):
    """Annotate an index with the truth, (steps, classes) bool, wherever it is known."""
    index, known = index_of(*views), np.ones(len(truth), bool) if known is None else known
    bouts = [
        [name, *bout]
        for name, own in zip(CLASSES, truth.T, strict=True)
        for bout in runs(own & known)
    ]
    video = Video("", "", [], bouts=bouts + [["", *span] for span in runs(known)], partial=True)
    return Recording(lambda _: index, Annotation(video, CLASSES, False, index), group)


def behaviour(rng, sets, lengths, bouts, order=None):
    """Draw a sequence of bouts, each of one of some sets of classes, as (steps, classes) bool."""
    drawn = (
        np.resize(order, bouts) if order else rng.integers(1, len(sets), bouts).cumsum() % len(sets)
    )
    rows = np.array([[name in own for name in CLASSES] for own in sets])[drawn]
    return rows.repeat([rng.integers(*lengths[state]) for state in drawn], axis=0)


def seen(rng, truth, noise, signs=SIGNS):
    return truth @ signs + rng.normal(0, noise, (len(truth), signs.shape[1]))


def train_and_test(made, candidates=ONE_VIEW):
    """Train on all but the last recording. Give the F1s on that one, the choices and the bouts."""
    detector, chosen = train_detector(made[:-1], candidates, CLASSES)
    _, bouts = Detector.restore(detector.arrays).detect(made[-1].read_index(()))
    tallies = made[-1].annotation.tallies(bouts)[None]
    return [METRICS[name](tallies, None).item() for name in ("bout_f1", "frame_f1")], chosen, bouts


def test_viterbi_finds_the_best_of_all_paths(rng):
    for steps, states in product([1, 2, 5], [1, 2, 4]):
        evidence, moves = rng.normal(size=(steps, states)), rng.normal(size=(states, states))
        paths = np.array(list(product(range(states), repeat=steps)))
        totals = evidence[range(steps), paths].sum(axis=1) + moves[paths[:, :-1], paths[:, 1:]].sum(
            axis=1
        )
        assert viterbi(evidence, moves).tolist() == paths[totals.argmax()].tolist()


def test_the_path_through_given_states_is_the_best_of_those_that_agree(rng):
    states, ones = np.eye(3, dtype=bool), np.ones(3)
    paths = np.array(list(product(range(3), repeat=6)))
    for _ in range(10):
        moves, scores, given = (
            rng.normal(size=(3, 3)),
            rng.normal(size=(6, 3)),
            rng.integers(-4, 3, 6),
        )
        decoder = SequenceDecoder(states, ones, 0 * ones, moves, np.array(1.0), 0 * ones)
        within = np.delete(moves[paths[:, :-1], paths[:, 1:]], 3, axis=1)  # step 4 starts anew
        totals = scores[range(6), paths].sum(axis=1) + within.sum(axis=1)
        totals[((paths != given) & (given >= 0)).any(axis=1)] = -np.inf
        assert (
            decoder.path(scores, np.array([0, 4]), given).tolist()
            == paths[totals.argmax()].tolist()
        )


def test_context_is_the_mean_over_each_span_within_observed_time(rng, monkeypatch):
    monkeypatch.setattr(context, "BATCH", 32)
    index = index_of(
        rng.normal(size=(200, 4)), rng.normal(size=(200, 2)), status=rng.random(200) < 0.03
    )
    spans, steps = context.spans_of({0: 3, 1: 2}, 45), np.flatnonzero(index.observed)
    vectors = np.vstack([batch for _, batch in context.context_vectors(index, spans, steps)])
    for step, vector in zip(steps, vectors, strict=True):
        [(first, end)] = [run for run in runs(index.observed) if run[0] <= step < run[1]]
        expected = []
        for view, low, high, size in spans:
            near = [t for t in range(step + low, step + high + 1) if first <= t < end] or [step]
            expected.extend(index.vectors[view][near, :size].mean(axis=0, dtype=float))
        np.testing.assert_allclose(vector, expected, atol=1e-5)


def test_ridge_from_sums_equals_ridge_on_the_examples(rng):
    x, y, weights = rng.normal(3, 1, (90, 6)), rng.random((90, 2)) < 0.4, rng.uniform(1, 5, 90)
    parts = [RidgeSums.of(*(a[i::3] for a in (np.float32(x), y, weights))) for i in range(3)]
    ours = (parts[0] + parts[1] + parts[2] - parts[1]).fit(np.array([0.1] * 5 + [np.inf]))
    kept = np.arange(90) % 3 != 1
    theirs = Ridge(0.1 * weights[kept].sum()).fit(x[kept, :5], y[kept] * 1.0, weights[kept])
    np.testing.assert_allclose(ours.scores(x), theirs.predict(x[:, :5]), atol=1e-4)
    scores = (parts[0] + parts[2]).standardise(ours).scores(x)
    for members, mean in ((y, 1), (~y, 0)):
        means = np.average(scores, 0, members * (weights * kept)[:, None])
        np.testing.assert_allclose(means, mean, atol=1e-3)


def test_intersections_of_bouts_agree_with_a_fine_grid(rng):
    grid = np.arange(0.5, 100)
    for _ in range(30):
        a, b = (
            merged(np.sort(rng.choice(100, 2 * rng.integers(5), False)).reshape(-1, 2))
            for _ in "ab"
        )
        both = covers(a, grid) & covers(b, grid)
        np.testing.assert_equal(covers(intersection(a, b), grid), both)
        assert time_within(a, b).sum() == pytest.approx(both.sum())


@pytest.mark.parametrize(
    ("intervals", "expected"),
    [
        ([1] * 20 + [1, 4, 1, 1, 1] + [1] * 20, {}),  # three dropped frames hide nothing
        ([1, 2] * 25, {}),  # as when 45 frames/s are brought to 30
        ([1] * 22 + [900] + [1] * 22, {4: Status.GAP}),
        ([1] * 30 + [2] * 15, dict.fromkeys([6, 7, 8], Status.LOW_FRAME_RATE)),
        ([1], {}),
    ],
)
def test_gaps_and_slow_stretches_are_unobserved(intervals, expected):
    times = np.cumsum([0, *intervals]) / 30
    status = step_status(times, np.full(len(intervals[::5]), 255))
    assert {step: reason for step, reason in enumerate(status) if reason} == expected


def test_states_that_last_minutes_are_found_whole_in_weak_evidence(rng):
    sets, lengths = ["", "a", "b", "c"], [(400, 900)] * 4
    truths = [behaviour(rng, sets, lengths, 6) for _ in range(5)]
    scores, chosen, _ = train_and_test(
        [recording(t, [seen(rng, t, 1.0)], i) for i, t in enumerate(truths)]
    )
    assert min(scores) > 90
    assert int(chosen["frames of context on each side"]) >= 75


def test_rare_events_of_two_steps_are_found(rng):
    sets, lengths = ["", "a", "b", "c"], [(50, 150)] + [(2, 3)] * 3
    truths = [behaviour(rng, sets, lengths, 37, [0, 1, 0, 2, 0, 3]) for _ in range(5)]
    scores, _, _ = train_and_test(
        [recording(t, [seen(rng, t, 0.1)], i) for i, t in enumerate(truths)]
    )
    assert min(scores) > 90


def test_only_classes_that_overlap_in_training_overlap_in_detections(rng):
    truths = [behaviour(rng, ["", "a", "b", "c", "ab"], [(10, 30)] * 5, 30) for _ in range(4)]
    truths.append(np.repeat([[1, 1, 0], [0, 0, 0], [1, 0, 1], [1, 1, 1]], 20, axis=0) > 0)
    _, _, bouts = train_and_test(
        [recording(t, [seen(rng, t, 0.1)], i) for i, t in enumerate(truths)]
    )
    active = np.column_stack(
        [covers(bouts[bouts[:, 0] == j, 1:3], np.arange(0.5, 80)) for j in range(3)]
    )
    assert active[2:18].tolist() == [[True, True, False]] * 16
    assert active[42:].any(axis=1).all()
    assert not (active[:, 2] & active[:, :2].any(axis=1)).any()


def test_classes_that_look_alike_are_told_apart_by_what_came_before(rng):
    """The classes b and c look the same, but b follows a, and c follows background."""
    sets, lengths, signs = ["", "a", "b", "c"], [(8, 14)] * 4, SIGNS[[0, 1, 1]]
    truths = [behaviour(rng, sets, lengths, 40, [1, 2, 0, 3]) for _ in range(5)]
    scores, _, _ = train_and_test(
        [recording(t, [seen(rng, t, 0.1, signs)], i) for i, t in enumerate(truths)]
    )
    assert min(scores) > 90


@pytest.mark.parametrize("order", [None, [0, 1, 2, 3]])
def test_the_order_of_classes_is_used_only_where_there_is_one(rng, order):
    truths = [behaviour(rng, ["", "a", "b", "c"], [(10, 30)] * 4, 30, order) for _ in range(5)]
    made = [recording(truth, [seen(rng, truth, 0.3)], i) for i, truth in enumerate(truths)]
    assert train_and_test(made)[1]["order of classes"] == str(bool(order)).lower()


@pytest.mark.parametrize("camera_moves", [False, True])
def test_position_is_used_only_if_it_holds_for_other_recordings(rng, camera_moves):
    made, candidates = [], [Candidate("idt", 1, None, placed) for placed in (False, True)]
    for group in range(5):
        truth = behaviour(rng, ["", "a", "b", "c"], [(10, 30)] * 4, 30)
        places = np.roll(SIGNS, 3 * group * camera_moves, axis=1)
        made.append(
            recording(truth, [seen(rng, truth, 0.6), seen(rng, truth, 0.05, places)], group)
        )
    assert train_and_test(made, candidates)[1]["position"] == str(not camera_moves).lower()


def test_scattered_pieces_of_one_recording_are_enough(rng):
    truth, new = (behaviour(rng, ["", "a", "b", "c"], [(30, 90)] * 4, n) for n in (200, 20))
    known = np.arange(len(truth)) % 300 < 15
    made = [
        recording(truth, [seen(rng, truth, 0.3)], 0, known),
        recording(new, [seen(rng, new, 0.3)], 1),
    ]
    scores, chosen, _ = train_and_test(made)
    assert min(scores) > 85
    assert chosen["chosen by"] == "cross-validation over stretches of time"


def pieces_of(truths, views):
    """Label five steps in every sixty of each recording."""
    return [
        recording(truth, [view], group, np.arange(len(truth)) % 60 < 5)
        for group, (truth, view) in enumerate(zip(truths, views, strict=True))
    ]


def test_the_time_around_short_pieces_is_learned_from_too(rng, monkeypatch):
    truths = [behaviour(rng, ["", "a", "b", "c"], [(60, 120)] * 4, 16) for _ in range(5)]
    views = [seen(rng, truth, 0.4, np.eye(3, 80) * 0.5) for truth in truths]
    made = [*pieces_of(truths[:4], views[:4]), recording(truths[4], views[4:], 4)]
    (_, with_it), chosen, _ = train_and_test(made)
    assert chosen["self-training"] == "true"
    monkeypatch.setattr(training, "MOST_NEAR_STEPS", 0)
    (_, without), chosen, _ = train_and_test(made)
    assert "self-training" not in chosen
    assert 100 - with_it < 0.75 * (100 - without)


def test_self_training_leaks_no_label_into_the_held_out_scores(rng):
    """The vectors drift slowly and ignore the labels, so only a leak could find the classes."""
    truths = [behaviour(rng, ["", "a", "b", "c"], [(60, 120)] * 4, 16) for _ in range(4)]
    views = [
        rng.normal(size=(len(truth) // 60 + 1, 120)).repeat(60, 0)[: len(truth)] for truth in truths
    ]
    detector, chosen = train_detector(pieces_of(truths, views), ONE_VIEW, CLASSES)
    assert chosen["self-training"] == "true"
    assert detector.held_out_f1.mean() < 40


def test_a_class_of_a_single_training_group_is_still_detected(rng):
    truths = [
        behaviour(rng, ["", "a", "b", "c"][: 3 + (i in (0, 4))], [(10, 30)] * 4, 20)
        for i in range(5)
    ]
    scores, _, _ = train_and_test(
        [recording(t, [seen(rng, t, 0.1)], i) for i, t in enumerate(truths)]
    )
    assert min(scores) > 90


def test_a_class_without_any_sign_is_known_to_be_unreliable(rng):
    truths = [behaviour(rng, ["", "a", "b"], [(10, 30)] * 3, 40) for _ in range(4)]
    made = []
    for group, truth in enumerate(truths):
        vectors = seen(rng, truth, 0.1)
        truth[:, 2] = np.arange(len(truth)) % (90 + 7 * group) < 10
        made.append(recording(truth, [vectors], group))
    detector, _ = train_detector(made, ONE_VIEW, CLASSES)
    assert (detector.held_out_f1 > [90, 90, 40]).tolist() == [True, True, False]


def test_the_ends_of_a_recording_do_not_pass_for_a_motionless_bout(rng):
    """No trajectory is centred at the very ends, so they look like the motionless class `c`."""
    truths = [behaviour(rng, ["", "a", "b", "c"], [(10, 30)] * 4, 30) for _ in range(4)]
    made = [recording(truth, [seen(rng, truth, 0.05)], i) for i, truth in enumerate(truths)]
    detector, _ = train_detector(made, ONE_VIEW, CLASSES)
    new = index_of(seen(rng, np.eye(3)[[2, *[0] * 27, 2, 2]], 0.05))
    assert detector.detect(new)[1][:, :3].tolist() == [[0, 0, 30]]


def test_labels_that_never_change_are_refused(rng):
    truth = np.tile([True, False, False], (50, 1))
    with pytest.raises(InputError, match="All labelled time belongs to 'a'"):
        train_detector([recording(truth, [seen(rng, truth, 0.1)], 0)], ONE_VIEW, CLASSES)
