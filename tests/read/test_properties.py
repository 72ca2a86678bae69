"""Seeded property tests: every entrance agrees, and no input gives a traceback."""

import io
import json
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import Phase, given, settings, strategies as st

from judgebias import InputError
from judgebias.read.names import ROLES
from judgebias.read.source import Source
from tests.read.tables import ROWS, as_csv, as_jsonl, as_xlsx, content, grid, read, save

# A workbook does not keep a cell of nothing but white space.
TEXTS = st.text(alphabet="ab ,;\t|\"'\n#*-\\é判😀0", max_size=12).filter(
    lambda text: not text.isspace()
) | st.sampled_from(["NA", "null"])
VERDICTS = st.sampled_from(["first", "second", "tie", "error", None])
TABLES = st.lists(
    st.fixed_dictionaries(
        {
            "item": st.sampled_from(["1", "2", "007", "x y"]),
            "repeat": st.integers(0, 3),
            "system_a": st.sampled_from(["new", "1.5"]),
            "response_a": TEXTS,
            "response_b": TEXTS,
            "verdict": VERDICTS,
            "verdict_swapped": VERDICTS,
        }
    ),
    min_size=1,
    max_size=12,
)


def as_parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), saved := io.BytesIO())
    return saved.getvalue()


@settings(phases=[Phase.generate], max_examples=10)
@given(TABLES)
@pytest.mark.slow
def test_every_entrance_gives_the_same_table(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("entrances")
    files = {
        "t.csv": as_csv(grid(rows)),
        "titled.csv": "Title\n" + as_csv(grid(rows), delimiter=";"),
        "t.jsonl": as_jsonl(rows),
        "t.xlsx": as_xlsx(S=grid(rows)),
        "t.parquet": as_parquet(rows),
    }
    expected = content(read(rows))
    for name, data in files.items():
        assert content(read(save(folder / name, data))) == expected, name
    for frame in (pd.DataFrame(rows), pl.DataFrame(rows)):
        assert content(read(frame)) == expected


def read_or_refuse(source):
    """Whether it is read. Any exception but ours fails, as do columns that do not line up."""
    try:
        opened = Source(source)
        for table in opened.tables():
            assert len(content(table)["call"][0]) == len(table) > 0
            assert len(list(opened.records(table.origin))) == len(table)
    except InputError:
        return False
    return True


SAMPLES = {
    "t.csv": as_csv(grid(ROWS[:3])).encode(),
    "t.jsonl": as_jsonl(ROWS[:3]).encode(),
    "t.json": json.dumps(ROWS[:3]).encode(),
    "t.parquet": as_parquet(ROWS[:3]),
    "t.xlsx": as_xlsx(S=grid(ROWS[:3])),
}


OUTCOMES = [{"verdict": "a"}, {"p_a": 0.5}, {"score": 1}]


def test_the_sources_are_read_before_they_are_spoilt():
    assert all(read_or_refuse(save(Path(name), data)) for name, data in SAMPLES.items())
    assert all(read_or_refuse([outcome]) for outcome in OUTCOMES)


@settings(phases=[Phase.generate], max_examples=25)
@given(st.sampled_from(list(SAMPLES)), st.floats(0, 1), st.integers(0, 9000), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, name, where, lost, junk):
    data, path = SAMPLES[name], tmp_path_factory.mktemp("damaged") / name
    at = int(where * len(data))
    damaged = data[:at] + junk + data[at + (lost if lost % 2 else len(junk)) :]
    read_or_refuse(save(path.with_stem("damaged"), damaged))


CELLS = st.recursive(
    st.sampled_from([None, True, "a", "b", "tie", "", "human", 0, 1, 0.5, "pooled", "\ud800\0"])
    | st.integers()
    | st.floats()
    | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("role"), inner),
    max_leaves=2,
)
NAMES = st.sampled_from([*ROLES, "", "Verdict", "conversation_a", "conversation_b", "anony"])


@settings(phases=[Phase.generate], max_examples=25)
@given(st.lists(st.dictionaries(NAMES, CELLS, max_size=4), max_size=3), st.sampled_from(OUTCOMES))
def test_any_cells_are_read_or_refused(tmp_path_factory, rows, outcome):
    rows = [outcome | row for row in rows]
    read_or_refuse(rows)
    read_or_refuse(save(tmp_path_factory.mktemp("cells") / "t.jsonl", as_jsonl(rows)))
