"""Records what a release stores and names. Run it with that release on PYTHONPATH:

    PYTHONPATH=RELEASE/src python -m tests.released.record

The files here came from commit 0e4c32c, with simulated judges and scripted votes. Never record
over them to make a test pass: users hold files like these.
"""

import json
import os
import shutil
import sqlite3
import sys
import tempfile
import zlib
from contextlib import closing
from http.server import ThreadingHTTPServer
from pathlib import Path
from unittest import mock

import judgebias
from tests.browser import chromium
from tests.judge.loopback import Loopback, Says
from tests.labelled import rows, write_csv
from tests.released import surface
from tests.released.runs import PORT, RUNS, STORED, outcomes

TEXTS = ("item", "prompt", "system_a", "system_b", "response_a", "response_b")


def reply(prompt):
    draw = zlib.crc32(prompt.encode())
    if "[[B]]" not in prompt:
        return f"Fair enough. [[{1 + draw % 5}]]"
    letter, other = ("AB", "BA")[draw % 2]
    tokens = [("Clearer. [[", {}), (letter, {letter: -0.25, other: -1.5}), ("]]", {})]
    return Says(f"Clearer. [[{letter}]]", tokens=tokens)


def record_cache():
    bind = ThreadingHTTPServer.server_bind

    def at_fixed_port(server):
        server.server_address = ("127.0.0.1", PORT)
        bind(server)

    write_csv(STORED / "pairs.csv", [{name: row[name] for name in TEXTS} for row in rows(3)])
    with mock.patch.object(Loopback, "server_bind", at_fixed_port), Loopback(reply):
        replies = {
            name: outcomes(judgebias.run(STORED / "pairs.csv", cache="cache.sqlite", **keywords))
            for name, keywords in RUNS.items()
        }
    (STORED / "cache.sqlite").unlink(missing_ok=True)
    with closing(sqlite3.connect("cache.sqlite")) as cache:
        cache.execute("VACUUM INTO ?", [str(STORED / "cache.sqlite")])
    return {"python": list(sys.version_info[:2]), "replies": replies}


def record_tables():
    def judge(first, second, prompt):
        if prompt == "Question 7?" and "answer" in first:
            return "=unsure"
        return "tie" if prompt == "Question 9?" else surface.longer(first, second + " " * 12)

    pairs = [{name: row[name] for name in TEXTS} for row in rows(40)]
    for suffix in ("csv", "jsonl", "parquet"):
        judgebias.run(pairs, judge, name="umpire", out=STORED / f"run.{suffix}")
    judgebias.run(
        pairs,
        lambda a, b: 0.8 if "GOOD" in a else 0.3,
        name="umpire",
        out=STORED / "run-probabilities.csv",
    )
    judgebias.run(pairs, **RUNS["grader in a file"], out=STORED / "run-scores.csv")


def record_votes(table, rater, times, name):
    judgebias.label(STORED / table, out="page.html", sample=40)
    with chromium.launch() as browser:
        tab = browser.new_context(offline=True).new_page()
        tab.goto(Path("page.html").resolve().as_uri())
        tab.get_by_label("Your name").fill(rater)
        tab.keyboard.press("Enter")
        for turn in range(times):
            good = "1" if "GOOD" in tab.text_content("#left") else "2"
            tab.keyboard.press("t" if turn % 10 == 9 else good)
        with tab.expect_download() as download:
            tab.keyboard.press("s")
        shutil.copy(download.value.path(), STORED / name)
        return tab.evaluate("({...localStorage})")


def figures(table, votes=None):
    result = judgebias.compare(
        STORED / table, system="zephyr-x", baseline="quokka-y", reference=votes and STORED / votes
    )
    return {"read": result.calls.read, "used": result.calls.used} | {
        step.name: [round(step.estimate, 6), step.n]
        for step in result.steps
        if step.name in ("as_judged", "both_orders")
    }


def write_json(name, value):
    (STORED / name).write_text(json.dumps(value, indent=1) + "\n")


def main(folder):
    os.chdir(folder)
    write_json("cache.json", record_cache())
    record_tables()
    write_json(
        "run.json",
        {
            path.name: figures(path.name)
            for path in sorted(STORED.glob("run*.*"))
            if path.suffix != ".json"
        },
    )
    write_json("browser-storage.json", record_votes("run.csv", "Rater 1", 36, "votes.csv"))
    record_votes("run-scores.csv", "2nd rater", 32, "votes-on-scores.csv")
    two = {"system": "zephyr-x", "baseline": "quokka-y"}
    judgebias.label(
        STORED / "run.csv",
        out=STORED / "page.html",
        sample=4,
        seed=3,
        rubric="Short & <true>.",
        **two,
    )
    for part in surface.PARTS:
        names = sorted(surface.names(part, folder))
        (STORED.with_name("names") / f"{part}.txt").write_text("\n".join(names) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
