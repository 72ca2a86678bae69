"""Many files, many columns, and files that are small only until they are read."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from judgebias.read import limits
from judgebias.read.reduce.reduced import ROW_BITS
from judgebias.read.source import Source
from tests.read.tables import as_csv, as_jsonl, content, grid, notes, read, refusal, save

ROWS = [
    {"item": n // 3, "response_a": f"Café\n{n}", "response_b": "x" * n, "verdict": "ab"[n % 2]}
    for n in range(1, 41)
]


def written(path, rows):
    if path.suffix == ".parquet":
        path.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.Table.from_pylist(rows), path)
        return path
    writers = {".csv": lambda rows: as_csv(grid(rows)), ".jsonl": as_jsonl, ".json": json.dumps}
    return save(path, writers[path.suffix](rows))


def split(folder, suffix, rows=ROWS):
    return [written(folder / f"{n:02}.{suffix}", rows[n : n + 2]) for n in range(0, len(rows), 2)]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "json", "parquet"])
def test_small_files_are_one_scan_with_the_same_rows(tmp_path, suffix):
    paths = split(tmp_path, suffix)
    source = Source(tmp_path)
    [table] = source.tables()
    assert len(source.batches) == 1
    assert content(table) == content(read(ROWS))
    assert table.reading.sources == tuple(map(str, paths))
    [record] = source.records([table.origin[7]])
    assert record.roles["response_b"] == ROWS[7]["response_b"]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_a_fault_is_found_in_its_own_file(tmp_path, suffix):
    split(tmp_path, suffix, [*ROWS[:9], ROWS[9] | {"verdict": "maybe"}, *ROWS[10:]])
    assert f"08.{suffix}, row 2" in refusal(tmp_path, order="shown", column={"verdict": "verdict"})


def test_files_that_differ_are_read_alone(tmp_path):
    paths = split(tmp_path, "csv")
    paths[1].write_bytes(paths[1].read_bytes().decode().encode("cp1252"))
    paths[2].write_bytes(paths[2].read_bytes() + b'9,"Cut o')
    written(paths[3], [dict(reversed(row.items())) for row in ROWS[6:8]])
    assert [len(batch.names) for batch in Source(tmp_path).batches] == [17, 1, 1, 1]
    table = read(tmp_path)
    assert sorted(table.b.features["length"]) == list(range(1, 41))
    assert "04.csv, line 6" in notes(table)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_days_file_without_quotes_is_joined_only_if_its_rows_are_even(tmp_path, ending):
    for day in range(14):
        rows = [f"{day}-{n},{'x' * 100},{n % 2}" for n in range(3000)]
        rows[:2] = ["a,x", "b,x,1,"] if day == 5 else rows[:2]
        text = ending.join(["item,note,score", *rows, ""])
        (tmp_path / f"{day:02}.csv").write_bytes(text.encode())
    joined, alone = Source(tmp_path).batches
    assert ([member.rows for member in joined.members], alone.members) == ([3000] * 13, ())


def scores(items, **cells):
    return [{"item": n, "response": f"It is {n}.", "score": n % 2, **cells} for n in items]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_several_files_are_one_scan_too(tmp_path, suffix):
    for day in range(5):
        written(tmp_path / f"day{day}.{suffix}", scores(range(10 * day, 10 * day + 10)))
    source = Source(tmp_path)
    [table] = source.tables()
    assert (len(source.batches), content(table)) == (1, content(read(scores(range(50)))))
    [record] = source.records([table.origin[37]])
    assert record.roles["response"] == "It is 37."


def test_several_files_on_the_same_items_are_still_a_system_each(tmp_path):
    for name in "abcd":
        written(tmp_path / f"{name}.csv", scores(range(10), response=f"Says {name}."))
    assert read(tmp_path).a.system.counts() == dict.fromkeys("abcd", 10)


def test_one_of_several_files_keeps_its_own_warning(tmp_path):
    paths = split(tmp_path, "csv", [*ROWS[:5], ROWS[5] | {"item": ""}, *ROWS[6:8]])
    assert f"{paths[2]}: 1 row with no item" in notes(read(tmp_path))


def test_several_files_without_items_keep_the_keys_that_saved_votes_hold(tmp_path):
    split(tmp_path, "csv", [{"system": "new", "score": n % 2} for n in range(8)])
    assert read(tmp_path).origin[2] == 2 << ROW_BITS


def test_only_the_labelled_rows_texts_are_read_unless_people_have_rows_too():
    rows = [
        row | {"judge": "j", "human": 1 if row["item"] == 7 else None} for row in scores(range(9))
    ]
    assert [one.roles["item"] for one in Source(rows).labelled_records()] == ["7"]
    assert len([*Source([*rows, *scores([3], judge="human")]).labelled_records()]) == 10
    assert len([*Source(scores(range(9))).labelled_records()]) == 9


def test_one_object_a_file(tmp_path):
    for number, row in enumerate(ROWS):
        save(tmp_path / f"{number:02}.json", json.dumps(row, indent=2))
    assert len(Source(tmp_path).batches) == 1
    assert content(read(tmp_path)) == content(read(ROWS))


def test_each_parquet_file_keeps_its_folders_values(tmp_path):
    for number in range(20):
        written(tmp_path / f"judge=j{number % 4}" / f"{number}.parquet", ROWS[: 1 + number % 4])
    assert len(Source(tmp_path).batches) == 1
    assert read(tmp_path).judge.counts() == {"j0": 5, "j1": 10, "j2": 15, "j3": 20}


def test_a_harnesss_files_are_never_joined(tmp_path):
    split(tmp_path, "jsonl", [{"doc_id": n, "resps": [], "filtered_resps": []} for n in range(40)])
    assert len(Source(tmp_path).batches) == 20


def test_many_columns(tmp_path):
    rows = [row | {f"note{n}": "So." for n in range(300)} for row in ROWS]
    path = written(tmp_path / "wide.csv", [*rows, dict.fromkeys(rows[0], "")])
    assert content(read(path)) == content(read(ROWS))


@pytest.mark.parametrize(("nested", "size"), [(False, 20_000), (True, 1_000_000)])
def test_a_dictionary_that_expands_past_the_limit(tmp_path, monkeypatch, nested, size):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", limits.MEGABYTE)
    text = "x" * (20_000_000_000 // size)
    texts = pa.DictionaryArray.from_arrays(np.zeros(size, np.int32), [text])
    if nested:
        turns = pa.StructArray.from_arrays([texts], ["content"])
        texts = pa.ListArray.from_arrays(np.arange(size + 1, dtype=np.int32), turns)
    table = pa.table({"response": texts, "score": np.ones(size)})
    path = tmp_path / "small.parquet"
    pq.write_table(
        table,
        path,
        compression="zstd",
        write_statistics=False,
        store_schema=False,
        dictionary_pagesize_limit=2 * len(text),
    )
    assert path.stat().st_size < 20_000
    assert f"{limits.EXPANSION} times" in refusal(path)


def test_a_dictionary_within_the_limit(tmp_path):
    rows = [{"response": f"{n:0200}", "score": 1, "tags": {"k": [str(n)]}} for n in range(3000)]
    assert len(read(written(tmp_path / "t.parquet", rows))) == 3000
