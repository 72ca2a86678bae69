"""Votes of several draws as one sample: their weights, their gaps and their budgets."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import judgebias
from judgebias.commands.label.calculation.sampling import draw_pairs, draw_responses
from judgebias.evidence import Coverage, correct, grade
from judgebias.model.errors import InputError
from judgebias.model.results import Exit
from judgebias.table.verdict_table import STANDS_FOR, UNREACHED
from judgebias.table.votes.matching import evenly, votes_by_table
from judgebias.workflow.loading import load
from simulators.raters import labelled_on, votes_on
from tests.labelled import read_csv, write_csv
from tests.warned import warning


def answers(day, size, good, system="bot"):
    """People pass `good` in ten. The judge passes every other answer, whatever it is like."""
    return [
        {
            "item": f"{day}{n}",
            "prompt": f"Question {day}{n}?",
            "system": system,
            "response": f"{'GOOD' if n % 10 < good else 'POOR'} answer {day}{n}.",
            "score": n // 10 % 2,
            "human": int(n % 10 < good),
        }
        for n in range(size)
    ]


def rerun(rows, every, system="bot", first=0):
    """One answer in `every` is another, and a poor one."""
    changed = {"response": f"POOR and new by {system}.", "human": 0}
    return [
        row | {"system": system} | (changed if n % every == first else {})
        for n, row in enumerate(rows)
    ]


def table(rows):
    return _read(json.dumps(rows))


@cache
def _read(text):
    return load(json.loads(text)).single()


def shuffled(rows):
    return [rows[n] for n in np.random.default_rng(0).permutation(len(rows))]


def cast(drawn_from, size, seed=0, budget=None, **options):
    rows = table(drawn_from) if isinstance(drawn_from, list) else drawn_from
    sample = draw_responses([rows], size, seed, **options)
    return votes_on(replace(sample, draw=replace(sample.draw, budget=budget)), rows)


def keys(votes):
    return {vote.keys for vote in votes}


def not_yet_in(earlier, votes):
    done = keys(earlier)
    return tuple(vote for vote in votes if vote.keys not in done)


class Pooled:
    def __init__(self, rows, votes):
        whole = table(rows) if isinstance(rows, list) else rows
        blank, self.notices = labelled_on(whole, np.zeros(len(whole), dtype=bool)), []
        (found,) = votes_by_table([blank], [blank], votes, self.notices)
        self.table, self.reference = found.table, found.reference
        self.reading, self.weights = found.reference.reading, found.reference.a.extras[STANDS_FOR]
        self.row = found.reference.origin - whole.origin.min()
        self.unreached = found.table.a.extras.get(UNREACHED, np.zeros(len(whole)))

    def says(self, words):
        return any(words in text for text in (*self.notices, *self.reading.warnings))


MONDAY, TUESDAY = answers("mon", 200, 9), answers("tue", 600, 5)
BOTH = MONDAY + TUESDAY
IN_FIVE = rerun(TUESDAY, 5)


@pytest.mark.parametrize("seed", [0, 1])
def test_each_days_votes_stand_for_that_day(seed):
    found = Pooled(BOTH, cast(MONDAY, 50) + cast(TUESDAY, 40, seed))
    assert found.weights == pytest.approx(np.where(found.row < 200, 200 / 50, 600 / 40))
    assert len(found.weights) == 90 and not found.unreached.any() and not found.reading.warnings


def test_the_order_of_the_rows_does_not_matter_with_one_seed():
    found = Pooled(shuffled(BOTH), cast(MONDAY, 50) + cast(TUESDAY, 40))
    assert sorted(found.weights) == pytest.approx([4] * 50 + [15] * 40)
    assert not found.unreached.any()


def test_one_day_alone_takes_its_own_votes_and_its_own_budget():
    found = Pooled(TUESDAY, cast(MONDAY, 50, budget=50) + cast(TUESDAY, 40))
    assert found.weights == pytest.approx([15] * 40)
    assert found.says("Left out the votes on 50 of 90")
    assert (found.reading.sequential, found.reading.budget) == (False, None)


def test_a_day_without_votes_is_out_of_reach():
    found = Pooled(BOTH, cast(MONDAY, 50))
    assert found.unreached.tolist() == [0] * 200 + [1] * 600
    assert found.says("lacked 75.0%") and found.reading.doubts


def test_two_seeds_give_the_chance_of_being_in_either_draw():
    one, other = cast(TUESDAY, 120), cast(TUESDAY, 60, seed=1)
    found = Pooled(TUESDAY, one + other)
    assert len(found.weights) == len(keys(one + other)) < 180
    assert found.weights == pytest.approx(1 / (1 - 0.8 * 0.9))


def test_a_draw_by_uncertainty_keeps_its_chances_under_another_judge():
    rows = [row | {"score": int(n >= 30)} for n, row in enumerate(TUESDAY)]
    votes = cast(rows, 120)
    found = Pooled(TUESDAY, votes)
    doubted = int((found.row < 30).sum())
    assert votes[0].draw.chosen == "by_uncertainty" and doubted > 10
    expected = np.where(found.row < 30, 30 / doubted, 570 / (120 - doubted))
    assert found.weights == pytest.approx(expected)


def test_a_longer_draw_from_a_grown_log_takes_in_the_earlier_one():
    found = Pooled(BOTH, cast(MONDAY, 10) + cast(BOTH, 200))
    assert found.weights == pytest.approx([4] * 200)


@pytest.mark.parametrize("order", [list, shuffled])
def test_a_shorter_draw_from_a_grown_log_speaks_for_the_new_rows(order):
    rows = order(BOTH)
    found = Pooled(rows, cast(MONDAY, 100) + cast(rows, 50))
    is_old = np.array([rows[n]["item"].startswith("mon") for n in found.row])
    assert found.weights[is_old] == pytest.approx([2] * 100)
    # Where Monday's rows cannot be found, their number is known only from the lots.
    assert found.weights[~is_old].sum() == pytest.approx(600, rel=1e-6 if order is list else 0.04)
    assert not found.unreached.any()


@pytest.mark.parametrize("seed", [0, 1])
def test_new_rows_are_out_of_reach_until_a_few_have_a_vote(seed):
    rows, earlier = TUESDAY + MONDAY[:60], cast(TUESDAY, 200)
    found = Pooled(rows, earlier + cast(rows, 12, seed))
    assert found.unreached.tolist() == [0] * 600 + [1] * 60 and found.reading.doubts
    assert found.says("too few of them have a vote")
    assert not Pooled(rows, earlier + cast(rows, 90, seed)).unreached.any()


def test_a_day_with_few_votes_for_each_of_many_systems_still_counts_for_all_together():
    monday, tuesday = (
        [row | {"system": f"bot{n % 10}"} for n, row in enumerate(day)] for day in (MONDAY, TUESDAY)
    )
    found = Pooled(monday + tuesday, cast(monday, 200) + cast(tuesday, 12))
    assert found.weights == pytest.approx(np.where(found.row < 200, 1, 50))
    assert found.unreached[200:].all() and not found.reading.doubts


@pytest.mark.parametrize("scores", [None, 30])
def test_a_row_that_has_a_vote_may_be_left_blank(scores):
    rows = [row | {"score": int(n % scores > 0)} for n, row in enumerate(BOTH)] if scores else BOTH
    earlier, later = cast(rows[:200], 20), cast(rows, 240)
    whole, part = (Pooled(rows, earlier + x) for x in (later, not_yet_in(earlier, later)))
    assert later[0].draw.chosen == ("by_uncertainty" if scores else "random")
    assert part.weights == pytest.approx(whole.weights) and not part.unreached.any()


def test_a_vote_stays_with_the_answer_that_it_was_cast_on():
    found = Pooled(IN_FIVE, cast(TUESDAY, 150))
    assert (found.row % 5 > 0).all() and 100 < len(found.row) < 140
    assert found.unreached.mean() == pytest.approx(0.2, abs=0.07)
    assert found.says("passed over") and found.reading.doubts
    with pytest.raises(InputError, match="for another table"):
        Pooled(rerun(TUESDAY, 1), cast(TUESDAY, 150))


@pytest.mark.parametrize("first", range(3))
def test_old_votes_copied_up_to_the_first_changed_answer_do_not_speak_for_those(first):
    rows, earlier = rerun(TUESDAY, 10, first=first), cast(TUESDAY, 200)
    later = cast(rows, 200)
    copied = later[: later.index(not_yet_in(earlier, later)[0])]
    found = Pooled(rows, earlier + copied)
    assert found.unreached.mean() == pytest.approx(0.1, abs=0.05) and found.reading.doubts


def test_a_short_draw_from_an_earlier_version_hides_no_changed_answer():
    pilot = cast(rerun(TUESDAY, 600), 6)
    rows = rerun(TUESDAY, 20, first=3)
    with_it, without = (Pooled(rows, more + cast(TUESDAY, 200)) for more in (pilot, ()))
    assert with_it.unreached == pytest.approx(without.unreached) and without.unreached.any()


def test_skipped_rows_are_gaps_also_past_the_end_of_another_draw():
    later = cast(IN_FIVE, 100)
    skipping = later[:40] + later[41::2]
    for votes in (skipping, cast(TUESDAY, 20) + skipping):
        found = Pooled(IN_FIVE, votes)
        assert found.unreached == pytest.approx(30 / 99)
        assert found.says("passed over 30 responses") and found.reading.doubts


def test_skipped_rows_of_a_table_that_is_gone_do_not_hide_behind_a_whole_draw():
    earlier = cast(TUESDAY, 300)
    skipping = tuple(vote for vote in earlier if vote.value)
    found = Pooled(IN_FIVE, skipping + cast(IN_FIVE, 40))
    assert found.weights == pytest.approx([15] * 40) and found.says("Set aside")


@pytest.mark.parametrize("seed", [0, 1])
def test_a_whole_draw_replaces_one_with_gaps(seed):
    found = Pooled(BOTH, cast(MONDAY, 100)[::2] + cast(BOTH, 80, seed))
    assert found.weights == pytest.approx([10] * 80) and not found.reading.doubts


def test_a_ragged_end_is_set_aside_and_a_longer_one_is_a_gap():
    votes = cast(TUESDAY, 72)
    ragged = Pooled(TUESDAY, votes[:60] + votes[61:71])
    assert ragged.weights == pytest.approx([10] * 60) and not ragged.unreached.any()
    assert ragged.says("Set aside 10 votes") and not ragged.reading.doubts
    longer = Pooled(TUESDAY, votes[:60] + votes[61:])
    assert len(longer.weights) == 71 and longer.says("passed over 1 response")


OLD = answers("q", 300, 7, "old")
THREE = OLD + rerun(OLD, 2, "new") + rerun(OLD, 3, "other")


def unnamed(votes):
    """As if their draw did not say which systems it was from."""
    return tuple(replace(vote, draw=replace(vote.draw, chosen_by=vote.draw.rows)) for vote in votes)


@pytest.mark.parametrize("recorded", [tuple, unnamed])
def test_draws_for_one_system_each_stay_apart(recorded):
    votes = cast(THREE, 100, systems=["old"]) + cast(THREE, 30, systems=["new"])
    found = Pooled(THREE, recorded(votes))
    assert found.weights == pytest.approx(np.where(found.row < 300, 3, 10))
    assert not found.unreached.any()


def test_two_candidates_share_their_baselines_votes():
    new, other = (
        cast(THREE, size, systems=[name, "old"], difference=True)
        for name, size in (("new", 60), ("other", 20))
    )
    found = Pooled(THREE, new + other)
    system, task = np.divmod(found.row, 300)
    with_new = (system == 1) | ((system == 0) & (task % 2 == 0))
    assert found.weights == pytest.approx(np.where(with_new, 150 / 30, 100 / 10))
    assert found.unreached[300:600].tolist() == [0, 1] * 150
    assert found.reading.skips_identical and not found.reading.doubts


def test_pairs_of_two_candidates_stay_apart():
    rows = table(THREE)
    draws = (draw_pairs(rows, size, 0, (x, "old")) for x, size in (("new", 30), ("other", 50)))
    votes = [replace(vote, scale="") for sample in draws for vote in votes_on(sample, rows)]
    found = Pooled(rows, tuple(votes))
    assert sorted(found.weights) == pytest.approx([100 / 50] * 50 + [150 / 30] * 30)
    assert not found.reading.doubts


def test_equal_answers_that_a_draw_did_take_are_not_counted_as_skipped():
    two = THREE[:600]
    partial = [row | {"score": int(row["system"] == "new")} for row in two]
    found = Pooled(two, cast(partial, 120, difference=True))
    assert found.weights == pytest.approx([5] * 120)
    assert not found.unreached.any() and not found.reading.skips_identical


def test_thinning_leaves_each_day_the_same_chance():
    reference = Pooled(BOTH, cast(MONDAY, 200) + cast(TUESDAY, 150)).reference
    thinned = evenly(reference)
    mondays = thinned.origin < reference.origin.min() + 200
    assert (~mondays).sum() == 150 and mondays.sum() == pytest.approx(50, abs=15)
    assert (thinned.a.extras[STANDS_FOR] == 1).all()
    assert any(f"random {len(thinned)} of the 350" in text for text in thinned.reading.warnings)
    assert len(evenly(Pooled(TUESDAY, cast(TUESDAY, 150)).reference)) == 150


@pytest.mark.parametrize(
    ("draws", "budget"),
    [
        ([(BOTH, 0, 300)], 300),
        ([(BOTH, 0, 300), (BOTH, 1, None)], 300),
        ([(BOTH, 0, 300), (BOTH, 1, 200)], 200),
        ([(MONDAY, 0, 300), (TUESDAY, 0, 300)], None),
    ],
)
def test_a_budget_holds_for_one_table_and_is_open_ended_over_several(draws, budget):
    votes = sum((cast(rows, 40, seed, most) for rows, seed, most in draws), ())
    reading = Pooled(BOTH, votes).reading
    assert (reading.sequential, reading.budget) == (True, budget)


def unlabelled(rows):
    return [{name: cell for name, cell in row.items() if name != "human"} for row in rows]


def sheet(path, rows, size, done=(), **options):
    """Filled in, except for the responses that are `done`."""
    judgebias.label(unlabelled(rows), out=path, sample=size, **options)
    filled = read_csv(path)
    for row in filled:
        if row["response"] not in done:
            row.update(rater="Ann", grade="pass" if "GOOD" in row["text"] else "fail")
    return write_csv(path, filled)


def passed(path):
    return np.mean([row["grade"] == "pass" for row in read_csv(path)])


def test_the_estimate_of_two_days_is_the_hajek_mean(tmp_path):
    files = [sheet(tmp_path / "mon.csv", MONDAY, 80), sheet(tmp_path / "tue.csv", TUESDAY, 40)]
    result = judgebias.estimate(unlabelled(BOTH), reference=files, require=0.7)
    expected = (200 * passed(files[0]) + 600 * passed(files[1])) / 800
    assert result.systems[0].labels_alone.estimate == pytest.approx(expected)
    assert not result.gate.passed and result.budget is None


def test_a_rerun_passes_no_gate_until_its_changed_answers_have_votes(tmp_path):
    before = answers("q", 400, 9)
    after = rerun(before, 4)
    first = sheet(tmp_path / "first.csv", before, 120)
    stale = judgebias.estimate(unlabelled(after), reference=first, require=0.4)
    assert stale.gate.exit == Exit.INCONCLUSIVE and warning(stale, "passed over")

    done = {row["response"] for row in read_csv(first)}
    second = sheet(tmp_path / "second.csv", after, 120, done)
    result = judgebias.estimate(unlabelled(after), reference=[first, second], require=0.4)
    low, high = result.systems[0].step("human_calibrated").ci
    assert result.gate.passed and low < np.mean([row["human"] for row in after]) < high < low + 0.2


def test_a_gated_sheet_records_its_budget(tmp_path):
    found = [
        judgebias.estimate(unlabelled(TUESDAY), reference=sheet(tmp_path / name, TUESDAY, 60, **o))
        for name, o in (("plain.csv", {}), ("gated.csv", {"require": 0.4}))
    ]
    plain, gated = (np.ptp(one.systems[0].step("human_calibrated").ci) for one in found)
    assert [one.budget for one in found] == [None, 60] and gated > 1.15 * plain


def test_pooled_intervals_hold_the_truth_of_a_growing_log():
    """Monday has its own draw, and then the whole log has one, with the same seed or another."""
    monday, whole, truth, runs = table(MONDAY), table(BOTH), (180 + 300) / 800, 100
    found = []
    for seed in range(runs):
        pooled = Pooled(whole, cast(monday, 100, seed) + cast(whole, 60, seed + 1000 * (seed % 2)))
        (graded,) = grade(pooled.table, pooled.reference).judges
        found.append(correct(graded, "random", Coverage()).calibrated)
    assert np.mean([one.estimate for one in found]) == pytest.approx(truth, abs=0.015)
    assert np.mean([one.low <= truth <= one.high for one in found]) >= 0.92
    assert np.mean([one.width for one in found]) < 0.27
