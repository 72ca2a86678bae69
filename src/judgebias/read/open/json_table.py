"""JSON and JSON Lines. DuckDB reads a regular file as it is; any other is parsed in Python."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from judgebias.model.errors import InputError
from judgebias.model.reading import ReadSettings
from judgebias.read import limits
from judgebias.read.names import header_likeness
from judgebias.read.open.json_records import json_records
from judgebias.read.open.scan import (
    ENGINE_ERRORS,
    Scan,
    Workspace,
    json_relation,
    positional,
    renamed,
    staged,
)
from judgebias.read.open.text_files import as_utf8, open_text
from judgebias.read.quoting import quoted

_STRING = r'"(?:[^"\\]|\\.)*"'


def scan_json(space: Workspace, path: Path, name: str, options: ReadSettings) -> Scan:
    path = as_utf8(path, name, space.folder)
    with suppress(*ENGINE_ERRORS):
        if scan := _direct(space, path, name):
            return scan
    warnings: list[str] = []
    records = json_records(path, warnings, name)
    first = list(islice(records, 2))
    rows: Iterable[Any] = chain(first, records)
    if len(first) == 1 and isinstance(first[0], dict):
        rows = rows_of_object(first[0], name, options)
    scan = staged(space, name, rows)
    scan.warnings += warnings
    return scan


def _direct(space: Workspace, path: Path, name: str) -> Scan | None:
    with open_text(path, name) as file:
        shape = "array" if file.read(1000).lstrip().startswith("[") else "newline_delimited"
    # Every row's keys are listed: a column that starts late must not be missed. Python decides
    # on rows that may be nested too deeply, or hold a NaN that DuckDB would take for text.
    kinds = space.rows(
        f"""
        SELECT json_keys(json), count(*), bool_or(
            NOT starts_with(json, '{{')
            OR CASE WHEN contains(json, 'NaN') THEN regexp_matches(json, '":\\s*NaN') END
            OR CASE WHEN {_openings("json")} > {limits.NESTING}
                THEN {_openings(f"regexp_replace(json, '{_STRING}', '', 'g')")} > {limits.NESTING}
                END)
        FROM read_json_objects({space.bind_path(path)}, format = '{shape}',
            compression = 'uncompressed', hive_partitioning = false,
            maximum_object_size = {limits.ROW_BYTES // 2})
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limits.COLUMNS}"""
    )
    keys = list(dict.fromkeys(key for names, _, _ in kinds for key in names or ()))
    for names, _, _ in kinds:
        if twice := [key for key, times in Counter(names).items() if times > 1]:
            raise InputError(f"{name} has a row with two values for {quoted(twice[0])}. Keep one.")
    single = sum(rows for _, rows, _ in kinds) == 1
    if single or not keys or len(kinds) == limits.COLUMNS or any(odd for _, _, odd in kinds):
        return None
    limits.check_columns(name, len(keys))
    columns = positional(keys)
    relation = renamed(json_relation(space, path, keys, shape), columns)
    space.rows(f"SELECT 1 FROM {relation} LIMIT 0")

    def lines() -> Iterator[int]:
        with open_text(path, name) as file:
            yield from (number for number, line in enumerate(file, 1) if line.strip())

    return Scan(space, name, relation, columns, lines=None if shape == "array" else lines)


def _openings(text: str) -> str:
    return f"len(string_split({text}, '{{')) + len(string_split({text}, '['))"


def rows_of_object(whole: Mapping[Any, Any], name: str, options: ReadSettings) -> Iterable[Any]:
    """The rows that one object holds: wrapped in it, as its columns, or the object itself."""
    values, mapped = list(whole.values()), options.column
    lists = {key: value for key, value in whole.items() if _is_column(value)}
    if options.rows_in and (outer := options.rows_in[0].partition(".")[0]) in whole:
        # A list of lists, among nothing but lists, is a column with a list in each row.
        is_column = len(lists) == len(whole) and any(isinstance(c, list) for c in whole[outer])
        if not is_column:
            return [whole]  # The layout stage unfolds it, and keeps what stands beside the list.
    if {"columns", "data"} <= lists.keys() and all(map(_is_column, whole["data"])):
        return (dict(zip(map(str, whole["columns"]), row, strict=False)) for row in whole["data"])
    if values and all(isinstance(value, dict) for value in values):
        if header_likeness(map(str, whole), mapped) < header_likeness(map(str, values[0]), mapped):
            return values
        if {list, dict} <= set(map(type, values[0].values())):
            return [whole]  # No column holds both: these are runs, each with rows and a summary.
        index = dict.fromkeys(key for column in values for key in column)
        return ({key: column.get(row) for key, column in whole.items()} for row in index)
    wrapped = [
        value
        for value in lists.values()
        if isinstance(value, list) and value and isinstance(value[0], dict)
        if header_likeness(map(str, value[0]), mapped) >= 2
    ]
    if len(wrapped) == 1:
        return wrapped[0]
    if not lists or len(lists) < len(whole):
        return [whole]
    if len(sizes := {len(value) for value in values}) > 1:
        raise InputError(
            f"{name} has columns of different lengths ({min(sizes):,} to {max(sizes):,}). "
            "Give every column one value for each row."
        )
    return (dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True))


def _is_column(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping)
