import numpy as np
import pytest
from statsmodels.stats.power import normal_sample_size_one_tail
from statsmodels.stats.proportion import samplesize_confint_proportion

import judgebias
from calibration.plan import one_system as one_system_study
from judgebias.analysis import plan
from judgebias.analysis.compare import Settings, compare
from judgebias.model.planning import Obstacle
from judgebias.simulate.verdicts import Grader, World, draw, judge

GRADER = Grader(sharpness=2, position=0.5, likes={"length": 2})


def compared(items, rng, **options):
    world = World(
        items=items, pairs_per_item=3, quality={"new": 0.3, "old": 0}, wordiness={"new": 0.3}
    )
    return compare(judge(draw(world, rng), [GRADER], rng, **options), None, Settings())


def goal(effect):
    return plan.Goal(effect=effect, threshold=0.5, power=0.8, confidence=0.95)


@pytest.mark.parametrize(("effect", "require", "power"), [(0.05, 0.5, 0.8), (0.1, 0.7, 0.9)])
def test_without_a_pilot_it_is_the_textbook_size(effect, require, power):
    spreads = [np.sqrt(rate * (1 - rate)) for rate in (require, require + effect)]
    theirs = normal_sample_size_one_tail(effect, power, 0.025, *spreads)
    ours = judgebias.plan(effect=effect, require=require, power=power)
    assert (ours.pairs, ours.labels, ours.judge_calls) == (np.ceil(theirs),) * 2 + (2 * ours.pairs,)


@pytest.mark.slow
def test_a_table_of_the_planned_size_decides_four_times_in_five():
    rng = np.random.default_rng(0)
    effect = compared(40_000, rng).steps[-1].estimate - 0.5
    planned = plan.from_pilot(goal(effect), compared(600, rng))
    assert planned.pairs == pytest.approx(3 * planned.items, abs=3)
    decided = [compared(planned.items, rng).decision == "better" for _ in range(200)]
    assert 0.7 <= np.mean(decided) <= 0.9


def test_a_pilot_with_labels_shows_what_the_judge_saves():
    pilot = compared(300, np.random.default_rng(0), people=Grader(sharpness=4), labelled=0.2)
    planned = plan.from_pilot(goal(0.05), pilot)
    assert planned.pilot.labels == 180
    assert planned.labels < 0.9 * planned.labels_alone
    assert plan.from_pilot(goal(planned.pilot.detectable), pilot).pairs == pytest.approx(900, abs=1)


def test_a_pilot_in_one_order_warns_that_size_is_not_the_trouble():
    rows = [{"verdict": "ab"[n % 2], "len_a": 90 + n % 21, "len_b": 100} for n in range(80)]
    assert Obstacle("one_order") in judgebias.plan(rows).notices


@pytest.mark.parametrize("option", [{"effect": 5}, {"effect": 0}, {"power": 80}, {"require": 1}])
def test_bad_options_are_refused(option):
    with pytest.raises(judgebias.InputError, match=f"`{next(iter(option))}"):
        judgebias.plan(**option)


def test_a_pilot_in_random_order_cannot_plan_for_a_low_bar():
    orders = [{"system_a": "new", "system_b": "old"}, {"system_a": "old", "system_b": "new"}]
    pilot = [
        {"item": n, "len_a": 100, "len_b": 100, "verdict": "aab"[n % 3], **orders[n % 2]}
        for n in range(120)
    ]
    assert not judgebias.plan(pilot).warnings
    assert judgebias.plan(pilot, require=0.45).notices == (Obstacle("flips"),)


def one_system(labels, score=lambda n: int(n % 10 < 8)):
    """People pass 70%. The judge passes those, and a third of the rest."""
    return [
        {"item": n, "score": score(n), "human": int(n % 10 < 7) if n < labels else None}
        for n in range(1000)
    ]


def test_one_system_without_labels_gets_the_textbook_size_for_the_worst_rate():
    planned = judgebias.plan(one_system(0))
    assert (planned.unit, planned.threshold) == ("response", None)
    assert planned.labels == np.ceil(samplesize_confint_proportion(0.5, 0.05))


def test_only_a_judge_that_follows_the_labels_saves_some():
    helped, blind = (
        judgebias.plan(one_system(200, score), require=0.65)
        for score in (lambda n: int(n % 10 < 8), lambda n: n // 10 % 2)
    )
    assert helped.labels < 0.65 * helped.labels_alone
    assert blind.labels == blind.labels_alone == helped.labels_alone


def test_a_scale_is_planned_in_its_own_units():
    pilot = [{"item": n, "system": "xyz"[n % 3], "score": 1 + n % 5} for n in range(600)]
    planned = judgebias.plan(pilot, system="x", effect=0.2)
    assert planned.labels == np.ceil(2 * (1.96 / 0.2) ** 2)
    assert planned.calls.excluded == {"other systems": 400}


@pytest.mark.slow
def test_the_labels_planned_for_one_system_clear_the_bar_four_times_in_five():
    assert 0.7 <= one_system_study(0.75, 0.7, runs=100)[1] <= 0.92
