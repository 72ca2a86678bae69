"""One judge's gain over another."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.inter_rater import cohens_kappa

from calibration import gain as study
from calibration.graders import graded, table_of
from judgebias.evidence import Grades
from judgebias.evidence.gain import gain_over, with_failures_as_errors

PAIRS, _, PASSES, RARE_FAILS, _, CLUSTERED, SCALE, _ = study.WORLDS


def kappa(one, other):
    return cohens_kappa(np.histogram2d(one, other, 2, [(0, 1)] * 2)[0], return_results=False)


def test_a_gain_in_agreement_has_the_paired_t_interval():
    old, new = PAIRS.draw(np.random.default_rng(0), 200, (1.2, 0.5), 0)
    paired = stats.ttest_rel(np.abs(old.score - old.label), np.abs(new.score - new.label))
    found = gain_over(old, new, 0.95)
    assert found.gain.ci == pytest.approx(tuple(paired.confidence_interval()), abs=0.002)
    was_wrong, is_wrong = old.score != old.label, new.score != new.label  # A flip is an error.
    assert sorted(found.fixed) == old.index[was_wrong & ~is_wrong].tolist()
    assert sorted(found.broken) == old.index[is_wrong & ~was_wrong].tolist()


@pytest.mark.parametrize(
    ("world", "figure"), [(PASSES, kappa), (SCALE, lambda *both: stats.spearmanr(*both)[0])]
)
def test_other_gains_agree_with_a_paired_bootstrap(world, figure):
    rng = np.random.default_rng(1)
    old, new = world.draw(rng, 400, (1.0, 0.5), 0.3)

    def gain(before, after, label):
        return figure(after, label) - figure(before, label)

    rows = old.score, new.score, old.label
    resampled = stats.bootstrap(
        rows, gain, paired=True, n_resamples=600, method="percentile", random_state=rng
    )
    found = gain_over(old, new, 0.95).gain
    assert found.estimate == pytest.approx(gain(*rows))
    assert found.ci == pytest.approx(tuple(resampled.confidence_interval), abs=0.015)


@pytest.mark.parametrize("world", [PAIRS, RARE_FAILS, CLUSTERED, SCALE], ids=lambda one: one.name)
@pytest.mark.slow
def test_equal_judges_show_no_gain(world):
    covers, above = study.measured(world, 100, (0.7, 0.7), 0, 150, np.random.default_rng(2))
    assert covers >= 0.91 and above <= 0.05


@pytest.mark.parametrize("world", [PAIRS, PASSES, SCALE], ids=lambda one: one.name)
def test_failing_on_the_hard_rows_is_no_gain(world):
    old, _ = world.draw(np.random.default_rng(3), 200, (0.7, 0.7), 0)
    shy = replace(old, score=np.where(old.score == old.label, old.score, np.nan))
    found = gain_over(old, shy, 0.95)
    assert found.gain.estimate <= 0 and not len(found.fixed) and found.gain.n == 200
    other_way = gain_over(shy, old, 0.95).gain
    assert (other_way.estimate, other_way.n) == (0, len(shy.compared()))


def test_a_failure_is_furthest_in_rank_where_most_get_the_top_grade():
    (one,) = graded(table_of([np.nan, np.nan, 5, 5, 5, 1], [4, 5, 5, 5, 5, 1]))
    assert with_failures_as_errors(one).score[:2].tolist() == [5, 1]


def test_a_judge_that_always_says_the_same_has_a_figure_of_zero():
    for labels in (np.arange(60) % 2, 1 + np.arange(60) % 5):
        found = gain_over(*graded(table_of([np.full(60, labels.max()), labels], labels)), 0.95)
        assert found.before.estimate == pytest.approx(0) and found.gain.ci[0] > 0.5
    assert gain_over(*graded(table_of([np.ones(9), np.zeros(9)], np.ones(9))), 0.95).gain is None


def test_probabilities_are_set_against_hard_verdicts():
    old, _ = PASSES.draw(np.random.default_rng(4), 50, (0.7, 0.7), 0)
    soft = replace(old, score=0.2 + 0.6 * old.score, grades=Grades("pass_fail", cut=True))
    found = gain_over(old, soft, 0.95)
    assert (found.gain.estimate, len(found.fixed), len(found.broken)) == (0, 0, 0)
