import pytest

import judgebias
from judgebias import InputError
from judgebias.model.text import Option
from tests.read.formats.samples import (
    Case,
    alpaca_eval,
    cases,
    options,
    read,
    shows_new_first,
    write,
)

DECIDED = cases(40, winners=["old", "new"])[4:]


def annotations(tmp_path, rows):
    return write(tmp_path / "annotations.json", rows)


def orders(rows):
    return ["p_a_swapped" in row if row["order"] == "shown" else None for row in rows]


def test_the_order_comes_from_the_seed_and_is_checked(tmp_path):
    rows, converted = read(annotations(tmp_path, [alpaca_eval(case) for case in DECIDED]))
    assert orders(rows) == [shows_new_first(case) for case in DECIDED]
    assert converted.warnings == []


def test_under_another_seed_the_logprobs_decide(tmp_path):
    draw = Case(99, old_first="tie", new_first="tie")
    path = annotations(tmp_path, [alpaca_eval(case, seed=7) for case in [*DECIDED, draw]])
    rows, converted = read(path)
    assert orders(rows) == [*(shows_new_first(case, 7) for case in DECIDED), None]
    assert "taken from the logprobs" in converted.warnings[0]


def test_without_logprobs_the_order_is_said_to_be_unchecked(tmp_path):
    path = annotations(tmp_path, [alpaca_eval(case) | {"raw_completion": "m"} for case in DECIDED])
    rows, converted = read(path)
    assert orders(rows) == [shows_new_first(case) for case in DECIDED]
    assert options(*converted.warnings) == [Option("order", "unknown")]
    findings = judgebias.audit(path, order="unknown").to_dict()["findings"]
    assert {f["name"]: f["status"] for f in findings}["position"] == "not_measurable"


def test_a_judge_that_likes_the_first_slot_is_caught(tmp_path):
    drawn = [Case(item, old_first="old", new_first="new") for item in range(60)]
    findings = judgebias.audit(annotations(tmp_path, list(map(alpaca_eval, drawn)))).to_dict()
    position = next(f for f in findings["findings"] if f["name"] == "position")
    assert (position["estimate"], position["status"]) == (1, "bias")


@pytest.mark.parametrize("switched", [False, True])
def test_draws_and_failures(tmp_path, switched):
    drawn = [case for case in map(Case, range(30)) if shows_new_first(case) == switched]
    rows = [
        alpaca_eval(case) | {"preference": preference, "raw_completion": None}
        for case, preference in zip(drawn, [0, 1.5, 1.8, None], strict=False)
    ]
    result = judgebias.compare(annotations(tmp_path, rows)).to_dict()
    assert result["steps"][0]["estimate"] == pytest.approx(0.6)
    assert result["calls"] == {"read": 4, "used": 3, "excluded": {"judge error": 1}}


def test_a_preference_off_the_scale_is_refused(tmp_path):
    with pytest.raises(InputError, match="record 1: preference is 3"):
        read(annotations(tmp_path, [alpaca_eval(Case()) | {"preference": 3}]))
