"""Rows as the bytes of a table, with a place for its seal."""

from __future__ import annotations

import glob
import json
import math
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from judgebias.model import stored
from judgebias.write.seals import BLANK

TableRows = Sequence[Mapping[str, Any]]
"""All with the same keys."""

_ESCAPED_VERSION = 2
"""A release that would take the apostrophes for part of the texts refuses this version."""
_NEEDS_APOSTROPHE = re.compile(f"{stored.FORMULA}|{stored.IS_ESCAPED}")
_NEGATIVE_NUMBER = re.compile(r" *-[.,]?[0-9][0-9.,]*([eE][+-]?[0-9]+)?%? *")
_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]')
"""A spreadsheet may split a line at any of these, and so start a formula within a text."""


def encoded(rows: TableRows, names: Sequence[str], suffix: str) -> bytes:
    """`names` are the columns, for a table that may have no rows."""
    return WRITERS[suffix](rows, list(names or rows[0]))


def _utf8(lines: Iterable[str]) -> bytes:
    return b"".join(line.encode(errors="replace") for line in lines)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _cell(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return _json(value) if isinstance(value, list | tuple | dict) else str(value)


def _finite(row: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: None if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in row.items()
    }


def _with_seal(rows: TableRows) -> Iterator[dict[str, Any]]:
    for number, row in enumerate(rows):
        yield _finite(row) | {stored.SEAL: None if number else BLANK}


def _needs_apostrophe(text: str) -> bool:
    return bool(_NEEDS_APOSTROPHE.match(text)) and not _NEGATIVE_NUMBER.fullmatch(text)


def _delimited(delimiter: str, rows: TableRows, names: list[str]) -> bytes:
    def written(value: object) -> str:
        text = _cell(value) or ""
        text = f"'{text}" if _needs_apostrophe(text) else text
        return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text

    cells = chain(names, (cell for row in rows for cell in row.values()))
    marks: dict[str, object] = {}
    if any(isinstance(cell, str) and _needs_apostrophe(cell) for cell in cells):
        marks = {stored.VERSION: _ESCAPED_VERSION, stored.ESCAPED: "apostrophe"}
    header = dict.fromkeys([*names, *marks, stored.SEAL] if rows else names)
    lines = chain([header], (map((row | marks).get, header) for row in _with_seal(rows)))
    return _utf8(delimiter.join(map(written, line)) + "\r\n" for line in lines)


def _json_lines(rows: TableRows, names: list[str]) -> bytes:
    return _utf8(_json(row) + "\n" for row in _with_seal(rows))


def _json_array(rows: TableRows, names: list[str]) -> bytes:
    return _utf8(["[\n", ",\n".join(map(_json, _with_seal(rows))), "\n]\n"])


def _parquet(rows: TableRows, names: list[str]) -> bytes:
    import duckdb

    # Columns go by number, so that no name of the user's is ever parsed.
    keys = {name: f"c{number}" for number, name in enumerate(names)}
    types = {keys[name]: _type([row[name] for row in rows]) for name in keys}
    numbered = (
        {k: _cell(row[name]) if types[k] == "VARCHAR" else row[name] for name, k in keys.items()}
        for row in map(_finite, rows)
    )
    named = [duckdb.ColumnExpression(key).alias(name) for name, key in keys.items()]
    with (
        tempfile.TemporaryDirectory(prefix="judgebias-") as folder,
        duckdb.connect(config={"autoinstall_known_extensions": False}) as connection,
    ):
        lines, packed = Path(folder, "lines"), Path(folder, "packed")
        lines.write_bytes(_utf8(_json(row) + "\n" for row in numbered))
        table = connection.read_json(
            glob.escape(str(lines)),
            columns=types,
            format="newline_delimited",
            maximum_object_size=2**27,
            hive_partitioning=False,
        )
        connection.register("named", table.select(*named))
        try:
            # Metadata is not compressed, so the seal can be put in and found as in any file.
            connection.execute(
                f"COPY named TO ? (FORMAT parquet, KV_METADATA {{{stored.SEAL}: '{BLANK}'}})",
                [str(packed)],
            )
        except duckdb.IOException as error:
            raise OSError(str(error)) from None
        return packed.read_bytes()


def _type(values: Sequence[object]) -> str:
    kinds = {type(value) for value in values if value is not None}
    if kinds == {int} and all(abs(v) < 2**63 for v in values if isinstance(v, int)):
        return "BIGINT"
    if kinds == {bool}:
        return "BOOLEAN"
    return "DOUBLE" if kinds in ({float}, {int, float}) else "VARCHAR"


WRITERS: dict[str, Callable[[TableRows, list[str]], bytes]] = {
    ".csv": partial(_delimited, ","),
    ".tsv": partial(_delimited, "\t"),
    ".jsonl": _json_lines,
    ".json": _json_array,
    ".parquet": _parquet,
}
