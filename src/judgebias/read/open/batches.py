"""Many small files with the same columns as one table, since each scan has a cost of its own.

Only files without a fault are joined. Any other is read alone, and gets its own messages.
"""

from __future__ import annotations

import csv
import io
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from judgebias.model.errors import InputError
from judgebias.model.phrases import count
from judgebias.read import limits
from judgebias.read.names import SPELLINGS, TRACE, squeezed
from judgebias.read.open.delimited import plain_delimiter
from judgebias.read.open.files import Member, SourceFile
from judgebias.read.open.frames import partition_of
from judgebias.read.open.json_records import json_records
from judgebias.read.open.scan import workspace

MANY_FILES = 13
"""Fewer may be a system each, which only their rows can show."""
SEVERAL_FILES = 4
"""Fewer are soon read."""
_SMALL_BYTES = 16 * limits.MEGABYTE
"""Looking through a larger one beforehand costs more than a scan of its own."""
_SMALL_JSON_BYTES = 2 * limits.MEGABYTE
_TINY_BYTES = limits.MEGABYTE // 4
"""The limit for a table that does not name its items. It cannot change: their keys, which saved
votes hold, depend on what is read together."""
_OF_ITEMS = {*SPELLINGS["item"], *SPELLINGS["prompt"], TRACE}
_BATCH_BYTES = 32 * limits.MEGABYTE
_DELIMITED = (".csv", ".tsv")
_JSON = (".json", ".jsonl", ".ndjson")


class _Shape(NamedTuple):
    kind: Hashable
    """The same for files that can be joined."""
    first: Mapping[str, Any]
    """The first row, or only its names."""
    rows: int


def batched(
    files: Sequence[SourceFile],
    mapped: Mapping[str, str],
    is_plain: Callable[[Any], bool],
    fewest: int,
) -> list[SourceFile]:
    """`is_plain` says by its first row whether a file means the same wherever it lies."""
    sizes = {file.path: _size(file.path) for file in files if file.path and not file.local}
    small = [path for path, size in sizes.items() if _is_small(path, size)]
    if len(small) < fewest:
        return list(files)
    shapes = dict(_parquet_shapes([path for path in small if path.suffix == ".parquet"]))
    shapes |= _text_shapes(small, mapped)
    if mapped.keys().isdisjoint(("item", "prompt")):
        tiny = {path for path in small if sizes[path] <= _TINY_BYTES}
        shapes = {
            path: shape
            for path, shape in shapes.items()
            if (path in tiny and len(tiny) >= MANY_FILES)
            or not _OF_ITEMS.isdisjoint(map(squeezed, shape.first))
        }
    batches: dict[Hashable, list[tuple[SourceFile, Member]]] = defaultdict(list)
    held: dict[Hashable, int] = defaultdict(int)
    for number, file in enumerate(files):
        key: Hashable = number
        rows = 0
        if file.path and (shape := shapes.get(file.path)) and shape.rows and is_plain(shape.first):
            held[shape.kind] += sizes[file.path]
            key, rows = (shape.kind, file.in_folder, held[shape.kind] // _BATCH_BYTES), shape.rows
        batches[key].append((file, Member(file.name, file.path or Path(), rows)))
    return [
        replace(
            first,
            name=f"{first.name} (with {count(len(rest), 'more file')})",
            members=(member, *(other for _, other in rest)),
        )
        if rest
        else first
        for (first, member), *rest in batches.values()
    ]


def as_one_file(members: Sequence[Member], folder: Path) -> Path:
    """The rows of a batch's text files in one file."""
    is_json = members[0].path.suffix in _JSON
    whole = folder / ("joined.jsonl" if is_json else "joined.csv")
    with whole.open("w", encoding="utf-8", newline="") as target:
        for number, (_, path, rows) in enumerate(members):
            text = _text(path)
            if not is_json:
                target.write(text.partition("\n")[2] if number else text)
            elif text.startswith("{") and text.endswith("\n") and text.count("\n") == rows:
                target.write(text)
            else:
                target.writelines(json.dumps(row) + "\n" for row in json_records(path, []))
    return whole


def _is_small(path: Path, size: int) -> bool:
    return size <= (_SMALL_JSON_BYTES if path.suffix in _JSON else _SMALL_BYTES)


def _size(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return _BATCH_BYTES


def _text(path: Path) -> str:
    return path.read_bytes().decode("utf-8-sig")


def _text_shapes(paths: list[Path], mapped: Mapping[str, str]) -> Iterator[tuple[Path, _Shape]]:
    delimiters: dict[str, str | None] = {}
    for path in paths:
        with suppress(InputError, OSError, UnicodeError, csv.Error):
            if path.suffix in _JSON:
                _text(path)  # Another encoding gets a note of its own.
                yield from ((path, shape) for shape in _json_shape(path))
            elif path.suffix in _DELIMITED and (text := _text(path)).endswith("\n"):
                if (line := text.partition("\n")[0]) not in delimiters:
                    delimiters[line] = plain_delimiter(path, mapped)
                if (delimiter := delimiters[line]) and "\0" not in text:
                    # This fails if the header goes on in the next line.
                    [header] = csv.reader([line], delimiter=delimiter, strict=True)
                    rows = _even_rows(text, delimiter, len(header))
                    yield path, _Shape(line, dict.fromkeys(header), rows)


def _even_rows(text: str, delimiter: str, width: int) -> int:
    """How many are below the header; 0 unless each has its width."""
    marks = text.encode().translate(None, bytes({*range(256)} - {*f'{delimiter}"\r\n'.encode()}))
    line, lines = marks[: marks.index(b"\n") + 1], marks.count(b"\n")
    if width > 1 and b'"' not in line and b"\r" not in line[:-2] and marks == line * lines:
        return lines - 1
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    widths = Counter(map(len, rows))
    return widths[width] - 1 if len(widths) == 1 else 0


def _json_shape(path: Path) -> Iterator[_Shape]:
    faults: list[str] = []
    rows = list(json_records(path, faults))
    if rows and not faults and all(isinstance(row, dict) for row in rows):
        values = rows[0].values()
        # A lone object may hold a whole table, in lists or in an object for each row.
        if len(rows) > 1 or not (
            any(isinstance(value, list) for value in values)
            or all(isinstance(value, dict) for value in values)
        ):
            yield _Shape(frozenset(key for row in rows for key in row), rows[0], len(rows))


def _parquet_shapes(paths: list[Path]) -> Iterator[tuple[Path, _Shape]]:
    """None at all if one of them is damaged."""
    with suppress(InputError), workspace("") as space:
        for start in range(0, len(paths), 1000):
            files = space.bind_path(*(some := paths[start : start + 1000]))
            columns: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
            for file, *column in space.rows(
                "SELECT file_name, name, type, num_children, repetition_type, converted_type, "
                f"logical_type FROM parquet_schema({files})"
            ):
                columns[file].append(tuple(column))
            rows = dict(
                space.rows(f"SELECT file_name, num_rows FROM parquet_file_metadata({files})")
            )
            for path in some:
                if (file := str(path.absolute())) in rows:
                    kind = (*columns[file], *partition_of(path))
                    names = dict.fromkeys(name for name, *_ in columns[file])
                    yield path, _Shape(kind, names, rows[file])
