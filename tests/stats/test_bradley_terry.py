import evalica
import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from judgebias.stats.bradley_terry import Games, fit
from judgebias.stats.bradley_terry.newton import CLUSTER_PENALTY

SYSTEMS = 6


def simulate(size, clusters, *, soft=False, star=False, seed=0):
    rng = np.random.default_rng(seed)
    one = np.zeros(size, int) if star else rng.integers(SYSTEMS, size=size)
    other = (one + rng.integers(1, SYSTEMS, size)) % SYSTEMS
    a, b = np.minimum(one, other), np.maximum(one, other)
    cluster = np.arange(size) % clusters
    strength = np.linspace(1, -1, SYSTEMS) + rng.normal(0, 0.8, (clusters, SYSTEMS))
    terms = np.array([rng.choice([-1.0, 1.0], size), rng.normal((b - a) / 10, 0.3)])
    odds = strength[cluster, a] - strength[cluster, b] + [0.4, 1.5] @ terms
    noisy = odds + rng.logistic(size=size)
    score = expit(noisy) if soft else np.where(np.abs(noisy) < 0.4, 0.5, noisy > 0)
    return a, b, score, cluster, terms


def fitted(a, b, score, cluster, terms=None, **options):
    games = Games(a, b, score, cluster, SYSTEMS)
    return fit(games, None if terms is None else games.arranged(terms), **options)


def design(a, b, terms):
    """With system 0 as the reference."""
    return np.column_stack([(np.eye(SYSTEMS)[a] - np.eye(SYSTEMS)[b])[:, 1:], *terms])


@pytest.mark.parametrize("soft", [False, True])
@pytest.mark.parametrize("clusters", [600, 6000])
def test_estimates_and_clustered_errors_agree_with_statsmodels(soft, clusters):
    a, b, score, cluster, terms = simulate(6000, clusters, soft=soft)
    theirs = sm.GLM(score, design(a, b, terms), family=sm.families.Binomial()).fit(
        cov_type="cluster", cov_kwds={"groups": cluster}
    )
    ours = fitted(a, b, score, cluster, terms)
    from_first = np.eye(SYSTEMS + 2)[1:]
    from_first[: SYSTEMS - 1, 0] = -1
    assert from_first @ ours.parameters == pytest.approx(theirs.params, abs=1e-4)
    errors = np.sqrt((from_first @ ours.covariance @ from_first.T).diagonal())
    assert errors == pytest.approx(theirs.bse, rel=3e-3)


def test_strengths_with_ties_agree_with_evalica():
    a, b, score, cluster, _ = simulate(900, 900)
    winner = {1.0: evalica.Winner.X, 0.0: evalica.Winner.Y, 0.5: evalica.Winner.Draw}
    result = evalica.bradley_terry(
        a.tolist(), b.tolist(), [winner[s] for s in score], tolerance=1e-12, limit=10_000
    )
    theirs = np.log(result.scores.sort_index().to_numpy())
    assert fitted(a, b, score, cluster).values == pytest.approx(theirs - theirs.mean(), abs=1e-6)


def test_the_shortcut_for_independent_games_gives_the_general_result():
    a, b, score, cluster, terms = simulate(60, 60)
    games = Games(a, b, score, cluster, SYSTEMS)
    assert games.independent
    short = fit(games, games.arranged(terms))
    games.independent = False
    general = fit(games, games.arranged(terms))
    assert short.covariance == pytest.approx(general.covariance)
    assert short.df == pytest.approx(general.df)


def test_sparse_and_dense_products_agree(monkeypatch):
    games = simulate(600, 200)
    dense = fitted(*games).covariance
    monkeypatch.setattr("judgebias.stats.bradley_terry.games._DENSE", np.inf)
    assert fitted(*games).covariance == pytest.approx(dense)


def test_cluster_terms_agree_with_a_general_optimiser():
    a, b, score, cluster, terms = simulate(800, 40, star=True)
    x = np.column_stack([design(a, b, terms), -np.eye(40)[cluster]])
    penalty = np.r_[np.zeros(SYSTEMS + 1), np.full(40, CLUSTER_PENALTY)]

    def loss(beta):
        odds = x @ beta
        fit = score @ log_expit(odds) + (1 - score) @ log_expit(-odds)
        return penalty @ beta**2 / 2 - fit, penalty * beta - x.T @ (score - expit(odds))

    beta = minimize(loss, np.zeros(x.shape[1]), jac=True).x
    odds, slot = beta[: SYSTEMS - 1, None] + beta[-40:], beta[SYSTEMS - 1]
    expected = (expit(odds + slot) + expit(odds - slot)).mean(axis=1) / 2
    ours = fitted(a, b, score, cluster, terms, hub=0, balanced=0)
    assert ours.win_rates(0, 0.95).estimate[1:] == pytest.approx(expected, abs=1e-4)
    assert ours.values[1:] - ours.values[0] == pytest.approx(logit(expected), abs=1e-3)


def test_errors_with_cluster_terms_agree_with_the_jackknife():
    a, b, score, cluster, terms = simulate(1800, 120, star=True, soft=True)
    left_out = [
        fitted(a[k], b[k], score[k], cluster[k], terms[:, k], hub=0, balanced=0).parameters
        for k in (cluster != one for one in range(120))
    ]
    ours = fitted(a, b, score, cluster, terms, hub=0, balanced=0)
    jackknife = np.std(left_out, axis=0) * np.sqrt(119)
    assert np.sqrt(ours.covariance.diagonal()) == pytest.approx(jackknife, rel=0.04)


def test_a_single_game_between_two_well_known_tiers_leaves_their_gap_open():
    a, b = np.array([0] * 500 + [2] * 500 + [1]), np.array([1] * 500 + [3] * 500 + [2])
    score = np.r_[np.arange(1000) % 2, 0.5]
    strengths = fit(Games(a, b, score, np.arange(1001), 4))
    across, within = strengths.win_rates(3, 0.95), strengths.win_rates(1, 0.95)
    assert across.low[0] < 0.1 and across.high[0] > 0.9
    assert 0.45 < within.low[0] < within.high[0] < 0.55
