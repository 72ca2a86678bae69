"""Real processes, really killed."""

import csv
import json
import os
import random
import sys
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

from judgebias.cli import main
from tests.forked import forked

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and file locks")

CALLS, CONCURRENCY = 400, 4
JUDGE = """
import os, time, zlib

def judge(first, second):
    with open("calls.log", "a") as log:
        log.write(f"{first}|{second}\\n")
    # Held here, a run cannot finish before the test has done its part.
    while os.path.exists("hold") and os.path.getsize("calls.log") > 3000:
        time.sleep(0.005)
    time.sleep(0.001)
    return ["first", "second", "tie"][zlib.crc32(first.encode()) % 3]
"""


@pytest.fixture(autouse=True)
def files(isolated):
    rows = [{"response_a": f"a{n:03}", "response_b": f"b{n:03}"} for n in range(CALLS // 2)]
    Path("p.json").write_text(json.dumps(rows))
    Path("j.py").write_text(JUDGE)
    Path("calls.log").touch()
    Path("hold").touch()


def arguments(out):
    return f"run p.json --judge j.py:judge --concurrency {CONCURRENCY} --out {out}".split()


@contextmanager
def start(out="v.csv"):
    ours, its = os.pipe()
    with (
        os.fdopen(ours) as told,
        os.fdopen(its, "w") as stderr,
        forked(arguments(out), stderr=stderr) as process,
    ):
        stderr.close()
        process.stderr = told
        yield process


def calls():
    return Path("calls.log").read_text().splitlines()


def wait_for(process, count):
    while len(calls()) < count:
        assert process.is_alive(), process.stderr.read()
        time.sleep(0.001)


def judgments(name):
    """The table, but for which of its replies came from the cache."""
    with Path(name).open(newline="", encoding="utf-8") as file:
        return [
            row | {"judge_cached": None, "judgebias_seal": None} for row in csv.DictReader(file)
        ]


@pytest.mark.slow
def test_killed_at_random_moments_it_ends_with_the_same_table():
    moments = sorted(random.Random(0).sample(range(1, 290), 4))
    for moment in moments:
        with start() as process:
            wait_for(process, moment)
            process.kill()
        assert not Path("v.csv").exists()
    Path("hold").unlink()
    assert main(arguments("v.csv")) == 0
    assert CALLS <= len(calls()) <= CALLS + CONCURRENCY * len(moments)
    assert main([*arguments("unbroken.csv"), "--no-cache"]) == 0
    assert judgments("v.csv") == judgments("unbroken.csv")


def test_ctrl_c_keeps_even_the_calls_in_flight():
    with start() as process:
        wait_for(process, 301)
        process.press_ctrl_c()
        assert "Making" in process.stderr.readline()
        assert "Stopping" in process.stderr.readline()
        Path("hold").unlink()
        assert "the same command goes on" in process.stderr.read()
        assert process.wait() == 2
    assert main(arguments("v.csv")) == 0
    assert len(calls()) == CALLS


def test_two_runs_share_a_cache_and_pay_once():
    with start("one.csv") as one, start("two.csv") as two:
        for process in (one, two):
            assert "Making" in process.stderr.readline()
        Path("hold").unlink()
        assert (one.wait(), two.wait()) == (0, 0)
    assert Counter(Counter(calls()).values()) == {1: CALLS}
    assert judgments("one.csv") == judgments("two.csv")
