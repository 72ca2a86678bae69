from dataclasses import astuple

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from judgebias.stats import clustered
from judgebias.stats.clustered import UNBOUNDED, mean_interval
from judgebias.stats.correlation import within_correlation
from judgebias.stats.holm import holm


@pytest.mark.parametrize(("wins", "games"), [(20, 20), (0, 5), (1, 100), (140, 234), (9, 20)])
def test_independent_wins_get_wilsons_interval(wins, games):
    found = mean_interval((np.arange(games) < wins) * 1.0, np.arange(games))
    assert (found.low, found.high) == pytest.approx(
        proportion_confint(wins, games, method="wilson"), abs=1e-6
    )


def test_equal_clusters_agree_with_statsmodels():
    rng = np.random.default_rng(0)
    clusters = np.repeat(np.arange(25), 8)
    values = rng.normal(size=25)[clusters] + rng.normal(size=200)
    fit = sm.OLS(values, np.ones(200)).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True
    )
    found = mean_interval(values, clusters, bounds=UNBOUNDED)
    assert (found.low, found.high) == pytest.approx(tuple(fit.conf_int()[0]))


def test_one_odd_item_does_not_narrow_the_interval_of_none():
    values = np.full(100, 0.5)
    none = mean_interval(values, np.arange(100))
    values[0] = 1
    one = mean_interval(values, np.arange(100))
    assert one.low <= 0.5 < none.high < one.high


@pytest.mark.parametrize("items", [20, 80])
def test_clustered_share_covers_the_truth(items):
    rng = np.random.default_rng(items)
    clusters, hits = np.repeat(np.arange(items), 30), 0
    for _ in range(1000):
        wins = rng.random(len(clusters)) < rng.beta(3, 2, items)[clusters]
        found = mean_interval(wins * 1.0, clusters)
        hits += found.low <= 0.6 <= found.high
    assert 930 <= hits <= 970


def test_holm_agrees_with_statsmodels():
    p_values = [0.01, 0.04, 0.03, 0.005, 0.6, 0.04]
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_within_correlation_covers_the_truth():
    rng = np.random.default_rng(1)
    groups, hits = np.repeat(np.arange(40), 5), 0
    for _ in range(1000):
        x, level = rng.normal(size=200), 3 * rng.normal(size=40)[groups]
        y = 0.6 * x + 0.8 * rng.normal(size=200)
        found = within_correlation(x + level, y - level, groups, groups).interval
        hits += found.low <= 0.6 <= found.high
    assert 930 <= hits <= 970


def test_counting_kinds_of_cluster_changes_nothing(monkeypatch):
    rng = np.random.default_rng(2)
    clusters = rng.integers(30_000, size=60_000)
    values = rng.integers(3, size=60_000) / 2
    counted = mean_interval(values, clusters)
    kinds, _, _ = clustered._distinct(np.bincount(clusters, values), np.bincount(clusters))
    assert len(kinds) < 200
    monkeypatch.setattr(clustered, "_BLOCK", 60_000)
    one_by_one = mean_interval(values, clusters)
    assert astuple(counted)[:6] == pytest.approx(astuple(one_by_one)[:6], rel=1e-6)
