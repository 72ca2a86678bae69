import numpy as np
import pytest
from scipy.special import ndtri
from statsmodels.stats.proportion import confint_proportions_2indep

from judgebias.stats.corrected import PartlyLabelled, corrected_mean, stratified_mean
from judgebias.stats.mover import difference, mean


def world(rng, size, per_item=1, rate=0.6, noise=0.5):
    items = np.arange(size) // per_item
    merit = 0.6 * rng.normal(size=size)[items] + 0.8 * rng.normal(size=size) + ndtri(rate)
    return (merit > 0) * 1.0, (merit + 0.5 + noise * rng.normal(size=size) > 0) * 1.0, items


def sample(rng, truth, judged, items, labels, chosen, bounds=(0.0, 1.0)):
    by = {"random": np.zeros(len(truth)), "by_verdict": judged, "by_label": truth}[chosen]
    kept = np.full(len(truth), np.nan)
    for grade in (grades := np.unique(by)):
        rows = rng.permutation(np.flatnonzero(by == grade))[: labels // len(grades)]
        kept[rows] = truth[rows]
    return PartlyLabelled(kept, judged, items, items.max() + 1, bounds)


def test_a_difference_of_independent_shares_is_newcombes():
    one = mean(np.arange(70) < 56, np.arange(70), 150)
    other = mean(np.arange(80) < 48, 70 + np.arange(80), 150)
    gap = difference(one, other)
    theirs = confint_proportions_2indep(56, 70, 48, 80, method="newcomb", compare="diff")
    assert (gap.low, gap.high) == pytest.approx(theirs, abs=1e-6)


def test_a_paired_difference_is_narrower_and_never_of_zero_width():
    passes = (np.arange(200) % 2) * 1.0
    same = difference(mean(passes, np.arange(200), 400), mean(passes, np.arange(200), 400))
    apart = difference(mean(passes, np.arange(200), 400), mean(passes, 200 + np.arange(200), 400))
    assert 0.01 < same.high < apart.high / 4


def test_random_labels_agree_with_ppi_python():
    from ppi_py import ppi_mean_ci

    rng = np.random.default_rng(0)
    drawn = sample(rng, *world(rng, 6000), 1000, "random")
    known = ~np.isnan(drawn.labels)
    judged = drawn.predictions
    theirs = ppi_mean_ci(drawn.labels[known], judged[known], judged[~known], alpha=0.05)
    ours = corrected_mean(drawn, "random")
    assert (ours.low, ours.high) == pytest.approx(np.ravel(theirs), abs=0.003)


def test_labels_chosen_by_grade_give_the_estimate_of_rogan_and_gladen():
    rng = np.random.default_rng(1)
    drawn = sample(rng, *world(rng, 2000), 200, "by_label")
    sensitivity = drawn.predictions[drawn.labels == 1].mean()
    specificity = 1 - drawn.predictions[drawn.labels == 0].mean()
    expected = (drawn.predictions.mean() + specificity - 1) / (sensitivity + specificity - 1)
    assert corrected_mean(drawn, "by_label").estimate == pytest.approx(expected)


def test_a_coin_and_labels_chosen_by_grade_leave_everything_open():
    rng = np.random.default_rng(2)
    truth, _, items = world(rng, 2000)
    coin = rng.integers(2, size=2000) * 1.0
    assert corrected_mean(sample(rng, truth, coin, items, 100, "by_label"), "by_label").width > 0.9


def test_a_verdict_without_labels_may_hold_anything():
    verdicts = (np.arange(1000) < 700) * 1.0
    labels = np.where(np.arange(1000) < 200, 1.0, np.nan)
    found = stratified_mean(
        PartlyLabelled(labels, verdicts, np.arange(1000), 1000), verdicts.astype(int)
    )
    assert found.low < 0.7 and found.high == 1


def test_a_grade_with_one_label_keeps_its_room_for_others():
    judged = np.repeat([0.0, 1.0], [400, 600])
    labels = np.full(1000, np.nan)
    labels[0], labels[-9:] = 0, [0, *[1] * 8]
    found = stratified_mean(
        PartlyLabelled(labels, judged, np.arange(1000), 1000), judged.astype(int)
    )
    # Wilson's upper limit for none of one is 79%, and that grade holds 40% of the rows.
    assert found.high > found.estimate + 0.4 * 0.79


def test_a_useless_judge_never_widens_the_interval():
    rng = np.random.default_rng(3)
    for _ in range(20):
        drawn = sample(rng, *world(rng, 500, noise=50), 60, "random")
        alone = drawn.mean(drawn.labels, drawn.labelled)
        assert 0 < corrected_mean(drawn, "random").width <= alone.width


@pytest.mark.parametrize("chosen", ["random", "by_verdict", "by_label"])
def test_the_rate_and_a_paired_difference_cover(chosen):
    rng = np.random.default_rng(4)
    rates = differences = widths = 0
    for _ in range(200):
        truth, judged, items = world(rng, 1200, per_item=6)
        one, other = (
            corrected_mean(sample(rng, truth[at], judged[at], items[at], 60, chosen), chosen)
            for at in (slice(0, None, 2), slice(1, None, 2))
        )
        rates += one.low <= 0.6 <= one.high
        differences += difference(one, other).low <= 0 <= difference(one, other).high
        widths += one.width / 200
    assert min(rates, differences) >= 184
    assert widths < 0.5  # The whole scale would cover too.


@pytest.mark.parametrize("chosen", ["random", "by_verdict", "by_label"])
def test_the_mean_of_a_scale_covers(chosen):
    rng = np.random.default_rng(5)
    shares = np.array([0.05, 0.1, 0.2, 0.4, 0.25])
    covered = widths = 0
    for _ in range(100):
        truth = rng.choice(5, 1000, p=shares) + 1.0
        judged = np.clip(np.round(truth + 0.5 + 0.7 * rng.normal(size=1000)), 1, 5)
        drawn = sample(rng, truth, judged, np.arange(1000), 100, chosen, (1.0, 5.0))
        found = corrected_mean(drawn, chosen)
        covered += found.low <= shares @ np.arange(1, 6) <= found.high
        widths += found.width / 100
    assert covered >= 91 and widths < 1.2
