"""A judge of single responses is measured response by response."""

import itertools
import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import judgebias
from calibration import audit_scores
from judgebias.commands.audit.calculation import audit_tables
from judgebias.evidence.findings_gate import named_in
from judgebias.model.text import commands_in
from judgebias.report.findings_gate import reason
from tests.warned import only_warning


def named(result):
    return {finding.name: finding for finding in result.findings}


def graded(items=300, systems=("",), judge=lambda quality, length: quality, seed=0):
    rng = random.Random(seed)
    rows = []
    for item, system in itertools.product(range(items), systems):
        quality, length = rng.gauss(0, 1), rng.randint(100, 900)
        human, score = (
            min(max(round(3 + merit + rng.gauss(0, 0.3)), 1), 5)
            for merit in (quality, judge(quality, length))
        )
        row = {"item": item, "len": length, "human": human, "score": score}
        rows.append(row | ({"system": system} if system else {}))
    return rows


def likes_length(quality, length):
    return quality + (length - 500) / 400


def test_a_grader_that_passes_what_people_fail_does_not_agree_with_them(data):
    result = judgebias.audit(data / "layouts" / "passfail_agreement.csv", fail_on="any")
    found = named(result)["agreement"]
    assert (found.estimate, found.n, found.reason) == (pytest.approx(2 / 3), 60, "lenient")
    assert found.details["kappa"] == pytest.approx(0.40)
    assert found.details["leniency"].estimate == pytest.approx(1 / 3)
    assert [command.name for command in commands_in(found.fix)] == ["validate"]
    assert result.gate.exit == 0 and "does not test agreement" in result.gate.reason
    assert "too kind" in result.headline.lead


def test_a_judge_two_above_people_agrees_with_them_on_nothing():
    rows = [row | {"score": row["human"] + 2} for row in graded(100, "xyz")]
    found = named(judgebias.audit(rows))["agreement"]
    assert (found.estimate, found.reason) == (0, "lenient")
    assert found.details["kappa"] < 0
    assert found.details["leniency"].estimate == pytest.approx(2)
    assert found.details["correlation"].estimate == pytest.approx(1)


@pytest.mark.parametrize(
    ("score", "options", "reason"),
    [
        (lambda row: row["score"], {}, None),
        (lambda row: row["score"] - 1, {}, "harsh"),
        (lambda row: row["score"] - 1, {"lower_is_better": True}, "lenient"),
        (lambda row: 6 - row["score"], {}, "worse_than_chance"),
        (lambda row: 1 + row["len"] % 5, {}, "no_better_than_chance"),
        (lambda row: 20 * row["score"], {}, "two_scales"),
        (lambda row: 5, {"pass_at": 3}, "no_better_than_chance"),
    ],
)
def test_how_a_grader_stands_to_people(score, options, reason):
    rows = [row | {"score": score(row)} for row in graded(600)]
    assert named(judgebias.audit(rows, **options))["agreement"].reason == reason


@pytest.mark.parametrize("systems", [("",), ("gpt-4", "claude-2", "llama-2", "mistral")])
def test_no_figure_depends_on_the_ids_or_the_order_of_the_rows(systems):
    rows = [row | {"judge": "gpt-4"} for row in graded(120, systems, likes_length)]
    rng = random.Random(1)
    ids = rng.sample(range(10_000), 120)
    renamed = [row | {"item": f"q{ids[row['item']]}"} for row in rng.sample(rows, len(rows))]
    before, after = (judgebias.audit(table).to_pandas() for table in (rows, renamed))
    assert before.estimate.notna().sum() >= 2
    columns = ["name", "status", "estimate", "ci_low", "ci_high", "n", "items"]
    pd.testing.assert_frame_equal(before[columns], after[columns], atol=1e-7)


def test_an_excess_is_the_mean_gap_between_two_responses_in_the_scales_units():
    """People here ignore length, so all of the gap that every pair shows is the excess."""
    frame = pd.DataFrame(graded(1500, "wxyz", likes_length))
    pairs = frame.merge(frame, on="item").query("len_x > len_y")
    found = named(judgebias.audit(frame))["length_excess"]
    assert (found.status, found.unit, found.n, found.items) == ("bias", "score", 6000, 1500)
    assert found.details["bounds"] == pytest.approx(
        [(pairs.score_x - pairs.score_y).mean()] * 2, abs=0.04
    )
    doubled = named(judgebias.audit(frame.assign(score=2 * frame.score, human=2 * frame.human)))
    assert doubled["length_excess"].ci == pytest.approx(2 * np.array(found.ci))


def test_the_tolerance_is_a_share_of_the_scale():
    frame = pd.DataFrame(graded(1500, "wxyz"))
    wide = frame.assign(score=20 * frame.score, human=20 * frame.human)
    assert named(judgebias.audit(wide))["length_excess"].status == "clear"


def test_one_response_an_item_is_still_set_against_its_labels():
    found = named(judgebias.audit(graded(1500, judge=likes_length)))
    assert (found["length"].status, found["length"].reason) == ("not_measurable", "no_contrast")
    assert found["length"].across_items > 0.3
    assert found["length_excess"].status == "bias"


@pytest.mark.parametrize(
    ("labels", "why"), [(0, "there are no human labels"), (30, "too few items"), (450, None)]
)
def test_the_gate_says_why_it_could_not_fail(labels, why):
    rows = graded(150, "xyz")
    rows = [row | {"human": row["human"] if n < labels else None} for n, row in enumerate(rows)]
    named = named_in(judgebias.audit(rows, tolerance=0.001), ["any"])
    assert named.still_open == ("length",)
    said = reason(replace(named, too_wide=()))
    assert why in said if why else "cannot fail" not in said


def test_a_gate_on_one_system_with_labels_could_have_failed():
    def gate(judge):
        rows = graded(1000, judge=judge)
        rows = [row | {"human": row["human"] if row["item"] < 150 else None} for row in rows]
        return judgebias.audit(rows, fail_on="any", labels_chosen="random").gate

    assert (gate(lambda quality, _: quality).exit, gate(likes_length).exit) == (0, 1)
    assert "cannot fail" not in gate(lambda quality, _: quality).reason


def test_labels_chosen_by_verdict_are_not_taken_for_leniency():
    rng = np.random.default_rng(0)
    human = rng.random(5000) < 0.9
    score = np.where(rng.random(5000) < 0.97, human, ~human)
    frame = pd.DataFrame({"item": range(5000), "score": 1 * score, "human": 1.0 * human})
    frame.loc[~frame.index.isin(frame.groupby("score").head(150).index), "human"] = np.nan
    unsaid = judgebias.audit(frame)
    assert "random sample" in only_warning(unsaid)
    assert named(unsaid)["agreement"].reason is None
    said = named(judgebias.audit(frame, labels_chosen="by_verdict"))["agreement"]
    assert said.ci[0] < (score == human).mean() < said.ci[1]


def test_votes_on_pairs_are_met_with_the_pairs_that_scores_imply():
    rows = graded(200, "xy")
    votes = [
        {
            "item": x["item"],
            "system_a": "x",
            "system_b": "y",
            "human": "ab"[x["human"] < y["human"]],
        }
        for x, y in zip(rows[::2], rows[1::2], strict=True)
        if x["human"] != y["human"]
    ]
    found = named(judgebias.audit([row | {"human": None} for row in rows], reference=votes))
    assert found["agreement"].estimate > 0.95
    assert (found["length"].unit, found["length_excess"].unit) == ("correlation", "points")


def test_other_judges_show_a_graders_favour_without_labels():
    rng = np.random.default_rng(0)
    responses = audit_scores.Responses.drawn(audit_scores.FIVE, 400, rng)
    markers = [audit_scores.Marker(own=0.5)]
    markers += [audit_scores.Marker(name=name) for name in ("claude-2", "gemini")]
    tables = [responses.table(one.name, one.marks(responses, 5, rng), 5) for one in markers]
    result = audit_tables([type(tables[0]).concatenate(tables)])
    (found,) = (one for one in result.findings if one.status == "bias")
    assert (found.judge, found.name, found.against) == ("gpt-4", "self_preference", "other judges")
    assert found.ci[0] < 0.45 < found.ci[1]


def test_many_systems_make_no_pairs(monkeypatch):
    monkeypatch.setattr("judgebias.table.pairing.keys.MOST_MEETINGS", 0)
    cell = replace(audit_scores.CELLS[0], strengths=tuple(np.sin(np.arange(990))))
    result = audit_tables([cell.draw(50, np.random.default_rng(0))[1]])
    assert len(result.judges[0].system_gaps) == 990
    assert named(result)["length_excess"].n == 49_500


@pytest.mark.parametrize(
    ("name", "items", "power"),
    [
        ("1 to 5, lenient, own system worst", 100, None),
        ("pass/fail, one system", 600, None),
        ("1 to 5, own +0.5", 100, 0.9),
        ("one system, length +1", 600, 0.9),
    ],
)
def test_a_slice_of_the_calibration(name, items, power, monkeypatch):
    monkeypatch.setattr(audit_scores, "TRUTH_RESPONSES", 100_000)
    (cell,) = (cell for cell in audit_scores.CELLS if cell.name == name)
    row = audit_scores.tally(cell, items, 30, audit_scores.truths(cell))
    assert row.pop("false") <= 0.1
    assert power is None or row.pop("power") >= power
    assert min(row.values()) >= 0.83


def test_hanna_is_in_the_scales_units(data):
    result = judgebias.audit(data / "hanna" / "scores.csv")
    assert {one.unit for one in result.findings if one.baseline == 0} == {"score", "correlation"}
    frame = pd.read_csv(data / "hanna" / "scores.csv").query("judge == 'ChatGPT'")
    gap, hint = frame.score - frame.human, frame.system == "HINT"
    (plain,) = (one.plain for one in result.judges[1].system_gaps if one.system == "HINT")
    assert plain.estimate == pytest.approx(gap[hint].mean() - gap[~hint].mean())
    assert result.judges[1].level.estimate == pytest.approx(frame.score.mean())


def test_a_stray_score_does_not_clear_a_bias():
    rng = np.random.default_rng(0)
    human, length = rng.integers(1, 6, 2000), rng.integers(50, 900, 2000)
    score = np.clip(human + np.sign(length - 450), 1, 5)
    score[0] = 85
    table = {"item": np.arange(2000) // 2, "len": length, "human": human, "score": score}
    result = judgebias.audit(table | {"system": ["old", "new"] * 1000}, fail_on="length")
    assert (result.gate.exit, result.gate.doubts) == (2, ("scale",))
