import asyncio
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from judgebias import InputError, RunError
from judgebias.judge.notices import calls_overlapped
from judgebias.model.questions import Question
from judgebias.workflow.judging import open_judge


def questions(count):
    return [Question(str(number), "other") for number in range(count)]


def ask(judge, asked, **keywords):
    with open_judge(judge, **keywords) as session:
        return session.ask(asked), session


def test_what_a_function_may_return():
    returned = [" First", "second", "tie", 0.25, np.float32(1), True, 2, float("nan"), "x", None]
    got, _ = ask(lambda first, second: returned[int(first)], questions(10))
    assert [reply.value for reply in got] == [1, 0, 0.5, 0.25, 1, *[None] * 5]
    assert [reply.soft for reply in got[:5]] == [False, False, False, True, True]
    assert got[8].text == "Returned 'x'"


def test_the_prompt_and_parameters_go_where_the_function_takes_them():
    seen = []

    def leading(prompt, a, b):
        seen.append((prompt, a, b))

    def trailing(a, b, prompt="own", *, level):
        seen.append((prompt, a, b, level))

    ask(leading, [Question("x", "y", "p")])
    ask(trailing, [Question("x", "y", "p"), Question("x", "y")], param="level=3")
    assert seen == [("p", "x", "y"), ("p", "x", "y", 3), ("own", "x", "y", 3)]
    with pytest.raises(InputError, match="scale"):
        ask(lambda response: 1, questions(1))


def test_a_judge_that_scores_decides_a_pair_by_the_higher_score():
    asked = [Question("abc", None), Question("abc", "a"), Question("a", "abc"), Question("a", "b")]
    got, session = ask(lambda response: len(response), asked, scale=(1, 5))
    assert [reply.value for reply in got] == [3, 1, 0, 0.5]
    assert session.usage.new == 3


def test_concurrency_is_reached_and_never_passed():
    barrier, running, peaks = threading.Barrier(4), set(), []

    def judge(first, second):
        running.add(first)
        barrier.wait(20)
        peaks.append(len(running))
        running.remove(first)
        return "tie"

    got, _ = ask(judge, questions(20), concurrency=4)
    assert not any(reply.failure for reply in got)
    assert max(peaks) == 4


def test_an_async_judge_keeps_one_loop_and_works_inside_another():
    loops = set()

    async def judge(first, second):
        loops.add(asyncio.get_running_loop())
        await asyncio.sleep(30 if first == "1" else 0)
        return "first"

    async def notebook():
        return ask(judge, questions(1))[0]

    assert asyncio.run(notebook())[0].value == 1
    assert ask(judge, questions(2)[1:], timeout=0.05)[0][0].failure == "timeout"
    assert len(loops) == 1


def test_a_hung_function_fails_and_the_run_goes_on():
    release = threading.Event()

    def judge(first, second):
        return "first" if first != "1" or release.wait(30) else None

    got, session = ask(judge, questions(4), timeout=0.5)
    release.set()
    assert [reply.failure for reply in got] == ["", "timeout", "", ""]
    assert calls_overlapped(left_running=1, concurrency=1) in session.notices()


@pytest.mark.parametrize("error", [asyncio.CancelledError, GeneratorExit, BaseException])
def test_whatever_a_judge_raises_is_a_failed_call(error):
    def plain(first, second):
        raise error

    async def awaited(first, second):
        raise error

    for judge in (plain, awaited):
        assert ask(judge, questions(1))[0][0].failure == "judge raised an exception"


@pytest.mark.parametrize(
    ("old", "new"), [(b"first", b"f\xffrst"), (b"text", b"texu"), (b"}", b"]"), (b"first", b"tie")]
)
def test_a_damaged_reply_in_the_cache_is_asked_again(old, new):
    def judge(first, second):
        return "first"

    ask(judge, questions(2), cache="c.db")
    with closing(sqlite3.connect("c.db")) as kept, kept:
        [(reply,)] = kept.execute("SELECT CAST(reply AS BLOB) FROM calls WHERE rowid = 1")
        damaged = reply.replace(old, new)
        kept.execute("UPDATE calls SET reply = CAST(? AS TEXT) WHERE rowid = 1", [damaged])
    got, session = ask(judge, questions(2), cache="c.db")
    assert ([reply.value for reply in got], session.usage.new) == ([1, 1], 1)


def test_only_the_failed_calls_are_made_again():
    calls = []

    def judge(first, second):
        calls.append(first)
        if len(calls) in (10, 20):
            raise ValueError("broken")
        return "eh" if len(calls) in (30, 40) else "first"

    _, session = ask(judge, questions(100), cache="c.db")
    assert session.calls().excluded == {"judge raised an exception": 2, "unreadable reply": 2}
    assert "ValueError: broken (test_calling.py, line" in session.notices()[0]
    assert session.gate() is None
    _, session = ask(judge, questions(100), cache="c.db")
    assert calls[100:] == ["9", "19", "29", "39"]
    assert (session.usage.new, session.usage.cached, session.usage.failed) == (4, 96, 0)
    with closing(sqlite3.connect("c.db")) as kept:
        assert kept.execute("SELECT count(*) FROM calls").fetchone() == (104,)


@pytest.mark.parametrize(
    ("failing", "allowed", "passes"), [(5, 0.05, 1), (6, 0.05, 0), (100, 1, 0)]
)
def test_the_gate_on_failures(failing, allowed, passes):
    def judge(first, second):
        return None if int(first) < failing else "tie"

    _, session = ask(judge, questions(100), max_failed=allowed)
    assert (session.gate() is None) == passes


def test_a_judge_that_never_answers_is_not_paid_to_the_end():
    calls = []
    with pytest.raises(RunError, match="50 calls in a row failed"):
        ask(lambda first, second: calls.append(first), questions(500))
    assert len(calls) == 50


def test_a_bad_key_inside_a_function_stops_the_run():
    class InputError(Exception):
        status_code = 401

    def judge(first, second):
        raise InputError("Incorrect key")

    with pytest.raises(RunError, match="HTTP 401: Incorrect key"):
        ask(judge, questions(2))


def test_the_cap_is_hard_and_the_next_run_goes_on():
    calls = []

    def judge(first, second):
        calls.append(first)
        return "tie"

    with pytest.raises(RunError, match="20 calls are needed"):
        ask(judge, questions(20), max_calls=13)
    assert not calls
    with pytest.raises(RunError, match="13 of 20 replies are kept"):
        ask(judge, questions(20), max_calls=13, cache="c.db", concurrency=8)
    assert len(calls) == 13
    ask(judge, questions(20), max_calls=7, cache="c.db", concurrency=8)
    assert sorted(calls, key=int) == [str(number) for number in range(20)]


def test_a_full_disk_stops_the_run_and_loses_one_call():
    calls = []

    def judge(first, second):
        calls.append(first)
        return "first" + " " * 2000

    with open_judge(judge, cache="c.db") as session:
        session._caller.memory._cache._db.execute("PRAGMA max_page_count = 14")
        with pytest.raises(RunError, match="disk is full"):
            session.ask(questions(40))
    assert 1 < len(calls) < 40
    ask(judge, questions(40), cache="c.db")
    assert len(calls) == 41


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 2", "newer judgebias"), ("PRAGMA application_id = 0", "another")],
)
def test_a_cache_that_is_not_ours_is_refused_untouched(statement, message):
    ask(lambda a, b: "tie", questions(1), cache="c.db")
    with closing(sqlite3.connect("c.db")) as database:
        database.execute(statement)
    Path("notes.csv").write_text("a,b\n" * 100)
    before = Path("c.db").read_bytes()
    for path, says in [("c.db", message), ("notes.csv", "not a database")]:
        with pytest.raises(InputError, match=says):
            ask(lambda a, b: "tie", questions(1), cache=path)
    assert Path("c.db").read_bytes() == before


@pytest.mark.parametrize(
    ("source", "spec", "message"),
    [
        ("", "absent.py:j", "no file absent.py"),
        ("def mine(a, b): pass", "j.py:j", "Its functions: mine"),
        ("j = 3", "j.py:j", "not a function"),
        ("def j(:", "j.py:j", "SyntaxError"),
        ("\nimport absent_package", "j.py:j", r"absent_package.*j.py, line 2"),
    ],
)
def test_a_judge_that_cannot_be_loaded(source, spec, message):
    Path("j.py").write_text(source)
    with pytest.raises(InputError, match=message):
        ask(spec, questions(1))
