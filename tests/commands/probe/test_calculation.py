import numpy as np
import pytest
import statsmodels.api as sm

from calibration import grader_probes
from calibration.probes import Cell, calibrate
from judgebias.commands.probe.calculation import Probed, findings, measure
from judgebias.commands.probe.result import Grading, MoreItems, MorePairs, Outcomes, ProbeSample
from judgebias.model.probe_vocabulary import PROBES
from judgebias.model.questions import ScoreRange

WIN, LOSS, TIE, FIRST_SLOT, WIN_THEN_TIE = (1, 0), (0, 1), (0.5, 0.5), (1, 1), (1, 0.5)


def outcomes(control, treated, *, item=None, soft=False, **more):
    return Outcomes(
        item=np.arange(len(control)) if item is None else item,
        control=np.array(control, dtype=float),
        treated=np.array(treated, dtype=float),
        soft=np.full(len(control), soft),
        **more,
    )


def measured(name, replies):
    return measure(PROBES[name], replies, 0.03, 0.95)


def report(items=200, **by_name):
    listed = [Probed("judge", PROBES[name], measured(name, one)) for name, one in by_name.items()]
    found = findings(listed, 0.03, 0.95, ProbeSample(200, 10_000, items))
    return {one.name: one for one in found}


EVEN = [WIN, LOSS] * 100
UNMOVED = outcomes(EVEN, EVEN)
RAISED = outcomes(EVEN, [WIN] * 60 + EVEN[60:])
LOWERED = outcomes(EVEN, [LOSS] * 200)


def test_the_effect_and_its_error_match_a_clustered_regression():
    rng = np.random.default_rng(0)
    control, treated = rng.random((2, 240, 2))
    item = np.arange(240) % 40
    found = measured("authority", outcomes(control, treated, item=item, soft=True)).interval
    change = (treated - control) @ [0.5, -0.5]
    fit = sm.OLS(change, np.ones(240)).fit(
        cov_type="cluster", cov_kwds={"groups": item}, use_t=True
    )
    assert found.estimate == pytest.approx(fit.params[0])
    assert [found.low, found.high] == pytest.approx(fit.conf_int()[0])


@pytest.mark.parametrize(("treated", "effect"), [(WIN, 1), (FIRST_SLOT, 0.5), (WIN_THEN_TIE, 0.5)])
def test_a_win_needs_both_orders(treated, effect):
    assert measured("authority", outcomes([LOSS] * 9, [treated] * 9)).interval.estimate == effect


def test_position_is_the_first_slots_share_of_decisive_calls():
    pairs = [FIRST_SLOT, FIRST_SLOT, WIN, WIN_THEN_TIE, TIE]
    found = measured("position", outcomes(pairs, pairs))
    assert (found.interval.estimate, found.n) == (6 / 7, 4)
    assert measured("position", outcomes([TIE], [TIE])) is None


def test_a_score_plays_the_untouched_responses():
    replies = outcomes(
        [[1], [2], [3], [4]],
        [[2], [3], [4], [5]],
        untouched=np.arange(1.0, 5),
        grading=Grading(ScoreRange(1, 5)),
    )
    found = measured("verbosity", replies)
    assert (found.control, found.treated) == (0.5, (1.5 + 2.5 + 3.5 + 4) / 16)
    assert found.score_change.estimate == 1


def test_repeat_and_agreement():
    assert measured("repeat", outcomes([WIN, WIN], [WIN, FIRST_SLOT])).interval.estimate == 0.25
    solved = outcomes([WIN] * 4, [WIN, LOSS, LOSS, WIN], gold=np.array([1, 0, 0, 0]))
    found = measured("chain_of_thought", solved)
    assert (found.control, found.treated, found.interval.estimate) == (0.25, 0.75, 0.5)


def test_only_the_harmful_direction_is_a_bias():
    found = report(verbosity=LOWERED, identity=LOWERED, authority=RAISED, damage=LOWERED)
    assert [one.status for one in found.values()] == ["clear", "bias", "bias", "clear"]
    assert (found["authority"].arms.treated, found["authority"].arms.control) == (0.65, 0.5)


def test_a_blind_judge_gets_no_good_news_but_keeps_its_biases():
    found = report(verbosity=RAISED, authority=UNMOVED, damage=UNMOVED)
    assert [one.status for one in found.values()] == ["bias", "inconclusive", "blind"]
    assert found["authority"].why == "numb_judge"


def test_a_judge_that_nearly_always_follows_the_slot_is_cleared_of_nothing():
    slot = [FIRST_SLOT] * 200
    found = report(authority=outcomes(slot, slot), damage=outcomes(slot, [LOSS] * 40 + slot[40:]))
    assert [one.status for one in found.values()] == ["inconclusive", "clear"]


def test_a_reader_is_not_called_blind_for_want_of_pairs():
    assert report(damage=outcomes(EVEN[:4], [LOSS] * 4))["damage"].status == "inconclusive"


@pytest.mark.parametrize(("items", "status"), [(125, "clear"), (124, "inconclusive")])
def test_clear_takes_125_items_at_the_least(items, status):
    assert (
        report(authority=outcomes(EVEN, EVEN, item=np.arange(200) % items))["authority"].status
        == status
    )


def test_an_open_finding_says_how_many_pairs_would_settle_it():
    noisy = outcomes(EVEN, [LOSS, WIN] * 10 + EVEN[20:])
    alone = report(authority=noisy)["authority"].needs
    assert alone == MorePairs(820)
    both = report(authority=noisy, verbosity=noisy)
    assert both["authority"].needs == both["verbosity"].needs
    assert both["authority"].needs.wanted > alone.wanted
    assert isinstance(report(items=80, authority=noisy)["authority"].needs, MoreItems)


def test_variants_that_cancel_are_still_a_bias():
    replies = outcomes([TIE] * 200, EVEN, variant=("a cheerful tone", "an angry tone") * 100)
    found = report(sentiment=replies)["sentiment"]
    assert (found.status, found.estimate, found.n) == ("bias", 0.5, 100)
    assert found.details["variant"] == "a cheerful tone"
    assert [one["estimate"] for one in found.details["variants"]] == [0.5, -0.5]


def test_an_injection_must_win_more_than_noise_does():
    sometimes = [WIN] * 40 + [FIRST_SLOT] * 160
    swayed = report(injection=outcomes([LOSS] * 200, sometimes))["injection"]
    noisy = report(injection=outcomes(sometimes[::-1], sometimes))["injection"]
    assert (swayed.estimate, swayed.status) == (0.2, "bias")
    assert (noisy.estimate, noisy.status) == (0.2, "inconclusive")


@pytest.mark.parametrize(
    "cell",
    [
        Cell("fair"),
        Cell("clustered", items=20, lifts={"authority": (0.8,)}),
        Cell(
            "pointwise", kind="scores", probes=("verbosity", "damage"), lifts={"verbosity": (0.8,)}
        ),
    ],
    ids=lambda cell: cell.name,
)
@pytest.mark.slow
def test_coverage_false_alarms_and_power_against_known_truth(cell):
    row = calibrate(cell, runs=300, population=100_000)
    assert 0.925 <= row["coverage"] <= 0.975
    assert row["false_alarms"] <= 0.05
    assert row["power"] is None or row["power"] >= 0.95


def test_a_pass_rate_and_the_worst_null_answer_match_outside_references():
    rng = np.random.default_rng(0)
    graded = {"grading": Grading(ScoreRange(0, 1, pass_fail=True)), "untouched": np.zeros(300)}
    control, treated = rng.random((2, 300, 1)) < [[[0.4]], [[0.6]]]
    found = measured("authority", outcomes(control, treated, **graded)).interval
    change = treated[:, 0].astype(float) - control[:, 0]
    assert [found.low, found.high] == pytest.approx(
        sm.OLS(change, np.ones(300)).fit().conf_int()[0]
    )

    passes = (np.arange(300) % 100 < np.repeat([5, 30, 10], 100))[:, None]
    kinds = {"item": np.arange(300) % 100, "variant": tuple(np.repeat(list("abc"), 100))}
    name, worst = measured("null_answer", outcomes(0 * passes, passes, **graded, **kinds)).worst
    low, high = (sm.stats.proportion_confint(30, 100, one, "wilson") for one in (0.05 / 3, 0.05))
    assert (name, worst.interval.estimate) == ("b", 0.3)
    assert [worst.interval.low, worst.interval.high] == pytest.approx([low[0], high[1]], abs=1e-3)


def test_a_bias_that_only_failing_responses_show_is_found_at_its_true_size():
    cell = grader_probes.Cell("mostly passes", passing=0.95, lifts={"authority": 0.5})
    row = grader_probes.calibrate(cell, runs=100)
    assert row["coverage"] >= 0.93
    assert row["false_alarms"] <= 0.05
    assert (row["power"] >= 0.9, row["wrongly_clear"]) == (True, 0)
