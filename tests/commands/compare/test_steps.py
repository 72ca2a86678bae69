import json
import random

import numpy as np
import pytest
import statsmodels.api as sm

import judgebias
from simulators.verdicts import Grader
from tests.warned import warning

A, B, FLIP, TIE = ("a", "a"), ("b", "b"), ("a", "b"), ("tie", "tie")


def test_three_hundred_pairs_of_which_66_flip(rows, steps):
    result = judgebias.compare(rows({A: 140, B: 94, FLIP: 66}))
    found = steps(result)
    assert result.flip_rate.estimate == pytest.approx(0.22)
    assert found["as_judged"].estimate == pytest.approx(206 / 300)
    assert found["as_judged"].details["other_order"].estimate == pytest.approx(140 / 300)
    assert found["both_orders"].estimate == pytest.approx(173 / 300)
    assert found["both_orders"].change == pytest.approx(-33 / 300)
    consistent = found["consistent_only"]
    assert (consistent.estimate, consistent.n) == (pytest.approx(140 / 234), 234)
    wilson = sm.stats.proportion_confint(140, 234, method="wilson")
    assert consistent.ci == pytest.approx(wilson, abs=1e-3)
    assert (result.calls.read, result.calls.used) == (600, 600)


def test_lengths_are_matched_in_words_and_strictly(steps):
    table = [
        {"item": f"{extra} {n}", "verdict": won, "verdict_swapped": won}
        | {"response_a": "word " * (40 + extra), "response_b": "lengthier " * 40}
        for extra, won, count in [(14, "a", 6), (-14, "b", 2), (15, "b", 9)]
        for n in range(count)
    ]
    result = judgebias.compare(table, system="a", length_unit="words", match_within=15)
    matched = steps(result)["length_matched"]
    assert (matched.estimate, matched.n) == (0.75, 8)
    assert result.mean_length["b"] == 40


def test_ties_are_half_a_win(rows, steps):
    table = rows({A: 3, B: 1, TIE: 6})
    for system, rate in (("new", 0.6), ("old", 0.4)):
        found = steps(judgebias.compare(table, system=system))
        assert found["both_orders"].estimate == pytest.approx(rate)


def test_twenty_wins_of_twenty(rows, steps):
    result = judgebias.compare(rows({A: 20}), swapped_labels="column")
    for name in ("both_orders", "length_controlled"):
        assert steps(result)[name].ci == pytest.approx((0.839, 1.0), abs=1e-3)
    assert result.decision == "better"


def test_failed_calls_are_bounded_and_not_counted(rows, steps):
    result = judgebias.compare(rows({"a": 2, "b": 6, "error": 2}))
    assert (steps(result)["as_judged"].estimate, steps(result)["as_judged"].n) == (0.25, 8)
    assert result.failure_bounds == pytest.approx((0.2, 0.4))
    assert (result.calls.used, sum(result.calls.excluded.values())) == (8, 2)


def test_failures_that_go_with_length_are_named(rows):
    counts = {A: 50, B: 30, ("error", "error"): 20}
    longest = rows(counts, len_a=lambda n: 400 + 9 * n, len_b=lambda n: 410 + 9 * n - n % 3 * 10)
    assert "lean toward long answers" in warning(judgebias.compare(longest), "Failed calls left")
    assert warning(judgebias.compare(rows(counts)), "Failed calls left").endswith("%.")


def test_every_call_failed(rows):
    result = judgebias.compare(rows({("error", "error"): 12}), require=0.5)
    assert (result.steps, result.decision, result.gate.exit) == ((), "inconclusive", 2)


def test_two_rows_are_the_two_orders_of_one_pair(steps):
    table = [
        {"item": item, "system_a": a, "system_b": b, "verdict": verdict}
        for item in range(40)
        for a, b, verdict in (("X", "Y", "A"), ("Y", "X", "B"))
    ]
    result = judgebias.compare(table, system="X")
    assert (steps(result)["both_orders"].estimate, steps(result)["both_orders"].n) == (1, 40)
    assert result.calls.used == 80


@pytest.mark.parametrize("design", ["both_orders", "randomised", "fixed", "pooled"])
def test_the_two_systems_rates_sum_to_one(simulated, run, steps, design):
    grader = Grader(position=0.7, likes={"length": 2, "bold": 0.5}, ties=0.3, failures=0.03)
    table = simulated(
        0.4,
        [grader],
        world={"wordiness": {"new": 0.3}},
        design=design,
        people=Grader(),
        labelled=0.3,
    )
    ours, theirs = steps(run(table)), steps(run(table, system="old", baseline="new"))
    assert list(ours) == list(theirs)
    assert {"style_controlled", "human_calibrated"} <= set(ours)
    for name, step in ours.items():
        other = theirs[name]
        if (name, design) == ("as_judged", "both_orders"):
            other = other.details["other_order"]
        assert step.estimate + other.estimate == pytest.approx(1, abs=1e-6)
        assert step.ci[0] + other.ci[1] == pytest.approx(1, abs=1e-6)


def test_row_order_columns_and_copies_change_nothing(rows):
    table = rows({A: 50, B: 30, FLIP: 15, TIE: 5}, bold_a=lambda n: n % 3, bold_b=1)
    other = {"a": "b", "b": "a", "tie": "tie"}
    exchanged = [
        {key[:-1] + other[key[-1]]: value for key, value in row.items() if key[-2:] in ("_a", "_b")}
        | {"item": row["item"], "verdict": other[row["verdict_swapped"]]}
        | {"verdict_swapped": other[row["verdict"]]}
        for row in table
    ]
    mixed = table[::2] + exchanged[1::2]
    random.Random(0).shuffle(mixed)

    def figures(source):
        return np.array([(step.estimate, *step.ci) for step in judgebias.compare(source).steps])

    for source in (exchanged, mixed, table * 3):
        assert figures(source) == pytest.approx(figures(table), abs=1e-7)


def test_a_random_order_is_adjusted_for_slot(rows, steps):
    """The first slot always wins, and `new` happened to be there in 60 of 100 pairs."""
    table = rows(
        {"a": 100},
        system_a=lambda n: "new" if n < 60 else "old",
        system_b=lambda n: "old" if n < 60 else "new",
    )
    found = steps(judgebias.compare(table))
    assert found["as_judged"].estimate == pytest.approx(0.6)
    assert found["both_orders"].estimate == pytest.approx(0.5)
    assert found["length_controlled"].estimate == pytest.approx(0.5, abs=0.005)


def test_each_missing_step_is_explained(rows, steps):
    table = [{"item": row["item"], "verdict": row["verdict"]} for row in rows({"a": 9, "b": 5})]
    result = judgebias.compare(table)
    assert list(steps(result)) == ["as_judged"]
    for name in ("both_orders", "consistent_only", "length_matched", "style_controlled"):
        assert f"`{name}`" in " ".join(result.warnings)


def test_scores_give_a_difference_and_the_win_rate_that_it_implies(steps):
    pairs = [(8, 6)] * 30 + [(5, 6)] * 10 + [(7, 7)] * 10
    table = [
        {"item": item, "system": system, "score": score, "len": 300 + 50 * ((item + shift) % 3)}
        for item, scores in enumerate(pairs)
        for system, score, shift in zip(("v2", "v1"), scores, (0, item), strict=True)
    ]
    result = judgebias.compare(table)
    assert steps(result)["both_orders"].estimate == pytest.approx(0.7)
    paired_t = sm.stats.DescrStatsW([new - old for new, old in pairs]).tconfint_mean()
    assert result.score_difference.estimate == pytest.approx(1.0)
    assert result.score_difference.ci == pytest.approx(paired_t)
    assert (result.system, result.decision) == ("v2", "better")


def test_slices_and_buckets_share_out_the_pairs(rows):
    table = rows({A: 40, B: 20}, topic=lambda n: "code" if n < 40 else "law")
    result = judgebias.compare(table, by="topic")
    assert {part.name: part.decision for part in result.slices} == {
        "code": "better",
        "law": "worse",
    }
    assert {bucket.label: bucket.n for bucket in result.by_length} == {
        "new much shorter": 12,
        "new about as long": 36,
        "new longer": 12,
    }


def test_json_has_the_contracts_keys(rows):
    printed = json.loads(
        json.dumps(judgebias.compare(rows({A: 20, B: 9})).to_dict(), allow_nan=False)
    )
    assert {"schema", "calls", "warnings", "steps", "decision", "reason"} <= set(printed)
    assert all({"name", "estimate", "ci", "n", "items"} <= set(step) for step in printed["steps"])
    assert "grounds" not in printed
