import pytest

import judgebias

A, B = ("a", "a"), ("b", "b")
NAMES = {"system": "new", "baseline": "old"}


@pytest.mark.parametrize(
    ("wins", "require", "lead", "step"),
    [
        (140, None, 'The winner is "new":', 'ship "new"'),
        (60, None, 'The winner is "old":', 'go with "old"'),
        (105, None, "There is no clear winner:", "if you need a winner, judge about"),
        (105, 0.5, "There is no clear winner:", "judge about"),
        (140, 0.55, "The result beats the required 55%:", 'ship "new"'),
        (140, 0.8, "The result falls short of the required 80%:", 'go with "old"'),
    ],
)
def test_it_gives_the_answer_and_ends_with_one_step(rows, wins, require, lead, step):
    headline = judgebias.compare(rows({A: wins, B: 200 - wins}), require=require, **NAMES).headline
    assert headline.lead.startswith(lead)
    assert f"{wins / 2:.1f}%" in headline.lead
    assert headline.split("Next, ", 1)[1].startswith(step)


def test_it_does_not_say_to_ship_while_a_gate_is_held_up(rows):
    table = rows({A: 60, B: 140}, system_a="ash", system_b="birch")
    assert 'Next, ship "birch"' in judgebias.compare(table).headline
    gated = judgebias.compare(table, require=0.5)  # Which of the two is new was only guessed.
    assert (gated.decision, gated.gate.passed) == ("better", False)
    assert "ship" not in gated.headline


def test_one_metric_that_wins_is_no_advice_to_ship_beside_one_that_loses(rows):
    table = rows({A: 140, B: 60}, metric="tone") + rows({A: 60, B: 140}, metric="facts")
    text = " ".join(str(judgebias.compare(table, **NAMES)).split())
    assert text.count("Next, ") == 1
    assert "Next, find out what went wrong on facts" in text


def test_one_row_decides(rows):
    assert str(judgebias.compare(rows({A: 140, B: 60}), **NAMES)).count("decides") == 1
