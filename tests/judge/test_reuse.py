"""A reply is reused only for the same judge and question, and none that was paid for is lost."""

import glob
import json
import os
import runpy
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

import judgebias
from judgebias import RunError
from judgebias.judge import memory

ANSWERS = [{"item": n, "response": f"Answer {n}."} for n in range(20)]


def run(judge, rows=ANSWERS, **keywords):
    result = judgebias.run(rows, judge, scale="pass/fail", **keywords)
    return {row["score"] for row in result}, result.usage.new


def by_rubric(response):
    return Path("rubric.txt").read_text() == "kind"


async def by_rubric_awaited(response):
    return by_rubric(response)


def by_rubric_in_a_thread(response):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(by_rubric, response).result()


def by_rubric_with_a_log(response):
    with Path("calls.json").open("a") as log:
        log.write(response)
    return bool(Path("calls.json").read_text()) and by_rubric(response)


@pytest.mark.parametrize(
    "judge", [by_rubric, by_rubric_awaited, by_rubric_in_a_thread, by_rubric_with_a_log]
)
def test_a_file_that_is_read_during_a_call_is_part_of_the_judge(judge):
    Path("rubric.txt").write_text("kind")
    assert [run(judge, cache="c.db") for _ in range(2)] == [({1}, 20), ({1}, 0)]
    Path("rubric.txt").write_text("hard")
    assert [run(judge, cache="c.db") for _ in range(2)] == [({0}, 20), ({0}, 0)]
    Path("rubric.txt").write_text("kind")
    assert run(judge, cache="c.db") == ({1}, 0)


def test_a_file_elsewhere_a_new_file_and_a_folder_count_too(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")

    def judge(response):
        try:
            return (folder / "override.txt").read_text() == "kind"
        except FileNotFoundError:
            return bool(list(Path("examples").iterdir()))

    Path("examples").mkdir()
    assert [run(judge, cache="c.db") for _ in range(2)] == [({0}, 20), ({0}, 0)]
    Path("examples/one.txt").touch()
    assert run(judge, cache="c.db") == ({1}, 20)
    (folder / "override.txt").write_text("hard")
    assert run(judge, cache="c.db") == ({0}, 20)


def test_a_helper_that_remembers_a_file_is_made_to_read_it():
    rubric = cache(lambda: Path("rubric.txt").read_text())

    def judge(response):
        return rubric() == "kind"

    Path("rubric.txt").write_text("kind")
    assert judge("A trial, before any run.")
    assert run(judge, cache="c.db") == ({1}, 20)
    Path("rubric.txt").write_text("hard")
    assert [run(judge, cache="c.db") for _ in range(2)] == [({0}, 20), ({0}, 0)]


def test_replies_from_a_remembered_file_are_not_filed_under_the_edited_one():
    remembered = []

    def judge(response):
        if not remembered:
            remembered.append(by_rubric(response))
        return remembered[0]

    Path("rubric.txt").write_text("kind")
    assert run(judge, cache="c.db") == ({1}, 20)
    Path("rubric.txt").write_text("hard")
    assert run(judge, cache="c.db") == ({1}, 20)  # the function itself is out of date
    remembered.clear()
    assert [run(judge, cache="c.db") for _ in range(2)] == [({0}, 20), ({0}, 0)]


@pytest.mark.parametrize(
    "judge",
    [
        lambda response: len(glob.glob("*.py")) > 1,  # noqa: PTH207
        lambda response: len(list(Path().glob("*.py"))) > 1,
        lambda response: runpy.run_path("rule.py")["PASSES"],
    ],
)
def test_a_pattern_in_the_working_folder_and_a_python_file_count_too(judge):
    Path("rule.py").write_text("PASSES = False")
    assert [run(judge, cache="c.db") for _ in range(2)] == [({0}, 20), ({0}, 0)]
    Path("rule.py").write_text("PASSES = True")
    Path("other.py").touch()
    assert run(judge, cache="c.db") == ({1}, 20)


def test_an_edit_in_the_middle_of_a_run_leaves_none_of_its_replies_for_the_next():
    def judge(response):
        if response == "Answer 10." and Path("edited").exists():
            Path("edited").replace("rubric.txt")
        return by_rubric(response)

    Path("rubric.txt").write_text("kind")
    Path("edited").write_text("harder")
    assert run(judge, cache="c.db") == ({0, 1}, 20)
    assert run(judge, cache="c.db") == ({0}, 20)


@pytest.mark.parametrize(("judge", "new"), [(by_rubric, 20), (lambda response: True, 0)])
def test_a_reply_from_before_files_were_recorded_serves_unless_the_code_reads_one(judge, new):
    Path("rubric.txt").write_text("kind")
    run(judge, cache="c.db")
    with closing(sqlite3.connect("c.db")) as kept, kept:
        kept.execute("UPDATE calls SET reply = ?", [json.dumps({"flag": True})])
    assert run(judge, cache="c.db") == ({1}, new)


def test_a_month_after_a_fresh_run_with_failures_every_reply_is_fresh(server):
    keywords = {"base_url": server.url, "cache": "c.db", "fresh": True}
    server.script = lambda prompt: "" if "Answer 1" in prompt else "[[PASS]]"
    assert run("openai:m", **keywords) == ({1, None}, 20)
    with closing(sqlite3.connect("c.db")) as kept, kept:
        kept.execute("UPDATE calls SET made = datetime('now', '-30 days')")
    server.script = lambda prompt: "[[FAIL]]"
    assert run("openai:m", **keywords) == ({0}, 20)


@pytest.mark.parametrize("other", [{"out": "tuesday.csv"}, {"rows": ANSWERS[:19]}])
def test_only_the_fresh_run_that_stopped_goes_on(server, other):
    server.script = lambda prompt: "[[PASS]]"
    monday = {"base_url": server.url, "cache": "c.db", "fresh": True, "out": "monday.csv"}
    with pytest.raises(RunError, match="for 12 hours the same command goes on"):
        run("openai:m", max_calls=15, **monday)
    assert run("openai:m", **monday | other)[1] == len(other.get("rows", ANSWERS))
    assert run("openai:m", **monday)[1] == 20  # newer replies have overtaken its own
    with pytest.raises(RunError):
        run("openai:m", max_calls=15, **monday)
    assert run("openai:m", **monday)[1] == 5


def interrupted_at(call):
    calls = []

    def judge(response):
        calls.append(response)
        if len(calls) == call:
            raise KeyboardInterrupt
        return True

    return judge, calls


def stopped_runs():
    return list(Path(os.environ["XDG_CACHE_HOME"]).glob("judgebias/*"))


@pytest.mark.parametrize("timeout", [None, 300])
def test_in_python_the_same_call_goes_on_without_a_cache(timeout):
    judge, calls = interrupted_at(15)
    with pytest.raises(KeyboardInterrupt) as stop:
        run(judge, timeout=timeout)
    assert "14 of 20 replies are kept" in stop.value.__notes__[0]
    assert run(judge, timeout=timeout) == ({1}, 6)
    assert (len(calls), stopped_runs(), list(Path().iterdir())) == (21, [], [])
    assert run(judge, timeout=timeout) == ({1}, 20)


def test_a_cache_of_none_keeps_nothing():
    judge, _ = interrupted_at(15)
    with pytest.raises(KeyboardInterrupt):
        run(judge, cache=None)
    assert stopped_runs() == []
    assert run(judge, cache=None) == ({1}, 20)


def test_a_home_that_cannot_be_written_stops_no_run(monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("file").absolute()))
    monkeypatch.setattr(memory, "UNSAVED", -1)
    assert run(lambda response: True) == ({1}, 20)


def test_a_full_home_stops_no_run(monkeypatch):
    def full(*_):
        raise RunError("The disk is full.")

    monkeypatch.setattr(memory.Cache, "put", full)
    monkeypatch.setattr(memory, "UNSAVED", -1)
    assert (run(lambda response: True), stopped_runs()) == (({1}, 20), [])


def test_a_judge_that_cannot_be_identified_runs_without_a_cache():
    class Remote(dict):
        def items(self):
            raise NotImplementedError

    settings = Remote(passes=True)
    assert run(lambda response: settings["passes"]) == ({1}, 20)


def test_two_equal_runs_at_once_share_no_reply(monkeypatch):
    monkeypatch.setattr(memory, "UNSAVED", -1)
    half_way, second_is_done = threading.Event(), threading.Event()

    def judge(response):
        if response == "Answer 10." and not half_way.is_set():
            half_way.set()
            second_is_done.wait(30)
        return True

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(run, judge)
        half_way.wait(30)
        second = run(judge)
        second_is_done.set()
    assert (first.result(), second, stopped_runs()) == (({1}, 20), ({1}, 20), [])


def test_what_an_old_stop_left_is_cleared_away():
    with pytest.raises(KeyboardInterrupt):
        run(interrupted_at(15)[0])
    old = stopped_runs()
    for file in old:
        os.utime(file, (time.time() - 86_400,) * 2)
    with pytest.raises(KeyboardInterrupt):
        run(interrupted_at(5)[0])
    assert old
    assert not set(old) & set(stopped_runs())


SCRIPT = """
import os, time, judgebias

def judge(response):
    with open("calls.log", "a") as log:
        log.write(".")
    time.sleep(0.1 * (os.path.getsize("calls.log") < 15))
    if os.path.getsize("calls.log") == 15:
        os._exit(9)
    return True

judgebias.run([{"response": str(n)} for n in range(20)], judge, scale="pass/fail")
"""


@pytest.mark.slow
def test_a_script_that_is_killed_goes_on_too():
    Path("script.py").write_text(SCRIPT)
    statuses = [subprocess.run([sys.executable, "script.py"]).returncode for _ in range(2)]
    assert (statuses, len(Path("calls.log").read_text())) == ([9, 0], 21)
