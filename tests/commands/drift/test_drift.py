"""Two runs whose difference is known."""

import json
import random

import pandas as pd
import pytest

from calibration import drift as study
from judgebias import InputError, drift
from judgebias.model.text import commands_in, withheld
from tests.warned import warning


def named(result):
    return {finding.name: finding for finding in result.findings}


def statuses(result):
    return {finding.name: finding.status for finding in result.findings}


def grades(score, size=400, **more):
    return [
        {"item": f"q{n}", "response": f"answer {n} " + "x" * (n % 7), "score": score(n), **more}
        for n in range(size)
    ]


def pairs(first=0.0, seed=0, size=600, **more):
    quality, noise = random.Random(99), random.Random(seed)
    rows = []
    for n in range(size):
        lead = quality.gauss(0, 1)
        calls = ("ab"[lead + side * first + noise.gauss(0, 1) < 0] for side in (1, -1))
        row = {"item": n, "system_a": "new", "system_b": "old", "len_a": 5 + n % 9, "len_b": 9}
        row |= {"verdict": next(calls), "verdict_swapped": next(calls), "human": "ab"[lead < 0]}
        rows.append(row | more)
    return rows


def test_a_higher_pass_rate_is_found_with_the_responses_that_it_came_from():
    before = grades(lambda n: int(n % 10 < 6), reasoning="as before")
    after = grades(lambda n: int(n % 10 < 7), reasoning="kinder now")
    result = drift(before, after[::-1], fail_on="any")
    level = named(result)["level"]
    assert (level.status, level.n, level.system, level.unit) == ("drift", 400, None, "points")
    assert (level.before, level.after, level.estimate) == pytest.approx((0.6, 0.7, 0.1))
    assert (named(result)["changed"].status, named(result)["changed"].estimate) == ("info", 0.1)
    assert (result.gate.exit, result.calls.read, result.calls.used) == (1, 800, 800)
    assert len(result.changes) == 40
    for change in result.changes:
        assert change.item.endswith("6") and f" {change.item[1:]} " in change.responses[0]
        assert (change.before, change.after, change.reasoning_after) == (0, 1, "kinder now")


def test_the_same_noisy_judge_does_not_drift():
    result = drift(pairs(seed=1), pairs(seed=2), fail_on="any")
    assert result.gate.exit == 0
    assert named(result)["changed"].estimate > 0.3
    result.require()


def test_a_new_liking_for_the_first_slot():
    result = drift(pairs(seed=1), pairs(first=0.6, seed=2))
    position = named(result)["position"]
    assert (position.status, position.before) == ("drift", pytest.approx(0.5, abs=0.03))
    assert [command.name for command in commands_in(position.fix)] == ["audit"]
    assert named(result)["level"].status != "drift"
    with pytest.raises(AssertionError, match="position"):
        result.require("position")


def test_the_layout_of_a_run_changes_nothing():
    def exchanged(row):
        other = {"a": "b", "b": "a"}
        sides = {"system_a": "old", "system_b": "new", "len_a": row["len_b"], "len_b": row["len_a"]}
        calls = {"verdict": other[row["verdict_swapped"]], "verdict_swapped": other[row["verdict"]]}
        return row | sides | calls | {"human": other[row["human"]]}

    before, after = pairs(seed=1), pairs(first=0.6, seed=2)
    long = [one for row in after for one in (row, exchanged(row))]
    long = pd.DataFrame(long).drop(columns="verdict_swapped").sample(frac=1, random_state=0)
    expected = drift(before, after).to_pandas()
    pd.testing.assert_frame_equal(drift(before, long).to_pandas(), expected)
    pd.testing.assert_frame_equal(drift([*map(exchanged, before)], after).to_pandas(), expected)


@pytest.mark.parametrize(("shift", "status"), [(0, "clear"), (3, "drift")])
def test_repeats_show_how_many_verdicts_differ_anyway(shift, status):
    """The pass rate stays as it is, while the responses that pass change."""
    noise = random.Random(0)

    def run(shift):
        def score(n):
            return int(((n + shift) % 10 < 5) != (noise.random() < 0.05))

        return [row for repeat in range(3) for row in grades(score, 1000, repeat=repeat)]

    found = named(drift(run(0), run(shift)))
    assert (found["changed"].status, found["level"].status != "drift") == (status, True)
    assert found["changed"].baseline == pytest.approx(2 * 0.05 * 0.95, abs=0.02)
    assert found["changed"].beyond_noise.estimate == pytest.approx(shift * 0.2 * 0.81, abs=0.03)


def test_repeats_of_pairs_in_one_run_are_enough():
    before = pairs(seed=1, repeat=0) + pairs(seed=2, repeat=1)
    result = drift(before, pairs(seed=3))
    changed = named(result)["changed"]
    assert changed.status in ("clear", "inconclusive")
    assert changed.baseline == pytest.approx(changed.estimate, abs=0.06)
    assert (result.calls.read, result.calls.used, result.warnings) == (3600, 3600, ())


def test_systems_that_move_apart_do_not_cancel():
    def run(shift):
        return [
            row
            for system, by in (("x", shift), ("y", -shift), ("z", 0))
            for row in grades(lambda n, by=by: int(n % 10 < 5 + by), system=system)
        ]

    level = named(drift(run(0), run(1)))["level"]
    assert (level.status, abs(level.estimate)) == ("drift", pytest.approx(0.1))
    assert level.system in ("x", "y")


def test_a_mean_is_given_on_the_scale_of_the_source():
    before, after = grades(lambda n: 1 + n % 4), grades(lambda n: 2 + n % 4)
    for options in ({}, {"lower_is_better": True}):
        result = drift(before, after, **options)
        level = named(result)["level"]
        assert (level.unit, level.before, level.after) == ("score", 2.5, 3.5)
        assert level.ci[0] < level.estimate == 1 < level.ci[1]
        assert result.changes[0].after == result.changes[0].before + 1


def test_calls_that_began_to_fail_are_drift_and_no_losses():
    after = grades(lambda n: None if n % 4 == 0 else n % 2)
    result = drift(grades(lambda n: n % 2), after)
    assert (statuses(result)["failures"], named(result)["failures"].after) == ("drift", 0.25)
    assert (named(result)["level"].estimate, named(result)["level"].n) == (0, 300)


def test_labels_say_which_run_is_the_better():
    labels = [{"item": f"q{n}", "human": n % 2} for n in range(200)]
    worse = grades(lambda n: (n + (n % 10 < 2)) % 2)
    agreement = named(
        drift(grades(lambda n: n % 2), worse, reference=labels, labels_chosen="random")
    )["agreement"]
    assert (agreement.status, agreement.n) == ("drift", 200)
    assert (agreement.before, agreement.after) == pytest.approx((1, 0.8))


def test_labels_picked_by_the_earlier_verdicts_show_no_false_change():
    rng = random.Random(0)
    truth = [rng.random() < 0.9 for _ in range(4000)]
    before, after = (grades(lambda n: int(truth[n] != (rng.random() < 0.1)), 4000) for _ in "ab")
    picked = [rng.sample([n for n in range(4000) if before[n]["score"] == s], 200) for s in (0, 1)]
    labels = [{"item": f"q{n}", "human": int(truth[n])} for n in picked[0] + picked[1]]
    assert named(drift(before, after, reference=labels))["agreement"].reason == "labels_not_random"
    weighted = named(drift(before, after, reference=labels, labels_chosen="by_verdict"))
    assert weighted["agreement"].ci[0] < 0 < weighted["agreement"].ci[1]


@pytest.mark.parametrize("make", [lambda: grades(lambda n: n % 2), lambda: pairs(size=400)])
def test_what_only_one_run_has_is_counted_and_left_out(make):
    result = drift(make()[:300], make()[100:])
    assert [one.code for one in result.warnings] == ["remark", "cached"]
    assert warning(result, "200 pairs or responses are in both runs. Left out are 100 that only")
    assert warning(result, "Every verdict is the same in both runs")
    assert result.calls.excluded == {"not in both runs": result.calls.read / 3}


def test_judges_go_by_name_unless_each_run_has_one():
    one, two, three = (grades(lambda n: n % 2, 50, judge=name) for name in ("one", "two", "three"))
    assert {found.judge for found in drift(one, two).findings} == {"one to two"}
    result = drift(one + two, two + three)
    assert {found.judge for found in result.findings} == {"two"}
    assert warning(result, "Only one of the runs has one and three,").code == "unshared"
    assert (result.calls.read, result.calls.used) == (200, 100)


def test_each_metric_is_set_against_itself():
    def run(tone):
        return grades(lambda n: n % 2, metric="facts") + grades(tone, metric="tone")

    result = drift(run(lambda n: n % 2), run(lambda n: int(n % 4 > 0)))
    assert {one.judge for one in result.findings if one.status == "drift"} == {"judge (tone)"}


def test_one_order_against_two_is_warned_of():
    once = pd.DataFrame(pairs()).drop(columns="verdict_swapped")
    assert warning(drift(once, pairs()), "one run has both orders").code == "unshared"


@pytest.mark.parametrize(
    ("after", "cause"),
    [
        (pairs(size=20), "One run judged pairs"),
        ([row | {"item": "z" + row["item"]} for row in grades(lambda n: 1)], "no item"),
        ([row | {"response": "another"} for row in grades(lambda n: 1)], "no response"),
    ],
)
def test_runs_that_share_nothing_are_refused_with_the_cause(after, cause):
    with pytest.raises(InputError, match=cause):
        drift(grades(lambda n: n % 2), after)


def test_runs_that_share_no_judge_are_refused_with_the_names():
    a, b, c = (grades(lambda n: n % 2, 20, judge=name) for name in "abc")
    with pytest.raises(InputError, match="share no judge: one has a and b and the other c"):
        drift(a + b, c)


def test_a_run_in_which_every_call_failed_fails_the_gate():
    result = drift(pairs(), pairs(verdict="error", verdict_swapped="error"), fail_on="any")
    assert (result.gate.exit, statuses(result)["level"]) == (1, "not_measurable")


def test_every_form_of_the_report_and_none_of_the_texts_without_examples():
    before = grades(lambda n: n % 2, prompt="SECRET <b>", reasoning="SECRET", served_model="m-1")
    after = grades(lambda n: 1, prompt="SECRET <b>", reasoning="SECRET", served_model="m-2")
    result = drift(before, after)
    assert (result.served_before.models, result.served_after.models) == (("m-1",), ("m-2",))
    assert "m-2" in result.headline.rest
    assert "SECRET &lt;b&gt;" in result.to_html() and "+50.0" in result.to_markdown()
    private = withheld(result)
    for text in (result.to_html(examples=False), json.dumps(private.to_dict(), allow_nan=False)):
        assert "SECRET" not in text and "answer 2" not in text


def test_real_judges_differ_as_their_published_figures_do(data):
    frame = pd.read_parquet(data / "vicuna80" / "verdicts.parquet")
    position = named(drift(*(frame[frame.judge == name] for name in ("gpt4", "gpt35"))))["position"]
    assert (position.before, position.after) == pytest.approx((0.624, 0.490), abs=0.0005)
    assert position.status == "drift"


@pytest.mark.parametrize(
    ("name", "items"),
    [
        ("pass/fail, the same judge", 200),
        ("pairs, the same judge", 200),
        ("pass rate +10 points", 800),
        ("first slot +0.4", 800),
    ],
)
def test_a_slice_of_the_calibration(name, items):
    (cell,) = (cell for cell in study.CELLS if cell.name == name)
    row = study.tally(cell, items, 40, {} if cell.change else study.truths(cell))
    if cell.change:
        assert row["power"] >= 0.85
    else:
        assert row.pop("false") <= 0.1
        assert min(row.values()) >= 0.85


def test_a_stray_score_does_not_stretch_the_tolerance():
    runs = [
        grades(lambda n, up=up: 1 + n % 4 + up * (n % 3 > 0) if n else 85, 1000) for up in (0, 1)
    ]
    result = drift(*runs)
    assert statuses(result)["level"] == "drift"
    assert warning(result, "lie from 1 to 5, but they reach 85")
    assert not drift(*runs, score_values={"85": "failed"}).warnings


def test_runs_that_barely_overlap_pass_no_gate():
    rows = grades(lambda n: n % 2, size=800, judge_cached=False)
    assert drift(rows[:405], rows[400:], fail_on="any").gate.exit == 3
    assert drift(rows, rows[400:], fail_on="any").gate.exit == 0


def test_a_steady_rate_does_not_hide_that_half_of_the_verdicts_differ():
    assert "50.0%" in drift(grades(lambda n: n % 2), grades(lambda n: n // 2 % 2)).headline


def test_no_system_is_named_where_the_table_has_none():
    result = drift(grades(lambda n: int(n % 10 < 6)), grades(lambda n: int(n % 10 < 8)))
    assert result.changes[0].responses[0] in result.to_html()
    assert ">system<" not in result.to_html()


@pytest.mark.parametrize(
    ("size", "passes", "cached", "opening", "step"),
    [
        (400, 8, False, "The judge has changed", "judge your baseline again"),
        (400, 6, False, "The judge has held steady", "keep using it"),
        (20, 6, False, "It is too early to say whether", "judge about"),
        (400, 6, True, "These runs cannot show", "make that run again"),
    ],
)
def test_the_headline_answers_and_names_one_step(size, passes, cached, opening, step):
    before = grades(lambda n: int(n % 10 < 6), size)
    after = grades(lambda n: int(n % 10 < passes), size, judge_cached=cached)
    headline = drift(before, after).headline
    assert headline.lead.startswith(opening)
    assert headline.split(". ")[-1].startswith(f"Next, {step}")
