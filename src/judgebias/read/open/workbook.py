"""Excel workbooks."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.phrases import printable
from judgebias.model.reading import ReadSettings
from judgebias.model.text import Blank, Option, fill
from judgebias.model.unsure import Choice
from judgebias.read import limits
from judgebias.read.open.grid import HEADER_WITHIN, Line, find_header, scan_grid
from judgebias.read.open.scan import NoVerdicts, Scan, Workspace
from judgebias.read.quoting import listed, quoted

_SHEET = Option("sheet", Blank("NAME"))
_DAMAGED = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
_FILLED_CELL = re.compile(rb'c [^<>]*?\br="([A-Z]+)(\d+)"[^<>]*(?<!/)>')


def scan_workbook(space: Workspace, path: Path, name: str, options: ReadSettings) -> Scan:
    try:
        _check_size(path, name)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        titles = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        title = _choose(book, titles, name, options)
        sheet = _sheet(book, title)
        others = (_sheet(book, other) for other in titles if other != title)
        has_more = options.sheet is None and any(other.start is not None for other in others)
    except InputError:
        raise
    except _DAMAGED as error:
        raise NoVerdicts(
            f"{name} is not a workbook that can be read ({printable(error)}). "
            "Save it again as xlsx or CSV."
        ) from error
    if len(titles) > 1:
        name = f"{name}, sheet {quoted(title)}"
    scan = scan_grid(space, name, _lines(sheet), options.column)
    if len(titles) > 1 and options.sheet is None:
        message = fill("{} was read, and no other. {} chooses another.", name, _SHEET)
        whole = Choice(f"{quoted(title)} holds all of the rows", (Option("sheet", title),))
        scan.warnings.append(Notice("incomplete", message, whole) if has_more else message)
    return scan


def _check_size(path: Path, name: str) -> None:
    """Calamine holds a sheet's whole rectangle in memory, however few of its cells are filled."""
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        limits.check_expansion(name, path.stat().st_size, sum(m.file_size for m in members))
        for member in members:
            rows = width = 0
            with archive.open(member) as xml:
                tail = b""
                while chunk := xml.read(limits.MEGABYTE):
                    cells = _FILLED_CELL.findall(tail + chunk)
                    rows = max([rows, *(int(row[:12]) for _, row in cells)])
                    width = max([width, *map(_column_number, {column for column, _ in cells})])
                    tail = chunk[-200:]
            if rows * width > limits.SHEET_CELLS:
                raise InputError(
                    f"{name} has a sheet that spans {rows:,} rows by {width:,} columns; the limit "
                    f"is {limits.SHEET_CELLS:,} cells. Clear any stray cell, or save it as CSV."
                )


def _column_number(letters: bytes) -> int:
    return sum((code - ord("A") + 1) * 26**power for power, code in enumerate(letters[:6][::-1]))


def _choose(book: CalamineWorkbook, titles: list[str], name: str, options: ReadSettings) -> str:
    if options.sheet is not None:
        wanted = options.sheet.strip().casefold()
        for title in titles:
            if title.strip().casefold() == wanted:
                return title
        if wanted in map(str, range(1, len(titles) + 1)):
            return titles[int(wanted) - 1]
        if not options.labels_for:
            raise InputError(
                f"{name} has no sheet {quoted(options.sheet)}. Its sheets are {listed(titles)}."
            )
    if not titles:
        raise NoVerdicts(f"{name} has no sheet of cells.")
    if len(titles) == 1:
        return titles[0]
    tops = {
        title: [cells for _, cells in islice(_lines(_sheet(book, title)), HEADER_WITHIN)]
        for title in titles
    }
    tables = [title for title, top in tops.items() if find_header(top, options.column)[1]]
    tables = tables or [title for title, top in tops.items() if top] or titles[:1]
    if len(tables) > 1:
        raise InputError(
            f"{name} has several sheets that could be the table: {listed(tables)}. ",
            fill("Choose one with {}.", _SHEET),
        )
    return tables[0]


def _sheet(book: CalamineWorkbook, title: str) -> CalamineSheet:
    """Only the cells' values are used, and finding the merged ones takes a second pass."""
    return book.get_sheet_by_name(title, load_merged_cells=False)


def _lines(sheet: CalamineSheet) -> Iterator[Line]:
    if sheet.start is not None:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield number, [_text(cell) for cell in cells]


def _text(cell: object) -> str:
    """A workbook has only floats, so 81.0 is the 81 that was typed."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
