"""What `trend` finds, and how its gates end."""

import json

import numpy as np
import pandas as pd
import pytest

import judgebias
from calibration import trend as study
from calibration.trend import LENIENT, QUIET, UNSEEN_FALL, Week

WORSE = Week(0.55)


def frame(*weeks, labels=400, rows=3000, seed=0):
    """`labels` may be one number for each."""
    rng, parts = np.random.default_rng(seed), []
    for number, (week, count) in enumerate(np.broadcast(np.array(weeks), labels), 1):
        table = week.table(rng, rows, count, number * rows)
        columns = {"item": table.item, "score": table.call.value, "human": table.human}
        parts.append(pd.DataFrame({"release": f"v{number}", **columns}))
    return pd.concat(parts, ignore_index=True)


def runs(**how):
    tables = study.releases(np.random.default_rng(0), **how)
    parts = (
        pd.DataFrame({"release": f"v{number}", "item": one.item, "score": one.call.value})
        for number, one in enumerate(tables, 1)
    )
    return pd.concat(parts, ignore_index=True)


def trend(rows, **options):
    return judgebias.trend(rows, over="release", **options)


def statuses(rows, **options):
    return [one.status for one in trend(rows, **options).periods]


def gate(rows, **options):
    found = trend(rows, **({"fail_on": "drop"} | options)).gate
    return found.exit, *found.doubts


def test_the_json_has_each_period_as_estimate_gives_it():
    rows = frame(QUIET, QUIET, labels=(400, 0))
    first, second = json.loads(json.dumps(trend(rows).to_dict()))["periods"]
    alone = judgebias.estimate(rows[rows.release == "v1"]).to_dict()["systems"][0]
    assert (first["period"], first["metric"], first["steps"]) == ("v1", "", alone["steps"])
    assert (first["change"], first["judge_moved"]) == (None, False)
    assert [step["name"] for step in second["steps"]] == ["as_judged"]
    assert second["change"].keys() == {"estimate", "ci", "n", "items"}
    assert (second["compared_by"], second["status"]) == ("judge", "inconclusive")


def test_a_period_is_held_against_those_since_the_last_change():
    periods = trend(frame(QUIET, QUIET, QUIET, WORSE, WORSE, WORSE, QUIET, labels=800)).periods
    assert [one.status for one in periods[1:]] == ["clear"] * 2 + ["drop", "clear", "clear", "rise"]
    assert [one.since for one in periods] == [None, "v1", "v1", "v1", "v4", "v4", "v4"]
    rates = [one.steps[1].estimate for one in periods]
    assert periods[6].change.estimate == pytest.approx(rates[6] - np.mean(rates[3:6]))


def test_later_periods_change_no_earlier_one():
    rows = frame(*[QUIET] * 3, UNSEEN_FALL, LENIENT)
    whole, part = trend(rows), trend(rows[rows.release != "v5"])
    for one, other in zip(whole.periods, part.periods, strict=False):
        assert (one.steps, one.change, one.status) == (other.steps, other.change, other.status)


@pytest.mark.parametrize(
    ("week", "status", "judge_moved", "as_judged"),
    [(UNSEEN_FALL, "drop", True, "clear"), (LENIENT, "clear", True, "rise")],
)
def test_the_product_is_told_from_the_judge(week, status, judge_moved, as_judged):
    last = trend(frame(QUIET, QUIET, QUIET, week, labels=600)).periods[-1]
    assert (last.status, last.judge_moved) == (status, judge_moved)
    assert last.as_judged.status == as_judged


def test_earlier_labels_narrow_a_period_and_do_not_correct_it():
    rng = np.random.default_rng(0)
    topic = rng.integers(0, 12, 12_000)
    rows = pd.DataFrame({"release": np.repeat(["v1", "v2"], 6000), "topic": topic, "score": 1})
    passes = np.where(topic < 4, 0.03, 0.97) - 0.15 * (rows.release == "v2")
    is_drawn = rng.random(12_000) < np.where(rows.release == "v1", 0.15, 0.008)
    rows["human"] = np.where(is_drawn, rng.random(12_000) < passes, np.nan)
    taught, alone = (trend(x).periods[-1].steps[1] for x in (rows, rows[6000:]))
    assert np.ptp(taught.ci) < 0.95 * np.ptp(alone.ci)
    assert taught.ci[0] < 0.82 * 2 / 3 < taught.ci[1]


def test_a_test_set_is_paired_and_its_new_items_are_no_drop():
    found = trend(runs(fall=0.07)).periods[6]
    assert (found.status, found.paired) == ("drop", True)
    unpaired = trend(runs(fall=0.07).assign(item=lambda rows: rows.index)).periods[6]
    assert np.ptp(found.change.ci) < 0.75 * np.ptp(unpaired.change.ci)
    assert "drop" not in statuses(runs(added=150))


def test_ids_that_only_number_each_periods_rows_pair_nothing():
    rows = pd.concat([frame(QUIET, labels=0, rows=n, seed=n).assign(release=n) for n in (800, 900)])
    rows["item"] = rows.groupby("release").cumcount()
    assert not trend(rows).periods[-1].paired


def test_traffic_that_turns_to_hard_questions_is_a_drop():
    rng = np.random.default_rng(0)
    shares = {"v1": np.arange(400, 0, -1), "v2": np.arange(1, 401)}
    parts = []
    for release, share in shares.items():
        prompt = rng.choice(400, 6000, p=share / share.sum())
        columns = {"item": prompt, "score": 1 * (rng.random(6000) > prompt / 500)}
        parts.append(pd.DataFrame({"release": release, **columns}))
    assert statuses(pd.concat(parts))[-1] == "drop"


def test_a_slight_move_among_very_many_rows_is_none():
    def two(first, second):
        score = [1 * (np.arange(100_000) % 1000 < passes) for passes in (first, second)]
        return pd.DataFrame({"release": np.repeat(["v1", "v2"], 100_000), "score": np.ravel(score)})

    assert statuses(two(850, 842))[-1] == "clear"
    assert statuses(two(995, 987))[-1] == "drop"


def test_where_lower_is_better_a_higher_score_is_a_drop():
    rows = frame(QUIET, WORSE, labels=0).drop(columns="human")
    rows["score"] = 5 - 4 * rows["score"] - rows.index % 2 * (rows["score"] == 0)
    last = trend(rows, lower_is_better=True).periods[-1]
    assert last.status == "drop" and last.change.ci[0] > 0


@pytest.mark.parametrize(
    ("weeks", "labels", "options", "expected"),
    [
        ((QUIET, QUIET), 400, {}, (0,)),
        ((QUIET, WORSE), 400, {}, (1,)),
        ((QUIET, WORSE, WORSE), 900, {}, (0,)),
        ((QUIET, QUIET), (400, 15), {}, (3, "chance")),
        ((QUIET,), 400, {}, (3, "unmeasured")),
        ((QUIET, QUIET), 0, {}, (3, "no_labels")),
        ((QUIET, QUIET), (400, 0), {}, (3, "no_labels")),
        ((QUIET, QUIET), (0, 400), {}, (3, "no_labels")),
        ((QUIET, QUIET), 0, {"trust_judge": True}, (0,)),
        ((QUIET, WORSE), 0, {}, (1,)),
        ((QUIET, UNSEEN_FALL), 600, {"trust_judge": True}, (1,)),
        ((WORSE, QUIET), 400, {"fail_on": None, "require": 0.75}, (0,)),
        ((QUIET, WORSE, WORSE), 900, {"require": 0.75}, (1,)),
        ((QUIET, QUIET), (400, 0), {"fail_on": None, "require": 0.75}, (3, "no_labels")),
    ],
)
def test_gates_speak_of_the_latest_period(weeks, labels, options, expected):
    assert gate(frame(*weeks, labels=labels), **options) == expected


def test_a_trusted_judge_is_as_lenient_as_its_last_labels_show():
    rows = frame(LENIENT, LENIENT, labels=(400, 0))
    options = {"fail_on": None, "require": 0.9, "trust_judge": True}
    assert gate(rows.drop(columns="human"), **options) == (0,)
    assert gate(rows, **options)[0] == 3


def test_what_the_latest_period_lacks_stops_its_gate():
    rows = runs()
    latest, trusted = rows.release == "v10", {"trust_judge": True}
    assert gate(rows, **trusted) == (0,)
    assert gate(rows[~(latest & (rows.score == 0))], **trusted) == (3, "unshared")
    assert gate(rows.assign(score=rows.score.mask(latest & (rows.item < 60))), **trusted)[0] == 3
    assert gate(rows.assign(judge=np.where(latest, "b", "a")), **trusted) == (3, "judges")
    both = pd.concat([rows.assign(metric="tone"), rows[~latest].assign(metric="facts")])
    assert gate(both, **trusted) == (3, "unmeasured")
    assert gate(both, fail_on=None, require={"facts": 0.5}, **trusted)[0] == 3
    assert gate(both, fail_on=None, require={"tone": 0.5}, **trusted) == (0,)


def test_labels_that_are_not_random_spoil_only_their_own_period():
    rows = frame(QUIET, QUIET, QUIET)
    spoilt = rows.human.mask((rows.release == "v2") & (rows.score == 1))
    result = trend(rows.assign(human=spoilt), fail_on="drop")
    assert [one.basis for one in result.periods] == ["labels", "doubted", "labels"]
    assert result.gate.passed and any(text.startswith("In v2:") for text in result.warnings)


def test_each_system_is_followed_unless_it_was_only_renamed():
    one, other = frame(QUIET, QUIET).assign(system="a"), frame(QUIET, WORSE).assign(system="b")
    found = {x.system: x.status for x in trend(pd.concat([one, other])).now()}
    assert found == {"a": "clear", "b": "drop"}
    assert gate(pd.concat([one, other]), system="a") == (0,)
    assert gate(pd.concat([one, other[other.release == "v1"]]), system="b")[0] == 3
    assert statuses(other.assign(system=other.release + "-model"))[-1] == "drop"


def test_lost_items_stay_missed_beside_new_ones_and_in_a_rerun():
    rows = runs(added=60, at=9)
    late = rows.release.isin(["v9", "v10"])
    rows = rows[~(late & (rows.item % 5 == 0) & (rows.item < 300))]
    assert gate(rows[rows.release != "v10"], trust_judge=True) == (3, "unshared")
    assert gate(rows, trust_judge=True) == (3, "unshared")


def test_fresh_items_beside_a_fixed_core_are_compared_too():
    rows = runs()
    is_fresh = rows.item >= 170
    rows["item"] = rows.item.where(~is_fresh, 1000 + rows.index)
    assert gate(rows, trust_judge=True) == (0,)
    rows.loc[is_fresh & (rows.release == "v10") & (rows.index % 2 == 0), "score"] = 0
    assert gate(rows, trust_judge=True)[0] == 1


def test_what_was_retired_long_ago_is_not_missed():
    rows = runs()
    is_late = rows.release.str[1:].astype(int) > 6
    assert gate(rows[~is_late | (rows.item % 10 > 0)], trust_judge=True) == (0,)


def test_labels_that_were_copied_from_run_to_run_pass_no_gate():
    rows = runs(fall=0.3, at=9)
    first = rows.score[rows.release == "v1"].where(np.arange(300) % 2 == 0)
    rows["human"] = np.tile(first, 10)
    assert gate(rows[rows.release != "v10"])[:2] == gate(rows)[:2] == (2, "stale_labels")
    assert "stale_labels" not in gate(rows, same_answers=True)


def test_labels_that_were_carried_to_unchanged_answers_say_nothing_of_the_others():
    rows = runs()
    is_changed = (rows.release == "v10") & (rows.item % 3 == 0)
    rows["response"] = rows.item.astype(str) + np.where(is_changed, " anew", "")
    rows["human"] = rows.score.where((rows.item % 2 == 0) & ~is_changed)
    assert gate(rows)[:2] == (3, "labels")
    assert trend(rows).periods[-1].steps[1].ci[0] < 0.6


def test_a_fallback_judge_that_takes_over_is_another_judge():
    rows = frame(QUIET, QUIET, labels=0)
    rows["judge"] = np.where(rows.item % 20 < np.where(rows.release == "v1", 1, 18), "spare", "own")
    assert gate(rows, trust_judge=True) == (3, "judges")


def days(*worlds, labels=40):
    """One for each world, from a Monday."""
    rows = frame(*worlds, labels=labels, rows=400)
    day = pd.to_timedelta(rows.pop("release").str[1:].astype(int) - 1, "D")
    return rows.assign(time=pd.Timestamp("2025-09-01") + day)


def weekly(rows):
    return judgebias.trend(rows, over="time", every="week", fail_on="drop")


def test_labels_speak_only_for_their_own_days():
    fallen = [*[QUIET] * 17, *[Week(0.4, 0.95, 0.2)] * 4]
    lagging = weekly(days(*fallen, labels=[100] * 17 + [0] * 4))
    assert (lagging.gate.exit, lagging.periods[-1].steps[1].ci[0] < 0.55) == (3, True)
    low, high = weekly(days(*fallen, labels=[200] * 17 + [25] * 4)).periods[-1].steps[1].ci
    assert low < (3 * 0.85 + 4 * 0.4) / 7 < high


def test_a_drop_on_the_labelled_days_is_a_drop():
    result = weekly(days(*[QUIET] * 14, *[WORSE] * 7, labels=([60] * 5 + [0] * 2) * 3))
    assert [one.status for one in result.periods] == ["inconclusive", "inconclusive", "drop"]


def test_a_drop_does_not_slip_by_as_the_next_week_opens():
    rows = days(*[QUIET] * 14, *[WORSE] * 8, labels=[40] * 21 + [0])
    result = weekly(rows)
    assert (result.periods[-1].open, result.gate.exit) == (True, 1)
    assert "fell in 2025-W38" in result.gate.reason


def test_a_model_that_is_swapped_on_a_wednesday_is_the_same_product():
    rows = days(*[QUIET] * 16, *[WORSE] * 5)
    rows["model"] = np.where(rows.time < "2025-09-17", "bot-1", "bot-2")
    assert weekly(rows).gate.exit == 1


def test_require_raises_unless_the_gate_passes():
    trend(frame(QUIET, QUIET)).require()
    result = trend(frame(QUIET, WORSE))
    result.require(0.4)
    with pytest.raises(AssertionError, match="v2"):
        result.require()
    with pytest.raises(judgebias.InputError, match="no finding named 'rise'"):
        trend(frame(QUIET), fail_on="rise")


@pytest.mark.slow
def test_the_labels_that_it_asks_for_find_the_drop():
    rng = np.random.default_rng(0)
    blind, fallen = Week(0.85, 0.9, 0.1), Week(0.75, 0.9, 0.1)
    needed = study.followed(study.weeks(rng, [blind] * 4, labels=400))[-1].labels_needed
    histories = (study.weeks(rng, [blind] * 4 + [fallen], labels=needed) for _ in range(80))
    assert 0.68 < np.mean([study.followed(x)[-1].status == "drop" for x in histories]) < 0.92


@pytest.mark.slow
def test_simulated_falls_are_found_and_quiet_histories_left_alone():
    rng = np.random.default_rng(1)
    assert study.changed(UNSEEN_FALL, 20, rng, at=7)[0] >= 0.8
    _, judge_moved, rises, _ = study.changed(LENIENT, 20, rng, at=7)
    assert judge_moved >= 0.8 and rises <= 0.05
    alarms, _, covered, _ = study.quiet(QUIET, 20, rng)
    assert alarms <= 0.05 and 0.92 < covered < 0.98
