"""In a CSV or TSV, no text of the user's is a formula, and each reads back as it was."""

import csv
import io
import json
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, strategies as st

import judgebias
from judgebias.read.source import Source
from judgebias.workflow.destination import save_table

TEXTS = [
    *("=1+1", "+1+1", "-1+1", "@SUM(1)", "\tTabbed", "\rReturned", " =1+1", "\n=1+1", "+5"),
    *("'=1+1", "''=1+1", "'Tis so", "'", "'-5", "'\nBelow", "- one\n- two", "a;=1+1", "a\t=1+1"),
    *("-5", "Plain, naïve"),
]
ROWS = [
    {"item": f"=id{n}", "prompt": f"@you {n}?", "response": text, "=note": text, "margin": -n - 0.5}
    for n, text in enumerate(TEXTS * 2)
]
LABELS = [
    {"item": row["item"], "response": row["response"], "human": n % 2} for n, row in enumerate(ROWS)
]
both = pytest.mark.parametrize("suffix", ["csv", "tsv"])


def grade(response, prompt):
    return len(response + prompt) % 3 > 0


def run(source, out=None, **keywords):
    return judgebias.run(source, grade, scale="pass/fail", out=out, **keywords)


def cells(path):
    text = Path(path).read_bytes().decode()
    between = "\t" if path.endswith("tsv") else ","
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=between))


def formulas(path):
    runs = re.compile(r"\s*[=+@]|\s*-(?![\d.]+$)|[\t\r]")
    return [cell for row in cells(path) for cell in row if runs.match(cell)]


def as_read(source):
    [table] = Source(source).tables()
    columns = (table.item, table.a.text, table.a.features["length"], table.call.value)
    return [column.tolist() for column in columns]


def texts(source):
    return [(it.roles["response"], it.other["=note"]) for it in Source(source).records()]


@both
def test_a_run_table_holds_no_formula_and_reads_as_json_lines_do(suffix):
    run(ROWS, "run.jsonl", cache="cache.sqlite")
    run(ROWS, name := f"run.{suffix}")
    header, first, *_ = cells(name)
    assert formulas(name) == []
    assert (first[header.index("margin")], first[header.index("judgebias_table")]) == ("-0.5", "2")
    assert (as_read(name), texts(name)) == (as_read("run.jsonl"), texts("run.jsonl"))
    assert run(name, cache="cache.sqlite", dry_run=True).planned.new == 0
    assert judgebias.validate(name, reference=LABELS).judges[0].labels == len(ROWS)
    pages = [judgebias.label(one, out=f"{one}.html") for one in (name, "run.jsonl")]
    assert (pages[0].table, pages[0].units) == (pages[1].table, pages[1].units)


@both
def test_a_second_run_escapes_nothing_twice(suffix):
    run(ROWS, first := f"first.{suffix}")
    run(first, second := f"second.{suffix}")
    run(second, "third.jsonl")
    assert texts(first) == texts(second) == texts("third.jsonl")
    row = json.loads(Path("third.jsonl").read_text().splitlines()[0])
    assert (row["response"], row["judgebias_table"]) == ("=1+1", 1)
    assert {name for name in row if "judgebias" in name} == {"judgebias_table", "judgebias_seal"}


@both
def test_the_review_sheet_and_probes_table_hold_no_formula(suffix):
    run(ROWS, "run.csv")
    for name in (f"review.{suffix}", "review.jsonl"):
        judgebias.validate("run.csv", reference=LABELS, out=name)
    assert len(texts("review.jsonl")) > 5
    assert texts(f"review.{suffix}") == texts("review.jsonl")
    for name in (f"calls.{suffix}", "calls.jsonl"):
        judgebias.probe(ROWS, grade, scale="pass/fail", probes="verbosity", out=name)
    assert as_read(f"calls.{suffix}") == as_read("calls.jsonl")
    assert formulas(f"review.{suffix}") == formulas(f"calls.{suffix}") == []


def test_a_table_that_needs_no_apostrophe_has_the_first_version():
    rows = [{"response": text, "note": "-1.5e-3"} for text in ("'Tis so", "-5", "\nBelow", "1=1")]
    run(rows, "run.csv")
    table = pd.read_csv("run.csv")
    assert list(table.response) == [row["response"] for row in rows]
    assert set(table.judgebias_table) == {1} and "judgebias_escaped" not in table


def test_apostrophes_stay_in_rows_that_are_not_marked():
    run(ROWS[:1], "run.csv")
    old = pd.DataFrame([{"response": "'=1+1", "=note": "", "score": 1, "judgebias_table": 1}])
    old.to_csv("old.csv", index=False)
    assert texts("old.csv")[0][0] == "'=1+1"
    joined = pd.concat([pd.read_csv("run.csv"), old.drop(columns="=note")])
    assert [response for response, _ in texts(joined)] == ["=1+1", "'=1+1"]


def test_many_small_tables_read_as_each_does():
    Path("runs").mkdir()
    for number in range(14):
        run(ROWS[number : number + 1], f"runs/part-{number:02}.csv")
    assert [note for _, note in texts("runs")] == TEXTS[:14]


@given(st.lists(st.text("'=+-@ \t\r\n\",;1a\u00a0", min_size=1, max_size=5), min_size=1))
def test_any_text_reads_back_unchanged(notes):
    save_table(Path("any.csv"), "run", [{"response": "Yes.", "=note": note} for note in notes])
    assert [note for _, note in texts("any.csv")] == notes


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("saved_as", ["csv:Text - txt - csv (StarCalc):59,34,76", "xlsx"])
@pytest.mark.slow
def test_a_table_that_libreoffice_saved_reads_the_same(tmp_path, saved_as):
    run(ROWS, "run.csv")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    opened = "--infilter=CSV:44/59/9,34,76"  # split at commas, semicolons and tabs; UTF-8
    saving = ["--convert-to", saved_as, "--outdir", "saved", "run.csv"]
    subprocess.run(["soffice", profile, "--headless", opened, *saving], check=True)
    [saved] = Path("saved").iterdir()
    assert as_read(saved) == as_read("run.csv")
