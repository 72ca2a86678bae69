import re
import shlex
from bisect import bisect

import pandas as pd
import pytest
from scipy.stats import binom

import judgebias
from judgebias.cli import main
from judgebias.model.text import commands_in
from judgebias.workflow.presented import exit_status
from simulators.verdicts import Grader
from tests.warned import warning

A, B, FLIP, FAILED = ("a", "a"), ("b", "b"), ("a", "b"), ("error", "error")


@pytest.mark.parametrize(
    ("counts", "decision", "status"),
    [
        ({A: 140, B: 60}, "better", 0),
        ({A: 60, B: 140}, "worse", 1),
        ({A: 105, B: 95}, "inconclusive", 3),
    ],
)
def test_only_require_makes_a_gate(rows, counts, decision, status):
    assert judgebias.compare(rows(counts)).gate is None
    result = judgebias.compare(rows(counts), require=0.5)
    assert (result.decision, result.gate.exit) == (decision, status)
    assert (result.next_step is not None) == (decision == "inconclusive")


def test_require_decides_again_at_its_own_rate(rows):
    result = judgebias.compare(rows({A: 140, B: 60}))
    result.require(0.6)
    with pytest.raises(AssertionError, match="80%"):
        result.require(0.8)
    with pytest.raises(judgebias.InputError, match=r"0\.55"):
        result.require(55)


@pytest.mark.parametrize(("wins", "losses"), [(55, 45), (113, 87)])
def test_the_pairs_that_it_asks_for_settle_it_four_times_in_five(rows, wins, losses):
    """The chance is exact: the binomial's tail from the fewest new wins that decide."""
    first = judgebias.compare(rows({A: wins, B: losses}, len_a=500))
    assert first.decision == "inconclusive"
    more = int(re.search(r"About (\d+) more pairs", first.next_step)[1])

    def is_decided(new_wins):
        table = rows({A: wins + new_wins, B: losses + more - new_wins}, len_a=500)
        return judgebias.compare(table).decision == "better"

    fewest = bisect(range(more + 1), False, key=is_decided)
    assert 0.78 <= binom.sf(fewest - 1, more, wins / (wins + losses)) <= 0.85


def test_one_fixed_order_prints_a_command_that_settles_it(tmp_path, monkeypatch, doubts):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_judge.py").write_text(
        "def judge(first, second):\n    return 'first' if 'good' in first else 'second'\n"
    )
    table = [
        {"prompt": f"q{n}", "system_a": "old one", "system_b": "new one", "pick": "b"}
        | {"response_a": "poor " * (20 + n % 7), "response_b": "good " * (20 + n % 5)}
        for n in range(60)
    ]
    pd.DataFrame(table).to_csv("my file.csv", index=False)
    result = judgebias.compare("my file.csv", column="verdict=pick", require=0.5)
    names = ["as_judged", "length_matched", "length_controlled", "style_controlled"]
    assert [step.name for step in result.steps] == names
    assert (result.lead, result.decision) == ("system", "inconclusive")
    assert doubts(result) == {"one_order": pytest.approx(result.steps[0].ci[0] - 0.5)}
    run, again = (shlex.split(one.written("shell"))[1:] for one in commands_in(result.ways[0]))
    assert (main(run), main([*again, "--require", "0.5"])) == (0, 0)


def test_the_command_names_a_vendors_judge(rows):
    result = judgebias.compare(rows({"a": 30}, judge="gpt-4o-mini"))
    assert "--judge openai:gpt-4o-mini --out" in result.to_dict()["next_step"]


def test_on_lets_one_step_decide(rows):
    table = rows({"a": 80, "b": 20})
    assert judgebias.compare(table, order="unknown").decision == "inconclusive"
    assert judgebias.compare(table, order="unknown", on="as_judged").decision == "better"
    assert judgebias.compare(table, on="both_orders").decision == "inconclusive"


def test_without_lengths_there_is_a_lead_and_no_decision(rows):
    table = [{k: v for k, v in row.items() if "len" not in k} for row in rows({A: 90, B: 10})]
    printed = judgebias.compare(table).to_dict()
    assert (printed["lead"], printed["decision"]) == ("system", "inconclusive")
    (doubt,) = printed["doubts"]
    assert doubt.keys() == {"name", "sentence", "tipping_point"}
    assert (doubt["name"], doubt["tipping_point"]) == ("style", None)
    assert "--on both_orders" in printed["next_step"]


@pytest.mark.parametrize("system", ["new", "old"])
def test_the_tipping_point_of_style_is_where_the_interval_reaches_the_bar(
    simulated, run, steps, doubts, system
):
    table = simulated(0, [Grader(likes={"length": 4})], world={"wordiness": {"new": 0.4}})
    result = run(table, system=system, baseline={"new": "old", "old": "new"}[system])
    assert result.lead == ("system" if system == "new" else "baseline")
    share = doubts(result)["style"]
    end = 0 if system == "new" else 1  # That of the interval which is nearer to the bar.
    start, controlled = (
        steps(result)[name].ci[end] for name in ("both_orders", "style_controlled")
    )
    assert 0 < share < 1
    assert start + share * (controlled - start) == pytest.approx(0.5)


def test_a_tie_is_an_answer(rows):
    result = judgebias.compare(rows({A: 200, B: 200}))
    assert (result.lead, result.doubts) == (None, ())
    assert "more than 5 points" in result.headline  # The interval is 45.1% to 54.9%.


def test_flips_do_not_make_a_tie_look_closer(rows):
    result = judgebias.compare(rows({A: 200, B: 200, FLIP: 1600}), swapped_labels="column")
    assert "more than 5 points" in result.headline  # The interval is 49% to 51%.


@pytest.mark.parametrize(("system", "bar"), [("new", 0.45), ("old", 0.55)])
def test_flips_pull_the_rate_at_equal_length_too(rows, steps, doubts, system, bar):
    """At equal length new wins 40%. It is often longer, and then wins 70%. Most pairs flip."""
    equal = rows({A: 240, B: 360, FLIP: 2400}, len_a=500)
    longer = rows({A: 420, B: 180, FLIP: 2400}, len_a=lambda n: 700 + n % 50, item=str)
    result = judgebias.compare(equal + longer, system=system, require=bar, swapped_labels="column")
    low, high = steps(result)["length_controlled"].ci
    assert 0.45 < low < high < 0.55
    assert (result.decision, list(doubts(result))) == ("inconclusive", ["flips"])


def test_a_judge_that_only_flips_does_not_show_a_tie(rows, doubts):
    assert doubts(judgebias.compare(rows({FLIP: 400}), swapped_labels="column")) == {"flips": None}


def test_a_lead_short_of_the_bar_is_still_a_lead(rows):
    result = judgebias.compare(rows({A: 124, B: 76}), require=0.6)
    assert (result.lead, [doubt.name for doubt in result.doubts]) == ("system", ["chance"])


def test_flips_are_no_doubt_against_a_half(rows):
    result = judgebias.compare(rows({A: 55, B: 5, FLIP: 140}), swapped_labels="column")
    assert (result.decision, result.doubts) == ("better", ())


@pytest.mark.parametrize(("wins", "bar", "decided"), [(450, 0.42, "better"), (650, 0.58, "worse")])
def test_flips_cannot_carry_a_rate_across_another_bar(rows, steps, doubts, wins, bar, decided):
    result = judgebias.compare(rows({A: wins, B: 1100 - wins, FLIP: 900}), require=bar)
    low, high = steps(result)["both_orders"].ci
    assert not low <= bar <= high
    assert (result.decision, list(doubts(result))) == ("inconclusive", ["flips"])
    assert judgebias.compare(rows({A: 550, B: 550, FLIP: 900}), require=bar).decision == decided


@pytest.mark.parametrize("design", ["both_orders", "pooled", "randomised"])
@pytest.mark.parametrize("sharpness", [0, 0.25])
def test_a_judge_near_a_coin_settles_no_other_bar(simulated, run, design, sharpness):
    """New is better on 73% of the pairs. Even where the orders agree, the judge says under 60%."""
    table = simulated(0.8, [Grader(sharpness=sharpness)], world={"items": 20_000}, design=design)
    assert run(table, require=0.65).decision == "inconclusive"
    assert run(table, system="old", baseline="new", require=0.35).decision == "inconclusive"


def test_a_lower_bar_is_offered_only_where_it_helps(simulated, run):
    assert run(simulated(0, world={"items": 1000})).ruling.passes_lower_bar
    assert not run(simulated(0, world={"items": 1000}, design="randomised")).ruling.passes_lower_bar


def test_a_win_in_random_order_passes_a_lower_bar_too(simulated, run):
    table = simulated(1, design="randomised")
    assert run(table, require=0.5).decision == run(table, require=0.45).decision == "better"


@pytest.mark.parametrize("system", ["new", "old"])
def test_a_favour_counts_at_both_ends_of_the_range(simulated, run, steps, doubts, system):
    world = {"items": 3000, "wordiness": {"new": -0.4}}
    table = simulated(1.6, [Grader(name="j", likes={"length": 4})], world=world)
    names = {"system": system, "baseline": "old" if system == "new" else "new"}
    names["own"] = {"j": ("new",)}
    lead = abs(steps(run(table, **names))["both_orders"].estimate - 0.5)
    result = run(table, own_offset=lead, own_limit=lead, **names)
    for name in ("both_orders", "self_corrected"):
        low, high = steps(result)[name].ci
        assert low > 0.5 if system == "new" else high < 0.5
    assert (result.decision, list(doubts(result))) == ("inconclusive", ["own"])
    assert run(table, own_limit=0.001, **names).decision != "inconclusive"


@pytest.mark.parametrize("system", ["new", "old"])
def test_the_judges_own_system_must_win_by_more_than_the_largest_favour(rows, doubts, system):
    decided = "better" if system == "new" else "worse"

    def compared(wins, own="j=new", **options):
        table = rows({A: wins, B: 200 - wins}, judge="j")
        return judgebias.compare(table, system=system, own=own, **options)

    assert compared(140).decision == compared(140, own_offset=0.05).decision == "inconclusive"
    assert compared(170).decision == compared(170, own_offset=0.05).decision == decided
    assert compared(170, own_offset=0.2).decision == "inconclusive"
    assert compared(140, "j=old").decision == compared(140, "j=new,old").decision == decided
    tipping_point = doubts(compared(140))["own"]
    assert compared(140, own_limit=tipping_point - 0.001).decision == decided
    assert compared(140, own_limit=tipping_point + 0.001).decision == "inconclusive"


@pytest.mark.parametrize("system", ["new", "old"])
@pytest.mark.parametrize(("limit", "allowed"), [(0.18, 0.18), (None, 0.25)])
def test_the_step_takes_off_the_offset_and_allows_for_the_limit(
    rows, steps, system, limit, allowed
):
    table = rows({A: 140, B: 60}, judge="j")
    found = steps(
        judgebias.compare(table, system=system, own="j=new", own_offset=0.05, own_limit=limit)
    )
    step, sign = found["self_corrected"], -1 if system == "new" else 1
    low, high = found[step.change_from].ci
    assert step.change == pytest.approx(0.05 * sign)
    assert step.ci == pytest.approx((low - allowed, high) if sign < 0 else (low, high + allowed))


@pytest.mark.parametrize(
    ("offset", "limit"), [(0.1, 0.05), (0.1, 15), (-0.1, -0.05), (0.1, float("nan"))]
)
def test_a_limit_that_cannot_bound_the_offset_is_refused(offset, limit):
    with pytest.raises(judgebias.InputError, match="own_limit"):
        judgebias.compare("no such file.csv", own_offset=offset, own_limit=limit)


def test_many_failures_that_could_overturn_it_stop_the_decision(rows, doubts):
    result = judgebias.compare(rows({A: 140, B: 60, FAILED: 100}))
    assert (result.decision, doubts(result)) == ("inconclusive", {"failures": pytest.approx(0.9)})
    few = judgebias.compare(rows({A: 1100, B: 900, FAILED: 250}))
    assert few.decision == "better"
    assert warning(few, "holds only if the failed pairs are like the rest")


def test_the_first_batch_of_labels_is_sized_from_the_lead(rows):
    def labels(wins):
        return judgebias.compare(rows({"a": wins, "b": 1000 - wins})).ruling.labels

    assert labels(880).looking < labels(880).total == 30  # With looks, 10 labels can decide.
    assert 190 < labels(600).total < 210 < labels(600).looking


def test_a_name_with_a_full_stop_stays_whole(rows):
    result = judgebias.compare(rows({A: 20, B: 80}, system_a="v2. concise"), system="v2. concise")
    assert result.headline.lead.startswith('The winner is "old": the judge gives v2. concise a')
    assert "gives v2. concise a win rate" in str(result).splitlines()[0]
    assert "gives v2. concise a win rate" in result.to_html()


@pytest.mark.parametrize(
    "option",
    [
        {"require": 55},
        {"require": float("nan")},
        {"on": "raw"},
        {"on": "self_corrected"},
        {"match_within": 0},
        {"own_offset": 7},
        {"max_drop": 0},
        {"max_drop": 0.1, "require": 0.5},
        {"labels_chosen": "evenly"},
    ],
)
def test_bad_options_are_refused_before_reading(option):
    with pytest.raises(judgebias.InputError, match=f"`{next(iter(option))}"):
        judgebias.compare("no such file.csv", **option)


@pytest.mark.parametrize("require", [None, 0.5])
def test_a_table_whose_calls_all_failed_is_bad_input_with_or_without_a_gate(rows, require):
    result = judgebias.compare(rows({("error", "error"): 20}), require=require)
    assert exit_status(result).exit == 2
    assert warning(result, "nothing was compared")


@pytest.mark.parametrize(
    ("items", "losses", "warns"), [(20, 30, True), (20, 150, False), (100, 30, False)]
)
def test_a_lopsided_result_on_few_questions_gets_a_caution(rows, items, losses, warns):
    table = pd.DataFrame(rows({A: 600 - losses, B: losses}))
    table["turn"], table["item"] = divmod(table.index, items)
    lopsided = warning(judgebias.compare(table), f"lopsided and rests on only {items} items")
    assert bool(lopsided) == warns


def test_a_chosen_step_does_not_hide_a_fixed_order(rows):
    table = pd.DataFrame(rows({"a": 70, "b": 30})).drop(columns=["len_a", "len_b"])
    assert "--on" not in judgebias.compare(table).to_dict()["next_step"]
    assert [one.name for one in judgebias.compare(table, on="as_judged").doubts] == ["position"]


@pytest.mark.parametrize(("wins", "suggested"), [(320, True), (285, False)])
def test_a_lower_bar_is_suggested_only_if_it_would_pass(rows, wins, suggested):
    table = rows({A: wins, B: 600 - wins})
    assert ("--require 0.45" in judgebias.compare(table).to_dict()["next_step"]) == suggested
    assert (judgebias.compare(table, require=0.45).decision == "better") == suggested


def test_a_judge_that_always_flips_is_named_by_plan(rows):
    assert not judgebias.plan(rows({FLIP: 100}), swapped_labels="column").pilot.judge_can_decide
    assert judgebias.plan(
        rows({A: 20, B: 20, FLIP: 60}), swapped_labels="column"
    ).pilot.judge_can_decide
