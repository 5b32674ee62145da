"""Deciding whether measured differences support or contradict a paper's claim."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actionwords.evaluation.bootstrap import Bootstrap

SUPPORTED, CONTRADICTED = "supported", "contradicted"
INCONCLUSIVE, UNTESTABLE = "inconclusive", "untestable"
#: A true effect of this many half-widths of the interval is detected with 80% power: 2.80 / 1.96.
POWER = 1.43


class Verdict(NamedTuple):
    """The outcome of testing a paper's claim, such as that one method scores higher than another.

    Attributes:
        effect, ci_low, ci_high: the measured difference and its confidence interval.
        verdict: "supported", "contradicted", "inconclusive" or "untestable".
        detectable: the smallest true difference that a test set like this one would detect with a
            probability of 80% (the test's statistical power).
    """

    effect: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    verdict: str = UNTESTABLE
    detectable: float = np.nan


def judge(
    effects: Sequence[float],
    resampled: Sequence[np.ndarray],
    bootstrap: Bootstrap,
    margin: float | None = None,
    loss: float = 0,
) -> Verdict:
    """Decide whether measured effects (differences in score) support or contradict a claim.

    The claim is a paper's statement about how methods compare. `resampled` holds each effect's
    bootstrap draws. Without a `margin`, the claim is that every effect is above -`loss`. With a
    `margin`, the claim is that the effect lies within that distance of zero.

    Of several effects, the smallest is reported. Support requires all of them to pass, so it needs
    no correction for multiple comparisons. One effect is enough to contradict the claim, so that
    test is corrected.
    """
    intervals = np.array([bootstrap.interval(values) for values in resampled])
    low = intervals[:, 0].min()
    high = min(bootstrap.interval(values, len(effects))[1] for values in resampled)
    if margin is None:
        holds, fails = low > -loss, high < -loss
    else:
        holds, fails = -margin < low and high < margin, low > margin or high < -margin
    verdict = SUPPORTED if holds else CONTRADICTED if fails else INCONCLUSIVE
    return Verdict(min(effects), low, high, verdict, POWER * np.diff(intervals).max() / 2)


def judge_together(
    effects: Sequence[Sequence[float]],
    resampled: Sequence[Sequence[np.ndarray]],
    bootstraps: Sequence[Bootstrap],
    margin: float | None = None,
    loss: float = 0,
) -> Verdict:
    """Test a paper's claim on differences in score that are averaged over several data sets.

    All data sets count equally. The bootstrap resamples of the data sets are paired at random,
    since their test videos are independent. The interval is widened as much as that of the data set
    with the fewest groups (subjects or scenes).

    Args:
        effects, resampled: the measured differences, (data sets, effects), and their bootstrap
            draws, (data sets, effects, resamples).
    """
    rng = np.random.default_rng(0)
    shuffled = [rng.permutation(np.array(draws), axis=1) for draws in resampled]
    fewest = min(bootstraps, key=lambda bootstrap: bootstrap.units)
    return judge(np.mean(effects, axis=0), np.mean(shuffled, axis=0), fewest, margin, loss)
