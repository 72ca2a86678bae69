import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from judgebias.stats.clustered import UNIT, quantile
from judgebias.stats.mover import mean
from judgebias.stats.sequential import FIRST_LOOK, by_likelihood, sequential_confidence


def ends(wins, size, budget=None):
    level = sequential_confidence(0.95, size, budget)
    wilson = mean(1.0 * (np.arange(size) < wins), np.arange(size), size, level)
    return by_likelihood(wilson, UNIT, may_narrow=budget is None).ends


def test_the_stricter_level_is_where_the_normal_mixture_reaches_twenty():
    size = 200
    total = quantile(sequential_confidence(0.95, size)) * size**0.5

    def weighted_ratio(drift):
        return np.exp(drift * total - (size + 10) * drift**2 / 2) * (10 / 2 / np.pi) ** 0.5

    assert integrate.quad(weighted_ratio, -2, 2)[0] == pytest.approx(20, rel=1e-4)


def test_the_ends_are_those_of_the_likelihood_ratio_test():
    critical = quantile(sequential_confidence(0.95, 40))

    def beyond(rate):
        return 2 * np.diff(stats.binom.logpmf(36, 40, [rate, 0.9]))[0] - critical**2

    roots = optimize.brentq(beyond, 0.1, 0.9), optimize.brentq(beyond, 0.9, 1 - 1e-9)
    assert ends(36, 40) == pytest.approx(roots, abs=1e-6)


@pytest.mark.parametrize("budget", [100, 300, 1000])
def test_a_normal_walk_passes_a_budgets_boundary_about_as_often_as_it_may(budget):
    counts = np.arange(1, budget + 1)
    walks = np.random.default_rng(budget).normal(size=(8000, budget)).cumsum(axis=1)
    critical = np.array([quantile(sequential_confidence(0.95, n, budget)) for n in counts])
    assert 0.03 < (np.abs(walks) > critical * counts**0.5).any(axis=1).mean() < 0.055


def test_a_budget_narrows_its_own_looks_and_no_others():
    for count in (FIRST_LOOK, 100, 300):
        assert sequential_confidence(0.95, count, 300) < sequential_confidence(0.95, count)
    for count in (FIRST_LOOK - 1, 301):
        assert sequential_confidence(0.95, count, 300) > sequential_confidence(0.95, count)


@pytest.mark.parametrize("budget", [None, 300])
@pytest.mark.parametrize("rate", [0.5, 0.9, 0.99])
def test_the_chance_of_ever_missing_the_rate_is_below_five_percent(rate, budget):
    """Exact: follows the number of wins through a look after every label."""
    alive = np.ones(1)
    for size in range(1, 301):
        alive = np.convolve(alive, [1 - rate, rate])
        far = abs(np.arange(size + 1) - size * rate) > 2.4 * (size * rate * (1 - rate)) ** 0.5
        for wins in np.flatnonzero(far & (alive > 0) & (size >= 10)):
            low, high = ends(wins, size, budget) if alive[wins] > 1e-6 else (1, 0)
            alive[wins] *= low <= rate <= high
    assert 0.002 < 1 - alive.sum() < 0.05


def test_a_scale_is_a_share_stretched():
    shares, clusters = np.random.default_rng(1).integers(5, size=50) / 4, np.arange(50)
    share = by_likelihood(mean(shares, clusters, 50), UNIT, may_narrow=False)
    scale = by_likelihood(
        mean(1 + 4 * shares, clusters, 50, bounds=(1, 5)), (1, 5), may_narrow=False
    )
    assert special.logit((np.array(scale.ends) - 1) / 4) == pytest.approx(special.logit(share.ends))
