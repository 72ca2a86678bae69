import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, ndtr

from judgebias.stats.correlation import rank_within
from judgebias.stats.excess import NoisyValues, excess, two_readings
from judgebias.stats.favour import JudgedGames, favour, largest_gain, rate


def test_the_lean_is_a_clustered_regression_slope():
    rng = np.random.default_rng(0)
    clusters = np.repeat(np.arange(200), 5)
    feature, control = rng.choice([-1.0, 1.0], 1000), rng.normal(size=(1000, 1))
    value = 0.2 * feature + control[:, 0] + rng.normal(size=200)[clusters] * feature
    measure = NoisyValues(value, np.zeros(1000))
    found = excess(measure, measure, feature, control, np.zeros((1000, 0)), clusters, 200)
    fit = sm.OLS(value, np.column_stack([feature, control])).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True
    )
    assert found.lean.estimate == pytest.approx(fit.params[0])
    assert found.lean.ci(0.95) == pytest.approx(tuple(fit.conf_int()[0]), abs=1e-3)


@pytest.mark.parametrize(("gain", "bias"), [(3, 0), (0.3, 0), (3, 0.2), (0.5, -0.1)])
def test_known_noise_pins_the_excess_down(gain, bias):
    rng, size = np.random.default_rng(1), 100_000
    feature = rng.choice([-1.0, 1.0], size)
    quality = 0.3 * feature + rng.normal(size=size)
    readings = (gain * quality + bias * feature + rng.normal(size=size) for _ in range(2))
    people = NoisyValues(quality + rng.normal(size=size), np.ones(size))
    none = np.zeros((size, 0))
    found = excess(two_readings(*readings), people, feature, none, none, np.arange(size), size)
    assert found.excess.span == pytest.approx((bias, bias), abs=0.03)


@pytest.mark.parametrize("side", [1, -1])
def test_bounds_on_a_share_hold_what_a_lean_adds_to_a_probit_judge(side):
    rng, size = np.random.default_rng(7), 200_000
    feature = rng.choice([-1.0, 1.0], size)
    quality = side * 0.4 * feature + rng.normal(size=size)

    def vote(lean):
        return (quality + side * lean * feature + rng.normal(size=size) > 0) - 0.5

    none, people = np.zeros((size, 0)), NoisyValues(vote(0), np.zeros(size))
    found = excess(
        two_readings(vote(0.8), vote(0.8)), people, feature, none, none, np.arange(size), size
    )
    added = side * (ndtr(1.2 / 2**0.5) - ndtr(0.4 / 2**0.5))
    low, high = found.allowing_for_saturation(found.excess.span)
    assert low <= added <= high
    assert low * high > 0
    assert found.allowing_for_saturation((-0.1, 0.2)) == (-0.1, 0.2)


def tournament(rng, items, bonus):
    ratings = np.array([1.0, 0.8, 0.0, -0.6, -1.2])
    a, b = (np.tile(side, items) for side in np.triu_indices(5, 1))
    clusters, own = np.repeat(np.arange(items), 10), (a == 0) * 1.0
    gap = ratings[a] - ratings[b]
    reference, outcome = (
        (rng.random(len(a)) < expit(x)) * 1.0 for x in (gap, 1.5 * gap + bonus * own)
    )
    truth = (expit(1.5 * gap + bonus) - expit(1.5 * gap))[a == 0].mean()
    return JudgedGames(a, b, 5, reference, outcome, clusters, items), outcome, own, truth


def gain(games, own):
    none = np.zeros((len(own), 0))
    return favour(rate(games, none), own, none)


def test_favour_agrees_with_two_statsmodels_fits():
    games, outcome, own, _ = tournament(np.random.default_rng(2), 300, 0.5)
    players = (np.eye(5)[games.a] - np.eye(5)[games.b])[:, 1:]
    gap = players @ sm.Logit(games.reference, players).fit(disp=0).params
    scale, bonus = sm.Logit(outcome, np.column_stack([gap, own])).fit(disp=0).params
    expected = (expit(scale * gap + bonus) - expit(scale * gap))[own == 1].mean()
    assert gain(games, own).estimate == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("linear", [False, True])
def test_favour_of_players_graded_alone_agrees_with_statsmodels(linear):
    rng, player = np.random.default_rng(5), np.tile(np.arange(5), 400)
    own, merit = (player == 0) * 1.0, np.array([0.2, 0.8, 0.0, -0.6, -1.2])[player]
    reference, outcome = (expit(x + rng.normal(size=2000)) for x in (merit, 1 + merit + own / 2))
    family = sm.families.Gaussian() if linear else sm.families.Binomial()
    rating = sm.GLM(reference, np.eye(5)[player], family).fit().params[player]
    terms = np.column_stack([rating, np.ones(2000), own])
    fit = sm.GLM(outcome, terms, family).fit()
    expected = (fit.predict(terms) - fit.predict(terms * [1, 1, 0]))[player == 0].mean()
    games = JudgedGames(player, None, 5, reference, outcome, np.arange(2000) // 5, 400, linear)
    assert gain(games, own).estimate == pytest.approx(expected, abs=2e-4)


def test_ranks_within_groups_count_the_pairs():
    rng = np.random.default_rng(6)
    values, groups = rng.integers(0, 4, 60), rng.integers(0, 7, 60)
    together = groups[:, None] == groups
    lead = (np.sign(values[:, None] - values) * together).sum(axis=1) / together.sum(axis=1)
    ranks, equals = rank_within(values, groups)
    assert ranks == pytest.approx(lead)
    assert (equals == (together & (values[:, None] == values)).sum(axis=1)).all()


def test_favour_covers_the_planted_gain():
    rng, hits = np.random.default_rng(3), 0
    for _ in range(300):
        games, _, own, truth = tournament(rng, 80, 0.5)
        low, high = gain(games, own).ci(0.95)
        hits += low <= truth <= high
    assert 0.92 <= hits / 300 <= 0.98


def test_a_large_field_gives_the_same_by_the_sparse_route(monkeypatch):
    games, _, own, _ = tournament(np.random.default_rng(4), 50, 0.5)
    dense = gain(games, own).ci(0.95)
    monkeypatch.setattr("judgebias.stats.favour._DENSE_CELLS", 0)
    assert gain(games, own).ci(0.95) == pytest.approx(dense)


def test_the_largest_gain_is_that_of_the_bonus_which_statsmodels_fits():
    odds, games = np.array([0.5, 1.5, 3.0]), np.array([10, 30, 20])
    rates = expit(odds + 0.8)
    # Two rows either side of each rate have the same fit, and statsmodels sees no separation.
    rows = np.concatenate([rates - 0.01, rates + 0.01])
    options = {"offset": np.tile(odds, 2), "var_weights": np.tile(games, 2)}
    fit = sm.GLM(rows, np.ones(6), sm.families.Binomial(), **options).fit()
    every = np.linspace(-4, 4, 8001)
    most = (expit(every + fit.params[0]) - expit(every)).max()
    gain = np.average(rates - expit(odds), weights=games)
    assert largest_gain(rates, games, gain) == pytest.approx(most, abs=1e-6)
    assert most > 1.5 * gain
    assert (largest_gain(rates, games, -0.1), largest_gain(rates, games, 0.99)) == (0, 1)
