import numpy as np
import pandas as pd
import pytest

import judgebias
from tests.warned import warning

NAMES = {"system": "new", "baseline": "old", "trust_judge": True}
SEEN = NAMES | {"ignore": "truth"}


@pytest.fixture
def graded():
    """`truth` is people's grade of every response, and `human` that of a random few."""

    def build(new=0.9, old=0.9, *, items=1000, labels=0, false_pass=0.0, false_fail=0.0):
        rng, frames = np.random.default_rng(4), []
        for system, rate in {"new": new, "old": old}.items():
            truth = rng.permutation(items) < rate * items
            wrong = rng.random(items) < np.where(truth, false_fail, false_pass)
            human = np.where(rng.permutation(items) < labels, truth, np.nan)
            columns = {"score": (truth ^ wrong) * 1, "human": human, "truth": truth * 1}
            frames.append(pd.DataFrame({"item": range(items), "system": system, **columns}))
        return pd.concat(frames, ignore_index=True)

    return build


def test_means_and_their_difference(graded):
    printed = judgebias.compare(graded(0.8, 0.7), **NAMES).to_dict()
    assert {name: mean["estimate"] for name, mean in printed["means"].items()} == pytest.approx(
        {"new": 0.8, "old": 0.7}
    )
    assert printed["score_difference"]["estimate"] == pytest.approx(0.1)
    assert '10 points ahead of "old" in pass rate' in printed["headline"]


@pytest.mark.parametrize(("new", "status"), [(0.9, 0), (0.85, 3), (0.78, 1)])
def test_max_drop_has_the_statuses_of_require(graded, new, status):
    assert judgebias.compare(graded(new), max_drop=0.05, **SEEN).gate.exit == status


def test_the_items_that_it_asks_for_let_equal_systems_pass(graded):
    needs = judgebias.compare(graded(items=300), max_drop=0.02, **NAMES).ruling.pairs
    assert needs.total == pytest.approx(2 * 0.09 * (2.8 / 0.02) ** 2, rel=0.2)
    for items, status in ((needs.total, 0), (needs.total // 4, 3)):
        assert judgebias.compare(graded(items=items), max_drop=0.02, **SEEN).gate.exit == status


def test_a_result_can_be_held_to_a_drop_afterwards(graded):
    result = judgebias.compare(graded(), **SEEN)
    result.require(max_drop=0.05)
    with pytest.raises(AssertionError):
        result.require(max_drop=0.01)
    judgebias.compare(graded(), max_drop=0.05, **SEEN).require()


@pytest.mark.parametrize(
    "judge",
    [
        {"false_pass": 1},
        {"false_pass": 0.99, "false_fail": 0.01},
        {"false_pass": 0.9, "false_fail": 0.1, "labels": 100},
        {"false_pass": 0.9, "labels": 100},
    ],
)
def test_a_judge_that_cannot_tell_good_from_bad_passes_no_drop(graded, judge):
    table = graded(0.7, **judge)
    if "labels" in judge or judge["false_pass"] < 1:
        assert judgebias.compare(table, **NAMES).score_difference.ci[0] > -0.05
    assert judgebias.compare(table, max_drop=0.05, pass_at=1, **SEEN).gate.exit in (1, 3)


def test_labels_on_one_system_check_the_judge_and_correct_only_that_system(graded, doubts):
    table = graded(0.6, 0.7, labels=300, false_pass=0.8, items=4000)
    table.loc[table.system == "new", "human"] = np.nan
    result = judgebias.compare(table, max_drop=0.05, **SEEN)
    assert result.score_difference.ci[0] > -0.05
    assert (result.decision, list(doubts(result))) == ("inconclusive", ["undiscerning"])
    assert warning(result, "Only old has enough human labels")
    assert result.means["new"].human_calibrated is result.calibrated_difference is None
    assert result.means["old"].human_calibrated.estimate == pytest.approx(0.7, abs=0.05)


@pytest.fixture
def lenient(graded):
    """A real drop of 15 points, of which the judge sees 3."""
    return graded(0.65, 0.8, items=6000, false_pass=0.8)


def test_labels_drawn_by_verdict_do_not_flatter_the_judge(lenient, doubts):
    chosen = lenient[lenient.system == "new"].groupby("score").sample(50, random_state=0).index
    lenient.loc[chosen, "human"] = lenient.truth
    result = judgebias.compare(lenient, max_drop=0.05, labels_chosen="by_verdict", **NAMES)
    assert (result.decision, "undiscerning" in doubts(result)) == ("inconclusive", True)
    assert result.grounds.scoring.response == pytest.approx(0.2, abs=0.07)


def test_labels_that_all_fail_do_not_vouch_for_the_judge(lenient, doubts):
    lenient.loc[:39, "human"] = 0
    assert "undiscerning" in doubts(judgebias.compare(lenient, max_drop=0.05, **SEEN))


@pytest.mark.parametrize(("labels", "status"), [(16, 3), (400, 0)])
def test_a_few_labels_that_the_judge_got_right_leave_room_for_misses(graded, labels, status):
    table = graded(0.76, 0.8, items=4000)
    table["score"] = (table.item < 4000 * np.where(table.system == "new", 0.76, 0.8)) * 1
    chosen = (table.system == "new") & (table.item % (4000 // labels) == 0)
    table["human"] = table.score.where(chosen)
    assert judgebias.compare(table, max_drop=0.065, **SEEN).gate.exit == status


@pytest.mark.parametrize(("share", "status"), [(0.2, 3), (0.5, 0)])
def test_votes_on_pairs_can_rule_out_the_judges_drop(lenient, share, status):
    votes = [
        {"item": 60 * n, "system_a": "new", "system_b": "old", "judge": "human"}
        | {"verdict": "a" if n < 100 * share else "b"}
        for n in range(100)
    ]
    assert judgebias.compare(lenient, reference=votes, max_drop=0.05, **SEEN).gate.exit == status


@pytest.mark.parametrize(("new", "status"), [(0.73, 3), (0.8, 0)])
def test_a_judge_that_passes_all_cannot_water_down_a_panels_drop(graded, new, status):
    good = graded(new, 0.8, items=6000).assign(judge="good")
    panel = pd.concat([good, good.assign(judge="broken", score=1)])
    assert judgebias.compare(panel, max_drop=0.05, **SEEN).gate.exit == status


@pytest.mark.parametrize(("share", "status"), [(0.08, 3), (0.01, 0)])
@pytest.mark.parametrize("systems", [["new"], ["new", "old"]])
def test_failed_calls_count_at_their_worst(graded, systems, share, status):
    table = graded(items=2000)
    failed = table.system.isin(systems) & (np.random.default_rng(0).random(4000) < share)
    table["score"] = table.score.mask(failed)
    assert judgebias.compare(table, max_drop=0.05, **SEEN).gate.exit == status


def test_a_sequence_may_start_with_one_item():
    table = [{"item": 1, "system": "new", "score": 4}, {"item": 1, "system": "old", "score": 2}]
    result = judgebias.compare(table, sequential=True, confidence=0.99, **NAMES)
    assert (result.decision, np.isfinite(result.score_difference.ci).all()) == (
        "inconclusive",
        True,
    )


def test_unrelated_scores_are_pointed_out(graded):
    table = graded()
    assert warning(judgebias.compare(table, **NAMES), "have nothing in common")
    table["score"] = np.where(table.item < 100, 0, table.score)
    assert not warning(judgebias.compare(table, **NAMES), "have nothing in common")


def test_labels_chosen_by_verdict_decide_only_once_that_is_said(graded, doubts):
    table = graded(0.7, 0.85, items=2000, false_pass=0.4, false_fail=0.02)
    chosen = table.groupby(["system", "score"]).sample(100, random_state=0).index
    table.loc[chosen, "human"] = table.truth
    asked = judgebias.compare(table, **NAMES)
    assert (asked.decision, "labels_chosen" in doubts(asked)) == ("inconclusive", True)
    said = judgebias.compare(table, labels_chosen="by_verdict", **NAMES)
    low, high = said.calibrated_difference.ci
    assert (said.decision, low < -0.15 < high) == ("worse", True)


def test_labels_are_weighted_by_the_judge_that_chose_them(graded):
    first = graded(0.9, 0.9, items=3000, false_pass=0.1, false_fail=0.02).assign(judge="first")
    chosen = first.groupby(["system", "score"]).sample(100, random_state=0).index
    first.loc[chosen, "human"] = first.truth
    second = first.assign(judge="second", score=first.item % 2)
    result = judgebias.compare(pd.concat([first, second]), labels_chosen="by_verdict", **NAMES)
    for part in (result, *result.judges):
        people = part.grounds.scoring.means["new"].human_calibrated
        assert people.estimate == pytest.approx(0.9, abs=0.04)


def test_narrow_wins_and_heavy_losses_are_not_told_in_means():
    table = [
        {"item": item, "system": system, "score": score, "len": 100}
        for item in range(200)
        for system, score in (("old", 7), ("new", 8 if item % 10 < 7 else 1))
    ]
    result = judgebias.compare(table, **NAMES)
    assert result.lead == "system"
    assert warning(result, "wins narrowly and loses by more")
    assert "70.0%" in result.headline.lead
    assert judgebias.compare(table, max_drop=0.5, **NAMES).gate.exit == 1
    assert '1.10 behind "old"' in judgebias.compare(table, max_drop=1.1, **NAMES).headline.lead


def test_a_padded_system_cannot_hide_a_drop(graded, doubts):
    rng = np.random.default_rng(0)
    table = graded(0.6, 0.8, items=2000)
    table["len"] = np.rint(rng.lognormal(6 + 0.5 * (table.system == "new"), 0.4))
    table["score"] |= rng.random(4000) < (np.log(table.len) - 5.9)
    result = judgebias.compare(table, max_drop=0.08, **NAMES)
    assert result.score_difference.ci[0] > -0.08
    assert list(doubts(result)) == ["style"]


def test_a_scale_where_lower_is_better_is_shown_as_given():
    rng = np.random.default_rng(0)
    table = [
        {"item": item, "system": system, "score": int(rng.integers(1, 4)) + worse}
        for item in range(300)
        for system, worse in (("new", 1), ("old", 0))
    ]
    result = judgebias.compare(table, lower_is_better=True, max_drop=0.5, **NAMES)
    assert (result.lead, result.gate.exit) == ("baseline", 1)
    assert result.means["new"].estimate == pytest.approx(3, abs=0.15)
    assert result.score_difference.estimate == pytest.approx(1, abs=0.2)
    assert judgebias.compare(table, max_drop=0.5, **NAMES).gate.exit == 0


def test_a_drop_that_means_nothing_is_refused(graded, rows):
    two_scales = graded(items=50, labels=50).assign(score=lambda table: 2 + 7 * table.score)
    for table, drop in ((rows({"a": 20}), 0.05), (graded(items=50), 5), (two_scales, 0.5)):
        with pytest.raises(judgebias.InputError, match="max_drop"):
            judgebias.compare(table, max_drop=drop, **NAMES)


def test_people_turn_round_a_real_wrong_ranking(data):
    scores = pd.read_parquet(data / "graded" / "nq301.parquet")
    names = {"system": "text-davinci-003_fewshot-n64", "baseline": "text-davinci-003_zeroshot"}
    result = judgebias.compare(scores[scores.judge == "text-davinci-003"], **names)
    judged, people = result.score_difference, result.calibrated_difference
    assert (judged.estimate, people.estimate) == pytest.approx((-0.091, 0.046), abs=0.005)
    assert (result.lead, result.ruling.dissent) == ("baseline", "side")
