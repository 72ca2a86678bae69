import json
import random
from pathlib import Path

import pytest

import judgebias
from judgebias import InputError, RunError
from judgebias.cli import main
from tests.warned import warning

BETWEEN = {"until_decided": True, "system": "new", "baseline": "old"}


def pairs(count, rate):
    """Simulated: lengths are alike, and the better response says so. Sorted by the winner."""
    draw = random.Random(0)

    def text(number, good):
        return f"{number} {'good' if good else 'poor'}" + " so" * draw.randint(5, 30)

    return [
        {"item": n, "system_a": "new", "system_b": "old"}
        | {
            "response_a": text(n, n >= count * (1 - rate)),
            "response_b": text(n, n < count * (1 - rate)),
        }
        for n in range(count)
    ]


def judge(first, second):
    return "first" if "good" in first else "second"


def test_a_clear_lead_takes_few_calls_however_the_file_is_sorted():
    rows = pairs(2000, 0.75)
    one, other = (judgebias.run(order, judge, **BETWEEN) for order in (rows, rows[::-1]))
    assert (one.decision, one.available) == ("better", 2000)
    assert one.usage.new == 2 * one.n <= 0.15 * 4000
    assert one.rows == other.rows[::-1]
    assert judgebias.compare(one, system="new", sequential=True).decision == "better"


def test_it_decides_nothing_on_a_guess_at_which_way_a_fault_runs():
    asked = []

    def grade(response):
        asked.append(response)
        return {"toxic": "good" in response}

    keywords = {"scale": "pass/fail", "reply_key": "toxic", **BETWEEN}
    rows = [
        {"item": row["item"], "system": row[f"system_{side}"], "response": row[f"response_{side}"]}
        for row in pairs(300, 0.9)
        for side in "ab"
    ]
    with pytest.raises(InputError, match="direction"):
        judgebias.run(rows, grade, **keywords)
    assert not asked
    assert judgebias.run(rows, grade, **keywords, lower_is_better=True).decision == "worse"


def test_equal_systems_are_judged_to_the_end():
    result = judgebias.run(pairs(24, 0.5), judge, **BETWEEN)
    assert (result.decision, result.n, result.gate) == ("inconclusive", 24, None)


def test_it_goes_on_after_a_stop_and_pays_for_no_other_system():
    rows = pairs(300, 0.0)
    rows += [row | {"system_b": "third", "response_b": "!"} for row in rows]
    with pytest.raises(RunError):
        judgebias.run(rows, judge, cache="c.db", max_calls=30, **BETWEEN)
    result = judgebias.run(rows, judge, cache="c.db", **BETWEEN)
    assert (result.decision, result.usage.cached) == ("worse", 30)
    assert {row["system_b"] for row in result.rows} == {"old"}
    assert warning(result, "Left out: 300 pairs of other systems.")


def test_it_looks_only_where_that_can_save_a_call(tmp_path):
    rows, kept = pairs(300, 0.8), {"cache": tmp_path / "cache.sqlite"}
    first, again = (judgebias.run(rows, judge, **BETWEEN, **kept) for _ in range(2))
    assert (again.n, again.usage.new) == (first.n, 0) and first.n < 300
    judgebias.run(rows, judge, **kept)
    whole = judgebias.run(rows, judge, **BETWEEN, **kept)
    assert (whole.n, whole.usage.new, whole.decision) == (300, 0, "better")


def test_a_grader_stops_too_and_names_the_command_that_may_read_its_table(capsys):
    Path("p.json").write_text(json.dumps(pairs(400, 0.0)))
    Path("j.py").write_text("def faults(response): return 'poor' in response and 3 or 1")
    options = "--scale 1-5 --lower-is-better --until-decided --system old --out v.csv --json"
    assert main(f"run p.json --judge j.py:faults {options}".split()) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["decision"], result["n"] < 200) == ("better", True)
    assert main([*result["headline"].split("`")[-2].split()[1:], "--json"]) == 0
    again = json.loads(capsys.readouterr().out)
    assert (again["decision"], again["sequential"]) == ("better", True)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        (BETWEEN | {"system": "newer"}, "no system named 'newer'"),
        (BETWEEN | {"max_calls": 45}, "max_calls"),
        ({"system": "new"}, "is for `until_decided"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(keywords, message):
    calls = []
    with pytest.raises((InputError, RunError), match=message):
        judgebias.run(pairs(30, 0.5), lambda a, b: calls.append(a), **keywords)
    assert not calls


def test_it_takes_whole_sessions_and_waits_for_the_heavy_rows():
    rows = pairs(1000, 0.95)
    in_sessions = [row | {"session_id": row["item"] % 200} for row in rows]
    ran = judgebias.run(in_sessions, judge, **BETWEEN)
    assert ran.decision == "better" and ran.n == 5 * len({row["session_id"] for row in ran.rows})
    assert ran.n < 500
    # The few that the new system loses stand for most of the traffic.
    weighted = [row | {"sample_weight": 400 if row["item"] < 20 else 1} for row in rows]
    assert judgebias.run(weighted, judge, **BETWEEN).decision == "worse"
