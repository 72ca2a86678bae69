"""A table as people save it gives the same result as a clean one."""

import csv
import gzip
import io
import json
import math
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from judgebias.read.records import text_rows
from tests.read.tables import (
    ROWS,
    as_csv,
    as_jsonl,
    as_xlsx,
    content,
    grid,
    names,
    notes,
    numbers,
    read,
    refusal,
    save,
)

CELLS = grid(ROWS)
CSV = as_csv(CELLS)
JSONL = as_jsonl(ROWS, ensure_ascii=False)
TITLED = [["Judge results"], ["judge", "gpt-4"], [], *CELLS]
PADDED = [[None, *row[:3], None, *row[3:], None] for row in CELLS]
GAPPED = [*CELLS[:4], [None] * 11, [], *CELLS[4:], [None] * 11, [" "], []]
WITH_NAN = [{key: math.nan if cell is None else cell for key, cell in row.items()} for row in ROWS]

FORMS = {
    "clean.csv": CSV,
    "semicolons.csv": as_csv(CELLS, delimiter=";"),
    "tabs.tsv": as_csv(CELLS, delimiter="\t"),
    "tabs.csv": as_csv(CELLS, delimiter="\t"),
    "pipes.txt": as_csv(CELLS, delimiter="|"),
    "sep-line.csv": "sep=;\n" + as_csv(CELLS, delimiter=";"),
    "all-quoted.csv": as_csv(CELLS, quoting=csv.QUOTE_ALL),
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf16.txt": as_csv(CELLS, delimiter="\t").encode("utf-16"),
    "utf16-big-endian.csv": ("\ufeff" + CSV).encode("utf-16-be"),
    "cp1252.csv": CSV.encode("cp1252"),
    "crlf.csv": as_csv(CELLS, lineterminator="\r\n"),
    "crlf-in-texts.csv": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "mixed-endings.csv": as_csv(CELLS[:5], lineterminator="\r\n") + as_csv(CELLS[5:]),
    "no-last-newline.csv": CSV.rstrip("\n"),
    "titles.csv": as_csv(TITLED),
    "empty-columns.csv": as_csv(PADDED),
    "empty-rows.csv": as_csv(GAPPED),
    "header-case.csv": as_csv([[f" {n.replace('_', ' ').title()}" for n in CELLS[0]], *CELLS[1:]]),
    "reversed-columns.csv": as_csv([row[::-1] for row in CELLS]),
    "fenced.csv": f"```csv\n{CSV}```\n",
    "footer.csv": as_csv([*CELLS, [], ["Exported on Friday", *[None] * 10]]),
    "header-repeated.csv": as_csv([*CELLS[:6], CELLS[0], *CELLS[6:]]),
    "table.csv.gz": gzip.compress(CSV.encode()),
    "no-suffix": CSV,
    "it's [1] *?; {a,b} %s\\ \x1b 判.csv": CSV,
    "clean.jsonl": JSONL,
    "escaped.jsonl": as_jsonl(ROWS),
    "nan.jsonl": as_jsonl(WITH_NAN),
    "absent-keys.jsonl": as_jsonl([{k: v for k, v in row.items() if v} for row in ROWS]),
    "blank-lines.jsonl": JSONL.replace("\n", "\r\n\r\n"),
    "bom.jsonl": JSONL.encode("utf-8-sig"),
    "utf16.jsonl": JSONL.encode("utf-16"),
    "indented.jsonl": as_jsonl(ROWS, indent=2),
    "lines.json": JSONL,
    "table.jsonl.gz": gzip.compress(JSONL.encode()),
    "array.json": json.dumps(ROWS, indent=1),
    "nan.json": json.dumps(WITH_NAN),
    "wrapped.json": json.dumps({"version": 2, "rows": ROWS}),
    "columns.json": json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]}),
    **{
        f"pandas-{orient}.json": pd.DataFrame(ROWS).to_json(orient=orient)
        for orient in ("columns", "index", "split", "table")
    },
    "clean.xlsx": as_xlsx(Verdicts=CELLS),
    "titles.xlsx": as_xlsx(Verdicts=[[], *TITLED]),
    "gaps.xlsx": as_xlsx(Verdicts=[[None, *row] for row in GAPPED]),
    "notes-first.xlsx": as_xlsx(Notes=[["Ask Sam", "by Friday"]], Verdicts=CELLS),
}


@pytest.fixture(scope="module")
def clean():
    return content(read(ROWS))


def test_the_clean_table_is_read_as_written(clean):
    assert clean["call"][0] == [1, 0, 0.5] * 4
    assert clean["swapped"][0][4:7] == [0, None, 1]
    assert clean["swapped"][1][4:7] == ["", "no verdict", ""]
    assert clean["human"] == [1, 0] * 4 + [1, None, None, None]
    assert clean["b"][2]["length"][:4] == [2, 4, 8, 20]
    assert clean["item"][0] == 81
    assert clean["item"][2] == 7
    assert len(set(clean["item"])) == 4


@pytest.mark.parametrize("name", FORMS, ids=ascii)
@pytest.mark.slow
def test_each_form_of_a_file(name, clean, tmp_path):
    assert content(read(save(tmp_path / name, FORMS[name]))) == clean


@pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows, dtype=object),
        lambda rows: pd.DataFrame(rows).astype({"item": object, "human": object}),
        lambda rows: pd.DataFrame(rows).convert_dtypes(),
        lambda rows: pd.DataFrame(rows).astype({"verdict": "category", "turn": float}),
        lambda rows: pd.DataFrame(rows).set_index("item"),
        pl.DataFrame,
        pl.LazyFrame,
        lambda rows: pl.DataFrame(rows).cast({"verdict": pl.Categorical, "turn": pl.UInt64}),
        pa.Table.from_pylist,
        lambda rows: pa.Table.from_pylist(rows).to_reader(),
        lambda rows: [pd.DataFrame(rows[:6]), pl.DataFrame(rows[6:])],
        lambda rows: {key: [row[key] for row in rows] for key in rows[0]},
        iter,
    ],
)
def test_each_kind_of_frame(make, clean):
    assert content(read(make(ROWS))) == clean


def test_parquet_and_its_partitions(clean, tmp_path):
    pq.write_table(pa.Table.from_pylist(ROWS), tmp_path / "whole.parquet")
    pq.write_to_dataset(pa.Table.from_pylist(ROWS), tmp_path / "parts", partition_cols=["judge"])
    assert content(read(tmp_path / "whole.parquet")) == clean
    assert content(read(tmp_path / "parts")) == clean


def test_folders_globs_and_lists_of_files(clean, tmp_path):
    first = save(tmp_path / "logs/1.csv", as_csv(grid(ROWS[:6])))
    second = save(tmp_path / "logs/more/2.jsonl", as_jsonl(ROWS[6:]))
    for source in ([first, str(second)], tmp_path / "logs", f"{tmp_path}/logs/**/[12].*"):
        assert content(read(source)) == clean
    save(tmp_path / "logs/._1.csv", b"\0\5")
    save(tmp_path / "logs/settings.json", '{"seed": 1}')
    table = read([tmp_path / "logs", first])
    assert content(table) == clean
    assert "Passed over" in notes(table)
    assert "1.csv was given more than once" in notes(table)


@pytest.mark.parametrize("name", ["cp1252.csv", "table.jsonl.gz", "clean.xlsx"])
def test_standard_input(name, clean, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMS[name])))
    assert content(read("-")) == clean


@pytest.mark.parametrize("text", ["é", "ü ß", "判", "да", "€", "لا", "😀", "Ã"])
def test_a_short_utf8_file_is_not_taken_for_another_encoding(text, tmp_path):
    table = read(save(tmp_path / "t.csv", f"judge,verdict\n{text},a"))
    assert table.judge.names == (text,)


def test_column_names_in_any_script(tmp_path):
    path = save(tmp_path / "t.csv", "评测\n题目;итог\n1;左\n2;右\n")
    table = read(path, column="item=题目,verdict=Итог", verdict_values="左=a,右=b")
    assert numbers(table.call.value) == [1, 0]


def test_spaces_after_commas(tmp_path):
    path = save(tmp_path / "t.csv", 'item, response_a, response_b, verdict\n1, "x, y", z, A \n')
    table = read(path)
    assert (table.a.features["length"][0], table.b.features["length"][0]) == (4, 1)


def test_tabs_without_quoting(tmp_path):
    path = save(tmp_path / "t.tsv", 'response\tscore\n"Hi" she said\t1\nno\t2\n')
    assert numbers(read(path).a.features["length"]) == [13, 2]


def test_a_very_long_cell(tmp_path):
    cells = [["response", "score"], ["x\n" * 1_500_000, 1]]
    for name, text in (("t.csv", as_csv(cells)), ("titled.csv", "Title\n" + as_csv(cells))):
        assert read(save(tmp_path / name, text)).a.features["length"][0] == 3_000_000


@pytest.mark.parametrize(
    "text",
    [
        "len_a;len_b;p_a\n1.234;2 000;0,25\n",
        'len_a,len_b,p_a\n"1,234",2000.0,25%\n',
        "len_a\tlen_b\tp_a\n1234\t2,000\t0,25\n",
        "len_a,len_b,p_a\n 1234 ,2e3,.25\n",
    ],
)
def test_numbers_as_spreadsheets_show_them(text, tmp_path):
    table = read(save(tmp_path / "t.csv", text))
    lengths = table.a.features["length"][0], table.b.features["length"][0]
    assert (*lengths, table.call.value[0]) == (1234, 2000, 0.25)


@pytest.mark.parametrize("text", ["len;score\n1,234;1\n", 'len,score\n5,"1,234"\n'])
def test_a_number_that_reads_two_ways_is_refused(text, tmp_path):
    assert "'1,234', which is not a number, or can be read as two" in refusal(
        save(tmp_path / "t.csv", text)
    )


def test_choosing_a_sheet(tmp_path):
    path = save(tmp_path / "t.xlsx", as_xlsx(May=CELLS[:4], June=CELLS))
    assert all(part in refusal(path) for part in ("'May', 'June'", "--sheet"))
    assert [len(read(path, sheet=sheet)) for sheet in ("may", "June", "2")] == [3, 12, 12]
    assert "no sheet 'July'" in refusal(path, sheet="July")


@pytest.mark.parametrize(
    ("name", "text", "rows", "note"),
    [
        ("t.csv", "Title\n\nitem,verdict\n1,a\n", 1, "skipped 1 row above the header on line 3"),
        ("t.csv", "item,verdict,human\n1,a\n2,b,a\n", 2, "1 row with fewer cells"),
        ("t.csv", "item,judge,verdict\n1,j,a\n2,j", 1, "line 3 is cut off"),
        ("t.csv", 'item,verdict,note\n1,a,x\n2,b,"half', 1, "line 3 is cut off"),
        ("t.jsonl", '{"verdict": "a"}\n{"verdict": "b"}\n{"verd', 2, "line 3 is cut off"),
        ("t.csv", "item,verdict\n1,a\nitem,verdict\n2,b\n", 2, "the header again, first at row 2"),
        ("t.csv", "item,judge,verdict\n1,j,\nTotal,,\n", 1, "1 row with no judgment in it"),
        ("t.csv", "judge,verdict\nЖ,a\n".encode("cp1251"), 1, "read as Windows-1252"),
        ("t.csv", "item,verdict\n1,a\n,b\n", 2, "1 row with no item"),
    ],
)
def test_nothing_is_dropped_or_mended_in_silence(name, text, rows, note, tmp_path):
    table = read(save(tmp_path / name, text))
    assert len(table) == rows
    assert note in notes(table)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("t.csv", "item,verdict\n1,a\n2,b,extra\n", "row 2 (line 3) has 3 cells"),
        ("t.csv", 'item,verdict\n"1,a\n2,b\n3,a\n', "line 2: a double quote is not closed"),
        ("t.csv", 'note,verdict\n"x\ny",a\n\nz,maybe\n', "row 2 (line 5): verdict is 'maybe'"),
        ("t.xlsx", as_xlsx(S=[[], [], ["verdict"], ["a"], ["?"]]), "row 2 (line 5)"),
        ("t.jsonl", '{"verdict": "a"}\n{"verdict": oops}\n{"verdict": "b"}\n', "line 2 is not"),
        ("t.json", '[{"verdict": "a"}, {"verdict": "b"', "cut off"),
        ("t.json", "[1, 2]", "row 1 is not an object"),
        ("t.csv", "verdict,Verdict\na,b\n", "2 columns named 'verdict'"),
        ("t.csv", "item,verdict\n", "has no rows"),
        ("t.csv", "", "is empty"),
        ("t.csv.gz", gzip.compress(CSV.encode())[:-20], "cut-off gzip"),
        ("t.parquet", b"PAR1 and no more", "damaged or cut off"),
        ("t.xlsx", FORMS["clean.xlsx"][:500], "Save it again"),
        ("t.xls", b"\xd0\xcf\x11\xe0 ...", "Save it as plain xlsx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_broken_file_is_refused_with_the_cause(name, data, message, tmp_path):
    said = refusal(save(tmp_path / name, data))
    assert name in said
    assert message in said


def test_a_column_that_starts_late_is_found(tmp_path):
    rows = [{"verdict": "a"}] * 30_000 + [{"verdict": "a", "human": "b"}]
    assert read(save(tmp_path / "t.jsonl", as_jsonl(rows))).human[-1] == 0


def test_in_a_table_of_verdicts_alone_an_empty_row_is_a_failed_call(tmp_path):
    for source in (
        save(tmp_path / "t.csv", "verdict,verdict_swapped\na,a\n,\nb,b\n"),
        save(tmp_path / "t.xlsx", as_xlsx(S=[["verdict"], ["a"], [], ["b"]])),
        pd.DataFrame({"verdict": ["a", None, "b"]}),
    ):
        assert names(read(source).call.failure) == ["", "no verdict", ""]


def test_text_rows_take_the_same_path(tmp_path):
    path = save(tmp_path / "t.csv", "sep=;\r\nwho;said\r\né;\r\n;\r\n".encode("cp1252"))
    assert text_rows(path) == [{"who": "é", "said": ""}]


@pytest.mark.parametrize("text", ['item,p_a\n"1,000",1\n1,1\n', "item;p_a\n1.000;1\n1,0;1\n"])
def test_ids_as_spreadsheets_show_them(text, tmp_path):
    assert read(save(tmp_path / "t.csv", text)).item.tolist() == [1000, 1]


def test_a_column_of_responses_that_was_never_filled_in():
    table = read([row | {"response_b": None} for row in ROWS])
    assert not table.a.features
    assert "was not filled in" in notes(table)
