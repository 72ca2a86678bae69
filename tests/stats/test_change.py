import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

from judgebias.stats.change import ratio_change, slope_change


def from_table(both, lost, gained, neither):
    counts = [both, lost, gained, neither]
    before, after = np.repeat([1.0, 1, 0, 0], counts), np.repeat([1.0, 0, 1, 0], counts)
    ones = np.ones(len(before))
    return before, after, ratio_change((before, ones), (after, ones), np.arange(len(ones)), 0.95)


@pytest.mark.parametrize("table", [(400, 30, 75, 295), (20, 12, 2, 16), (700, 3, 4, 93)])
def test_paired_shares_get_mcnemars_test_and_newcombes_interval(table):
    before, after, change = from_table(*table)
    assert change.p_value == pytest.approx(mcnemar(np.reshape(table, (2, 2)), exact=False).pvalue)
    (low1, high1), (low2, high2) = (
        np.abs(np.subtract(proportion_confint(x.sum(), len(x), method="wilson"), x.mean()))
        for x in (before, after)
    )
    phi, size = np.corrcoef(before, after)[0, 1], after.mean() - before.mean()
    down = np.sqrt(low2**2 + high1**2 - 2 * phi * low2 * high1)
    up = np.sqrt(high2**2 + low1**2 - 2 * phi * high2 * low1)
    assert change.ci == pytest.approx((size - down, size + up), abs=0.25 / len(before) + 0.002)


def test_runs_that_never_differ_leave_a_narrow_interval():
    *_, change = from_table(480, 0, 0, 320)
    assert (change.after - change.before, change.p_value) == (0, 1)
    assert -0.01 < change.ci[0] < 0 < change.ci[1] < 0.01


def test_copying_every_row_within_its_cluster_changes_nothing():
    before, after, once = from_table(40, 10, 25, 25)
    before, after, ones = np.tile(before, 3), np.tile(after, 3), np.ones(300)
    thrice = ratio_change((before, ones), (after, ones), np.tile(np.arange(100), 3), 0.95)
    assert (*thrice.ci, thrice.p_value) == pytest.approx((*once.ci, once.p_value))


def test_a_change_of_slope_is_a_clustered_regression_of_the_differences():
    rng, clusters = np.random.default_rng(0), np.repeat(np.arange(300), 4)
    regressor = np.tile([-1.5, -0.5, 0.5, 1.5], 300)
    before = rng.random(1200)
    after = before + 0.1 + (0.02 + rng.normal(0, 0.05, 300)[clusters]) * regressor
    change = slope_change(before, after, regressor, clusters, 0.95)
    fit = sm.OLS(after - before, sm.add_constant(regressor)).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True
    )
    assert change.after - change.before == pytest.approx(fit.params[1])
    assert change.ci == pytest.approx(tuple(fit.conf_int()[1]), abs=1e-4)
