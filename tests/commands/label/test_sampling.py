from collections import Counter

import numpy as np
import pytest
from scipy import stats

from judgebias.commands.label.calculation.sampling import draw_pairs, draw_responses
from judgebias.model.errors import InputError
from judgebias.workflow.loading import load
from tests.labelled import rows, scores


def table_of(records):
    return load(records).single()


def keys(sample):
    return [tuple(place.key for place in unit.places) for unit in sample.units]


def exchanged(row):
    names = ("system", "response")
    return row | {f"{name}_{a}": row[f"{name}_{b}"] for name in names for a, b in ("ab", "ba")}


def test_keys_are_those_that_saved_votes_hold():
    """If this fails, people's saved votes no longer match their tables."""
    sample = draw_pairs(table_of(rows(5)), 1, 0)
    assert (*sample.tables, keys(sample)) == (
        "t7838451e70b4a86f",
        [("kdcbe71f252b5fb90", "k952209f809e1217c")],
    )


def test_every_pair_side_and_place_is_equally_likely():
    # The first pair stands ten times in the table, and the second one's call failed.
    records = rows(12)
    records[1] |= {"verdict": "error", "verdict_swapped": "error"}
    table = table_of(records + [records[0] | {"judge": f"judge {n}"} for n in range(9)])
    samples = [draw_pairs(table, 4, seed) for seed in range(900)]
    for place in (0, 3):
        on_the_left = Counter(keys(sample)[place][0] for sample in samples)
        assert len(on_the_left) == 24
        assert stats.chisquare(list(on_the_left.values())).pvalue > 0.001
    assert {sample.population for sample in samples} == {12}


def test_the_sample_ignores_row_order_columns_and_verdicts():
    records = rows(30)
    again = [exchanged(row) if n % 2 else row for n, row in enumerate(records)]
    again = [row | {"verdict": "tie", "verdict_swapped": "tie", "judge": "other"} for row in again]
    np.random.default_rng(0).shuffle(again)
    one, other = (draw_pairs(table_of(source), 10, 3) for source in (records, again))
    assert (one.tables, keys(one)) == (other.tables, keys(other))


def test_unnamed_systems_in_both_orders_are_one_pair():
    records = [{"response_a": f"x{n}", "response_b": f"y{n}", "verdict": "a"} for n in range(6)]
    back = [
        row | {"response_a": row["response_b"], "response_b": row["response_a"]} for row in records
    ]
    once, twice = (draw_pairs(table_of(source), 9, 0) for source in (records, records + back))
    assert (twice.population, twice.tables) == (6, once.tables)


def test_a_larger_sample_begins_with_the_smaller():
    table = table_of(rows(30))
    assert keys(draw_pairs(table, 20, 1))[:5] == keys(draw_pairs(table, 5, 1))


def test_two_systems_restrict_the_sample_but_not_the_fingerprint():
    table = table_of(rows(8) + [exchanged(row) for row in rows(5, system="third")])
    sample = draw_pairs(table, 99, 0, ("third", "quokka-y"))
    assert {place.system for unit in sample.units for place in unit.places} == {"third", "quokka-y"}
    assert (sample.population, sample.tables) == (5, draw_pairs(table, 1, 0).tables)
    with pytest.raises(InputError, match="never meet"):
        draw_pairs(table, 9, 0, ("third", "zephyr-x"))
    with pytest.raises(InputError, match=r"has no system 'thrid'"):
        draw_pairs(table, 9, 0, ("thrid", "zephyr-x"))


def test_scores_are_paired_within_items():
    records = [
        {"item": item, "system": system, "response": f"{system}{item}", "score": item % 3}
        for system, items in [("x", 6), ("y", 4), ("z", 6)]
        for item in range(items)
    ]
    table = table_of(records)
    assert draw_pairs(table, 99, 0, ("x", "y")).population == 4


def test_a_table_without_texts_is_refused():
    with pytest.raises(InputError, match="no response texts"):
        draw_pairs(table_of([{"item": 1, "len_a": 5, "len_b": 9, "verdict": "a"}]), 9, 0)


@pytest.mark.parametrize("chosen", ["random", "by_verdict"])
def test_responses_of_one_grade_are_equally_likely_wherever_the_rater_stops(chosen):
    records = scores(20)
    table = table_of(records + records[:1] * 9)
    places = [unit.places[0] for unit in draw_responses([table], 20, 0).units]
    failed = {place.key for place in places if place.origin in (4, 8)}
    firsts = Counter(
        key
        for seed in range(400)
        for (key,) in keys(draw_responses([table], 4, seed, (), chosen))[:3]
    )
    passes = [times for key, times in firsts.items() if key not in failed]
    assert len(passes) == 18
    assert stats.chisquare(passes).pvalue > 0.001
    share = sum(firsts[key] for key in failed) / 1200
    assert share == pytest.approx(0.5 if chosen == "by_verdict" else 0.1, abs=0.04)


def test_a_draw_by_verdict_fills_every_cell_and_its_order_tells_nothing():
    records = scores(200) + scores(200, system="other")
    records = [row | {"score": None} if n % 50 == 7 else row for n, row in enumerate(records)]
    table = table_of(records)
    sample = draw_responses([table], 64, 0, (), "by_verdict")
    drawn = [records[unit.places[0].origin] for unit in sample.units]
    cells = Counter((row["system"], row["score"]) for row in drawn)
    assert {grade: cells["other", grade] for grade in (0, 1, None)} == {0: 14, 1: 14, None: 4}
    assert len({tuple(row["score"] for row in drawn[n : n + 4]) for n in range(12, 36, 4)}) > 2
    assert keys(draw_responses([table], 12, 0, (), "by_verdict")) == keys(sample)[:12]
    with pytest.raises(InputError, match="sample=12"):
        draw_responses([table], 11, 0, (), "by_verdict")


@pytest.mark.parametrize(
    ("several", "change"),
    [("judges", "judge"), ("criteria", "metric"), ("grades", "score")],
)
def test_a_draw_by_verdict_needs_one_judge_one_criterion_and_few_grades(several, change):
    tables = load([row | {change: n % 13} for n, row in enumerate(scores(40))]).tables
    with pytest.raises(InputError, match=f"the table has 13 {several}"):
        draw_responses(tables, 40, 0, (), "by_verdict")


def test_a_response_is_asked_only_the_criteria_that_it_was_judged_on():
    records = [row | {"metric": "a"} for row in scores(6)]
    records += [row | {"metric": "b"} for row in scores(9)[4:]]
    sample = draw_responses(load(records).tables, 99, 0)
    assert Counter(unit.criteria for unit in sample.units) == {(0,): 4, (0, 1): 2, (1,): 3}
