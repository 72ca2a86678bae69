from dataclasses import replace

import numpy as np
import pytest
from statsmodels.stats.power import normal_sample_size_one_tail
from statsmodels.stats.proportion import samplesize_confint_proportion

import judgebias
from calibration import unpaired
from calibration.plan import DROPS, drop_study, one_system as one_system_study
from judgebias.commands.compare.calculation import Settings, compare
from judgebias.commands.plan.calculation import drop, win_rate as plan
from judgebias.commands.plan.words import explain_plan
from simulators.verdicts import Grader, World, draw, judge
from tests.warned import only_warning, warning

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


def test_a_table_of_the_planned_size_decides_four_times_in_five():
    rng = np.random.default_rng(0)
    effect = compared(40_000, rng).steps[-1].estimate - 0.5
    planned = plan.from_pilot(goal(effect), compared(600, rng))
    assert planned.pairs == pytest.approx(3 * planned.items, abs=3)
    decided = [compared(planned.items, rng).decision == "better" for _ in range(100)]
    assert 0.7 <= np.mean(decided) <= 0.9


def test_a_pilot_with_labels_shows_what_the_judge_saves():
    pilot = compared(300, np.random.default_rng(0), people=Grader(sharpness=4), labelled=0.2)
    planned = plan.from_pilot(goal(0.05), pilot)
    assert planned.pilot.labels == 180
    assert planned.labels < 0.9 * planned.labels_alone
    assert plan.from_pilot(goal(planned.pilot.detectable), pilot).pairs == pytest.approx(900, abs=1)


def test_a_pilot_in_one_order_warns_that_size_is_not_the_trouble():
    rows = [{"verdict": "ab"[n % 2], "len_a": 90 + n % 21, "len_b": 100} for n in range(80)]
    assert warning(judgebias.plan(rows), "Pairs in one order cannot decide")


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
    assert "this plan is too small" in only_warning(judgebias.plan(pilot, require=0.45))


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


def test_the_labels_planned_for_one_system_clear_the_bar_four_times_in_five():
    assert 0.7 <= one_system_study(0.75, 0.7, runs=100)[1] <= 0.92


def two_systems(items=300, labels=0, new=lambda n: int(n % 10 != 1)):
    """Each passes 90%, and they differ on 20% of the items."""
    grades = {"old": lambda n: int(n % 10 != 0), "new": new}
    return [
        {"item": n, "system": name, "score": grade(n), "human": grade(n) if n < labels else None}
        for name, grade in grades.items()
        for n in range(items)
    ]


def test_a_drop_without_a_pilot_is_the_textbook_size_for_its_assumption():
    planned = judgebias.plan(max_drop=0.03, power=0.9).to_dict()
    theirs = np.ceil(normal_sample_size_one_tail(0.03, 0.9, 0.025, *[np.sqrt(0.2)] * 2))
    assert [planned[key] for key in ("pairs", "items", "labels")] == [theirs] * 3
    assert planned["max_drop"] == 0.03
    assert "--trust-judge" in planned["headline"]


@pytest.mark.parametrize("labels", [0, 100, 300])
def test_a_plan_for_a_drop_agrees_with_the_gate(labels):
    options = {"max_drop": 0.02, "labels_chosen": "random"}
    planned = judgebias.plan(two_systems(labels=labels), **options)
    ruling = judgebias.compare(two_systems(labels=labels), **options).ruling
    asked = ruling.labels or ruling.pairs
    assert planned.pilot.more == asked.more
    assert (planned.labels if labels else planned.items) == pytest.approx(asked.total, rel=0.1)
    assert planned.items == pytest.approx(judgebias.plan(max_drop=0.02).items, rel=0.05)


@pytest.mark.parametrize("name", ["items, pilot of 300", "labels, pilot of 300 with 100"])
@pytest.mark.slow
def test_equal_systems_pass_at_the_planned_size_four_times_in_five(name):
    assert 0.68 <= drop_study(next(one for one in DROPS if one.name == name), 60)[1] <= 0.92


def test_a_pilot_says_what_stands_in_the_gates_way():
    failing = two_systems(new=lambda n: None if n % 50 == 7 else int(n % 10 != 1))
    assert warning(judgebias.plan(failing, max_drop=0.05), "Calls failed on 6 pairs")
    all_pass = [row | {"score": 1} for row in two_systems()]
    assert warning(judgebias.plan(all_pass, max_drop=0.05), "does not show that the judge tells")


def test_a_win_rate_plan_for_scores_names_the_other_gate():
    assert "--max-drop" in " ".join(judgebias.plan(two_systems()).to_dict()["assumes"])
    assert "--max-drop" not in " ".join(judgebias.plan().to_dict()["assumes"])


@pytest.mark.parametrize(
    ("pilot", "options", "said"),
    [
        (None, {"max_drop": 0}, "max_drop"),
        (None, {"max_drop": 2}, "needs a pilot"),
        (None, {"max_drop": 0.02, "require": 0.5}, "not both"),
        (None, {"max_drop": 0.02, "effect": 0.05}, "truly equal"),
        (two_systems(), {"max_drop": 2}, "whole scale"),
        (one_system(0), {"max_drop": 0.02}, "two systems' scores"),
        ([{"verdict": "ab"[n % 2]} for n in range(40)], {"max_drop": 0.02}, "compared pairs"),
    ],
)
def test_a_drop_that_cannot_be_planned_is_refused(pilot, options, said):
    with pytest.raises(judgebias.InputError, match=said):
        judgebias.plan(pilot, **options)


def test_a_pilot_of_weighted_sessions_plans_in_sessions():
    cell = unpaired.Cell("", (60, 60), "paired", "items", labels=0)
    rng = np.random.default_rng(0)
    pilot = compare(unpaired.draw(cell, rng), None, Settings(max_drop=0.05))
    planned = explain_plan(
        drop.from_pilot(drop.DropGoal(max_drop=0.05, power=0.8, confidence=0.95), pilot)
    )
    assert f"{planned.items} clusters" in planned.headline and planned.pairs == 20 * planned.items
    cell, trusted = (
        replace(cell, sessions=(planned.items,) * 2),
        Settings(max_drop=0.05, trust_judge=True),
    )
    passed = [
        compare(unpaired.draw(cell, rng), None, trusted).decision == "better" for _ in range(60)
    ]
    assert 0.65 <= np.mean(passed) <= 0.95


def test_one_systems_sessions_take_more_responses_and_its_weights_are_refused():
    rows = [
        {"item": at, "session_id": at // 20, "score": int(at // 20 % 4 > 0)} for at in range(600)
    ]
    planned = judgebias.plan(rows, effect=0.05)
    # Every session is all passes or all fails, so it is worth one response.
    assert planned.items >= samplesize_confint_proportion(0.5, 0.05)
    assert f"{planned.items} sessions" in planned.headline
    with pytest.raises(judgebias.InputError, match="cannot use the weights"):
        judgebias.plan([row | {"sample_weight": 1 + row["item"] % 3} for row in rows])
