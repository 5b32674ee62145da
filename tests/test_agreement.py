"""Bias, limits of agreement and the ICC: by hand, against pingouin, and by simulation."""

import numpy as np
import pandas as pd
import pingouin
import pytest
from matplotlib.figure import Figure
from scipy.stats import chi2, ttest_rel

from actionwords.evaluation.agreement import agreement, grouped_agreement, intraclass_correlation
from actionwords.evaluation.bootstrap import poisson


def test_agreement_worked_out_by_hand():
    """The differences 1, 0, 2 and 1 have a mean of 1 and a variance of 2/3.

    The sums 3, 4, 8 and 9 have a variance of 26/3. So the mean squares are 13/3 for recordings,
    2 for raters and 1/3 for the error, and the ICC is 4 / (14/3 + 5/6) = 8/11.
    """
    found = agreement(np.array([1, 2, 3, 4]), np.array([2, 2, 5, 5]))
    assert (found.bias, found.icc) == pytest.approx((1, 8 / 11))
    assert (found.limit_low, found.limit_high) == pytest.approx((-0.600, 2.600), abs=1e-3)
    assert (found.bias_low, found.bias_high) == pytest.approx((-0.299, 2.299), abs=1e-3)


@pytest.mark.filterwarnings("ignore:The inplace keyword")  # within pingouin
@pytest.mark.parametrize("count", [5, 12, 80])
@pytest.mark.parametrize(("bias", "noise"), [(0, 0.5), (3, 1), (-1, 6)])
def test_agreement_is_that_of_pingouin(rng, monkeypatch, count, bias, noise):
    for option in [name for name in pingouin.options if name.startswith("round.")]:
        monkeypatch.setitem(pingouin.options, option, None)
    first = rng.poisson(8, count).astype(float)
    second = first + rng.normal(bias, noise, count)
    ratings = pd.DataFrame({"first": first, "second": second}).reset_index().melt("index")
    row = pingouin.intraclass_corr(ratings, "index", "variable", "value").iloc[1]
    assert row["Type"] in ("ICC2", "ICC(A,1)")
    found = agreement(first, second)
    assert found.icc == pytest.approx(row["ICC"])
    assert [found.icc_low, found.icc_high] == pytest.approx(row["CI95"])
    assert (found.bias_low, found.bias_high) == pytest.approx(
        ttest_rel(second, first).confidence_interval()
    )
    axes = pingouin.plot_blandaltman(second, first, confidence=None, ax=Figure().subplots())
    lines = sorted(line.get_ydata()[0] for line in axes.lines if line.get_ydata()[0])
    assert [found.limit_low, found.bias, found.limit_high] == pytest.approx(lines, abs=1e-3)


def test_weights_stand_for_repeated_recordings(rng):
    first, second = rng.normal(size=(2, 9))
    weights = rng.multinomial(9, [1 / 9] * 9, 20)
    repeated = [intraclass_correlation(first.repeat(w), second.repeat(w))[0] for w in weights]
    assert intraclass_correlation(first, second, weights) == pytest.approx(repeated)


def test_what_the_data_cannot_say_is_missing():
    assert np.isnan(agreement(np.array([]), np.array([]))).all()
    two = agreement(np.array([1, 2]), np.array([2, 5]))
    assert two.bias == 2
    assert np.isnan(two[1:]).all()
    constant = agreement(np.ones(6), np.ones(6))
    assert (constant.bias, constant.limit_high) == (0, 0)
    assert np.isnan(constant.icc)
    exact = agreement(np.arange(6), np.arange(6))
    assert exact.icc == 1
    assert np.isnan(exact.icc_low)
    assert agreement(np.zeros(6), np.ones(6)).icc == 0


def test_intervals_allow_for_several_recordings_of_a_subject(rng):
    """Ten subjects have six recordings each, and the detector errs alike on each subject's."""
    subject, covered = np.arange(60) // 6, []
    for _ in range(500):
        true = rng.normal(0, 2, 10)[subject] + rng.normal(0, 1, 60)
        error = rng.normal(0, 1, 10)[subject] + rng.normal(0, 0.5, 60)
        icc = 5 / (5 + 1.25 / 2)  # the covariance over the mean of the two variances
        covered.append(
            [
                [found.bias_low < 0 < found.bias_high, found.icc_low < icc < found.icc_high]
                for found in (
                    grouped_agreement(true, true + error, subject),
                    agreement(true, true + error),
                )
            ]
        )
    grouped, independent = np.mean(covered, axis=0)
    assert (grouped >= 0.92).all()  # 95%, less 3 standard errors
    assert (independent < 0.8).all()


def test_sparse_counts_give_an_interval_around_the_estimate_or_none(rng):
    for _ in range(500):
        count = rng.integers(3, 9)
        found = grouped_agreement(*rng.poisson(0.4, (2, count)), np.arange(count))
        assert not found.icc < found.icc_low
        assert not found.icc > found.icc_high
        assert (found.bias_low <= found.bias <= found.bias_high) == (count >= 5)


def test_the_interval_of_a_count():
    assert poisson(0) == pytest.approx((0, 3.689), abs=1e-3)
    assert poisson(7) == pytest.approx((chi2.ppf(0.025, 14) / 2, chi2.ppf(0.975, 16) / 2))
