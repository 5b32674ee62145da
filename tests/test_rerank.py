import numpy as np
import pytest

from actionwords.classify.rerank import mir, rank_fusion, rerank
from actionwords.evaluation.metrics import mean_average_precision


def literal_mir(p, iterations, alpha=1):
    for t in range(1, iterations + 1):
        new = p.copy()
        for i, j in np.ndindex(p.shape):
            others = sorted(np.delete(p[i], j), reverse=True)
            new[i, j] -= 0.5**t * sum(
                np.exp(-alpha * r) * score for r, score in enumerate(others, 1)
            )
        p = new
    return p


@pytest.mark.parametrize("classes", [2, 3, 12])
@pytest.mark.parametrize("iterations", [0, 1, 5])
def test_mir_equals_its_formula(rng, classes, iterations):
    scores = rng.normal(size=(20, classes)).round(1)  # with ties
    np.testing.assert_allclose(mir(scores, iterations), literal_mir(scores, iterations), atol=1e-12)
    np.testing.assert_allclose(
        mir(scores, iterations, 0.3), literal_mir(scores, iterations, 0.3), atol=1e-12
    )


@pytest.mark.parametrize("seed", range(10))
def test_mir_never_changes_a_videos_top_class(seed):
    rng = np.random.default_rng(seed)
    scores = rng.standard_cauchy((300, rng.integers(2, 60))) + rng.normal(0, 5)
    assert (mir(scores, 1 + seed).argmax(axis=1) == scores.argmax(axis=1)).all()


def test_mir_removes_what_a_videos_scores_have_in_common(rng):
    truth = np.arange(300)[:, None] % 6 == np.arange(6)
    scores = truth + 0.3 * rng.normal(size=truth.shape) + rng.normal(size=(300, 1))
    assert (
        np.diff([mean_average_precision(mir(scores, t), truth).item() for t in range(4)]) > 0
    ).all()


def test_rank_fusion_equals_its_formula(rng):
    scores = rng.normal(size=(30, 4))
    ranks = literal_mir(scores, 5).argsort(axis=0).argsort(axis=0) / 29
    np.testing.assert_allclose(
        rank_fusion(scores), scores + (ranks - ranks.mean(axis=0)) / ranks.std(axis=0)
    )


@pytest.mark.parametrize("method", ["mir", "rank-fusion", "z-score"])
def test_equal_scores_stay_finite(method):
    assert np.isfinite(rerank(np.ones((1, 3)), method)).all()
