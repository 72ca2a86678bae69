"""One file or frame as a DuckDB relation whose columns have no meaning yet.

Nothing of the user's becomes SQL: columns are renamed by position, and names, paths and values
are bound as variables.
"""

from __future__ import annotations

import glob
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count, islice
from multiprocessing.util import get_temp_dir
from pathlib import Path
from time import monotonic
from typing import Any
from uuid import uuid4

import duckdb
import numpy as np

from judgebias.model.errors import InputError
from judgebias.model.phrases import printable
from judgebias.model.unsure import SeenColumn
from judgebias.read import limits

ENGINE_ERRORS = (duckdb.Error, UnicodeDecodeError)
"""DuckDB raises the second when its own message ends in the middle of a character."""


class NoVerdicts(InputError):
    """The file is something other than a verdict table; in a folder, it is passed over."""


@dataclass
class Workspace:
    """A connection and a temporary folder, for reading one file."""

    database: duckdb.DuckDBPyConnection
    folder: Path
    ignored: frozenset[str] = frozenset()
    """The keys of the columns that are not to be used."""
    seen: set[str] = field(default_factory=set)
    """The keys of all that the file was found to have."""
    described: tuple[SeenColumn, ...] = ()
    """Its columns as far as they are understood, if the options ask for that."""
    _numbers: Iterator[int] = field(default_factory=count)

    def fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    def bind(self, value: object) -> str:
        """SQL that stands for the value."""
        name = self.fresh("bound")
        self.database.execute(f"SET VARIABLE {name} = ?", [value])
        return f"getvariable('{name}')"

    def bind_path(self, *paths: Path) -> str:
        """SQL for a list of files."""
        return self.bind([self._spelled(path) for path in paths])

    def _spelled(self, path: Path) -> str:
        text = str(path.absolute())
        if "\\" in path.absolute().as_posix() or not text.isprintable():
            link = self.folder / self.fresh("link")  # DuckDB cannot spell such a name
            link.symlink_to(text)
            text = str(link)
        return glob.escape(text)

    def use_utc(self) -> None:
        """Else DuckDB reads and writes times on the machine's clock, and in its calendar."""
        self.database.execute("SET SESSION TimeZone = 'UTC'; SET SESSION Calendar = 'gregorian'")

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self.database.execute(query).fetchall()


_LONG_READ_SECONDS = 0.5
_ENGINES: dict[int, duckdb.DuckDBPyConnection] = {}
"""Starting one costs as much as a small file. By process, since a fork lacks its threads."""
memory_allowed: ContextVar[int | None] = ContextVar("memory_allowed", default=None)
"""Bytes for this thread's reading. Without it DuckDB may take most of the machine's."""
_BYTES_PER_THREAD = 16 * limits.ROW_BYTES
"""Each of DuckDB's threads holds several buffers of the longest row."""


def _engine() -> duckdb.DuckDBPyConnection:
    if allowed := memory_allowed.get():  # a limit is an engine's, so this one is not shared
        threads = min(max(1, allowed // _BYTES_PER_THREAD), os.cpu_count() or 1)
        return _new_engine(memory_limit=f"{allowed}B", threads=threads)
    engine = _ENGINES.get(os.getpid())
    if engine is None:
        engine = _ENGINES[os.getpid()] = _new_engine()
    return engine


def _new_engine(**settings: str | int) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "enable_external_file_cache": False,
            "temp_directory": str(Path(get_temp_dir(), uuid4().hex)),  # removed at exit
            **settings,
        }
    )


@contextmanager
def workspace(name: str) -> Iterator[Workspace]:
    """Create only TEMP objects in it: those, like variables, are private and end with it."""
    started = monotonic()
    with (
        tempfile.TemporaryDirectory(prefix="judgebias-") as folder,
        _engine().cursor() as database,
    ):
        try:
            database.execute(
                "SET enable_progress_bar = true; SET enable_progress_bar_print = false"
            )
            yield Workspace(database, Path(folder))
        except ENGINE_ERRORS as error:
            _ENGINES.pop(os.getpid(), None)  # A damaged file can leave DuckDB unusable.
            cause = printable(str(error).partition("\n")[0][:300])
            raise InputError(
                f"{name} cannot be read; it may be damaged or cut off. {cause}"
            ) from error
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # DuckDB's form of Ctrl-C
                raise KeyboardInterrupt from None
            raise
        finally:
            if monotonic() - started > _LONG_READ_SECONDS:
                _ENGINES.pop(os.getpid(), None)  # An engine gives memory back only by ending.


@dataclass(frozen=True)
class Column:
    name: str
    sql: str
    type: str = "VARCHAR"


@dataclass
class Scan:
    space: Workspace
    name: str
    """What messages call the source."""
    relation: str
    columns: list[Column]
    columnar: bool = False
    """Whether one column can be read without parsing the others."""
    delimiter: str = ""
    lines: Callable[[], Iterable[int]] | None = None
    """The line of the file on which each row starts, found only when a message needs it."""
    warnings: list[str] = field(default_factory=list)
    members: Sequence[tuple[str, Path | None, int]] = ()
    """The name, path and number of rows of each file or sheet, where it is of several."""
    member: str = ""
    """SQL for the index of a row's file among them, if that is at hand or needed."""
    ignored: Sequence[Column] = ()
    """The columns that no step is to see."""
    part: Column | None = None
    """Which sheet, key or file each row is from, if `part_per` gives that a meaning."""

    def derive(self, name: str, expression: str, type: str = "VARCHAR") -> Column:
        """A computed column. It has a projection of its own, so that it is computed once."""
        alias = self.space.fresh("derived")
        self.relation = f"(SELECT *, {expression} AS {alias} FROM {self.relation})"
        return Column(name, alias, type)

    def join(self, stage: Stage, columns: list[Column]) -> None:
        """Puts staged rows, one for each of its own, beside them as these columns."""
        beside = renamed(stage.scan().relation, columns)
        self.relation = f"(SELECT * FROM {self.relation} POSITIONAL JOIN {beside})"

    def rows_behind(self, judgments: int) -> int:
        """How many of the user's rows hold so many judgments."""
        return judgments

    def place(self, row: int) -> str:
        for name, _, rows in self.members:
            if row < rows:
                return f"{name}, row {row + 1}"
            row -= rows
        line = next(islice(self.lines(), row, None), None) if self.lines else None
        return f"{self.name}, row {row + 1}" + (f" (line {line})" if line else "")

    def cell(self, column: Column, row: int) -> str:
        query = f"SELECT {column.sql}::VARCHAR FROM {self.relation} LIMIT 1 OFFSET {row:d}"
        return self.space.rows(query)[0][0] or ""


def positional(names: Iterable[str], types: Iterable[str] | None = None) -> list[Column]:
    every = list(names)
    kinds = ["VARCHAR"] * len(every) if types is None else types
    return [
        Column(name, f"c{index}", kind)
        for index, (name, kind) in enumerate(zip(every, kinds, strict=True))
    ]


def renamed(relation: str, columns: list[Column]) -> str:
    return f"(SELECT * FROM {relation} AS given({', '.join(column.sql for column in columns)}))"


def json_relation(space: Workspace, path: Path, keys: list[str], shape: str) -> str:
    structure = space.bind(dict.fromkeys(keys, "VARCHAR"))
    return (
        f"read_json({space.bind_path(path)}, columns = {structure}, format = '{shape}', "
        f"records = true, compression = 'uncompressed', hive_partitioning = false, "
        f"maximum_object_size = {limits.ROW_BYTES})"
    )


class Stage:
    """Rows from Python, written to a file that DuckDB reads like any other."""

    def __init__(self, space: Workspace, name: str) -> None:
        self._space, self._name = space, name
        self._path = space.folder / space.fresh("staged")
        self._path.touch()
        self._keys: dict[Any, str] = {}
        self._pending: list[bytes] = []
        self._pending_bytes = self._rows = 0

    def add(self, row: Mapping[Any, Any]) -> None:
        self._rows += 1
        keys = self._keys
        if not row.keys() <= keys.keys():
            for key in row:
                keys.setdefault(key, f"c{len(keys)}")
            limits.check_columns(self._name, len(keys))
        cells = {
            keys[key]: None if isinstance(value, float) and value != value else value
            for key, value in row.items()
        }
        try:
            line = _ENCODER.encode(cells).encode(errors="replace")
        except (RecursionError, ValueError) as error:
            raise InputError(
                f"{self._name}, row {self._rows} holds a value that is nested too deeply or too "
                "large. Remove that column."
            ) from error
        if len(line) > limits.ROW_BYTES:
            raise limits.row_too_long(f"{self._name}, row {self._rows}")
        self._pending.append(line + b"\n")
        self._pending_bytes += len(line)
        if self._pending_bytes > limits.MEGABYTE:
            self._flush()

    def scan(self, names: Iterable[str] | None = None) -> Scan:
        """`names` replace the rows' keys, in order."""
        self._flush()
        if not self._rows or not self._keys:
            raise NoVerdicts(f"{self._name} has no rows.")
        columns = positional(map(str, self._keys) if names is None else names)
        keys = [column.sql for column in columns]
        relation = json_relation(self._space, self._path, keys, "newline_delimited")
        return Scan(self._space, self._name, relation, columns)

    def _flush(self) -> None:
        with self._path.open("ab") as file:
            file.writelines(self._pending)
        self._pending, self._pending_bytes = [], 0


def staged(
    space: Workspace, name: str, rows: Iterable[Any], names: Iterable[str] | None = None
) -> Scan:
    stage = Stage(space, name)
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping):
            raise NoVerdicts(
                f"{name}, row {number} is not an object. Each row must have named "
                'fields, such as {"item": 1, "verdict": "a"}.'
            )
        stage.add(row)
    return stage.scan(names)


def _plain(value: Any) -> Any:
    """What JSON has no form for: NumPy's values, pandas' missing values, dates and the like."""
    if hasattr(value, "tolist"):
        if getattr(value, "dtype", None) in ("float16", "float32"):
            value = np.asarray(value).astype(str).astype(float)  # as a CSV would hold it
        plain = value.tolist()
        return None if isinstance(plain, float) and plain != plain else plain
    return None if type(value).__name__ in ("NAType", "NaTType") else str(value)


_ENCODER = json.JSONEncoder(ensure_ascii=False, default=_plain, skipkeys=True)
