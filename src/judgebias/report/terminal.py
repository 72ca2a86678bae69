"""Lays a document out for a terminal. Text is never parsed as markup, and commands never wrap."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TextIO

from rich.align import AlignMethod
from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.text import Text

from judgebias.model.phrases import printable
from judgebias.model.text import Code, joined, voiced
from judgebias.report.document import Grid, GridColumn, IntervalBar, Items, Paragraph, Tone
from judgebias.report.screen import Flat, Heading, Headline
from judgebias.report.wide import LONGEST_TITLE, in_parts
from judgebias.report.wording import spans

_WIDTH = 80
_WIDEST = 100
_NARROWEST = 40
_INDENT = 2
_GAP = 2
_LONG_NAME = 20
_BAR_WIDTHS = (21, 19, 17, 15, 13, 11, 9)
_SHORT_CODE = 32
_STYLES: dict[Tone, str] = {
    "plain": "",
    "quiet": "dim",
    "good": "green",
    "doubtful": "yellow",
    "bad": "red",
}
_ALIGNMENT: dict[str, AlignMethod] = {"number": "right"}
_CODE_STYLE = "cyan"
_GLYPHS = "·━●│┿:"  # track, interval, estimate, line, interval across it, second line
_ASCII_GLYPHS = ".=o|+:"


def as_text(blocks: Sequence[Flat]) -> str:
    """For Python callers: without colour, at 80 columns."""
    return "\n".join(line.plain for line in _lines(voiced(blocks, "python"), _WIDTH, _GLYPHS))


def write(blocks: Sequence[Flat], stream: TextIO) -> None:
    blocks = voiced(blocks, "shell")
    console = Console(file=stream, force_jupyter=False)
    width = max(_NARROWEST, min(console.width, _WIDEST)) if console.is_terminal else _WIDTH
    glyphs = _GLYPHS if console.encoding.startswith("utf") else _ASCII_GLYPHS
    # Rich would answer a closed pipe by exiting with 1, which here means that a gate failed.
    with console.capture() as capture:
        console.print(Text("\n").join(_lines(blocks, width, glyphs)), soft_wrap=True)
    stream.write(capture.get())


def _lines(blocks: Sequence[Flat], width: int, glyphs: str) -> Iterator[Text]:
    indent = 0
    for position, block in enumerate(blocks):
        if position and not isinstance(blocks[position - 1], Heading):
            yield Text()
        if isinstance(block, Headline):
            indent = 0
            yield from _wrap(block.text, "bold", Text(), 0, width)
        elif isinstance(block, Heading):
            indent = _INDENT
            *above, last = list(_wrap(block.text, "bold", Text(), 0, width)) or [Text()]
            yield from above
            yield from _wrap(block.aside, "dim", last + "  ", _INDENT, width)
        elif isinstance(block, Paragraph) and not block.wrap:
            yield from (Text(printable(line)) for line in block.text.split("\n"))
        elif isinstance(block, Paragraph):
            yield from _wrap(block.text, _STYLES[block.tone], Text(" " * indent), indent, width)
        elif isinstance(block, Items):
            yield from _items(block, width)
        else:
            yield from _grid(block, width, glyphs)


def _wrap(sentence: str, style: str, start: Text, indent: int, width: int) -> Iterator[Text]:
    """Fill lines after `start`. A command has a line to itself, however long that is."""
    line = start.copy()
    for position, (word, alone) in enumerate(_words(sentence, style)):
        if alone and not position:
            yield (line if line else Text(" " * _INDENT)) + word
            line = Text(" " * indent)
            continue
        if line.plain.strip() and (alone or line.cell_len + cell_len(word.plain.rstrip()) > width):
            line.rstrip()
            yield line
            line = Text(" " * indent)
        if alone:
            yield Text(" " * (indent + _INDENT)) + word
        else:
            line += word
    if line.plain.strip():
        line.rstrip()
        yield line


def _words(sentence: str, style: str) -> Iterator[tuple[Text, bool]]:
    """What may not be broken, with its trailing space, and whether it needs its own line."""
    word = Text()
    after_command = False
    for part in spans(sentence):
        if isinstance(part, Code) and (part.is_command or len(part.text) > _SHORT_CODE):
            if word:
                yield word, False
            yield Text.assemble((printable(part.text), _CODE_STYLE)), True
            word, after_command = Text(), True
            continue
        if isinstance(part, Code):
            word.append(f"`{printable(part.text)}`", _CODE_STYLE)
        else:
            # A full stop after a command would be copied with it, or stand alone.
            text = re.sub(r"^[.,;:]? *", "", part) if after_command else part
            for piece in re.findall(r"[^ ]* +|[^ ]+", printable(text)):
                word.append(piece, style)
                if piece.endswith(" "):
                    yield word, False
                    word = Text()
        after_command = False
    if word:
        yield word, False


def _items(block: Items, width: int) -> Iterator[Text]:
    digits = len(str(len(block.items)))
    for number, item in enumerate(block.items, 1):
        marker = " " * _INDENT + (f"{number:>{digits}}. " if block.numbered else "- ")
        label = f"{printable(item.label)}: " if item.label else ""
        said = label + joined([item.text, item.remark])
        lines = list(_wrap(said, _STYLES[block.tone], Text(marker), len(marker), width))
        if lines:
            lines[0].stylize("bold", len(marker), len(marker) + len(label))
        yield from lines


def _grid(grid: Grid, width: int, glyphs: str) -> Iterator[Text]:
    least = [size and size + 1 for size in _fit(grid, width - _INDENT, 1)]
    for number, part in enumerate(in_parts(grid, least, width - _INDENT + 1)):
        if number:
            yield Text()
        yield from _table(part, width, glyphs)


def _table(grid: Grid, width: int, glyphs: str) -> Iterator[Text]:
    widths, gap = _fit(grid, width - _INDENT, _GAP), _GAP
    if _length(widths, gap) > width - _INDENT:
        widths, gap = _fit(grid, width - _INDENT, 1), 1
    if any(column.title for column in grid.columns):
        titles = [
            _title(column, grid, size) for column, size in zip(grid.columns, widths, strict=True)
        ]
        yield from _row(grid, titles, widths, gap)
    for row in grid.rows:
        cells = []
        for cell, column, size in zip(row.cells, grid.columns, widths, strict=True):
            if isinstance(cell, IntervalBar):
                cells.append(_bar(cell, size, _STYLES[row.tone], glyphs) if size else Text())
            else:
                style = _STYLES[row.tone] if column.kind == "status" else ""
                cells.append(Text(printable(cell), style))
        yield from _row(grid, cells, widths, gap)
        for note in row.notes:
            yield from _wrap(note, "dim", Text(" " * 2 * _INDENT), 2 * _INDENT, width)
    if grid.bar_key:
        yield from _wrap(grid.bar_key, "dim", Text(" " * _INDENT), _INDENT, width)


def _title(column: GridColumn, grid: Grid, size: int) -> Text:
    """A bar's title stands over its line, which it names."""
    title = printable(column.title)
    bar = next(
        (cell for row in grid.rows for cell in row.cells if isinstance(cell, IntervalBar)), None
    )
    if column.kind == "bar" and bar and bar.line is not None:
        start = min(_place(bar, bar.line, size) - len(title) // 2, size - len(title))
        title = " " * start + title
    return Text(title, "dim")


def _place(bar: IntervalBar, value: float, size: int) -> int:
    return min(max(round((value - bar.low) / (bar.high - bar.low) * (size - 1)), 0), size - 1)


def _length(widths: Sequence[int], gap: int) -> int:
    return sum(size + gap for size in widths if size) - gap


def _fit(grid: Grid, room: int, gap: int) -> list[int]:
    """Column widths. Bars shrink first, then titles and names fold; numbers stay whole."""
    widths, folded = [], []
    for index, column in enumerate(grid.columns):
        cells = [row.cells[index] for row in grid.rows]
        texts = [cell for cell in cells if isinstance(cell, str)]
        if column.kind == "bar":
            widths.append(_BAR_WIDTHS[0] if len(texts) < len(cells) else 0)
        elif any(texts):
            widths.append(max(cell_len(printable(text)) for text in [column.title, *texts]))
        else:
            widths.append(0)
        if column.kind == "number" and len(column.title) > _LONG_NAME:
            folded.append((index, max([LONGEST_TITLE, *map(cell_len, texts)])))

    def excess() -> int:
        return _length(widths, gap) - room

    def shrink(kind: str, least: int) -> None:
        chosen = [index for index, column in enumerate(grid.columns) if column.kind == kind]
        for index in sorted(chosen, key=lambda index: -widths[index]):
            if excess() > 0 and widths[index] > least:
                widths[index] = max(least, widths[index] - excess()) if kind == "text" else least

    for size in _BAR_WIDTHS[1:]:
        shrink("bar", size)
    if excess() > 0:
        for index, least in folded:
            widths[index] = min(widths[index], least)
    shrink("text", _LONG_NAME)
    shrink("bar", 0)
    shrink("text", 10)
    return widths


def _row(grid: Grid, cells: Sequence[Text], widths: Sequence[int], gap: int) -> Iterator[Text]:
    """A name too long for its column folds, since its end may be what tells it from another."""
    shown = [
        (column, _fold(cell, size), size)
        for column, cell, size in zip(grid.columns, cells, widths, strict=True)
        if size
    ]
    for depth in range(max((len(parts) for _, parts, _ in shown), default=0)):
        line = Text(" " * _INDENT)
        for column, parts, size in shown:
            part = parts[depth] if depth < len(parts) else Text()
            part.align(_ALIGNMENT.get(column.kind, "left"), size)
            line += part
            line.append(" " * gap)
        line.rstrip()
        yield line


def _fold(cell: Text, size: int) -> list[Text]:
    if cell.cell_len <= size:
        return [cell]
    name = cell.plain.lstrip(" ")
    indent = " " * min(len(cell.plain) - len(name), size // 2)
    lines = [indent]
    for piece in re.findall(r"[^-_/ ]+[-_/ ]?|.", name):
        for part in chop_cells(piece, size - len(indent)):
            if cell_len(lines[-1] + part) > size:
                lines.append(indent)
            lines[-1] += part
    return [Text(line, cell.style) for line in lines]


def _bar(bar: IntervalBar, size: int, style: str, glyphs: str) -> Text:
    track, interval, point, rule, crossed, second_rule = tuple(glyphs)

    def place(value: float) -> int:
        return _place(bar, value, size)

    cells = [(track, "dim")] * size
    low, high = bar.ci or (bar.estimate, bar.estimate)
    first, middle, last = place(low), place(bar.estimate), place(high)
    line = None if bar.line is None else place(bar.line)
    if line is not None and bar.line is not None:
        # Rounding must not put an interval on the line that in truth is clear of it.
        if low > bar.line:
            first, middle, last = (min(max(c, line + 1), size - 1) for c in (first, middle, last))
        elif high < bar.line:
            first, middle, last = (max(min(c, line - 1), 0) for c in (first, middle, last))
        cells[line] = (rule, "")
    for cell in range(first, last + 1):
        cells[cell] = (crossed if cell == line else interval, style)
    if bar.second_line is not None and place(bar.second_line) != line:
        crosses = low <= bar.second_line <= high
        cells[place(bar.second_line)] = (crossed, style) if crosses else (second_rule, "")
    cells[middle] = (point, style)
    return Text.assemble(*cells)
