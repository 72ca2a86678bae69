import gzip
import json
import signal
import threading

import openpyxl
import pandas as pd
import pytest

from judgebias.model.errors import InputError
from judgebias.read import limits
from judgebias.read.open.json_records import json_records
from judgebias.read.open.scan import workspace
from tests.read.tables import as_csv, as_jsonl, grid, notes, read, refusal, save

GOOD = '{"item": 1, "verdict": "a"}\n'


@pytest.fixture
def small(monkeypatch):
    """The limits, scaled down so that passing them is quick."""
    monkeypatch.setattr(limits, "ROW_BYTES", 4 * limits.MEGABYTE)
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 8 * limits.MEGABYTE)
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", limits.MEGABYTE)


def test_a_row_past_the_limit(small, tmp_path):
    rows = [{"response": text, "score": 1} for text in ("x", "x" * 5 * limits.MEGABYTE, "x")]
    for source in (
        save(tmp_path / "t.csv", as_csv(grid(rows))),
        save(tmp_path / "t.jsonl", as_jsonl(rows)),
        save(tmp_path / "t.json", json.dumps(rows)),
        pd.DataFrame(rows),
        rows,
    ):
        assert "limit of 4 MB for a row" in refusal(source)


def test_a_json_document_past_the_limit(small, tmp_path):
    path = save(tmp_path / "t.json", json.dumps({"rows": ["x" * 1000] * 9000}))
    assert "limit of 8 MB" in refusal(path)


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"k":', "}")])
@pytest.mark.parametrize("depth", [limits.NESTING, 100_000])
def test_nesting_past_the_limit(depth, opening, closing, tmp_path):
    deep = f'{{"verdict": "a", "x": {opening * depth}1{closing * depth}}}\n'
    said = refusal(save(tmp_path / "t.jsonl", GOOD + deep))
    assert "line 2 is nested more than the limit of 200" in said


def test_nesting_within_the_limit_and_brackets_in_texts(tmp_path):
    deep = f'{{"verdict": "a", "x": {"[" * 199}{"]" * 199}, "y": "{"[" * 999}"}}\n'
    assert len(read(save(tmp_path / "t.jsonl", GOOD + deep))) == 2


def test_a_file_that_expands_past_the_limit(small, tmp_path):
    path = save(tmp_path / "t.csv.gz", gzip.compress(b"verdict\n" + b"a\n" * 10_000_000))
    assert "more than 300 times its size" in refusal(path)


def test_a_sheet_with_a_stray_cell_far_away(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "verdict", "a"
    book.save(tmp_path / "t.xlsx")
    assert "spans 1,048,576 rows by 16,384 columns" in refusal(tmp_path / "t.xlsx")


def test_too_many_systems_or_columns(tmp_path):
    frame = pd.DataFrame({"system_a": range(limits.SYSTEMS + 1), "verdict": "a"})
    assert "limit of 5,000 different systems" in refusal(frame)
    path = save(tmp_path / "t.csv", ",".join(map(str, range(6000))) + "\n")
    assert "limit of 5,000 columns" in refusal(path)


def test_names_and_values_stay_text(tmp_path):
    odd = "x'); DROP TABLE t; --\" \x1b[2J"
    rows = [{odd: "a", "judge": odd, "by" + odd: odd}, {odd: "b", "judge": "j", "by" + odd: 1}]
    for name, text in (("t.csv", as_csv(grid(rows))), ("t.jsonl", as_jsonl(rows))):
        path = save(tmp_path / f"{odd}{name}", text)
        table = read(path, column={"verdict": odd}, by="by" + odd)
        assert table.call.value.tolist() == [1, 0]
        assert table.judge.names[1] == odd.replace("\x1b", "\\x1b")
        shown = [*table.slice.names, *table.reading.sources, *table.reading.columns.values()]
        shown += [notes(table), refusal(path), refusal(path, column={"verdict": "judge"})]
        assert "\x1b" not in "".join(shown)


def test_json_records_stream_across_their_buffer(tmp_path):
    rows = [{"n": n, "text": "é\\" * (n * 37 % 900), "flag": True} for n in range(400)]
    for text in (as_jsonl(rows), json.dumps(rows, indent=1)):
        warnings = []
        assert list(json_records(save(tmp_path / "t.json", text), warnings)) == rows
        assert not warnings


def test_a_whole_but_invalid_last_line_is_not_taken_for_a_cut_one(tmp_path):
    path = save(tmp_path / "t.jsonl", '{"verdict": "a"}\n{"verdict": "b",}\n')
    with pytest.raises(InputError, match="line 2 is not valid JSON"):
        list(json_records(path, []))


def test_ctrl_c_in_a_query_is_a_keyboard_interrupt(request):
    # A shell's background job starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    with pytest.raises(KeyboardInterrupt), workspace("t.csv") as space:
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        # DuckDB may see the signal only when this one task ends, so it must not be too long.
        space.rows("SELECT sum(hash(n)) FROM range(600_000_000) numbers(n)")


def test_reads_share_an_engine_but_neither_tables_nor_failures():
    with workspace("kept.csv") as kept:
        kept.rows(f"CREATE TEMP TABLE t AS SELECT {kept.bind('mine')}")
        with pytest.raises(InputError, match="cannot be read"), workspace("other.csv") as other:
            other.rows("FROM t")
        assert kept.rows("FROM t") == [("mine",)]


@pytest.mark.parametrize("early", [1, 3, 20])
def test_a_name_that_first_appears_late_in_a_long_table_is_read(early):
    systems = [f"s{row % early:02}" for row in range(60_000)] + ["late", None]
    table = read(pd.DataFrame({"system_a": systems, "system_b": "old", "verdict": "a"}))
    assert table.a.system.counts() == {
        **{f"s{number:02}": 60_000 // early for number in range(early)},
        "late": 1,
        "a": 1,
    }
    assert table.a.system[60_000] == "late"


def test_a_column_of_ids_is_refused_as_slices_while_it_is_read():
    frame = pd.DataFrame({"verdict": "a", "trace": [f"t{row}" for row in range(7000)]})
    with pytest.raises(InputError, match="more than 100 values"):
        read(frame, by="trace")
