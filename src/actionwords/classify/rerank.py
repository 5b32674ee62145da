"""Multi-class iterative re-ranking (Lan et al. 2015, section 5). Scores are (videos, classes)."""

import numpy as np
from scipy.stats import rankdata

ITERATIONS = 5
ALPHA = 1.0


def mir(scores: np.ndarray, iterations: int = ITERATIONS, alpha: float = ALPHA) -> np.ndarray:
    """P_ij <- P_ij - 0.5^t sum over r of exp(-alpha r) D_ij(r), for t from 1.

    D_ij(r) is video i's r-th largest score, leaving out class j. The gaps between a video's
    scores only widen, so one sort serves all iterations, and its top class never changes.
    """
    order = np.argsort(-scores, axis=1, kind="stable")
    ranked = np.take_along_axis(scores, order, axis=1).astype(float)
    other, own = np.indices((scores.shape[1],) * 2)
    weights = (other != own) * np.exp(-alpha * (other + (other < own)))
    for t in range(1, iterations + 1):
        ranked -= 0.5**t * ranked @ weights
    return np.take_along_axis(ranked, np.argsort(order, axis=1), axis=1)


def z_scores(scores: np.ndarray) -> np.ndarray:
    """Each class's scores with mean 0 and deviation 1 over the videos."""
    deviation = scores.std(axis=0)
    return (scores - scores.mean(axis=0)) / np.where(deviation > 0, deviation, 1)


def rank_fusion(scores: np.ndarray, iterations: int = ITERATIONS) -> np.ndarray:
    """The scores plus the z-scored ranks that MIR gives the videos within each class."""
    return scores + z_scores(rankdata(mir(scores, iterations), axis=0))


def rerank(scores: np.ndarray, method: str, iterations: int = ITERATIONS) -> np.ndarray:
    """By "mir", "rank-fusion", or "z-score": the control that needs no MIR."""
    if method == "z-score":
        return z_scores(scores)
    return {"mir": mir, "rank-fusion": rank_fusion}[method](scores, iterations)
