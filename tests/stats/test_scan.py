import numpy as np
import pytest
import statsmodels.api as sm
from scipy import sparse, stats

from judgebias.stats.scan import PatternScan, Regression, after_selection


def test_the_slope_is_that_of_least_squares_and_its_error_the_clustered_one():
    rng = np.random.default_rng(0)
    item = np.repeat(np.arange(1000), 4)
    controls = np.column_stack([np.ones(4000), rng.normal(size=4000)])
    column = (rng.random(1000) < 0.3)[item] * 1.0
    values = controls[:, 1] + rng.normal(size=1000)[item] + rng.normal(size=4000)
    fit = sm.OLS(values, np.column_stack([column, controls]))
    theirs = fit.fit(cov_type="cluster", cov_kwds={"groups": item})
    slope, error, _ = Regression(values, controls, item).test(column[:, None])
    assert slope[0] == pytest.approx(theirs.params[0])
    assert error[0] == pytest.approx(theirs.bse[0], rel=0.05)


def test_rows_that_hold_none_of_the_rare_errors_are_no_evidence():
    values = (np.arange(2000) % 50 == 0) * 1.0
    column = np.isin(np.arange(2000), np.arange(1, 50)) * 1.0
    slope, error, _ = Regression(values, np.ones((2000, 1)), np.arange(2000)).test(column[:, None])
    assert abs(slope[0]) < 1.5 * error[0]


def test_a_size_near_the_cut_is_that_of_the_truncated_normal():
    _, middle, high = after_selection(4.6, 1.0, 4.0, 0.95)
    for mean, beyond in (middle, 0.5), (high, 0.975):
        assert stats.truncnorm.sf(4.6, 4 - mean, np.inf, mean) == pytest.approx(beyond, abs=0.002)
    assert after_selection(-12.0, 1.0, 4.0, 0.95) == pytest.approx((-13.96, -12, -10.04), abs=0.01)


def test_a_size_just_past_the_cut_is_halved_at_most():
    low, middle, high = after_selection(4.01, 1.0, 4.0, 0.95)
    assert 0 < low < middle == pytest.approx(2.005) and high >= 4.01


def test_sizes_that_were_picked_are_not_inflated():
    seen = np.random.default_rng(0).normal(4, 1, 600)
    picked = seen[seen > 4]
    low, middle, high = np.transpose([after_selection(one, 1.0, 4.0, 0.95) for one in picked])
    assert np.median(picked) > 4.5
    assert np.median(middle) == pytest.approx(4, abs=0.25)
    assert np.mean((low < 4) & (high > 4)) > 0.92


@pytest.mark.parametrize("noise", [np.inf, 1.0])
def test_a_marker_of_quality_is_not_found_and_a_sway_is(noise):
    rng = np.random.default_rng(0)
    columns = (rng.random((3000, 50)) < 0.2) * 1.0
    quality = rng.normal(size=3000) + columns[:, 0]
    values, second = quality + 0.6 * columns[:, 1], quality + rng.normal(size=3000)
    controls, item = np.ones((3000, 1)), np.arange(3000)
    scan = PatternScan(values, second, controls, item, signed=False, noise=noise)
    slope, error, _ = scan.given(values, second, controls).test(columns[:, :1])
    assert slope[0] > 8 * error[0]  # the first test alone would accuse it
    assert [found.column for found in scan.search(sparse.csc_array(columns), 0.05, 0.95, 0)] == [1]
