import numpy as np
import pytest
from sklearn.metrics import average_precision_score, balanced_accuracy_score
from sklearn.svm import SVC

from actionwords.classify.fusion import fuse_grams, fuse_scores
from actionwords.classify.svm import fit_svms, train
from actionwords.evaluation.bootstrap import Bootstrap
from actionwords.evaluation.metrics import accuracy, mean_average_precision


def blobs(rng, n=60, classes=3, noise=1.0):
    truth = np.arange(n)[:, None] % classes == np.arange(classes)
    return truth @ np.eye(classes, 8) + noise * rng.normal(size=(n, 8)), truth


def test_metrics_agree_with_scikit_learn(rng):
    labels = rng.choice(4, 200, p=[0.6, 0.2, 0.1, 0.1])
    truth = labels[:, None] == np.arange(4)
    scores = (truth + rng.normal(size=truth.shape)).round(1)  # with ties
    assert accuracy(scores, truth) == pytest.approx(
        100 * balanced_accuracy_score(labels, scores.argmax(axis=1))
    )
    truth[:, 0] |= truth[:, 1]
    assert mean_average_precision(scores, truth) == pytest.approx(
        100 * average_precision_score(truth, scores)
    )


@pytest.mark.parametrize("metric", [accuracy, mean_average_precision])
def test_weights_count_like_copies(rng, metric):
    scores, truth = blobs(rng)
    weights = Bootstrap(np.arange(60) // 2, np.arange(60), 0, 5).weights
    for value, counts in zip(
        metric(scores[:, :3], truth, weights), weights.astype(int), strict=True
    ):
        copies = np.repeat(scores[:, :3], counts, axis=0) + 1e-9 * np.arange(60)[:, None]
        assert value == pytest.approx(metric(copies, np.repeat(truth, counts, axis=0)).item())


def test_a_class_without_test_videos_is_left_out():
    truth = np.array([[1, 0, 0], [0, 1, 0]], bool)
    assert accuracy(np.array([[1, 0, 0], [0, 0, 1]]), truth) == 50
    assert mean_average_precision(truth * 1.0, truth) == pytest.approx(100)


def test_intervals_cover_the_truth_when_clips_of_a_group_agree(rng):
    groups, covered = np.arange(400) // 10, {"groups": 0, "clips": 0}
    truth = np.arange(400)[:, None] % 2 == np.arange(2)
    for seed in range(200):
        scores = 1.0 * (truth == (rng.random(40) < 0.7)[groups, None])
        for name, units in (("groups", groups), ("clips", np.arange(400))):
            bootstrap = Bootstrap(units, np.arange(400), seed, 300)
            low, high = bootstrap.interval(accuracy(scores, truth, bootstrap.weights))
            covered[name] += low <= 70 <= high
    assert 180 <= covered["groups"] <= 198
    assert covered["clips"] < 130


def test_svm_on_a_gram_matrix_is_the_linear_svm(rng):
    (x, truth), (new, _) = blobs(rng), blobs(rng)
    scores = fit_svms(x @ x.T, truth, 1).scores(new @ x.T)
    expected = [
        SVC(kernel="linear", tol=1e-8).fit(x, column).decision_function(new) for column in truth.T
    ]
    np.testing.assert_allclose(scores, np.transpose(expected), atol=5e-3)


def test_cross_validated_c_does_not_depend_on_the_vectors_length(rng):
    x, truth = blobs(rng)
    scores = [train(g, truth, np.arange(60), "cv").scores(g) for g in (x @ x.T, x @ x.T / 4096)]
    np.testing.assert_allclose(*scores, atol=1e-6)


def test_cross_validation_prefers_a_small_c_for_noisy_labels(rng):
    x, truth = blobs(rng, 90, noise=0.4)
    x = np.c_[x, 0.1 * rng.normal(size=(90, 80))]
    truth[::4] = np.roll(truth[::4], 1, axis=1)
    assert 10 / (x * x).sum(axis=1).mean() > train(x @ x.T, truth, np.arange(90), "cv").C


@pytest.mark.parametrize("order", [1, 2])
def test_summed_gram_matrices_equal_concatenation(rng, order):
    def unit(vectors):
        return vectors / np.maximum(np.linalg.norm(vectors, order, axis=1, keepdims=True), 1e-30)

    channels = [unit(rng.normal(size=(6, size))) for size in (3, 10, 50)]
    channels[0][:2] = channels[1][0] = channels[2][0] = 0
    joined = unit(np.hstack(channels))
    np.testing.assert_allclose(
        fuse_grams((c @ c.T for c in channels), order), joined @ joined.T, atol=1e-6
    )


def test_score_fusion(rng):
    scores = rng.normal(size=(3, 5, 4))
    squashed = 1 / (1 + np.exp(-scores))
    np.testing.assert_allclose(fuse_scores(list(scores)), squashed.prod(axis=0) ** (1 / 3))
    np.testing.assert_allclose(fuse_scores(list(scores), "arithmetic"), squashed.mean(axis=0))
