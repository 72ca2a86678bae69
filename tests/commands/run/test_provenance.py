"""A run's table says which replies were cached, and whether the run was to stop early."""

import sqlite3
from contextlib import closing

import pytest

import judgebias
from judgebias import RunError
from tests.commands.run.test_until_decided import BETWEEN, judge, pairs

ANSWERS = [{"item": n, "response": f"Answer {n}."} for n in range(4)]


def grade(response):
    return {"right": True, "kind": "1" in response}


@pytest.fixture
def cached(tmp_path):
    def run(rows=ANSWERS, **keywords):
        keywords = {"scale": "pass/fail", "reply_key": "right"} | keywords
        result = judgebias.run(rows, grade, cache=tmp_path / "cache.sqlite", **keywords)
        return [row["judge_cached"] for row in result]

    return run


def test_each_row_says_whether_it_was_asked_now(cached):
    assert cached(ANSWERS[1:3]) == [False] * 2
    assert cached() == [False, True, True, False]
    assert cached(ANSWERS[:1], repeats=2) == [True, False]
    assert cached(fresh=True) == [False] * 4


def test_the_metrics_of_one_call_share_its_mark(cached):
    cached(ANSWERS[1:2], reply_key="right,kind")
    assert cached(ANSWERS[:2], reply_key="right,kind") == [False, False, True, True]


@pytest.mark.parametrize(("hours", "new"), [(2, 2), (23, 4), (30 * 24, 4)])
def test_a_fresh_run_goes_on_but_not_from_the_night_before(cached, tmp_path, hours, new):
    cached()
    with pytest.raises(RunError):
        cached(fresh=True, max_calls=2)
    with closing(sqlite3.connect(tmp_path / "cache.sqlite")) as cache, cache:
        cache.execute("UPDATE calls SET made = datetime('now', ?)", [f"-{hours} hours"])
    keywords = {"scale": "pass/fail", "reply_key": "right", "cache": tmp_path / "cache.sqlite"}
    again = judgebias.run(ANSWERS, grade, fresh=True, **keywords)
    assert (again.usage.new, {row["judge_cached"] for row in again}) == (new, {False})
    assert judgebias.run(ANSWERS, grade, fresh=True, **keywords).usage.new == 4


@pytest.mark.parametrize("debias", [False, True])
def test_one_cached_order_marks_its_pair(tmp_path, debias):
    keywords = {"cache": tmp_path / "cache.sqlite", "debias": debias}
    with pytest.raises(RunError):
        judgebias.run(pairs(2, 0.5), judge, max_calls=1, **keywords)
    result = judgebias.run(pairs(2, 0.5), judge, **keywords)
    assert [row["judge_cached"] for row in result] == [True, False]


def test_a_stopped_table_is_of_version_2_until_it_is_judged_again(tmp_path):
    keywords = {"cache": tmp_path / "cache.sqlite", "out": tmp_path / "until.csv"}
    judgebias.run(pairs(60, 1), judge, **keywords, **BETWEEN)
    stopped = judgebias.run(pairs(60, 1), judge, **keywords, **BETWEEN)
    marks = {(r["judge_stopping"], r["judge_cached"], r["judgebias_table"]) for r in stopped}
    assert marks == {("until_decided", True, 2)}
    again = judgebias.run(tmp_path / "until.csv", judge)
    assert len(again.rows) == stopped.n > 0
    for row in again:
        own = {k: v for k, v in row.items() if k.endswith(("cached", "stopping", "_table"))}
        assert own == {"judge_cached": False, "judgebias_table": 1}
