"""Tables whose judged pairs were chosen by their outcome. The two systems are equal throughout."""

import numpy as np
import pandas as pd
import pytest

import judgebias
from judgebias.model.text import written
from tests.warned import warning

NAMES = {"system": "new", "baseline": "old"}


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def say(rng, odds):
    return np.where(odds + rng.logistic(size=len(odds)) > 0, "a", "b")


def pairs(rng, count=800, a="new", b="old"):
    """Indexed by a's real lead, in log-odds."""
    lengths = rng.integers(400, 1200, (2, count))
    columns = {"item": range(count), "system_a": a, "system_b": b}
    frame = pd.DataFrame(columns | {"len_a": lengths[0], "len_b": lengths[1]})
    return frame.set_index(rng.normal(0, 1.5, count))


def judged(rng, frame, judge="j", favour=0.0, sharpness=1.5):
    odds = sharpness * frame.index.to_numpy() + favour
    return frame.assign(judge=judge, verdict=say(rng, odds), verdict_swapped=say(rng, odds))


def stacked(*frames):
    return pd.concat(frames, ignore_index=True)


def scores(rng, items, system, quality):
    score = np.rint(5.5 + 1.5 * quality + rng.normal(0, 0.7, len(items)))
    lengths = rng.permutation(len(items)) + 400
    return pd.DataFrame({"item": items, "system": system, "score": score, "len": lengths})


@pytest.mark.parametrize("chosen", [True, False])
def test_a_second_order_that_only_confirms_wins(rng, doubts, chosen):
    first = judged(rng, pairs(rng))
    second = first.assign(system_a="old", system_b="new", len_a=first.len_b, len_b=first.len_a)
    second["verdict"] = first.verdict_swapped.map({"a": "b", "b": "a"})
    asked = (first.verdict == "a") | (rng.random(800) < 0.1) if chosen else rng.random(800) < 0.6
    table = stacked(first, second[asked]).drop(columns="verdict_swapped")
    result = judgebias.compare(table, **NAMES)
    assert result.decision == "inconclusive"
    assert ("second_order_chosen" in doubts(result)) == chosen
    assert ("only on chosen pairs" in judgebias.rank(table).headline) == chosen
    (position,) = (one for one in judgebias.audit(table).findings if one.name == "position")
    assert (position.status == "not_measurable") == chosen


@pytest.mark.parametrize("chosen", [True, False])
def test_a_judge_that_only_checks_wins_leaves_the_panel(rng, chosen):
    every = pairs(rng)
    first = judged(rng, every, "first")
    asked = first.verdict == "a" if chosen else rng.random(800) < 0.5
    result = judgebias.compare(stacked(first, judged(rng, every[asked], "second")), **NAMES)
    assert result.panel.judges == (("first",) if chosen else ("first", "second"))
    assert result.decision == "inconclusive"


def test_labels_speak_for_all_pairs_where_the_only_voter_checked_wins(rng, steps, doubts):
    every = pairs(rng)
    first = judged(rng, every, "first")
    table = stacked(first, judged(rng, every[first.verdict == "a"], "second"))
    alone = judgebias.compare(table, own="first=new", **NAMES)
    assert steps(alone)["both_orders"].estimate > 0.65
    assert (alone.decision, "pairs_chosen" in doubts(alone)) == ("inconclusive", True)

    labels = every.assign(human=say(rng, every.index.to_numpy()))[["item", "human"]][:300]
    result = judgebias.compare(table, own="first=new", reference=stacked(labels), **NAMES)
    people = steps(result)["human_calibrated"]
    assert (people.n, people.details["labels"], people.decides) == (800, 300, True)
    assert people.ci[0] < 0.5 < people.ci[1]


@pytest.mark.parametrize("chosen", [True, False])
def test_answers_that_are_absent_on_the_hard_items(rng, doubts, chosen):
    items, quality = np.arange(800), rng.normal(size=(2, 800)) + rng.normal(size=800)
    kept = quality[0] > -0.7 if chosen else rng.random(800) < 0.7
    new, old = scores(rng, items, "new", quality[0])[kept], scores(rng, items, "old", quality[1])
    result = judgebias.compare(stacked(new, old), **NAMES)
    assert warning(result, f"Left out: {(~kept).sum()} answers")
    assert (result.decision, "unanswered" in doubts(result)) == ("inconclusive", chosen)


@pytest.mark.parametrize("chosen", [True, False])
def test_items_that_were_sampled_again_after_a_loss(rng, doubts, chosen):
    knack = rng.normal(size=(2, 400))
    again = np.flatnonzero(knack[0] < knack[1] if chosen else rng.random(400) < 0.5)[:60]
    items = np.concatenate([np.arange(400), np.repeat(again, 4)])
    table = stacked(
        *(scores(rng, items, name, knack[n, items]) for n, name in enumerate(NAMES.values()))
    )
    result = judgebias.compare(table, **NAMES)
    assert (result.decision, "uneven_items" in doubts(result)) == ("inconclusive", chosen)


def test_equal_scores_cannot_lift_a_worse_system_over_a_low_bar(rng, steps, doubts):
    items = np.arange(600)
    new, old = scores(rng, items, "new", np.zeros(600)), scores(rng, items, "old", np.zeros(600))
    lenient = stacked(new.assign(score=5 - (items < 24)), old.assign(score=5 - (items > 594)))
    result = judgebias.compare(lenient, require=0.45, **NAMES)
    assert steps(result)["both_orders"].ci[0] > 0.45
    assert steps(result)["both_orders"].details["untied"].estimate == pytest.approx(5 / 29)
    assert (result.decision, "flips" in doubts(result)) == ("inconclusive", True)
    constant = judgebias.compare(lenient.assign(score=5), **NAMES)
    assert doubts(constant) == {"flips": None}
    assert judgebias.compare(lenient.assign(score=5), require=0.45).decision == "inconclusive"


def test_corrections_in_the_human_column_stay_out_of_a_random_reference(rng, steps):
    table = stacked(judged(rng, pairs(rng)))
    labels = pd.DataFrame({"item": range(200), "human": say(rng, np.zeros(200))})

    def used(column):
        result = judgebias.compare(table.assign(human=column), reference=labels, **NAMES)
        set_aside = bool(warning(result, "more labels than the reference"))
        return steps(result)["human_calibrated"].details["labels"], set_aside

    assert used(np.where(table.item > 740, "b", None)) == (200, True)
    assert used(table.verdict) == (800, False)


def test_slices_do_not_trust_a_judge_that_the_labels_refute(rng):
    every = pairs(rng, 1600)
    labels = np.where(every.item < 160, say(rng, every.index.to_numpy()), None)
    table = stacked(judged(rng, every, favour=1.5).assign(topic=every.item % 8))
    assert {part.decision for part in judgebias.compare(table, by="topic").slices} == {"better"}
    result = judgebias.compare(table.assign(human=labels), by="topic")
    assert {part.decision for part in result.slices} == {"inconclusive"}


def test_the_command_that_audit_prints_keeps_own(rng):
    every = pairs(rng)
    table = stacked(judged(rng, every, favour=-2).assign(human=say(rng, every.index.to_numpy())))
    found = {one.name: one for one in judgebias.audit(table, own="j=old").findings}
    assert "--own j=old --own-offset" in written(found["self_preference"].fix, "shell")


def test_rank_doubts_a_leader_from_the_judges_maker(rng):
    table = stacked(judged(rng, pairs(rng, a="gpt-4o-mini", b="llama-3"), "gpt-4o", favour=1))
    assert "but it is from the judge's own maker" in judgebias.rank(table).headline
    assert "clear winner" in judgebias.rank(table.assign(judge="gemini")).headline


def test_rank_doubts_systems_that_had_different_judges(rng):
    table = stacked(
        judged(rng, pairs(rng, a="x"), "sharp", favour=3, sharpness=3),
        judged(rng, pairs(rng, a="y"), "noisy", favour=0.5, sharpness=0.5),
    )
    assert "different judges" in judgebias.rank(table).headline
    shared = table.assign(judge=np.where(table.item % 2, "sharp", "noisy"))
    assert "clear winner" in judgebias.rank(shared).headline
