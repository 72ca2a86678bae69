"""Scores of 32 or 16 bits give what the same numbers give in a CSV."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from judgebias import estimate
from judgebias.read.source import Source


def parquet(frame, folder):
    pq.write_table(pa.Table.from_pandas(frame), folder / "scores.parquet")
    return folder / "scores.parquet"


def partitioned(frame, folder):
    (folder / "judge=owl").mkdir()
    return parquet(frame, folder / "judge=owl").parents[1]


def arrow_backed(frame, _):
    return pa.Table.from_pandas(frame).to_pandas(types_mapper=pd.ArrowDtype)


def text(frame, folder):
    frame.to_csv(folder / "scores.txt", index=False)
    return folder / "scores.txt"


FORMS = {
    "text": text,
    "parquet": parquet,
    "partitioned": partitioned,
    "pandas": lambda frame, _: frame,
    "pandas with objects": lambda frame, _: frame.assign(meta=[{"n": 1}] * len(frame)),
    "pandas on Arrow": arrow_backed,
    "polars": lambda frame, _: pl.from_pandas(frame),
    "Arrow": lambda frame, _: pa.Table.from_pandas(frame),
    "arrays": lambda frame, _: {name: column.to_numpy() for name, column in frame.items()},
    "dicts": lambda frame, _: [{"item": n, "score": x} for n, x in enumerate(frame.score.values)],
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("dtype", "mark"), [("float32", 0.7), ("float16", 0.9)])
def test_a_score_at_the_pass_mark_passes(tmp_path, form, dtype, mark):
    scores = np.array([mark, 0.3] * 20 + [np.nan], dtype)
    assert float(scores[0]) < mark
    frame = pd.DataFrame({"item": range(41), "score": scores})
    result = estimate(FORMS[form](frame, tmp_path), pass_at=mark)
    assert (result.systems[0].steps[0].estimate, result.calls.used) == (0.5, 40)


def test_every_float16_is_its_shortest_decimal(tmp_path):
    every = np.arange(2**16, dtype=np.uint16).view(np.float16)
    every = every[np.isfinite(every)]
    path = parquet(pd.DataFrame({"response": "Yes.", "size": every}), tmp_path)
    read = [record.other["size"] for record in Source(path).records()]
    assert read == [float(str(value)) for value in every]


@pytest.mark.parametrize("column", ["meta.it's FLOAT", "all.0"])
def test_a_nested_score_at_the_pass_mark_passes(column):
    scores = [0.7, 0.3] * 20
    nested = pa.struct([("it's FLOAT", pa.float32()), ("note", pa.string())])
    table = pa.table(
        {
            "item": range(40),
            "meta": pa.array([{"it's FLOAT": x, "note": "n"} for x in scores], nested),
            "all": pa.array([[x] for x in scores], pa.list_(pa.float32())),
        }
    )
    result = estimate(table, column={"score": column}, pass_at=0.7)
    assert result.systems[0].steps[0].estimate == 0.5
