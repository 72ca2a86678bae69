import numpy as np
import pytest
from scipy.special import ndtri

from judgebias.stats.ppi import ppi_mean


def draw(rng, size, labelled, rate=0.6, noise=0.5, per_cluster=1):
    clusters = np.arange(size) // per_cluster
    merit = 0.6 * rng.normal(size=size)[clusters] + 0.8 * rng.normal(size=size) + ndtri(rate)
    labels = np.where(rng.permutation(size) < labelled, merit > 0, np.nan)
    return labels, (merit + 0.3 + noise * rng.normal(size=size) > 0) * 1.0, clusters


def test_agrees_with_ppi_python():
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    labels, predictions, clusters = draw(np.random.default_rng(0), 6000, 1000)
    known = ~np.isnan(labels)
    theirs = labels[known], predictions[known], predictions[~known]
    ours = ppi_mean(labels, predictions, clusters)
    same_weight = ppi_mean_pointestimate(*theirs, lam=ours.weight * (~known).mean())
    assert ours.interval.estimate == pytest.approx(float(np.squeeze(same_weight)), abs=1e-12)
    ends = np.ravel(ppi_mean_ci(*theirs, alpha=0.05))
    assert (ours.interval.low, ours.interval.high) == pytest.approx(ends, abs=0.002)


@pytest.mark.parametrize(
    "world",
    [
        {"size": 300, "labelled": 30},
        {"size": 300, "labelled": 30, "noise": 0.05},
        {"size": 600, "labelled": 100, "rate": 0.95},
        {"size": 1600, "labelled": 150, "per_cluster": 20},
    ],
)
def test_covers_the_truth_and_is_narrower_than_the_labels_alone(world):
    rng = np.random.default_rng(1)
    fits = [ppi_mean(*draw(rng, **world)) for _ in range(500)]
    truth = world.get("rate", 0.6)
    assert 0.925 <= np.mean([f.interval.low <= truth <= f.interval.high for f in fits]) <= 0.99
    ratios = [(f.interval.high - f.interval.low) / (f.alone.high - f.alone.low) for f in fits]
    assert np.mean(ratios) < 0.97
    assert np.max(ratios) < 1.25


def test_predictions_that_match_every_label_still_allow_for_unseen_misses():
    predictions = np.tile([1.0, 0.0], 50_000)
    labels = np.where(np.arange(100_000) < 30, predictions, np.nan)
    found = ppi_mean(labels, predictions, np.arange(100_000)).interval
    assert 0.07 < found.high - found.estimate < 0.13


@pytest.mark.parametrize("predictions", [np.ones(100), np.tile([0.0, 1.0], 50)])
def test_constant_or_contrary_predictions_are_ignored(predictions):
    labels = np.where(np.arange(100) < 40, np.tile([1.0, 0.0], 50), np.nan)
    found = ppi_mean(labels, predictions, np.arange(100))
    assert found.weight == 0
    assert found.interval == found.alone
