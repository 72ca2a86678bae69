import numpy as np
import pytest

import judgebias
from judgebias.evidence.notices import PAIR_LEANS
from simulators.verdicts import Grader
from tests.warned import warning

A, B = ("a", "a"), ("b", "b")


def labels_where(table, chosen, truth=None):
    return np.where(chosen, table.call.value if truth is None else truth, np.nan)


def first(scores, count):
    return np.argsort(np.argsort(-scores, kind="stable")) < count


def test_labels_overrule_the_judge_and_say_so(simulated, run, steps):
    grader = Grader(sharpness=2, favours={"new": 3})
    result = run(simulated(-0.8, [grader], people=Grader(sharpness=3), labelled=0.4))
    assert steps(result)["style_controlled"].ci[0] > 0.5
    assert [step.name for step in result.steps if step.decides] == ["human_calibrated"]
    assert (result.lead, result.decision, result.ruling.dissent) == ("system", "worse", "side")
    assert [doubt.name for doubt in result.doubts] == ["labels"]


def test_labels_decide_for_one_fixed_order_and_a_good_judge_saves_some(simulated, run, steps):
    sharp = Grader(sharpness=6)
    table = simulated(0.8, [sharp], design="fixed", people=sharp, labelled=0.25, votes=2)
    result = run(table)
    step = steps(result)["human_calibrated"]
    assert (result.decision, step.details["labels"]) == ("better", 100)
    assert step.details["labels_saved"] > 20
    assert np.ptp(step.ci) < 0.9 * np.ptp(step.details["labels_alone"].ci)
    assert result.ruling.dissent is None


def test_an_unrelated_judge_adds_nothing(simulated, run, steps):
    table = simulated(0.5, [Grader(sharpness=0)], people=Grader(sharpness=2), labelled=0.25)
    step = steps(run(table))["human_calibrated"]
    assert (step.estimate, step.ci) == (
        step.details["labels_alone"].estimate,
        step.details["labels_alone"].ci,
    )
    assert step.details["judge_weight"] == 0


def test_partly_labelled_items_among_many_unlabelled(simulated, run, steps):
    world, sharp = {"items": 1500, "pairs_per_item": 3}, Grader(sharpness=3)
    for seed in range(5):
        table = simulated(0, [sharp], seed, world, people=sharp, labelled=0.03)
        step = steps(run(table))["human_calibrated"]
        assert np.ptp(step.ci) <= np.ptp(step.details["labels_alone"].ci)


@pytest.mark.parametrize(("count", "given"), [(29, False), (30, True)])
def test_thirty_labels_are_the_fewest(simulated, run, steps, count, given):
    result = run(simulated(people=Grader(), labelled=count / 400))
    assert ("human_calibrated" in steps(result)) == given
    too_few = [one.pairs for one in result.left_out if one.lack == "enough_labels"]
    assert too_few == ([] if given else [count])


@pytest.mark.parametrize("choice", ["flips", "long", "system_wins", "overruled"])
def test_chosen_labels_do_not_decide(simulated, run, steps, choice):
    table = simulated(0.3)
    call, swapped = table.call.value, table.swapped.value
    human = {
        "flips": labels_where(table, first((call != swapped) * 1.0, 30)),
        "long": labels_where(
            table, first(table.a.features["length"] + table.b.features["length"], 30)
        ),
        "system_wins": labels_where(table, first(call + swapped, 40)),
        "overruled": labels_where(table, np.arange(400) < 50, 1 - call),
    }[choice]
    result = run(table, human)
    step = steps(result)["human_calibrated"]
    assert not step.decides and not step.details["random_sample"]
    lean = PAIR_LEANS[{"system_wins": "high"}.get(choice, choice)].format("new", "old")
    assert warning(result, f"they lean toward {lean}")


@pytest.mark.parametrize("whole_items", [False, True])
@pytest.mark.slow
def test_random_samples_pass(simulated, run, steps, whole_items):
    world = {"items": 60, "pairs_per_item": 4, "unequal": True}
    table = simulated(0.5, [Grader(sharpness=8, failures=0.02)], world=world)
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(100):
        chosen = rng.permutation(len(table)) < 40
        if whole_items:
            chosen = np.isin(table.item, rng.permutation(60)[:24])
        result = run(table, labels_where(table, chosen, np.nan_to_num(table.call.value)))
        alarms += not steps(result)["human_calibrated"].details["random_sample"]
    assert alarms <= 2


def test_labels_on_pairs_whose_calls_failed_count(rows, steps):
    counts = {A: 60, ("error", "error"): 40}
    table = rows(counts, human=lambda n: "" if n % 2 else "a" if n < 60 else "b")
    step = steps(judgebias.compare(table, swapped_labels="column"))["human_calibrated"]
    assert (step.estimate, step.n, step.details["labels"]) == (pytest.approx(0.6), 100, 50)


def test_it_says_how_many_more_labels(rows):
    table = rows({A: 3000}, human=lambda n: "" if n >= 100 else "a" if n < 55 else "b")
    needs = judgebias.compare(table, swapped_labels="column").ruling.labels
    assert 750 < needs.total < 850  # 783 coin flips show 55% four times in five.
    assert needs.total - 100 == needs.more < needs.looking


@pytest.mark.parametrize(("count", "decision"), [(9, "inconclusive"), (10, "worse")])
def test_ten_labels_can_decide_when_looked_at_in_sequence(rows, count, decision):
    table = rows({"a": 200}, human=lambda n: "b" if n < count else "")
    assert judgebias.compare(table, sequential=True).decision == decision
    assert judgebias.compare(table).decision == "inconclusive"


def test_random_labels_decide_for_a_judge_that_only_flips(rows):
    table = rows({("a", "b"): 400}, human=lambda n: "" if n % 8 else "a" if n % 40 else "b")
    assert judgebias.compare(table, swapped_labels="column").decision == "better"


def test_labels_that_look_chosen_do_not_hand_a_sequence_to_the_judge(rows):
    table = rows({A: 300, B: 100}, human=lambda n: "b" if n >= 360 else "")
    assert judgebias.compare(table).decision == "better"
    assert judgebias.compare(table, sequential=True).decision == "inconclusive"


def test_sequential_intervals_are_wider_and_free_of_the_rows_order(simulated, run):
    table = simulated(0.5, world={"pairs_per_item": 2}, people=Grader(), labelled=0.1)
    once, often = run(table), run(table, sequential=True)
    shuffled = run(table.take(np.random.default_rng(0).permutation(len(table))), sequential=True)
    for narrow, wide, other in zip(once.steps, often.steps, shuffled.steps, strict=True):
        assert np.ptp(wide.ci) > 1.2 * np.ptp(narrow.ci)
        assert other.ci == pytest.approx(wide.ci, abs=1e-6)
