"""Whether measured effects bear a claim out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actionwords.evaluation.bootstrap import Bootstrap

SUPPORTED, CONTRADICTED = "supported", "contradicted"
INCONCLUSIVE, UNTESTABLE = "inconclusive", "untestable"
#: Half-widths of an interval at which a true effect is found four times in five: 2.80 / 1.96.
POWER = 1.43


class Verdict(NamedTuple):
    """`detectable` is how large an effect the data could have shown."""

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
    """Test that all effects are above -loss or, given a margin, that one lies within it of zero.

    Of several effects the least is reported. All must clear zero for support, which needs no
    correction for their number. One suffices to contradict, which does.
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
    """Likewise for the mean of each effect over several data sets, which count the same.

    The sets' resamples are paired at random, as their test videos are independent. The interval is
    widened as that of the set with fewest groups is.

    Args:
        effects, resampled: (sets, effects) and (sets, effects, resamples).
    """
    rng = np.random.default_rng(0)
    shuffled = [rng.permutation(np.array(each), axis=1) for each in resampled]
    fewest = min(bootstraps, key=lambda each: each.units)
    return judge(np.mean(effects, axis=0), np.mean(shuffled, axis=0), fewest, margin, loss)
