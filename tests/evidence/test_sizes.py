from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom
from statsmodels.stats.power import NormalIndPower, normal_sample_size_one_tail
from statsmodels.stats.proportion import proportion_confint

from judgebias.evidence.sizes import Bar, Sampling, forecast, more_needed, one_row
from judgebias.model.results import Estimate
from judgebias.stats.clustered import UNIT
from judgebias.stats.sequential import sequential_confidence

FRESH, SHARE = Sampling(kept=False), Sampling(bounds=UNIT)


def share(wins, size, alpha=0.05):
    ci = proportion_confint(wins, size, alpha, "wilson")
    return Estimate(estimate=wins / size, ci=ci, n=size, items=size)


@pytest.mark.parametrize(("power", "tests"), [(0.8, 1), (0.95, 1), (0.8, 7)])
def test_a_fresh_mean_takes_the_textbook_size(power, tests):
    theirs = NormalIndPower().solve_power(
        0.1 / 2, None, 0.025 / tests, power, ratio=0, alternative="larger"
    )
    bar = Bar(beyond=0, tests=tests)
    ours = more_needed(one_row(4, 0.95), bar, power, truth=0.1, sampling=FRESH)
    assert ours == pytest.approx(theirs, abs=1)


@pytest.mark.parametrize(("truth", "bar"), [(0.55, 0.5), (0.99, 0.96), (0.02, 0.05)])
def test_a_fresh_share_takes_the_textbook_size_whatever_the_pilots_rate(truth, bar):
    spreads = [np.sqrt(rate * (1 - rate)) for rate in (bar, truth)]
    theirs = normal_sample_size_one_tail(abs(truth - bar), 0.8, 0.025, *spreads)
    ours = more_needed(share(30, 40), bar, truth=truth, sampling=replace(SHARE, kept=False))
    assert ours == np.ceil(theirs)


@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize(
    ("wins", "size", "bar", "truth"),
    [(55, 100, 0.5, 0.55), (290, 500, 0.54, 0.58), (97, 100, 0.95, 0.97), (90, 200, 0.5, 0.53)],
)
def test_added_to_a_share_they_clear_the_bar_by_the_exact_binomial(
    wins, size, bar, truth, sequential
):
    def alpha(count):
        return 1 - sequential_confidence(0.95, count) if sequential else 0.05

    sampling = replace(SHARE, sequential=sequential)
    more = more_needed(share(wins, size, alpha(size)), bar, truth=truth, sampling=sampling)
    new = np.arange(more + 1)
    low, _ = proportion_confint(wins + new, size + more, alpha(size + more), "wilson")
    assert binom.pmf(new, more, truth)[low > bar].sum() == pytest.approx(0.8, abs=0.04)


def test_both_ends_within_two_bars_take_the_size_of_an_equivalence_test():
    # With the truth midway, each of the two one-sided tests may fail half as often.
    theirs = normal_sample_size_one_tail(0.1, 0.9, 0.025, 1, 1)
    ours = more_needed(one_row(1, 0.95), Bar(within=(-0.1, 0.1)), sampling=FRESH)
    assert ours == np.ceil(theirs)


def test_no_number_settles_a_truth_on_the_bar():
    assert more_needed(share(60, 100), 0.6, sampling=SHARE) is None
    assert more_needed(share(60, 100), Bar(within=(0.4, 0.55)), sampling=SHARE) is None


def test_what_is_settled_needs_none():
    assert more_needed(share(80, 100), 0.5, sampling=SHARE) == 0


def test_labels_do_not_narrow_what_the_table_leaves_open():
    seen = share(65, 100)
    endless = more_needed(seen, 0.6, sampling=SHARE)
    helped = replace(SHARE, table=1000, fully_labelled=0.3)
    assert 100 + endless < 1000 < 100 + more_needed(seen, 0.6, sampling=helped)
    assert more_needed(seen, 0.6, sampling=replace(helped, fully_labelled=0.1)) == endless
    # With all labelled, the margin is the root of 0.3 of 9.4 points: more than the lead of 5.
    assert forecast(seen, 0.6, sampling=helped)(900) < 0.5


def test_a_run_without_a_miss_takes_as_many_as_wilsons_interval():
    more = more_needed(share(20, 20), 0.95, sampling=SHARE)
    assert share(19 + more, 19 + more).ci[0] < 0.95 < share(20 + more, 20 + more).ci[0]
