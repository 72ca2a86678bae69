from dataclasses import replace

import numpy as np
import pytest
from scipy import special

from judgebias.stats.predicted import Weighted, predict, predicted_mean, weighted_mean


def world(rng, size, noise=0.5, useless=0):
    """People pass 69.1%. The columns are an intercept, a judge's score and so many others."""
    merit = 0.5 + rng.normal(size=size)
    score = merit + noise * rng.normal(size=size)
    return np.column_stack([np.ones(size), score, rng.normal(size=(size, useless))]), 1.0 * (
        merit > 0
    )


def predicted(rows, labels, chosen, weights=None):
    weights = np.ones(len(chosen)) if weights is None else weights
    sample = Weighted(labels[chosen], chosen, weights, len(rows))
    return predict(sample, rows[chosen], rows, np.arange(len(rows)))


def test_each_label_is_predicted_as_scikit_learn_does_without_its_fold():
    from sklearn.linear_model import LogisticRegression

    rows, labels = world(np.random.default_rng(0), 500, useless=3)
    chosen = np.arange(120)
    found = predicted(rows, labels, chosen)
    for fold in (0, 7, 19):
        own = chosen % 20 == fold
        fit = LogisticRegression(fit_intercept=False, tol=1e-10)
        chances = fit.fit(rows[chosen[~own]], labels[chosen[~own]]).predict_proba(rows)[:, 1]
        assert found.predicted[own] == pytest.approx(
            chances[chosen[own]] - chances.mean(), abs=1e-3
        )


def test_the_estimate_and_its_error_are_those_of_ppi_py():
    from ppi_py import ppi_mean_ci

    rows, labels = world(np.random.default_rng(1), 30_000)
    found = predicted_mean(predicted(rows, labels, np.arange(1000)))
    # A probit's chance, which the fit should come near.
    chances = special.ndtr((0.5 + 0.8 * (rows[:, 1] - 0.5)) / 0.2**0.5)
    theirs = ppi_mean_ci(labels[:1000], chances[:1000], chances[1000:], alpha=0.05, lam=1)
    assert found.ends == pytest.approx(np.ravel(theirs), abs=0.002)


def test_weighted_labels_are_averaged_as_statsmodels_does():
    from statsmodels.api import WLS

    rng = np.random.default_rng(2)
    labels, weights = 1.0 * (rng.random(400) < 0.6), rng.choice([1.0, 5.0], 400)
    found = weighted_mean(Weighted(labels, np.arange(400), weights, 400))
    fit = WLS(labels, np.ones(400), weights).fit(cov_type="HC1")
    assert found.estimate == pytest.approx(fit.params[0])
    assert found.ends == pytest.approx(fit.conf_int()[0], abs=0.003)


def test_a_few_heavy_labels_that_all_pass_leave_room_for_failures():
    """3,000 rows pass at 97% and have 300 labels, and 2,000 pass at 80% and have 12."""
    rng, held = np.random.default_rng(6), []
    weights, rates = np.repeat([10, 2000 / 12], [300, 12]), np.repeat([0.97, 0.8], [300, 12])
    for labels in rng.random((600, 312)) < rates:
        found = weighted_mean(Weighted(1.0 * labels, np.arange(312), weights, 312))
        held.append(found.low <= 0.902 <= found.high)
    assert np.mean(held) >= 0.95


def test_no_label_has_a_part_in_its_own_prediction():
    rows, labels = world(np.random.default_rng(3), 300, useless=100)
    before = predicted(rows, labels, np.arange(60)).predicted
    labels[5] = 1 - labels[5]
    after = predicted(rows, labels, np.arange(60)).predicted
    assert after[5] == pytest.approx(before[5], abs=1e-3)
    assert np.abs(after - before).max() > 0.05


def test_a_scale_is_a_share_stretched():
    rows, labels = world(np.random.default_rng(4), 400)
    share = predicted(rows, labels, np.arange(80))
    sample = replace(share.sample, labels=1 + 4 * share.sample.labels, bounds=(1, 5))
    scale = predict(sample, rows[:80], rows, np.arange(400))
    assert predicted_mean(scale).ends == pytest.approx(1 + 4 * np.array(predicted_mean(share).ends))


@pytest.mark.parametrize(
    ("noise", "useless", "uneven", "narrower"),
    [(0.5, 0, False, 0.8), (0.5, 0, True, 0.85), (100, 10, False, 1.3)],
)
def test_intervals_hold_the_truth(noise, useless, uneven, narrower):
    rng, held, ratios = np.random.default_rng(5), [], []
    for _ in range(300):
        rows, labels = world(rng, 1000, noise, useless)
        rows[:, 1] /= rows[:, 1].std()
        chances = np.where(uneven & (rows[:, 1] < 0), 0.2, 0.07)
        chosen = np.flatnonzero(rng.random(1000) < chances)
        prediction = predicted(rows, labels, chosen, 1 / chances[chosen])
        found = predicted_mean(prediction)
        held.append(found.low <= special.ndtr(0.5) <= found.high)
        ratios.append(found.width / weighted_mean(prediction.sample).width)
    assert np.mean(held) >= 0.93
    assert np.mean(ratios) < narrower
