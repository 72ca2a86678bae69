"""Lays a document out as GitHub's Markdown, in which no user's text acts as markup or a mention."""

from __future__ import annotations

import re
from collections.abc import Sequence

from judgebias.model.phrases import printable
from judgebias.model.text import Code, joined, voiced
from judgebias.report.document import Grid, Items, Paragraph
from judgebias.report.screen import Flat, Heading, Headline
from judgebias.report.wording import spans

# An underscore between letters or digits means nothing, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])")
# GitHub finds mentions, issue numbers, links and emoji after escapes are undone, but not in code.
_LIVE = re.compile(r"([^ ]*(?:@\w|#\d|\bGH-\d|://|\bwww\.|:[\w+-]+:)[^ ]*)", re.IGNORECASE)
_BLOCK_START = re.compile(r"^(\d*)([-+=.)])(?=[ =-]|$)")


def as_markdown(blocks: Sequence[Flat]) -> str:
    return "\n\n".join(map(_block, voiced(blocks, "shell")))


def _block(block: Flat) -> str:
    if isinstance(block, Headline):
        return f"### {_sentence(block.text)}"
    if isinstance(block, Heading):
        return f"#### {_text(block.text)}\n\n{_sentence(block.aside)}".rstrip()
    if isinstance(block, Paragraph) and not block.wrap:
        return "\n".join(f"    {printable(line)}" for line in block.text.split("\n"))
    if isinstance(block, Paragraph):
        return _sentence(block.text)
    if isinstance(block, Items):
        return "\n".join(
            (f"{number}. " if block.numbered else "- ")
            + (f"**{_text(item.label).strip()}:** " if item.label else "")
            + _sentence(joined([item.text, item.remark]))
            for number, item in enumerate(block.items, 1)
        )
    return _table(block)


def _table(grid: Grid) -> str:
    shown = [
        (index, column)
        for index, column in enumerate(grid.columns)
        if column.kind != "bar" and any(row.cells[index] for row in grid.rows)
    ]
    lines = [
        [_text(column.title) for _, column in shown],
        ["--:" if column.kind == "number" else ":--" for _, column in shown],
    ]
    for row in grid.rows:
        cells = [(_text(str(row.cells[index])), column.kind) for index, column in shown]
        lines.append(
            [
                f"**{cell}**" if cell and kind == "status" and row.tone == "bad" else cell
                for cell, kind in cells
            ]
        )
    if any(row.notes for row in grid.rows):
        notes = ["Notes", ":--", *("<br>".join(map(_sentence, row.notes)) for row in grid.rows)]
        lines = [[*line, note] for line, note in zip(lines, notes, strict=True)]
    # A pipe ends a cell even inside code.
    return "\n".join(
        "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in line) + " |"
        for line in lines
    )


def _sentence(text: str) -> str:
    inline = _inline([piece for part in spans(text) for piece in _pieces(part)])
    return _BLOCK_START.sub(r"\1\\\2", inline.lstrip())


def _text(text: str) -> str:
    return _inline(_pieces(text))


def _pieces(part: str | Code) -> list[tuple[str, bool]]:
    if isinstance(part, Code):
        return [(printable(part.text), True)]
    pieces = enumerate(_LIVE.split(printable(part)))
    return [(piece, index % 2 == 1) for index, piece in pieces if piece]


def _inline(pieces: Sequence[tuple[str, bool]]) -> str:
    written = ""
    for text, is_code in pieces:
        if is_code:
            # Two fences that touched would be one longer fence.
            written += " " * written.endswith("`") + _code(text)
        else:
            written += _MARKUP.sub(r"\\\g<0>", text)
    return written


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if "`" in text else ""
    return f"{fence}{pad}{text}{pad}{fence}"
