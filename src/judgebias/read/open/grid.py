"""Rows of cells, from delimited text or a sheet: find the header and tidy what is below it."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, dropwhile, islice

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.phrases import count
from judgebias.read import limits
from judgebias.read.names import header_likeness
from judgebias.read.open.scan import NoVerdicts, Scan, Workspace, staged
from judgebias.read.quoting import quoted

Line = tuple[int, Sequence[str]]
"""Where a row starts in the file, counted from 1, and its cells."""

HEADER_WITHIN = 50


def find_header(rows: Sequence[Sequence[str]], mapped: Mapping[str, str]) -> tuple[int, int]:
    """The likeliest header's index and likeness; if none is like one, the first of the widest."""
    likeness = [header_likeness(row, mapped) for row in rows]
    best = max(likeness, default=0)
    if best >= 2:
        return likeness.index(best), best
    # pandas leaves the name of its index empty.
    filled = [sum(bool(cell.strip()) for cell in row[1:]) + any(row) for row in rows]
    widest = filled.index(max(filled)) if rows else 0
    return widest, 0


def scan_grid(
    space: Workspace, name: str, lines: Iterable[Line], mapped: Mapping[str, str]
) -> Scan:
    rest = dropwhile(lambda line: not "".join(line[1]).strip(), lines)
    top = list(islice(rest, HEADER_WITHIN))
    if not top:
        raise NoVerdicts(f"{name} is empty.")
    at, _ = find_header([cells for _, cells in top], mapped)
    header = [cell.strip() for cell in top[at][1]]
    limits.check_columns(name, len(header))
    starts, short = array("q"), array("q")

    def rows() -> Iterator[dict[int, str | None]]:
        for number, cells in chain(top[at + 1 :], rest):
            if len(cells) < len(header) and not "".join(cells).strip() and len(header) > 1:
                continue
            if extra := "".join(cells[len(header) :]).strip():
                raise InputError(
                    f"{name}, row {len(starts) + 1} (line {number}) has {len(cells)} cells, but "
                    f"the header has {len(header)}; the rest is {quoted(extra)}. Put double "
                    "quotes around any text that holds the delimiter."
                )
            if cells and any(header[len(cells) :]):
                short.append(number)
            starts.append(number)
            yield {index: cell or None for index, cell in enumerate(cells[: len(header)] or [""])}

    scan = staged(space, name, rows(), header)
    scan.lines = lambda: starts
    if above := [cells for _, cells in top[:at] if "".join(cells).strip()]:
        message = (
            f"{name}: skipped {count(len(above), 'row')} above the header on line {top[at][0]}."
        )
        # A title fills a cell or two. A row as full as the header may be a judgment.
        if max(map(_filled, above)) >= max(_filled(header), 2):
            message = Notice("incomplete", f"{message} Put the header first.")
        scan.warnings.append(message)
    if short:
        message = (
            f"{name}: {count(len(short), 'row')} with fewer cells than the header, the first on "
            f"line {short[0]}. The missing cells were read as empty. Give each row all its cells."
        )
        scan.warnings.append(Notice("incomplete", message))
    return scan


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
