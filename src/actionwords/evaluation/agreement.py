"""How well two raters agree on a quantity, such as the number of bouts in each recording.

The raters may be two people, or a person and a detector. Every function takes the `reference`
rater's values and the `other` rater's values, both of the shape (recordings,). The optional
`weights`, (resamples, recordings), say how often each recording counts in each resample.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtri, ndtri, stdtrit

from actionwords.evaluation.bootstrap import FEWEST_UNITS, UPPER

FEWEST_RECORDINGS = 3  # for limits of agreement and an ICC
LARGEST_ICC = 0.9999  # Fisher's z of a correlation of 1 is infinite


class Agreement(NamedTuple):
    """The agreement of two raters. A statistic that the data cannot give is NaN.

    Attributes:
        bias: the mean of the other rater's values minus the reference values.
        bias_low, bias_high: the 95% confidence interval of the bias.
        limit_low, limit_high: the limits of agreement (Bland and Altman 1986), which are the bias
            plus and minus 1.96 standard deviations of the differences. They hold 95% of the
            differences if those are normally distributed.
        icc: the intraclass correlation, as `intraclass_correlation` computes it.
        icc_low, icc_high: the 95% confidence interval of that correlation.
    """

    bias: float = np.nan
    bias_low: float = np.nan
    bias_high: float = np.nan
    limit_low: float = np.nan
    limit_high: float = np.nan
    icc: float = np.nan
    icc_low: float = np.nan
    icc_high: float = np.nan


def agreement(reference: np.ndarray, other: np.ndarray) -> Agreement:
    """Measure the agreement of two raters, with intervals that assume independent recordings."""
    differences, count = np.subtract(other, reference, dtype=float), len(reference)
    if count < FEWEST_RECORDINGS:
        return Agreement(differences.mean()) if count else Agreement()
    bias, deviation = differences.mean(), differences.std(ddof=1)
    margin, reach = stdtrit(count - 1, UPPER) * deviation / np.sqrt(count), ndtri(UPPER) * deviation
    [icc] = intraclass_correlation(reference, other)
    bias_interval, limits = (bias - margin, bias + margin), (bias - reach, bias + reach)
    return Agreement(bias, *bias_interval, *limits, icc, *_icc_interval(reference, other, icc))


def grouped_agreement(reference: np.ndarray, other: np.ndarray, groups: np.ndarray) -> Agreement:
    """Measure the agreement of two raters, where several recordings may show one subject.

    Each interval covers both the interval for independent recordings and a jackknife interval,
    which leaves out one subject at a time. The ICC's jackknife works on Fisher's z scale. With
    fewer than FEWEST_UNITS subjects there are no intervals.

    Args:
        groups: (recordings,), the subject of each recording.
    """
    found, weights = agreement(reference, other), 1.0 * (np.unique(groups)[:, None] != groups)
    if len(weights) < FEWEST_UNITS:
        return found._replace(bias_low=np.nan, bias_high=np.nan, icc_low=np.nan, icc_high=np.nan)
    margin = _jackknife_margin(weights @ np.subtract(other, reference) / weights.sum(axis=1))
    ends = [found.bias_low, found.bias_high, found.bias - margin, found.bias + margin]
    found = found._replace(bias_low=min(ends), bias_high=max(ends))
    if np.isnan(found.icc_low):
        return found
    # If all values are the same without some subject, the others show no correlation.
    correlations = [found.icc, *np.nan_to_num(intraclass_correlation(reference, other, weights))]
    z, *left_out = np.arctanh(np.clip(correlations, -LARGEST_ICC, LARGEST_ICC))
    margin = _jackknife_margin(np.array(left_out))
    ends = [found.icc_low, found.icc_high, found.icc, np.tanh(z - margin), np.tanh(z + margin)]
    return found._replace(icc_low=min(ends), icc_high=max(ends))


def _jackknife_margin(estimates: np.ndarray) -> float:
    """Compute half the width of a 95% interval, from the estimates that each lack one subject."""
    freedom = len(estimates) - 1
    return float(stdtrit(freedom, UPPER) * np.sqrt(freedom * estimates.var()))


def intraclass_correlation(
    reference: np.ndarray, other: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Compute the intraclass correlation for absolute agreement of single ratings, ICC(A,1).

    It is also called ICC(2,1). It is 1 if the raters give equal values, and near 0 if they differ
    from each other as much as the recordings do. With the mean squares R between recordings, C
    between raters and E of the error, and n recordings (McGraw and Wong 1996):

        ICC = (R - E) / (R + E + 2 (C - E) / n)

    Returns:
        (resamples,), or one value without `weights`. It is NaN where all values are the same.
    """
    weights = np.ones((1, len(reference))) if weights is None else weights
    rows, raters, error = _mean_squares(reference, other, weights)
    total = rows + error + 2 * (raters - error) / weights.sum(axis=1)
    return (rows - error) / np.where(total > 1e-12, total, np.nan)


def _mean_squares(
    reference: np.ndarray, other: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Compute the mean squares of a two-way analysis of variance of two raters' values.

    Returns:
        The mean squares between recordings, between raters and of the error, each (resamples,).
    """
    count = weights.sum(axis=1)

    def variance(values: np.ndarray) -> np.ndarray:
        deviations = values - (weights @ values / count)[:, None]
        return (weights * deviations**2).sum(axis=1) / (count - 1)

    sums, differences = np.add(other, reference), np.subtract(other, reference)
    return variance(sums) / 2, (weights @ differences) ** 2 / count / 2, variance(differences) / 2


def _icc_interval(reference: np.ndarray, other: np.ndarray, icc: float) -> tuple[float, float]:
    """Compute the 95% confidence interval of ICC(A,1), from Table 7 of McGraw and Wong 1996.

    Raters who agree exactly get no interval, since its formula would claim certainty.
    """
    if np.isnan(icc) or icc > 1 - 1e-12:
        return np.nan, np.nan
    n = len(reference)
    rows, raters, error = np.ravel(_mean_squares(reference, other, np.ones((1, n))))
    # Satterthwaite's degrees of freedom, for a weighted sum of two mean squares
    rater_part, error_part = 2 * icc * raters, (n * (1 + icc) - 2 * icc) * error
    spread = rater_part**2 + error_part**2 / (n - 1)
    freedom = (rater_part + error_part) ** 2 / spread if spread else 0
    if freedom < 0.1:  # as when the two raters' values have the same sum in every recording
        return np.nan, np.nan
    lower, upper = fdtri(n - 1, freedom, UPPER), fdtri(freedom, n - 1, UPPER)
    rest = 2 * raters + (n - 2) * error
    return (
        n * (rows - lower * error) / (lower * rest + n * rows),
        n * (upper * rows - error) / (rest + n * upper * rows),
    )
