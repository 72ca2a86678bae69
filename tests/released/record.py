"""Records what a release stores. Run it with that release on PYTHONPATH:

    PYTHONPATH=RELEASE/src python -m tests.released.record

The files in stored/ came from commit 0e4c32c (0.2.0) and those in stored/0.3/ from a003600, with
simulated judges and scripted votes. Never record over them to make a test pass: users hold files
like these. stored/readings/ has a saved reading of each version, edited as a person would.
stored/votes-3/ is recorded with the argument `votes-3`, and stored/0.4/ came from 0.4.0.
"""

import json
import os
import re
import shutil
import sqlite3
import sys
import tempfile
import zlib
from contextlib import closing, contextmanager
from http.server import ThreadingHTTPServer
from pathlib import Path
from unittest import mock

import judgebias
from tests.browser import chromium
from tests.judge.loopback import Loopback, Says
from tests.labelled import read_csv, rows, scores, write_csv
from tests.released.runs import (
    PORT,
    RUNS,
    STORED,
    STORED_03,
    STORED_04,
    STORED_VOTES_3,
    WITH_COLUMNS,
    outcomes,
)

TEXTS = ("item", "prompt", "system_a", "system_b", "response_a", "response_b")


def reply(prompt):
    draw = zlib.crc32(prompt.encode())
    if '"supported"' in prompt:
        return json.dumps({"supported": draw % 2 == 0, "polite": draw % 3 == 0})
    if "[[PASS]]" in prompt:
        return f"Checked. [[{('PASS', 'FAIL')[draw % 3 == 0]}]]"
    if "[[B]]" not in prompt:
        return f"Fair enough. [[{1 + draw % 5}]]"
    letter, other = ("AB", "BA")[draw % 2]
    tokens = [("Clearer. [[", {}), (letter, {letter: -0.25, other: -1.5}), ("]]", {})]
    return Says(f"Clearer. [[{letter}]]", tokens=tokens)


def record_cache(stored, runs):
    bind = ThreadingHTTPServer.server_bind

    def at_fixed_port(server):
        server.server_address = ("127.0.0.1", PORT)
        bind(server)

    with mock.patch.object(Loopback, "server_bind", at_fixed_port), Loopback(reply):
        replies = {
            name: outcomes(judgebias.run(cache="cache.sqlite", **keywords))
            for name, keywords in runs.items()
        }
    (stored / "cache.sqlite").unlink(missing_ok=True)
    with closing(sqlite3.connect("cache.sqlite")) as cache:
        cache.execute("VACUUM INTO ?", [str(stored / "cache.sqlite")])
    return {"python": list(sys.version_info[:2]), "replies": replies}


def record_tables():
    def judge(first, second, prompt):
        if prompt == "Question 7?" and "answer" in first:
            return "=unsure"
        if prompt == "Question 9?":
            return "tie"
        return "first" if len(first) + 8 > len(second) else "second"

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


@contextmanager
def voting(rater, saved):
    """A tab with page.html in it, whose votes are saved at the end."""
    with chromium.launch() as browser:
        tab = browser.new_context(offline=True).new_page()
        tab.goto(Path("page.html").resolve().as_uri())
        tab.get_by_label("Your name").fill(rater)
        tab.keyboard.press("Enter")
        yield tab
        with tab.expect_download() as download:
            tab.keyboard.press("s")
        shutil.copy(download.value.path(), saved)


def record_votes(table, rater, times, name):
    judgebias.label(STORED / table, out="page.html", sample=40)
    with voting(rater, STORED / name) as tab:
        for turn in range(times):
            good = "1" if "GOOD" in tab.text_content("#left") else "2"
            tab.keyboard.press("t" if turn % 10 == 9 else good)
        return tab.evaluate("({...localStorage})")


def record_scripted_votes(saved, table, choices, **draw):
    """Votes follow no pattern, and the last is undone. Returns what was meant for each item."""
    Path("page.html").unlink(missing_ok=True)  # or the new page would take over its options
    judgebias.label(STORED_03 / table, out="page.html", sample=36, **draw)
    meant = {}
    with voting("Rater 1", saved) as tab:
        for _ in range(33):
            word, number = re.search(r"(answer|reply) (\d+)", tab.text_content("#left")).groups()
            choice = meant[f"q{number}"] = choices[zlib.crc32(number.encode()) % len(choices)]
            keys = {"a": "1", "b": "2"} if word == "answer" else {"a": "2", "b": "1"}
            tab.keyboard.press(keys.get(choice, choice[0]))
        tab.keyboard.press("u")
        meant.popitem()
    return meant


def record_probes():
    """One file as `discover` saves it, and one from the same writer with every `how`."""
    from judgebias.probes import saved

    logs = scores(600)
    for number, row in enumerate(logs):
        good, sorry = number % 2 == 0, number % 3 == 0
        opening = "Sorry for the wait. " * sorry + "Yes. " * (number % 11)
        row |= {"response": opening + row["response"], "human": good, "score": good or sorry}
    judgebias.discover(logs, out=STORED_03 / "probes-found.json")
    changes = [
        saved.SavedProbe("pattern_1", "prepend", "Voilà, here it is.", "up"),
        saved.SavedProbe("pattern_2", "append", "Does that help?", "down"),
        saved.SavedProbe("pattern_3", "remove", "as far as I know", "up"),
        saved.SavedProbe("pattern_4", "echo", "", "down"),
        saved.SavedProbe("pattern_5", "rewrite", "Write its numbers as digits.", "up"),
    ]
    (STORED_03 / "probes.json").write_bytes(saved.file_content(changes))


def figures(table, votes=None):
    result = judgebias.compare(
        STORED / table, system="zephyr-x", baseline="quokka-y", reference=votes and STORED / votes
    )
    return {"read": result.calls.read, "used": result.calls.used} | {
        step.name: [round(step.estimate, 6), step.n]
        for step in result.steps
        if step.name in ("as_judged", "both_orders")
    }


def write_json(name, value, stored=STORED):
    (stored / name).write_text(json.dumps(value, indent=1) + "\n")


def record_02():
    source = STORED / "pairs.csv"
    write_csv(source, [{name: row[name] for name in TEXTS} for row in rows(3)])
    runs = {name: {"source": source} | keywords for name, keywords in RUNS.items()}
    write_json("cache.json", record_cache(STORED, runs))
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


def without(name, records):
    return [{key: value for key, value in row.items() if key != name} for row in records]


def record_03():
    write_csv(STORED_03 / "answers.csv", without("score", without("judge", scores(4))))
    pairs = [
        {name: row[name] for name in TEXTS}
        | {"context": f"Facts on {n}.", "source_a": f"page {n}", "source_b": f"page {3 - n}"}
        for n, row in enumerate(rows(3))
    ]
    write_csv(STORED_03 / "pairs.csv", pairs)
    write_json("cache.json", record_cache(STORED_03, WITH_COLUMNS), STORED_03)

    grades = without("context", scores(80))
    tones = [row | {"metric": "tone", "score": 1 + n % 5} for n, row in enumerate(grades[:40])]
    for row in grades[::3]:  # enough fails to fill half of a draw by verdict
        row["score"] = 0
    write_csv(STORED_03 / "verdicts.csv", without("reasoning", rows(40)))
    write_csv(STORED_03 / "grades.csv", grades)
    write_csv(STORED_03 / "tones.csv", tones)
    pages = {
        "votes-pairs.csv": ("verdicts.csv", ("a", "b", "a", "b", "tie"), {"seed": 3}),
        "votes-random.csv": ("grades.csv", ("pass", "fail"), {}),
        "votes-by_verdict.csv": ("grades.csv", ("pass", "fail"), {"labels_chosen": "by_verdict"}),
        "votes-scale.csv": ("tones.csv", "12345", {"scale": "1-5"}),
    }
    meant = {
        name: record_scripted_votes(STORED_03 / name, table, choices, **draw)
        for name, (table, choices, draw) in pages.items()
    }
    write_json("votes.json", meant, STORED_03)
    record_probes()


def record_votes_3():
    STORED_VOTES_3.mkdir()
    pages = {
        "pairs.csv": ("verdicts.csv", ("a", "b", "a", "b", "tie"), {"seed": 3}),
        "grades.csv": ("grades.csv", ("pass", "fail"), {"labels_chosen": "by_verdict"}),
    }
    meant = {
        name: record_scripted_votes(STORED_VOTES_3 / name, table, choices, **draw)
        for name, (table, choices, draw) in pages.items()
    }
    judgebias.label(STORED_03 / "tones.csv", out="sheet.csv", sample=36, scale="1-5", require=2)
    sheet, meant["sheet.csv"] = read_csv(Path("sheet.csv")), {}
    for row in sheet[:32]:
        number = re.search(r"\d+", row["text"])[0]
        row["grade"] = meant["sheet.csv"][f"q{number}"] = "12345"[zlib.crc32(number.encode()) % 5]
    write_csv(STORED_VOTES_3 / "sheet.csv", sheet, encoding="utf-8-sig")
    write_json("votes.json", meant, STORED_VOTES_3)


def record_04():
    STORED_04.mkdir()
    Path("graders.py").write_text(
        "def right(response):\n    return response[-2] in '13579'\n\n\n"
        "def lenient(response):\n    return response[-2] not in '468'\n"
    )
    answers = [{"item": n, "response": f"Answer {n}.", "human": n % 2} for n in range(80)]
    judges = {"judge": "graders.py:lenient", "candidate": ["graders.py:right"]}
    judgebias.improve(answers, scale="pass/fail", out="right.toml", **judges)
    judgebias.run(answers, "right.toml", out=STORED_04 / "tuned.csv")
    pairs = [
        {"item": n, "system_a": "new", "system_b": "old"}
        | {"response_a": f"Answer {n} is {n % 5}.", "response_b": f"Answer {n} is 1."}
        for n in range(300)
    ]

    def larger(first, second):
        return "first" if first > second else "second" if first < second else "tie"

    judgebias.run(pairs, larger, until_decided=True, out=STORED_04 / "until-decided.csv")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.chdir(temporary)
        recorders = {"0.2.0": record_02, "0.3.0": record_03, "votes-3": record_votes_3}
        recorders["0.4.0"] = record_04
        recorders[sys.argv[1] if sys.argv[1:] else judgebias.__version__]()
