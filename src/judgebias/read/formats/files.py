"""A harness's file as a stream of JSON objects, which may be the rows of a table."""

from __future__ import annotations

import ast
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from judgebias.model.errors import InputError
from judgebias.model.phrases import printable
from judgebias.model.reading import ReadSettings
from judgebias.read import limits
from judgebias.read.formats.entry import JsonObject
from judgebias.read.names import key_of
from judgebias.read.open import cells
from judgebias.read.open.files import SourceFile
from judgebias.read.open.json_records import json_records
from judgebias.read.open.scan import Scan, workspace
from judgebias.read.open.tables import scan_table
from judgebias.read.open.text_files import open_bytes

Versions = tuple[tuple[Path, object], ...]

_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")
_ZIP = b"PK\x03\x04"
_BEFORE_TEXT = b"\xef\xbb\xbf\xff\xfe \t\r\n"


@dataclass(frozen=True)
class File:
    """Equal only while the file is unchanged, so that it can key a cache."""

    path: Path
    name: str
    """What messages call it."""
    version: tuple[int, int] | None
    start: bytes
    among: Sequence[Path] = field(default=(), compare=False)
    """Every file of the source, this one too."""
    options: ReadSettings = field(default_factory=ReadSettings, compare=False)
    table: Scan | None = field(default=None, compare=False)
    """The file or frame, where it has been opened as a plain table."""
    warnings: list[str] = field(default_factory=list, compare=False)

    @classmethod
    def at(cls, path: Path, name: str | None = None, among: Sequence[Path] = ()) -> File:
        with open_bytes(path, name) as file:
            # Without its zero bytes, UTF-16 starts as UTF-8 does.
            start = file.read(4096).replace(b"\0", b"").lstrip(_BEFORE_TEXT)
        return cls(path, name or printable(path), version_of(path), start, among)

    @property
    def stem(self) -> str:
        return Path(self.path.name.removesuffix(".gz")).stem

    @property
    def is_zip(self) -> bool:
        return self.start.startswith(_ZIP)

    @property
    def is_json(self) -> bool:
        return self.start.startswith((b"{", b"["))

    def ignores(self, column: str) -> bool:
        return key_of(column) in map(key_of, self.options.ignore)

    def entries(self, under: str = "") -> Iterator[JsonObject]:
        """Each line of JSON Lines, element of an array or row of a table, or the one object.

        An object with a list `under` this key stands for the list's elements.
        """
        if self.table:
            yield from _rows(self.table)
        elif self.is_json:
            for number, value in enumerate(json_records(self.path, self.warnings, self.name), 1):
                entry = JsonObject.of(value, f"{self.name}, record {number}")
                yield from entry.children(under) if isinstance(entry.get(under), list) else [entry]
        else:
            with workspace(self.name) as space:
                yield from _rows(scan_table(space, SourceFile(self.name, self.path), self.options))

    def first(self) -> JsonObject:
        return next(self.entries(), JsonObject({}, self.name))

    def glance(self, *, at_tables: bool = False) -> JsonObject:
        """The first entry, if it can be read. What is wrong is for the file's reader to say."""
        if self.table:
            return JsonObject(
                dict.fromkeys(column.name for column in self.table.columns), self.name
            )
        with suppress(InputError):
            if self.is_json or at_tables:
                return self.first()
        return JsonObject({}, self.name)


def versions(paths: Sequence[Path]) -> Versions:
    """Keys a cache of what all of a source's files show, since each of them asks."""
    return tuple((path, version_of(path)) for path in paths)


def version_of(path: Path) -> tuple[int, int] | None:
    """None for a file that is gone, which whoever opens it will report."""
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None


def _rows(scan: Scan) -> Iterator[JsonObject]:
    names = [column.name for column in scan.columns]
    chosen = ", ".join(cells.text(column) for column in scan.columns)
    result = scan.space.database.execute(f"SELECT {chosen} FROM {scan.relation}")
    for number, row in enumerate(iter(result.fetchone, None), 1):
        given = {name: cell for name, cell in zip(names, row, strict=True) if cell}
        if given:
            parsed = dict.fromkeys(names) | {
                k: _parsed(v, scan.delimiter) for k, v in given.items()
            }
            yield JsonObject(parsed, f"{scan.name}, row {number}", cells=given)


def _parsed(cell: str, delimiter: str) -> object:
    """A nested value is JSON in its cell, or as Python prints it if pandas wrote the file."""
    if delimiter == ";" and _DECIMAL_COMMA.fullmatch(cell):
        return float(cell.replace(",", "."))
    if cell.startswith(("{", "[")) or cell == "null":
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            if len(cell) < limits.MEGABYTE:
                with warnings.catch_warnings(action="ignore"):
                    return json.loads(json.dumps(ast.literal_eval(cell)))
    return cell
