import numpy as np
import pytest
from scipy import integrate, special

from judgebias.stats.clustered import mean_interval, quantile
from judgebias.stats.sequential import confidence_sequence, sequential_confidence


def ends(values, clusters=None, **options):
    values = np.asarray(values, dtype=float)
    clusters = np.arange(len(values)) if clusters is None else clusters
    found = confidence_sequence(values, clusters, **options)
    return found.low, found.high


def test_the_wealth_at_the_low_end_is_what_quadrature_gives():
    low, _ = ends([1] * 24 + [0] * 6)
    wealth, _ = integrate.quad(lambda u: (1 + u**2 * (1 / low - 1)) ** 24 * (1 - u**2) ** 6, 0, 1)
    assert wealth / 2 == pytest.approx(1 / 0.05, rel=1e-3)


def test_the_stricter_level_is_where_the_normal_mixture_reaches_twenty():
    size = 200
    total = quantile(sequential_confidence(0.95, size)) * size**0.5

    def weighted_ratio(drift):
        return np.exp(drift * total - (size + 10) * drift**2 / 2) * (10 / 2 / np.pi) ** 0.5

    assert integrate.quad(weighted_ratio, -2, 2)[0] == pytest.approx(20, rel=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("rate", [0.5, 0.9])
def test_the_chance_of_ever_missing_the_rate_is_below_five_percent(rate):
    """Exact: follows the number of wins through 30 looks, and removes the paths that miss."""
    alive = np.ones(1)
    batch = special.binom(10, np.arange(11)) * rate ** np.arange(11)
    batch *= (1 - rate) ** np.arange(10, -1, -1)
    for size in range(10, 301, 10):
        alive = np.convolve(alive, batch)
        spread = (size * rate * (1 - rate)) ** 0.5
        for wins in np.flatnonzero(abs(np.arange(size + 1) - size * rate) > 2.2 * spread):
            if alive[wins] > 1e-5:
                low, high = ends(np.arange(size) < wins)
                alive[wins] *= low <= rate <= high
            else:
                alive[wins] = 0
    assert 0.005 < 1 - alive.sum() < 0.05


def test_order_and_copies_of_rows_change_nothing():
    rng = np.random.default_rng(0)
    values, clusters, order = rng.random(200), rng.integers(60, size=200), rng.permutation(200)
    once = ends(values, clusters)
    assert ends(values[order], clusters[order]) == pytest.approx(once)
    assert ends(np.tile(values, 3), np.tile(clusters, 3)) == pytest.approx(once)
    ordinary = mean_interval(values, clusters)
    assert once[0] < ordinary.low < ordinary.high < once[1]


def test_a_scale_is_a_share_stretched():
    shares = np.random.default_rng(1).integers(5, size=50) / 4
    assert ends(1 + 4 * shares, bounds=(1, 5)) == pytest.approx(1 + 4 * np.array(ends(shares)))


def test_ten_wins_of_ten_decide_and_one_does_not():
    assert ends([1] * 10)[0] > 0.5 > ends([0] * 10)[1]
    assert ends([1])[0] < 0.02
