"""Probabilities, labels and what ridge regression chooses, on vectors whose truth is known."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge as Reference

from actionwords.classify.calibration import balanced_weights
from actionwords.classify.choice import Choice
from actionwords.classify.method import Candidate, Classification
from actionwords.classify.ridge import Ridge
from actionwords.classify.svm import fit_svms
from actionwords.classify.training import fit, in_words
from actionwords.datasets.folds import own_protocol
from actionwords.datasets.manifest import Video
from actionwords.evaluation.inner_folds import inner_folds
from actionwords.evaluation.metrics import accuracy, calibration_error

SVM = Classification(100, "geometric", True)
RIDGE = Classification(100, "geometric", True, [Candidate("a", 1)])
both = pytest.mark.parametrize("method", [SVM, RIDGE], ids=["svm", "ridge"])


def vectors(rng, truth, signal, size=400):
    """Long and of unit length, as Fisher vectors are."""
    x = signal * truth @ np.eye(truth.shape[1], size) + rng.normal(size=(len(truth), size))
    return x / np.linalg.norm(x, axis=1, keepdims=True)


def one_hot(*sizes):
    return np.repeat(np.eye(len(sizes), dtype=bool), sizes, axis=0)


def answers(method, sources, truth, new, units=None, multi_label=False):
    units = np.arange(len(truth)) if units is None else units
    trained = fit([x @ x.T for x in sources], truth, units, multi_label, method)
    return trained.answers([a @ x.T for a, x in zip(new, sources, strict=True)]), trained


def test_ridge_and_its_held_out_scores_are_those_of_fitting_again(rng):
    truth = one_hot(5, 12, 20)
    x, folds = vectors(rng, truth, 3, 20), inner_folds(truth, np.arange(37) // 2, 4)
    dual, held_out = Ridge([x @ x.T], RIDGE.candidates, truth, False).fit(Choice((1,), 0.1), folds)
    extended, weights = np.c_[x, np.ones(37)], balanced_weights(truth)

    def literal(rows):
        return Reference(0.1, fit_intercept=False).fit(
            extended[rows], 2.0 * truth[rows] - 1, weights[rows]
        )

    np.testing.assert_allclose(
        (x @ x.T + 1) @ dual, literal(slice(None)).predict(extended), atol=1e-5
    )
    for held in folds:
        expected = literal(np.setdiff1d(range(37), held)).predict(extended[held])
        np.testing.assert_allclose(held_out[held], expected, atol=1e-5)


@both
@pytest.mark.parametrize("signal", [0, 2.5, 4])
def test_probabilities_are_calibrated(rng, method, signal):
    truth, unseen = one_hot(*[50] * 5), one_hot(*[400] * 5)
    found, _ = answers(method, [vectors(rng, truth, signal)], truth, [vectors(rng, unseen, signal)])
    assert found["probabilities"].sum(axis=1) == pytest.approx(1)
    right = (found["labels"] & unseen).any(axis=1)
    assert calibration_error(found["probabilities"].max(axis=1), right) < 0.08


def test_calibration_error_by_hand():
    assert calibration_error(
        np.array([0.95, 0.95, 0.55, 0.55]), np.array([1, 1, 0, 0])
    ) == pytest.approx(0.3)


def test_with_classes_of_like_size_the_svms_top_score_still_decides(rng):
    truth = one_hot(20, 30, 38)
    x, new = vectors(rng, truth, 2), vectors(rng, truth, 2)
    found, _ = answers(SVM, [x], truth, [new])
    scores = fit_svms(x @ x.T, truth, 100).scores(new @ x.T)
    np.testing.assert_equal(found["scores"], scores)
    np.testing.assert_equal(found["labels"].argmax(axis=1), scores.argmax(axis=1))


@both
def test_a_rare_class_is_found_about_as_often_as_a_common_one(rng, method):
    unseen, recalls, plain = one_hot(200, 200), [], []
    for _ in range(10):
        x, new = vectors(rng, truth := one_hot(8, 32), 3), vectors(rng, unseen, 3)
        recalls.append((answers(method, [x], truth, [new])[0]["labels"] & unseen).sum(axis=0) / 200)
        plain.append(np.mean(fit_svms(x @ x.T, truth, 100).scores(new[:200] @ x.T)[:, 0] > 0))
    rare, common = np.mean(recalls, axis=0)
    assert np.mean(plain) < 0.2
    assert rare > 0.7
    assert abs(rare - common) < 0.15


@both
def test_most_positives_of_multi_label_data_get_their_label(rng, method):
    truth, unseen = rng.random((120, 4)) < 0.2, rng.random((1000, 4)) < 0.2
    found, _ = answers(
        method, [vectors(rng, truth, 5)], truth, [vectors(rng, unseen, 5)], multi_label=True
    )
    assert found["labels"][unseen].mean() > 0.8
    assert unseen[found["labels"]].mean() > 0.7


@both
def test_unknown_actions_get_low_probabilities(rng, method):
    truth = one_hot(20, 20, 20, 20)
    x, new = vectors(rng, truth, 7), np.vstack([vectors(rng, truth, 7), vectors(rng, truth, 0)])
    known, unknown = (
        answers(method, [x], truth, [new])[0]["probabilities"].max(axis=1).reshape(2, -1)
    )
    assert np.median(unknown) < 0.7 < 0.9 < np.median(known)


@both
def test_one_class_in_each_group_and_no_signal_gives_chance(rng, method):
    videos = [Video(str(i), "", ["ab"[i // 5 % 2]], f"g{i // 5}", salt=str(i)) for i in range(40)]
    manifest, values = own_protocol(videos, False, 0), []
    for _ in range(30):
        x, labels = (
            vectors(rng, np.eye(8)[manifest.units], 8),
            np.zeros((40, 2)),
        )  # groups stand out
        for fold in manifest.folds:
            known = fold.train
            found, _ = answers(
                method, [x[known]], manifest.truth[known], [x[fold.test]], manifest.units[known]
            )
            labels[fold.test] = found["labels"]
        values.append(accuracy(labels, manifest.truth))
    assert np.mean(values) == pytest.approx(50, abs=2.5 * np.std(values) / 30**0.5)
    assert np.std(values) < 15


def test_cross_validation_finds_the_source_that_tells(rng):
    truth = one_hot(30, 30, 30)
    method = Classification(100, "", True, [Candidate("noise", 1), Candidate("signal", 0.25)])
    sources = [vectors(rng, truth, 0, 30), vectors(rng, truth, 4)]
    chosen = answers(method, sources, truth, sources)[1].chosen
    assert float(chosen["weight of signal"]) >= 0.5
    few = answers(method, sources, truth, sources, np.arange(90) % 2)[1].chosen
    assert few["weight of signal"] == "0.20"


def test_default_settings_name_the_class_with_the_fewest_groups(rng):
    truth = one_hot(30, 30, 30)
    groups = np.arange(90) % np.repeat([2, 1, 5], 30)
    method, sources = Classification(100, "", True, [Candidate("a", 1)]), [vectors(rng, truth, 4)]
    chosen = answers(method, sources, truth, sources, groups)[1].chosen
    reason = in_words(chosen, ["sit", "fall", "walk"])["chosen by"]
    assert reason.startswith("Default settings were used: choosing them needs 3 groups")
    assert reason.endswith("'fall' has 1 in training.")


def test_mirroring_is_chosen_where_it_helps_but_spares_left_and_right(rng):
    """A vector's two halves are each other's mirror images. Class 0 is left, and 1 is right."""

    def videos(each):
        truth = one_hot(*[each] * 20)
        side, label = rng.integers(2, size=len(truth)), truth.argmax(axis=1)
        x = rng.normal(size=(len(truth), 2, 150))
        x[np.arange(len(x)), np.where(label < 2, label, side), label.clip(1)] += 7
        kinds = x.reshape(len(x), -1), x.sum(axis=1)
        return [each / np.linalg.norm(each, axis=1, keepdims=True) for each in kinds], truth

    (sources, truth), (new, unseen) = videos(8), videos(50)
    method = Classification(100, "", True, [Candidate("a", 1, False), Candidate("a", 1, True)])
    found, trained = answers(method, sources, truth, new)
    assert trained.chosen["mirror"] == "true"
    assert {0, 1} <= set(trained.chosen["classes not mirrored"])
    assert (found["labels"] & unseen)[:100].any(axis=1).mean() > 0.85
