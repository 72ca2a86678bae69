import numpy as np
import pytest

from calibration.graders import graded, table_of
from judgebias.commands.validate.calculation import ranges
from judgebias.stats.conformal import radius


@pytest.mark.parametrize("size", [8, 9, 57, 200])
def test_the_radius_agrees_with_crepes(size):
    from crepes import ConformalRegressor

    errors = np.random.default_rng(size).exponential(size=size)
    theirs = ConformalRegressor().fit(errors).predict_int(np.zeros(1), confidence=0.875)[0, 1]
    assert radius(errors, 0.875, np.ones(size), np.ones(1)) == [theirs]


def test_ranges_for_pass_and_fail_are_crepes_sets_by_class():
    from crepes import ConformalClassifier

    rng = np.random.default_rng(0)
    score = np.r_[0, 1, rng.random(998)]
    truth = 1 * (score + 0.2 * rng.normal(size=1000) > 0.3)
    (one,) = graded(table_of(score, np.where(np.arange(1000) < 200, truth, np.nan)))
    new = ranges.unlabelled(one)
    ours = ranges.predicted(new.score, None, one.compared(), 0.9)

    oracle = ConformalClassifier().fit(np.abs(score - truth)[:200], bins=truth[:200])
    strangeness = np.column_stack([new.score, 1 - new.score])
    sets = [
        oracle.predict_set(strangeness, np.full(800, x), confidence=0.9, smoothing=False)[:, x]
        for x in (0, 1)
    ]
    assert 0 < ours.needs_a_person.sum() < 800
    assert (ours.needs_a_person == (sets[0] == sets[1])).all()
    assert (ours.low == sets[1])[~ours.needs_a_person].all()


def test_too_few_errors_bound_nothing_and_a_heavy_new_row_needs_more():
    errors, ones = np.arange(20.0), np.ones(20)
    assert list(radius(errors, 0.9, ones, np.array([1, 2, 5]))) == [18, 19, np.inf]
