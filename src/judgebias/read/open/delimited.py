"""CSV and its kin. DuckDB reads a regular file as it is; any other is tidied row by row first."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from judgebias.model.errors import InputError
from judgebias.read import limits
from judgebias.read.doubts import cut_off
from judgebias.read.open.grid import HEADER_WITHIN, Line, find_header, scan_grid
from judgebias.read.open.nul_bytes import checked_nul_bytes
from judgebias.read.open.scan import ENGINE_ERRORS, NoVerdicts, Scan, Workspace, positional
from judgebias.read.open.text_files import as_utf8, open_text

_DELIMITERS = ",;\t|"
_SEP_LINE = re.compile(r'"?sep=([ -~\t])"?[,;\t]*[\r\n]', re.IGNORECASE)
_HEAD_CHARACTERS = 2**17


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    header: list[str]
    header_first: bool
    sep_line: bool
    spaced: bool
    """Typed with a space after each delimiter."""
    quoted: bool = True


class _BadQuotes(InputError):
    pass


def scan_delimited(space: Workspace, path: Path, name: str, mapped: Mapping[str, str]) -> Scan:
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_BYTES))
    path = as_utf8(path, name, space.folder)
    dialect = _dialect(path, name, mapped)
    limits.check_columns(name, len(dialect.header))
    warnings = checked_nul_bytes(path, name, dialect.header)
    try:
        scan = _direct(space, path, name, dialect) or _tidied(space, path, name, dialect, mapped)
    except _BadQuotes:
        if dialect.delimiter != "\t":
            raise
        # Plain TSV has no quoting, so a cell may start with a quotation mark.
        scan = _tidied(space, path, name, replace(dialect, quoted=False), mapped)
    scan.delimiter = dialect.delimiter
    scan.warnings += warnings
    return scan


def plain_delimiter(path: Path, mapped: Mapping[str, str]) -> str | None:
    """The delimiter, if the file starts with its header and needs no tidying."""
    dialect = _dialect(path, path.name, mapped)
    is_plain = dialect.header_first and not (dialect.spaced or dialect.sep_line)
    return dialect.delimiter if is_plain else None


def _dialect(path: Path, name: str, mapped: Mapping[str, str]) -> _Dialect:
    with open_text(path, name) as file:
        head = file.read(_HEAD_CHARACTERS)
    if head[:200].count("\0") > 3:
        raise NoVerdicts(
            f"{name} is not a table that can be read. Save it as CSV (UTF-8), JSON, JSON Lines, "
            "Parquet or xlsx."
        )
    stated = _SEP_LINE.match(head)
    candidates, plausible = [], []
    delimiters = stated[1] if stated and stated[1] != '"' else _DELIMITERS
    for delimiter in delimiters:
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter)
        rows = list(islice(reader, HEADER_WITHIN)) or [[]]
        at, likeness = find_header(rows, mapped)
        header = rows[at]
        spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
        dialect = _Dialect(delimiter, header, at == 0, bool(stated), spaced)
        # Likeness to a header ranks first. Without any, the earlier row wins, and then the wider.
        rank = (likeness, 0 if likeness else -at, len(header))
        candidates.append((rank, dialect))
        if likeness or len(header) > 1:
            plausible.append((rank, dialect))
    _, best = max(plausible or candidates, key=lambda candidate: candidate[0])
    return best


def _direct(space: Workspace, path: Path, name: str, dialect: _Dialect) -> Scan | None:
    if not (dialect.header and dialect.header_first) or dialect.spaced or dialect.sep_line:
        return None
    columns = positional(cell.strip() for cell in dialect.header)
    relation = (
        f"read_csv({space.bind_path(path)}, delim = {space.bind(dialect.delimiter)}, "
        f"columns = {space.bind({column.sql: 'VARCHAR' for column in columns})}, "
        """auto_detect = false, header = true, quote = '"', escape = '"', strict_mode = true, """
        "compression = 'none', hive_partitioning = false, "
        f"max_line_size = {limits.ROW_BYTES}, buffer_size = {limits.ROW_BYTES})"
    )

    def lines() -> Iterable[int]:
        below = islice(_lines(path, name, dialect, []), 1, None)
        return (number for number, cells in below if cells or len(columns) == 1)

    with suppress(*ENGINE_ERRORS):
        if any(space.rows(f"SELECT count(COLUMNS(*)) FROM {relation}")[0]):
            return Scan(space, name, relation, columns, lines=lines)
    return None


def _tidied(
    space: Workspace, path: Path, name: str, dialect: _Dialect, mapped: Mapping[str, str]
) -> Scan:
    warnings: list[str] = []
    lines = islice(_lines(path, name, dialect, warnings), 1 if dialect.sep_line else 0, None)
    scan = scan_grid(space, name, lines, mapped)
    scan.warnings += warnings
    return scan


def _lines(path: Path, name: str, dialect: _Dialect, warnings: list[str]) -> Iterator[Line]:
    start, ended = 1, True
    with open_text(path, name) as file:

        def bounded() -> Iterator[str]:
            nonlocal ended
            while line := file.readline(limits.ROW_BYTES + 1):
                if len(line) > limits.ROW_BYTES:
                    raise limits.row_too_long(f"{name}, line {start}")
                if line.count(dialect.delimiter) > limits.MEGABYTE:
                    limits.check_columns(f"{name}, line {start}", limits.MEGABYTE)
                ended = line.endswith(("\n", "\r"))
                if line != "\x1a":
                    yield line

        reader = csv.reader(
            bounded(),
            delimiter=dialect.delimiter,
            quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
            skipinitialspace=dialect.spaced,
            strict=True,
        )
        try:
            for cells in reader:
                if not ended and any(dialect.header[len(cells) :]) and "".join(cells).strip():
                    break
                yield start, cells
                start = reader.line_num + 1
            else:
                return
        except csv.Error as error:
            if "field limit" in str(error):
                raise limits.row_too_long(f"{name}, line {start}") from None
            if "end of data" not in str(error) or reader.line_num > start or ended:
                raise _BadQuotes(
                    f"{name}, line {start}: a double quote is not closed where its cell ends. "
                    'Write each quote inside a quoted cell twice (""), or, if the file is cut off '
                    "there, remove that row."
                ) from None
    warnings.append(cut_off(f"{name}, line {start}"))
