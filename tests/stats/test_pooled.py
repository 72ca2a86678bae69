import numpy as np
import pytest
from scipy.special import ndtri
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep

from judgebias.stats.clustered import UNIT
from judgebias.stats.mover import mean
from judgebias.stats.pooled import Figure, Pool, Recurring
from judgebias.stats.sequential import about_a_size_confidence, share_of_look

NONE = Recurring(np.zeros(0, int), np.zeros(0, int), np.zeros(0))


def change(*periods, paired=False, slack=(0, 0)):
    """The last period against the others. Paired, a row's place is its item."""
    pool = Pool(max(map(len, periods)))
    for values in periods:
        rows = np.arange(len(values))
        recurring = Recurring(rows, rows, np.full(len(rows), 1 / len(rows))) if paired else NONE
        found = mean(np.asarray(values, float), rows, len(rows))
        figure = Figure.of(found, UNIT, len(rows), recurring, slack)
        if values is periods[-1]:
            return pool.change(figure, recurring, on_shared=paired)
        pool.add(figure, recurring)


def passes(count, size):
    return [1] * count + [0] * (size - count)


@pytest.mark.parametrize("level", [0.95, 0.999])
def test_a_change_has_newcombes_interval_against_the_pooled_counts(level):
    found = change(passes(170, 200), passes(90, 100), passes(150, 200))
    theirs = confint_proportions_2indep(150, 200, 260, 300, method="newcomb", alpha=1 - level)
    assert found.estimate == pytest.approx(0.75 - 260 / 300)
    low, high = found.ends(level)
    assert (low, high) == pytest.approx(theirs, abs=0.006)
    assert low <= theirs[0] + 1e-3 and high >= theirs[1] - 1e-3


@pytest.mark.parametrize(("lost", "gained"), [(6, 0), (12, 3), (16, 0), (30, 4), (40, 20)])
def test_a_paired_change_is_shown_where_mcnemars_exact_test_shows_it(lost, gained):
    before = np.array(passes(240, 300))
    after = before.copy()
    after[:lost], after[240 : 240 + gained] = 0, 1
    p_value = mcnemar([[0, lost], [gained, 0]]).pvalue
    found = change(before, after, paired=True)
    assert found.ends(1 - min(10 * p_value, 0.5))[1] < 0 < found.ends(1 - p_value / 10)[1]


def test_items_that_join_a_test_set_are_no_change():
    before = passes(80, 100)
    found = change(before, before[:], [*before, *passes(0, 25)], paired=True)
    assert found.estimate == pytest.approx(0) and found.now.estimate == pytest.approx(0.64)


def test_slack_is_added_whole_at_every_level():
    plain, loose = (change(passes(80, 100), passes(70, 100), slack=x) for x in ((0, 0), (0.1, 0)))
    for level in (0.9, 0.9999):
        assert np.subtract(loose.ends(level), plain.ends(level)) == pytest.approx([-0.1, 0.1])


def test_endless_looks_share_one_chance():
    assert sum(map(share_of_look, range(1, 20_000))) == pytest.approx(1, abs=1e-3)
    assert share_of_look(1) == share_of_look(10) > share_of_look(11)


def test_a_look_after_every_label_keeps_the_chance():
    counts, rng = np.arange(10, 1001), np.random.default_rng(0)
    critical = [ndtri(0.5 + about_a_size_confidence(0.95, n, 200) / 2) for n in counts]
    walks = rng.normal(size=(4000, 1000)).cumsum(axis=1)[:, 9:] / np.sqrt(counts)
    assert 0.025 < (np.abs(walks) > critical).any(axis=1).mean() < 0.05
