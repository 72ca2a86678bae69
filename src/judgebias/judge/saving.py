"""Writing a table so that its file is either whole or as it was before."""

from __future__ import annotations

import csv
import glob
import json
import math
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from judgebias.model.errors import InputError, RunError
from judgebias.model.text import Option

Rows = Sequence[Mapping[str, Any]]
"""All with the same keys."""


def check(path: Path) -> None:
    named = Option("out", str(path))
    if path.suffix.lower() not in _WRITERS:
        raise InputError(named, f": the name must end in one of {', '.join(_WRITERS)}.")
    try:
        _drafts(path.resolve()).cleanup()
    except OSError as error:
        raise InputError(named, f": its folder cannot be written ({error.strerror}).") from None


def save(rows: Rows, path: Path, names: Sequence[str] = ()) -> None:
    """`names` are the columns, for a table that may have no rows."""
    target = path.resolve()
    try:
        with _drafts(target) as folder:
            draft = Path(folder, "draft")
            _WRITERS[path.suffix.lower()](rows, list(names or rows[0]), draft)
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(target)
    except OSError as error:
        raise RunError(f"{path} could not be written: {error.strerror or error}.") from None


def _drafts(target: Path) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix=".judgebias-", dir=target.parent)


def _open(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", errors="replace", newline="")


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


def inert(cell: Any) -> Any:
    """The cell, so that a spreadsheet does not run it as a formula."""
    runs = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
    return f"'{cell}" if runs else cell


def _delimited(delimiter: str, rows: Rows, names: list[str], path: Path) -> None:
    def written(name: str, value: object) -> object:
        # The input's own texts stay exact: they identify the pair.
        return inert(_cell(value)) if name.startswith("reasoning") else _cell(value)

    with _open(path) as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(names)
        writer.writerows([written(k, v) for k, v in _finite(row).items()] for row in rows)


def _json_lines(rows: Rows, names: list[str], path: Path) -> None:
    with _open(path) as file:
        file.writelines(_json(_finite(row)) + "\n" for row in rows)


def _json_array(rows: Rows, names: list[str], path: Path) -> None:
    with _open(path) as file:
        file.write("[\n" + ",\n".join(_json(_finite(row)) for row in rows) + "\n]\n")


def _parquet(rows: Rows, names: list[str], path: Path) -> None:
    import duckdb

    # Columns go by number, so that no name of the user's is ever parsed.
    keys = {name: f"c{number}" for number, name in enumerate(names)}
    types = {keys[name]: _type([row[name] for row in rows]) for name in keys}
    lines = path.with_name("lines")
    _json_lines(
        [
            {
                k: _cell(row[name]) if types[k] == "VARCHAR" else row[name]
                for name, k in keys.items()
            }
            for row in map(_finite, rows)
        ],
        names,
        lines,
    )
    named = [duckdb.ColumnExpression(key).alias(name) for name, key in keys.items()]
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            table = connection.read_json(
                glob.escape(str(lines)),
                columns=types,
                format="newline_delimited",
                maximum_object_size=2**27,
                hive_partitioning=False,
            )
            table.select(*named).write_parquet(str(path))
    except duckdb.IOException as error:
        raise OSError(str(error)) from None


def _type(values: Sequence[object]) -> str:
    kinds = {type(value) for value in values if value is not None}
    if kinds == {int} and all(abs(v) < 2**63 for v in values if isinstance(v, int)):
        return "BIGINT"
    return (
        "BOOLEAN"
        if kinds == {bool}
        else "DOUBLE"
        if {float} <= kinds <= {int, float}
        else "VARCHAR"
    )


_WRITERS: dict[str, Callable[[Rows, list[str], Path], None]] = {
    ".csv": partial(_delimited, ","),
    ".tsv": partial(_delimited, "\t"),
    ".jsonl": _json_lines,
    ".json": _json_array,
    ".parquet": _parquet,
}
