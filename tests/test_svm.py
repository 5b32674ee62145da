"""The SVM is solved at every scale, and the scores of different folds can be pooled."""

import numpy as np
import pytest
from direct import Build
from helpers import write_csv
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from actionwords.classify.estimator import OneVsRest
from actionwords.classify.method import Candidate, Classification
from actionwords.classify.svm import GRID, fit_svms, spread, standardise, train
from actionwords.classify.training import fit
from actionwords.evaluation.metrics import accuracy, mean_average_precision


def videos(rng, n=60, classes=6, size=400, signal=4.0):
    """Long vectors of unit length, as Fisher vectors are, and their labels."""
    truth = rng.permutation(n)[:, None] % classes == np.arange(classes)
    x = signal * truth @ np.eye(classes, size) + rng.normal(size=(n, size))
    return x / np.linalg.norm(x, axis=1, keepdims=True), truth


def converged_scores(x, truth, C, new):
    """LIBSVM on well-scaled vectors, with a tolerance far below the range of the scores."""
    svm = SVC(kernel="linear", C=C, tol=1e-6 * min(C, 1))
    return np.transpose([svm.fit(x, column).decision_function(new) for column in truth.T])


def assert_same_scores(found, expected):
    """Compare on the scale of the differences between videos, which is what decides."""
    assert np.abs(found - expected).max() < 0.02 * expected.std(axis=0).min()


@pytest.mark.parametrize("length", [3e-5, 3e-4, 3e-3, 1, 1e6])
def test_svm_is_solved_whatever_the_length_of_the_vectors(rng, length):
    (x, truth), (new, _) = videos(rng), videos(rng)
    found = fit_svms(length**2 * x @ x.T, truth, 100).scores(length**2 * new @ x.T)
    assert_same_scores(found, converged_scores(x, truth, 100 * length**2, new))


def test_vanishing_vectors_keep_the_labels_of_short_ones(rng):
    (x, truth), (new, _) = videos(rng), videos(rng)
    found = fit_svms(1e-30 * x @ x.T, truth, 100).scores(1e-30 * new @ x.T)
    assert (found.argmax(axis=1) == converged_scores(x, truth, 1e-4, new).argmax(axis=1)).all()


@pytest.mark.parametrize("C", [1e-3, 100])
def test_a_common_offset_does_not_swamp_the_differences(rng, C):
    (x, truth), (new, _) = videos(rng), videos(rng)
    expected = converged_scores(x, truth, C, new)
    x, new = x + 100, new + 100  # products of 4e6, which float32 rounds to quarters
    assert_same_scores(fit_svms(x @ x.T, truth, C).scores(new @ x.T), expected)
    estimator = OneVsRest(C).fit(np.float32(x), truth)
    assert_same_scores(estimator.decision_function(np.float32(new)), expected)


def test_a_few_long_vectors_and_many_empty_ones_do_not_set_the_scale(rng):
    x, _ = videos(rng, 100)
    x[:3] *= 100
    assert spread(np.float32(x @ x.T)) == pytest.approx(1, rel=0.05)
    x[20:] = 0
    assert spread(np.float32(x @ x.T)) == pytest.approx(0.5, rel=0.05)


def test_a_cost_beyond_the_solvers_precision_is_lowered_with_a_warning(rng):
    x, truth = videos(rng, 20, 2, 2, signal=0.7)
    with pytest.warns(ConvergenceWarning, match="Lower C"):
        found = fit_svms(1e12 * x @ x.T, truth, 100).scores(1e12 * x @ x.T)
    hinge, least = (
        np.maximum(1 - (2 * truth - 1) * scores, 0).sum()
        for scores in (found, converged_scores(x, truth, 1000, x))
    )
    assert hinge == pytest.approx(least, rel=0.01)


@pytest.mark.parametrize("C", ["cv", 1e-3])
def test_equal_vectors_give_equal_scores(rng, C):
    truth = videos(rng)[1]
    method = Classification(C, "geometric", True)
    gram = np.ones((60, 60), np.float32)
    scores = fit([gram], truth, np.arange(60), False, method).scores([gram])
    np.testing.assert_allclose(scores, 0, atol=1e-6)


def test_tuned_c_suits_l1_normalised_vectors_among_which_some_are_sparse(rng):
    x, truth = videos(rng, size=2000, signal=8)
    x[:4, 3:] = 0  # videos with a few descriptors
    x /= np.abs(x).sum(axis=1, keepdims=True)
    relative = train(x @ x.T, truth, np.arange(60), "cv").C * np.median((x * x).sum(axis=1))
    assert np.isclose(relative, GRID, rtol=0.1).any()


def out_of_fold(truth, answer):
    """Pool what `answer(fold, training rows, test rows)` gives for ten folds."""
    fold_of = np.arange(len(truth)) * 10 // len(truth)
    return np.vstack([answer(i, fold_of != i, fold_of == i) for i in range(10)])


@pytest.mark.parametrize("classes", [2, 6])
def test_folds_with_different_costs_pool_as_well_as_folds_with_one(rng, classes):
    x, truth = videos(rng, classes=classes)

    def pooled(costs, rescale):
        def answer(fold, known, unknown):
            gram = x[known] @ x[known].T
            svms = fit_svms(gram, truth[known], costs[fold % len(costs)])
            svms = standardise(svms, gram, truth[known]) if rescale else svms
            return svms.scores(x[unknown] @ x[known].T)

        return mean_average_precision(out_of_fold(truth, answer), truth).item()

    one_cost = pooled([100], False)
    assert pooled([100, 0.1], False) < one_cost - 5
    assert pooled([100, 0.1], True) == pytest.approx(one_cost, abs=2)


@pytest.mark.parametrize(
    "method",
    [
        Classification("cv", "geometric", False),
        Classification(100, "geometric", False),
        Classification(100, "geometric", True),
        Classification(100, "", True, [Candidate("a", 1)]),
    ],
    ids=["tuned", "papers", "calibrated", "ridge"],
)
def test_pooled_scores_do_not_follow_the_larger_class_of_each_fold(rng, method):
    """With short vectors and two classes, a raw score is about +1 or -1 for a whole fold."""
    x, truth = videos(rng, classes=2, signal=5)
    gram = 1e-5 * x @ x.T

    def answer(_, known, unknown):
        trained = fit([gram[known][:, known]], truth[known], np.arange(54), False, method)
        return trained.answers([gram[unknown][:, known]], pooled=True)["scores"]

    assert mean_average_precision(out_of_fold(truth, answer), truth) > 95


def test_calibration_is_right_for_short_vectors(rng):
    (x, truth), (new, unseen) = videos(rng, 41, 2, signal=5), videos(rng, 400, 2, signal=5)
    method = Classification(100, "geometric", True)
    found = fit([1e-5 * x @ x.T], truth, np.arange(41), False, method).answers([1e-5 * new @ x.T])
    assert accuracy(found["labels"], unseen) > 90
    assert found["probabilities"][unseen].mean() > 0.8


def test_the_papers_svm_decides_by_its_raw_scores(rng):
    (x, truth), (new, _) = videos(rng, 63), videos(rng)
    trained = fit([x @ x.T], truth, np.arange(63), False, Classification(0.01, "geometric", False))
    raw = fit_svms(x @ x.T, truth, 0.01).scores(new @ x.T)
    np.testing.assert_equal(trained.answers([new @ x.T])["scores"], raw)
    labels = trained.answers([new @ x.T], pooled=True)["labels"]
    np.testing.assert_equal(labels.argmax(axis=1), raw.argmax(axis=1))


def test_score_fusion_hears_a_kernel_with_a_small_cost(rng):
    x, truth = videos(rng, 120, signal=6)
    weak = videos(rng, 120, signal=0)[0]
    grams = [1e-5 * x @ x[:60].T, weak @ weak[:60].T]
    method = Classification(100, "geometric", True)
    trained = fit([gram[:60] for gram in grams], truth[:60], np.arange(60), False, method)
    assert accuracy(trained.scores([gram[60:] for gram in grams]), truth[60:]) > 70


def test_the_workflow_pools_and_reranks_comparable_scores(rng, tmp_path):
    labels = rng.permutation(30) % 2
    for i, label in enumerate(labels):
        np.savetxt(tmp_path / f"{i}.txt", 0.8 * rng.random((20, 171)) + 0.2 * label, "%.3f")
    rows = [[f"{i}.txt", label, i // 5] for i, label in enumerate(labels)]
    write_csv(tmp_path / "videos.csv", [["path", "label", "group"], *rows])
    recipe = {"features": "stip", "pca": 2, "words": 1, "C": 1e-4, "calibrate": False}
    build = Build(
        tmp_path,
        datasets={"d": {"format": "csv", "path": "videos.csv", "precomputed": "stip"}},
        experiments={"e": recipe, "reranked": {**recipe, "rerank": "mir"}},
    )
    assert [float(row["value"]) for row in build.report() if row["metric"] == "map"] == [100, 100]
