"""Each kind of doubt, on a simulated table that would pass without it."""

import io
import json
from typing import get_args

import numpy as np
import pandas as pd
import pytest

from calibration import gates
from judgebias import audit, compare, drift, estimate, label, validate
from judgebias.cli import main
from judgebias.evidence import gate
from judgebias.model.notices import DoubtName, Notice, doubts_among
from judgebias.model.results import Claim
from judgebias.table.verdict_table import NO_ANSWER
from tests.labelled import scores, sheet_of, votes_on, write_csv

NAMES = gates.NAMES


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def seen(case):
    return case.given()["source"]


def test_a_gate_is_neither_true_nor_false(rng):
    gate = compare(seen(gates.pairs(rng, 0.3)), require=np.float64(0.64), **NAMES).gate
    assert (gate.exit, gate.passed) == (1, False)
    with pytest.raises(TypeError, match="passed"):
        assert gate


@pytest.mark.parametrize("code", get_args(DoubtName))
def test_every_notice_but_a_remark_ends_a_gate(code):
    def status(notice):
        return gate([Claim("better")], doubts_among([notice])).exit

    assert (status(Notice(code, "Odd.")), status(Notice("remark", "Odd."))) == (3, 0)


def test_the_judges_word_can_fail_a_system_but_not_pass_it(rng):
    table = seen(gates.grades(rng, {"new": 0.8}, labels=0))
    assert [estimate(table, require=bar).gate.exit for bar in (0.6, 0.95)] == [3, 1]
    estimate(table).require(0.6, trust_judge=True)


def test_peoples_own_scores_need_no_trust(rng):
    table = seen(gates.grades(rng, {"new": 0.8}, labels=0)).assign(judge="human")
    assert estimate(table, require=0.6).gate.passed


@pytest.mark.parametrize("labelled", ["new", "old"])
def test_labels_on_one_system_never_give_a_pass(rng, labelled):
    case = gates.grades(rng, {"new": 0.56, "old": 0.72}, specificity=0.5, labels=800)
    table = case.table
    table.loc[table.system == "old", "score"] = table.truth
    table.loc[table.system != labelled, "human"] = np.nan
    assert compare(seen(case), **NAMES).score_difference.ci[0] > -0.05
    assert compare(seen(case), max_drop=0.05, **NAMES).gate.exit == 3
    if labelled == "new":
        trusted = compare(seen(case), max_drop=0.05, trust_judge=True, **NAMES).gate
        assert (trusted.exit, "labels" in trusted.doubts) == (3, True)


def test_on_real_data_labels_on_the_new_system_stop_the_judges_pass(data):
    scores = pd.read_parquet(data / "graded" / "xstest.parquet").query("judge == 'gpt-4'")
    rates = scores.groupby("system")[["score", "human"]].mean()
    new, old = ((rates.human - rate).abs().idxmin() for rate in (0.565, 0.718))
    scores["human"] = scores.human.where(scores.system == new)
    for trust in (False, True):
        gate = compare(scores, system=new, baseline=old, max_drop=0.1, trust_judge=trust).gate
        assert not gate.passed


def test_a_drop_does_not_hide_in_the_calls_that_failed(rng):
    def passed():
        case = gates.grades(rng, {"new": 0.93, "old": 0.96}, **gates.PERFECT)
        table = case.table
        table.loc[(table.truth == 0) & (rng.random(len(table)) < 0.9), "score"] = np.nan
        return compare(seen(case), max_drop=0.02, trust_judge=True, **NAMES).gate.passed

    assert sum(passed() for _ in range(20)) <= 1


def test_rows_that_one_system_lacks_count_at_their_worst(rng):
    case = gates.grades(rng, {"new": 0.85, "old": 0.85}, **gates.PERFECT)
    assert compare(seen(case), max_drop=0.05, trust_judge=True, **NAMES).gate.passed
    case.table = case.table[(case.table.system == "old") | (case.table.item % 12 > 0)]
    assert compare(seen(case), max_drop=0.05, trust_judge=True, **NAMES).gate.doubts == (
        "failures",
    )


def test_labels_do_not_speak_for_a_crash(rng):
    table = seen(gates.grades(rng, {"new": 0.9}))
    assert estimate(table, require=0.8).gate.passed
    crashed = table.item % 8 == 0
    table.loc[crashed, ["score", "human", "response"]] = None
    table["failure"] = np.where(crashed, NO_ANSWER, None)
    result = estimate(table, require=0.8)
    assert (result.systems[0].basis, result.gate.doubts) == ("labels", ("failures",))


def test_failed_pairs_that_could_overturn_a_lead_stop_only_the_gate(rng):
    table = seen(gates.pairs(rng, 0.58, labels=0)).assign(len_b=lambda rows: rows.len_a)
    table.loc[table.item % 8 == 0, "verdict"] = None
    assert compare(table, **NAMES).decision == "better"
    assert compare(table, require=0.5, **NAMES).gate.doubts == ("failures",)


def test_failed_calls_count_within_each_human_grade():
    bad = [0] * 37 + [1] * 3 + [None] * 60
    rows = [(score, 0) for score in bad] + [(1, 1)] * 1400
    table = [{"item": n, "score": score, "human": human} for n, (score, human) in enumerate(rows)]
    result = validate(table, require="specificity=0.7")
    assert result.judges[0].specificity.estimate == pytest.approx(0.925)
    assert (result.gate.exit, result.gate.doubts) == (3, ("failures",))
    assert any("60 of the 100" in warning for warning in result.warnings)
    assert result.judges[0].spans["specificity"][0] < 0.37
    result.require(sensitivity=0.95)


def test_a_judge_is_not_validated_for_a_system_without_labels(rng):
    table = seen(gates.grades(rng, {"new": 0.7, "old": 0.7}))
    validate(table).require(sensitivity=0.8)
    table.loc[table.system == "new", "human"] = np.nan
    assert validate(table, require="sensitivity=0.8").gate.doubts == ("no_labels",)


def test_one_check_gives_every_command_one_answer(rng):
    table = seen(gates.pairs(rng, 0.7, labels=800))
    table["item"] = np.where(table.index < 400, table.index // 10, table.index)
    table["turn"] = table.index
    table["human"] = table.human.where((table.index < 400) & (table.index % 2 == 0))
    said = {"labels_chosen": "random"}
    results = [
        compare(table, require=0.5, **said, **NAMES),
        validate(table, require="agreement=0.5", **said),
        audit(table, fail_on="length", **said),
    ]
    for result in results:
        assert (result.gate.exit, "items with many pairs" in result.gate.reason) == (3, True)
    assert audit(table, fail_on="position", **said).gate.passed  # It uses no label.


def test_a_few_labels_can_stop_a_win_rate(rng):
    table = seen(gates.pairs(rng, 0.7, labels=0)).assign(len_b=lambda rows: rows.len_a)
    assert compare(table, require=0.5, **NAMES).gate.passed
    table["human"] = np.where(table.item % 50 == 0, "b", None)
    assert compare(table, require=0.5, **NAMES).gate.doubts == ("labels",)


def test_labels_that_run_the_other_way_pass_nothing(rng):
    table = seen(gates.grades(rng, {"new": 0.15}))
    result = estimate(table.assign(human=1 - table.human), require=0.7)
    assert (result.gate.exit, "reversed" in result.gate.reason) == (3, True)


def test_labels_that_only_ids_can_match_cannot_overrule_the_judge_unasked(rng):
    table = seen(gates.grades(rng, {"new": 0.75}, specificity=0.9))
    labels = table.loc[table.human.notna(), ["item", "human"]]
    labels.loc[rng.random(len(labels)) < 0.7, "human"] = 1  # those answers were good then
    table = table.drop(columns="human")
    result = estimate(table, reference=labels, require=0.82)
    assert any("ids alone" in warning for warning in result.warnings)
    assert (result.gate.exit, result.gate.doubts) == (2, ("stale_labels",))
    assert [estimate(table, reference=labels, require=bar).gate.exit for bar in (0.6, 0.99)] == [
        0,
        1,
    ]
    vouched = estimate(table, reference=labels, require=0.82, same_answers=True)
    assert (vouched.gate.passed, vouched.warnings) == (True, ())


def test_labels_on_reformatted_texts_count_once_that_is_said(rng):
    table = seen(gates.grades(rng, {"new": 0.9}))
    labels = table.dropna().drop(columns="score").assign(response=lambda rows: rows.response + " ")
    table = table.drop(columns="human")
    each = (estimate(table, reference=labels, same_answers=said) for said in (False, True))
    assert [one.systems[0].labels for one in each] == [0, 200]


@pytest.mark.parametrize("column", ["repeat", "judge"])
def test_a_failed_repeat_or_panel_member_counts_at_its_worst(rng, column):
    """One call of two passes everything, and the other fails to answer where it would not."""
    case = gates.grades(rng, {"new": 0.6, "old": 1 - 1e-9}, **gates.PERFECT)
    table = seen(case).assign(human=case.table.truth)
    kind, strict = table.assign(score=1.0), table.assign(score=table.score.replace(0, np.nan))
    kind.loc[kind.item < 20, "score"] = 0.0
    both = pd.concat([kind.assign(**{column: "x"}), strict.assign(**{column: "y"})])
    unlabelled, trusted = both.drop(columns="human"), {"trust_judge": True}
    assert estimate(unlabelled, system="new", require=0.9, **trusted).gate.doubts == ("failures",)
    assert compare(unlabelled, max_drop=0.1, **trusted, **NAMES).gate.doubts == ("failures",)


def test_a_failed_repeat_counts_in_validate_and_in_a_win_rate(rng):
    first = seen(gates.grades(rng, {"new": 0.5}, specificity=0.6, labels=800)).assign(repeat=0)
    second = first.assign(repeat=1, score=first.human)
    first.loc[(first.human == 0) & (first.score == 1), "score"] = np.nan
    assert validate(pd.concat([first, second]), require="specificity=0.9").gate.doubts == (
        "failures",
    )

    first = seen(gates.pairs(rng, 0.6, labels=0)).assign(repeat=0, len_b=lambda rows: rows.len_a)
    both = pd.concat([first, first.assign(repeat=1, verdict=None, verdict_swapped=None)])
    assert compare(first, require=0.5, **NAMES).gate.passed
    assert compare(both, require=0.5, **NAMES).gate.doubts == ("failures",)


def test_estimate_counts_the_items_that_only_other_systems_have(rng):
    case = gates.grades(rng, {"new": 0.7, "old": 0.9})
    kept = seen(case)[~case.table.bad | (case.table.item % 6 == 0)]
    result = estimate(kept, require=0.8)
    assert (result.gate.exit, result.gate.doubts) == (3, ("failures",))
    apart = kept.assign(item=kept.system + kept.item.astype(str))  # as in a live test
    assert estimate(apart, require=0.8).gate.passed


def test_a_system_without_a_gated_metric_does_not_pass(rng):
    table = seen(gates.grades(rng, {"new": 0.9, "old": 0.9}))
    table = pd.concat(
        [table.assign(metric="tone"), table[table.system == "old"].assign(metric="safety")]
    )
    assert estimate(table, require=0.7).gate.doubts == ("unmeasured",)
    assert estimate(table, require="tone=0.7").gate.passed


@pytest.mark.parametrize(("rows", "status"), [("turn == 0", 3), ("300 <= item < 500", 2)])
def test_labels_on_one_turn_or_one_block_are_no_sample(rng, rows, status):
    turns = (seen(gates.grades(rng, {"new": 0.9}, labels=800)).assign(turn=n) for n in range(2))
    table = pd.concat(turns).sort_values(["item", "turn"], ignore_index=True)
    table["human"] = table.human.where(table.eval(rows))
    assert estimate(table, require=0.8).gate.exit == status


def test_labels_on_one_of_the_judges_grades_measure_nothing():
    table = [
        {"item": n, "score": n % 2, "human": int(n % 3 > 0) if n % 2 else None} for n in range(300)
    ]
    assert validate(table, labels_chosen="by_verdict", require="specificity=0.5").gate.exit == 3


def test_drift_does_not_clear_a_system_that_it_did_not_measure(rng):
    case = gates.two_runs(rng, 0)
    before, after = (
        table.assign(system=[f"s{n % 10}" for n in range(800)])
        for table in (case.earlier, seen(case))
    )
    assert drift(before, after, fail_on="any").gate.passed
    assert drift(before, after[after.system != "s3"], fail_on="any").gate.doubts == ("unshared",)
    after.loc[(after.system == "s3") & (after.item < 200), "score"] = np.nan
    assert drift(before, after, fail_on="level").gate.doubts == ("failures",)


def test_an_old_label_does_no_harm_beside_a_new_one(rng):
    table = seen(gates.grades(rng, {"new": 0.9}))
    labels = table.loc[table.human.notna(), ["item", "response", "human"]]
    old = labels.assign(response="as it was", human=0)
    result = estimate(table.drop(columns="human"), reference=pd.concat([old, labels]), require=0.8)
    assert (result.gate.passed, result.systems[0].labels) == (True, 200)


def test_labels_show_that_the_table_lost_its_bad_answers(rng):
    case = gates.grades(rng, {"new": 0.7})
    labels = seen(case).dropna().drop(columns="score")
    kept = seen(case)[~case.table.bad | (case.table.item % 4 == 0)].drop(columns="human")
    result = estimate(kept, reference=labels, require=0.8)
    assert (result.systems[0].decision, result.gate.doubts) == ("better", ("labels",))


@pytest.mark.parametrize("right", [True, False])
def test_votes_beside_a_full_column_are_counted_apart(tmp_path, right):
    table = [row | {"human": int("GOOD" in row["response"] or not right)} for row in scores(800)]
    label(table, sample=100, out=tmp_path / "page.html")
    votes = write_csv(tmp_path / "votes.csv", votes_on(sheet_of(tmp_path / "page.html")))
    result = estimate(table, reference=votes, require=0.6)
    assert any("100 labels came from the reference, and 700" in one for one in result.warnings)
    assert result.gate.exit == (0 if right else 2)


@pytest.mark.parametrize(
    ("names", "status"), [("v8 v9", 0), ("prod mini", 0), ("llama-8b llama-70b", 2)]
)
def test_a_gate_does_not_guess_which_system_is_new(rng, names, status):
    table = seen(gates.grades(rng, dict.fromkeys(names.split(), 0.85), **gates.PERFECT))
    assert compare(table, max_drop=0.08, trust_judge=True).gate.exit == status


def test_a_tolerance_is_no_wider_than_the_rate_of_failures():
    before = [{"item": n, "score": int(n >= 36)} for n in range(2000)]
    result = drift(before, [row | {"score": 1} for row in before], fail_on="any")
    assert (result.findings[0].status, result.gate.exit) == ("drift", 1)


def test_a_judge_that_became_a_coin_is_not_cleared(rng):
    before, after = (
        pd.DataFrame({"item": range(800), "score": rng.permutation(800) % 2}) for _ in "ab"
    )
    assert drift(before, after, fail_on="any").gate.doubts == ("unmeasured",)


@pytest.mark.parametrize(("cached", "status"), [(False, 0), (True, 3)])
def test_the_same_verdicts_pass_only_if_they_were_asked_afresh(cached, status):
    rows = [{"item": n, "score": n % 2} for n in range(200)]
    later = [row | {"judge_cached": cached} for row in rows]
    assert drift(rows, later, fail_on="any").gate.exit == status


def test_a_table_that_was_stopped_early_gets_wider_intervals(rng):
    table = seen(gates.pairs(rng, 0.6, labels=0))
    stopped = compare(table.assign(judge_stopping="until_decided"), **NAMES)
    assert stopped.sequential
    assert stopped.steps == compare(table, sequential=True, **NAMES).steps


def test_each_agreement_says_what_it_does_with_ties(rng):
    table = seen(gates.pairs(rng, 0.5, first=0.6))
    (judge,) = (half := validate(table)).judges
    (finding,) = (one for one in audit(table).findings if one.name == "agreement")
    assert (judge.ties, finding.details["ties"]) == ("half", "left_out")
    assert "half right" in half.headline and "left out" in finding.summary


def test_a_switch_does_not_swallow_standard_input(rng, monkeypatch, capsys):
    text = seen(gates.grades(rng, {"new": 0.8})).to_csv(index=False)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert main(["estimate", "--json", "--sequential", "-"]) == 0
    assert json.loads(capsys.readouterr().out)["sequential"]


def test_a_gate_on_any_bias_must_be_able_to_fail(rng):
    table = seen(gates.pairs(rng, 0.5, length=3, labels=0)).drop(columns="verdict_swapped")
    assert audit(table, fail_on="any", order="pooled").gate.exit == 3
