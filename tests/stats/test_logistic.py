import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from judgebias.stats import logistic


def data(size, per_cluster, seed=0):
    rng = np.random.default_rng(seed)
    clusters = np.arange(size) // per_cluster
    design = np.vstack([np.ones(size), rng.normal(0.3, 0.5, (2, size))])
    odds = np.array([0.4, 1.0, -0.5]) @ design + rng.normal(0, 0.5, size)[clusters]
    return design, rng.binomial(2, expit(odds)) / 2, clusters


def at_zero(design, shares, clusters, pseudo_count=0.0):
    model = logistic.fit(design, shares, clusters, pseudo_count)
    return logistic.mean_prediction(model, design, shares, clusters, np.eye(len(design))[:, :1])


def glm(design, shares, **options):
    return sm.GLM(shares, design.T, family=sm.families.Binomial()).fit(**options)


@pytest.mark.parametrize(("size", "tolerance"), [(3000, 0.01), (90_000, 1e-3)])
def test_agrees_with_statsmodels(size, tolerance):
    design, shares, clusters = data(size, 3)
    theirs = glm(design, shares, cov_type="cluster", cov_kwds={"groups": clusters})
    assert logistic.fit(design, shares, clusters).coefficients == pytest.approx(
        theirs.params, abs=1e-6
    )
    ours, rate = at_zero(design, shares, clusters), expit(theirs.params[0])
    assert ours.estimate == pytest.approx(rate, abs=1e-6)
    assert ours.se == pytest.approx(theirs.bse[0] * rate * (1 - rate), rel=tolerance)


def test_few_clusters_get_a_variance_between_the_plain_one_and_the_jackknife():
    design, shares, clusters = data(120, 12)
    options = {"groups": clusters, "use_correction": False}
    plain = glm(design, shares, cov_type="cluster", cov_kwds=options)
    without = [glm(design[:, clusters != g], shares[clusters != g]).params[0] for g in range(10)]
    jackknife = np.linalg.norm(np.array(without) - plain.params[0])
    ours = at_zero(design, shares, clusters)
    assert plain.bse[0] * 1.02 < ours.se / (ours.estimate * (1 - ours.estimate)) < jackknife


def test_a_start_from_a_subsample_ends_at_the_same_fit(monkeypatch):
    design, shares, clusters = data(20_000, 2)
    cold = logistic.fit(design, shares, clusters).coefficients
    monkeypatch.setattr(logistic, "_WARM_START", 500)
    assert logistic.fit(design, shares, clusters).coefficients == pytest.approx(cold, abs=1e-6)


def test_separation_gives_a_wide_interval_and_not_a_confident_one():
    side = np.repeat([1.0, -1.0], [240, 60])
    found = at_zero(np.vstack([np.ones(300), side]), (side + 1) / 2, np.arange(300), pseudo_count=1)
    assert found.estimate == pytest.approx(0.5, abs=1e-3)
    assert found.low < 0.2 and found.high > 0.8


def test_a_copied_term_changes_nothing():
    design, shares, clusters = data(300, 1)
    once, twice = (at_zero(x, shares, clusters) for x in (design, design[[0, 1, 2, 2]]))
    assert (twice.estimate, twice.low, twice.high) == pytest.approx(
        (once.estimate, once.low, once.high), abs=1e-5
    )


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
def test_weights_agree_with_statsmodels():
    design, shares, clusters = data(6000, 20)
    weights = np.random.default_rng(1).integers(1, 21, 6000) * (1 + shares)
    theirs = sm.GLM(shares, design.T, family=sm.families.Binomial(), var_weights=weights).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}
    )
    model = logistic.fit(design, shares, clusters, weights=weights)
    ours = logistic.mean_prediction(model, design, shares, clusters, np.eye(3)[:, :1])
    assert model.coefficients == pytest.approx(theirs.params, abs=1e-6)
    assert ours.se == pytest.approx(theirs.bse[0] * ours.estimate * (1 - ours.estimate), rel=0.01)
