import numpy as np
import pytest
from scipy.stats import spearmanr
from statsmodels.stats.inter_rater import cohens_kappa

from judgebias.stats.agreement import (
    Frame,
    binary_misses,
    class_misses,
    fourfold_kappa,
    kappa,
    rank_correlation,
)


def frame(size, copies=1):
    return Frame(np.tile(np.arange(size), copies), size, 0.95, np.ones(size * copies))


def grades(rng, size, classes=5):
    merit = rng.normal(size=size)
    noisy = merit + 0.4 + 0.8 * rng.normal(size=size)
    cuts = np.linspace(-1.2, 1.2, classes + 1)[1:-1]
    return np.digitize(noisy, cuts), np.digitize(merit, cuts)


@pytest.mark.parametrize("classes", [2, 5])
def test_kappa_agrees_with_statsmodels(classes):
    one, other = grades(np.random.default_rng(0), 4000, classes)
    table = np.histogram2d(one, other, classes)[0]
    theirs = cohens_kappa(table)
    ours = kappa(class_misses(one, other, frame(4000)), frame(4000))
    assert ours.estimate == pytest.approx(theirs.kappa)
    assert (ours.low, ours.high) == pytest.approx((theirs.kappa_low, theirs.kappa_upp), abs=0.002)


def test_the_three_forms_of_a_binary_kappa_are_one():
    one, other = grades(np.random.default_rng(1), 300, 2)
    shares = kappa(binary_misses(one, other, (one.mean(), other.mean())), frame(300))
    classes = kappa(class_misses(one, other, frame(300)), frame(300))
    cells = fourfold_kappa(one, other, frame(300))
    assert (shares.low, shares.high) == pytest.approx((classes.low, classes.high))
    assert cells.estimate == pytest.approx(shares.estimate)
    assert (cells.low, cells.high) == pytest.approx((shares.low, shares.high), abs=0.01)


def test_a_test_that_never_said_no_may_yet_be_a_good_one():
    found = fourfold_kappa(np.ones(60), 1.0 * (np.arange(60) > 2), frame(60))
    assert found.estimate == 0 and found.high > 0.5


def test_perfect_agreement_leaves_room():
    same = np.arange(40) % 2
    found = kappa(class_misses(same, same, frame(40)), frame(40))
    assert found.estimate == found.high == 1 and 0.7 < found.low < 0.9


def test_rank_correlation_is_spearmans_and_copies_do_not_narrow_it():
    one, other = grades(np.random.default_rng(2), 200)
    once = rank_correlation(one, other, frame(200))
    thrice = rank_correlation(np.tile(one, 3), np.tile(other, 3), frame(200, 3))
    assert once.estimate == pytest.approx(spearmanr(one, other).statistic)
    assert (thrice.low, thrice.high) == pytest.approx((once.low, once.high))
    assert rank_correlation(np.ones(200), other, frame(200)) is None


@pytest.mark.parametrize("classes", [2, 5])
def test_kappa_and_rank_correlation_cover(classes):
    def figures(size):
        one, other = grades(rng, size, classes)
        rows = frame(size)
        return kappa(class_misses(one, other, rows), rows), rank_correlation(one, other, rows)

    rng = np.random.default_rng(3)
    truth = [found.estimate for found in figures(100_000)]
    ends = np.array([[found.ends for found in figures(50)] for _ in range(400)])
    low, high = ends[..., 0], ends[..., 1]
    assert ((low <= truth) & (truth <= high)).mean(axis=0).min() >= 0.925
    assert (high - low).mean(axis=0).max() < 0.6  # The whole scale would cover too.
