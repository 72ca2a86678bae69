import pytest

import judgebias
from simulators.verdicts import Grader
from tests.warned import warning

A, B = ("a", "a"), ("b", "b")
SYSTEMS = {"system": "gpt-4o", "baseline": "claude-3-opus"}


@pytest.fixture
def judged(rows):
    def build(**wins):
        names = {"system_a": "gpt-4o", "system_b": "claude-3-opus"}
        return [
            row
            for judge, won in wins.items()
            for row in rows({A: won, B: 100 - won}, judge=judge.replace("_", "-"), **names)
        ]

    return build


def test_nobody_votes_on_their_own_family(judged, steps):
    table = judged(gpt_4o_mini=100, claude_3_opus=0, gemini_pro=80, llama_3=70)
    result = judgebias.compare(table, **SYSTEMS)
    assert result.panel.judges == ("gemini-pro", "llama-3")
    assert result.panel.recused == ("claude-3-opus", "gpt-4o-mini")
    assert steps(result)["both_orders"].estimate == pytest.approx(0.75)
    assert {part.name: part.decision for part in result.judges} == {
        "claude-3-opus": "worse",
        "gemini-pro": "better",
        "gpt-4o-mini": "better",
        "llama-3": "better",
    }


def test_if_that_leaves_nobody_all_vote_but_cannot_crown_their_own(judged):
    result = judgebias.compare(judged(gpt_4o=80, gpt_4o_mini=70), **SYSTEMS)
    assert (len(result.panel.judges), result.decision) == (2, "inconclusive")
    assert warning(result, "so all of them vote")


def test_a_judge_with_one_fixed_order_or_no_verdicts_stays_off_the_panel(rows, steps):
    # The other order is a row of its own: an empty `verdict_swapped` would be a failed call.
    exchanged = {"system_a": "old", "system_b": "new", "len_a": 500}
    table = rows({"a": 30, "b": 70}, judge="both", len_a=500)
    table += rows({"b": 30, "a": 70}, judge="both", **exchanged)
    table += rows({"a": 100}, judge="once", len_a=500)
    table += rows({"error": 100}, judge="down", len_a=500)
    result = judgebias.compare(table)
    assert result.panel.judges == ("both",)
    assert warning(result, "one fixed or unknown order: once.").code == "remark"
    assert warning(result, "lacks a verdict from: down.").code == "failures"
    assert steps(result)["both_orders"].estimate == pytest.approx(0.3)


def test_copies_of_one_judge_are_one_vote(judged):
    result = judgebias.compare(judged(x=70, y=70, z=70), **SYSTEMS)
    assert result.panel.independent_votes == pytest.approx(1)


def test_judges_that_err_independently_are_worth_their_number(simulated, run):
    graders = [Grader(name=name, sharpness=1.5) for name in "xyz"]
    exact = Grader(sharpness=1.5, soft=True)
    with_labels = run(simulated(0, graders, world={"items": 2000}, people=exact, votes=8)).panel
    assert (with_labels.correlation_of, with_labels.independent_votes > 2.7) == ("errors", True)
    assert run(simulated(0, graders)).panel.independent_votes < 2
