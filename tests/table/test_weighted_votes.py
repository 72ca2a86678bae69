"""Draws from tables with weights: their chances, their pooling, and what raters see of them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq

import judgebias
from judgebias.commands.label.calculation.sampling import draw_pairs, draw_responses
from judgebias.evidence import Coverage, correct, grade
from judgebias.model.errors import InputError
from judgebias.read.votes import read_votes
from simulators.raters import sampled_traffic, voted, votes_on
from tests.labelled import read_csv, rows, scores, sheet_of, weighted, write_csv
from tests.table.test_pooled_votes import (
    Pooled,
    answers,
    cast,
    keys,
    not_yet_in,
    rerun,
    shuffled,
    table,
)


def weigh(records, weight=lambda n: 1 + n % 20):
    return [row | {"sample_weight": weight(n)} for n, row in enumerate(records)]


MONDAY, TUESDAY = weigh(answers("mon", 200, 9)), weigh(answers("tue", 600, 5))
BOTH = MONDAY + TUESDAY
MEAN = 10.5


def counts(found):
    """How many rows of the traffic each vote stands for."""
    return found.weights * found.reference.weight


def test_chances_add_up_to_the_votes_and_none_is_above_one():
    weights = np.array([1] * 16 + [5, 9, 100, 400])
    level = brentq(lambda c: np.minimum(c * weights, 1).sum() - 7, 0, 1)
    records = weigh(answers("q", 20, 5), weights.tolist().__getitem__)
    found = Pooled(records, cast(records, 7))
    assert 1 / found.weights == pytest.approx(np.minimum(level * found.reference.weight, 1))


def test_a_row_comes_up_as_often_as_it_is_heavy():
    monday = table(MONDAY)
    drawn = [
        unit.weight * MEAN
        for seed in range(300)
        for unit in draw_responses([monday], 10, seed).units
    ]
    shares = np.bincount(np.rint(drawn).astype(int))[1:] / len(drawn)
    assert shares == pytest.approx(np.arange(1, 21) / 210, abs=0.012)


@pytest.mark.parametrize(("order", "seed"), [(list, 0), (list, 1), (shuffled, 0)])
def test_each_days_votes_stand_for_that_days_traffic(order, seed):
    found = Pooled(order(BOTH), cast(MONDAY, 30) + cast(TUESDAY, 60, seed))
    assert sorted(counts(found)) == pytest.approx([200 * MEAN / 30] * 30 + [600 * MEAN / 60] * 60)
    assert not found.unreached.any() and not found.reading.warnings


def test_one_day_takes_its_part_of_a_draw_from_the_folder():
    found = Pooled(MONDAY, cast(BOTH, 100))
    assert counts(found) == pytest.approx(800 * MEAN / 100) and not found.reading.warnings


def test_a_draw_is_extended_whatever_the_unit_of_the_weights():
    rescaled = weigh(TUESDAY, lambda n: (1 + n % 20) / 7000)
    first, longer = cast(TUESDAY, 30), cast(rescaled, 90)
    assert [(x.keys, x.draw) for x in first] == [(x.keys, x.draw) for x in longer[:30]]
    found = Pooled(rescaled, first + not_yet_in(first, longer))
    assert counts(found) == pytest.approx([600 * MEAN / 90 / 7000] * 90)
    assert not found.reading.warnings


def test_beside_an_even_draw_a_vote_has_the_greater_of_its_chances():
    even, heavy = cast(answers("tue", 600, 5), 60), cast(TUESDAY, 60)
    found = Pooled(TUESDAY, even + not_yet_in(even, heavy))
    assert len(found.weights) == len(keys(even + heavy)) and not found.reading.warnings
    expected = 0.1 * np.maximum(found.reference.weight / MEAN, 1)
    assert 1 / found.weights == pytest.approx(expected, rel=0.1)


def test_an_exchange_that_recurs_every_day_counts_once_with_all_its_weight():
    greeting = answers("hi", 1, 10) * 100
    week = table([row for day in ("mon", "tue", "wed") for row in answers(day, 300, 5) + greeting])
    week = replace(week, cluster=np.arange(1, 1201, dtype=np.uint64))
    days = [week.take(rows) for rows in np.split(np.arange(1200), 3)]
    found = Pooled(week, sum((cast(day, 31) for day in days), ()))
    assert sorted(found.weights) == pytest.approx([1] + [10] * 90) and not found.reading.warnings


@pytest.mark.parametrize("weight", [lambda n: 1, lambda n: 20 - n % 20])
def test_other_weights_leave_the_chances_and_are_a_doubt_until_it_is_drawn_again(weight):
    votes, changed = cast(TUESDAY, 90), weigh(TUESDAY, weight)
    found = Pooled(changed, votes)
    assert found.weights == pytest.approx(600 * MEAN / 90 / (1 + found.row % 20))
    assert any("weights that have since changed" in doubt for doubt in found.reading.doubts)
    again = Pooled(changed, votes + cast(changed, 40))
    assert len(again.weights) == 40 and not again.reading.doubts and again.says("other weights")


def test_changed_answers_are_out_of_reach_by_their_weight():
    changed = rerun(TUESDAY, 20, first=19)
    found = Pooled(changed, cast(TUESDAY, 250))
    assert found.unreached.mean() == pytest.approx(20 / 210, abs=0.025) and found.reading.doubts


def test_a_draw_by_verdict_goes_by_weight_within_each_grade():
    records = weigh(TUESDAY, lambda n: 1 + n % 5 + 15 * (n // 10 % 2))
    found = Pooled(records, cast(records, 60, chosen="by_verdict"))
    assert sorted(counts(found)) == pytest.approx([300 * 3 / 30] * 30 + [300 * 18 / 30] * 30)
    assert not found.reading.warnings


def test_pairs_and_differences_go_by_the_weight_of_their_task():
    two = table(TUESDAY + rerun(TUESDAY, 2, "new"))
    pairs = tuple(replace(vote, scale="") for vote in votes_on(draw_pairs(two, 30, 0), two))
    for votes in (pairs, cast(two, 60, difference=True)):
        found = Pooled(two, votes)
        assert counts(found) == pytest.approx([300 * 10 / 30] * len(votes))
        assert not found.reading.doubts


@pytest.mark.parametrize("source", [weighted(scores(400)), weighted(rows(400))])
def test_raters_see_neither_weight_nor_session(source):
    assert "rows with a large weight" in judgebias.label(source, sample=30).headline
    page = Path("labelling.html")
    units = sheet_of(page)["units"]
    assert "chat1" not in page.read_text() and not any("weight" in unit for unit in units)
    assert len({unit["chance"][-16:-12] for unit in units}) == 30
    for column in ("sample_weight", "session_id"):
        with pytest.raises(InputError, match="no longer vote blind"):
            judgebias.label(source, show=column)


def test_a_sheet_keeps_the_weight_and_shows_a_change_to_it():
    result = judgebias.label(weighted(rows(400)), sample=30, out="sheet.csv")
    filled = [row | {"better": "left"} for row in read_csv(Path("sheet.csv"))]
    path = write_csv(Path("votes.csv"), filled)
    assert [vote.weight for vote in read_votes(path, "")] == [x.weight for x in result.units]
    found = Pooled(weighted(rows(400)), read_votes(path, ""))
    assert counts(found) == pytest.approx([400 * MEAN / 30] * 30) and not found.reading.warnings
    filled[0]["chance"] = filled[0]["chance"][:-16] + filled[1]["chance"][-16:]
    with pytest.raises(InputError, match="has been changed"):
        read_votes(write_csv(path, filled), "")


def test_intervals_from_daily_draws_hold_the_truth_and_beat_an_even_draw():
    blank, rng, found = table(answers("q", 2800, 5)), np.random.default_rng(0), {}
    for seed in range(70):
        week, truth = sampled_traffic(blank, rng)
        days = [week.take(rows) for rows in np.split(np.arange(len(week)), 7)]
        for way, drawn in (("heavy", days), ("even", [replace(x, weight=None) for x in days])):
            votes = sum((cast(day, 30, seed, chosen="random") for day in drawn), ())
            (graded,) = grade(*voted(week, votes)).judges
            one = correct(graded, "random", Coverage()).calibrated
            found.setdefault(way, []).append(
                (one.estimate, one.low <= truth <= one.high, one.width)
            )
    (centre, held, width), (_, _, even) = (np.mean(found[way], axis=0) for way in ("heavy", "even"))
    assert centre == pytest.approx(truth, abs=0.01) and 0.91 <= held <= 0.99 and width < even
