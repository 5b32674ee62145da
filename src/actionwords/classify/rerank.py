"""Multi-class iterative re-ranking, or MIR (Lan et al. 2015, section 5).

MIR adjusts each video's score for a class by that video's scores for the other classes. All scores
have the shape (videos, classes).
"""

import numpy as np
from scipy.stats import rankdata

ITERATIONS = 5
ALPHA = 1.0


def mir(scores: np.ndarray, iterations: int = ITERATIONS, alpha: float = ALPHA) -> np.ndarray:
    """Re-rank scores by lowering each one according to the video's scores for other classes.

    This is multi-class iterative re-ranking (Lan et al. 2015). Iteration t, counted from 1, updates
    the score P_ij of video i for class j:

        P_ij <- P_ij - 0.5^t sum over r of exp(-alpha r) D_ij(r)

    D_ij(r) is video i's r-th largest score, leaving out class j. The gaps between a video's scores
    only widen, so one sort serves all iterations, and the video's top class never changes.
    """
    order = np.argsort(-scores, axis=1, kind="stable")
    ranked = np.take_along_axis(scores, order, axis=1).astype(float)
    other_rank, updated_rank = np.indices((scores.shape[1],) * 2)
    weights = (other_rank != updated_rank) * np.exp(
        -alpha * (other_rank + (other_rank < updated_rank))
    )
    for t in range(1, iterations + 1):
        ranked -= 0.5**t * ranked @ weights
    return np.take_along_axis(ranked, np.argsort(order, axis=1), axis=1)


def z_scores(scores: np.ndarray) -> np.ndarray:
    """Standardise each class's scores to mean 0 and standard deviation 1 over the videos."""
    deviation = scores.std(axis=0)
    return (scores - scores.mean(axis=0)) / np.where(deviation > 0, deviation, 1)


def rank_fusion(scores: np.ndarray, iterations: int = ITERATIONS) -> np.ndarray:
    """Combine the original scores, (videos, classes), with the videos' ranks after re-ranking.

    Re-ranking (`mir`) lowers a video's score for one class according to its scores for the other
    classes. For each class, the videos are then ranked from the lowest new score to the highest.
    These ranks are scaled to mean 0 and standard deviation 1, and added to the original scores.
    """
    return scores + z_scores(rankdata(mir(scores, iterations), axis=0))


def rerank(scores: np.ndarray, method: str, iterations: int = ITERATIONS) -> np.ndarray:
    """Re-rank scores, (videos, classes), by the method "mir", "rank-fusion" or "z-score".

    "z-score" only standardises each class's scores, and serves as a control for the other two.
    """
    if method == "z-score":
        return z_scores(scores)
    return {"mir": mir, "rank-fusion": rank_fusion}[method](scores, iterations)
