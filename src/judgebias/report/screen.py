"""A layout as a flat run of blocks, for the terminal and Markdown. Charts become tables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from judgebias.model.numbers import exact_percent
from judgebias.model.results import Result
from judgebias.report import frame, wording
from judgebias.report.document import (
    Block,
    Chart,
    ChartLine,
    Figure,
    Grid,
    GridColumn,
    GridRow,
    IntervalBar,
    Item,
    Items,
    Layout,
    Paragraph,
    Section,
    Timeline,
)

_MOST_LINES = 60


@dataclass(frozen=True)
class Headline:
    text: str


@dataclass(frozen=True)
class Heading:
    text: str
    aside: str = ""


Flat = Headline | Heading | Paragraph | Items | Grid


def screen(result: Result, layout: Layout) -> list[Flat]:
    warnings = [Item("", text) for text in frame.warnings(result, layout)]
    calls = [wording.calls_sentence(result.calls)] if result.calls.read else []
    read = [*frame.sources(result), *(Item("", text) for text in calls)]
    sections = [
        *layout.sections,
        Section("Warnings", Items.if_any(warnings)),
        Section("What was read", [Items(read, tone="quiet")] if result.inputs else []),
    ]
    shown = opening(result, layout, frame.notes(result))
    for section in sections:
        shown += _section(section, result.confidence)
    return shown if result.inputs else [*shown, *(Paragraph(text, "quiet") for text in calls)]


def opening(result: Result, layout: Layout, notes: Sequence[Paragraph] = ()) -> list[Flat]:
    """The first screen. Of the notes, only a doubt stands before the answer."""
    quiet, doubts = ([one for one in notes if (one.tone == "quiet") == x] for x in (True, False))
    lead = flattened(layout.lead, result.confidence)
    top: list[Flat] = [Headline(result.headline), *frame.step(layout), *frame.gate(result, layout)]
    return [*doubts, *top, *quiet, *lead]


def flattened(blocks: Sequence[Block], confidence: float) -> Iterator[Flat]:
    for block in blocks:
        if isinstance(block, Paragraph | Items):
            yield block
        elif isinstance(block, Grid):
            yield _plain_grid(block, confidence)
        elif isinstance(block, Chart) and not block.in_depth:
            yield from _chart(block, confidence)
        elif isinstance(block, Timeline):
            yield from (Heading(block.title, block.aside), _plain_grid(block.brief, confidence))


def _section(section: Section, confidence: float) -> list[Flat]:
    body = [] if section.in_depth else list(flattened(section.blocks, confidence))
    if not body:
        return []
    if isinstance(first := body[0], Heading):
        title = f"{section.title}: {first.text[:1].lower()}{first.text[1:]}"
        return [Heading(title, section.aside or first.aside), *body[1:]]
    return [Heading(section.title, section.aside), *body]


def _plain_grid(grid: Grid, confidence: float) -> Grid:
    """Without its columns in depth, and with each interval in a column of its own."""
    columns: list[GridColumn] = []
    cells: list[list[str | Figure | IntervalBar]] = [[] for _ in grid.rows]
    for index, column in enumerate(grid.columns):
        if column.in_depth:
            continue
        values = [row.cells[index] for row in grid.rows]
        columns.append(column)
        no_interval = []
        if any(isinstance(value, Figure) for value in values):
            columns.append(GridColumn(f"{exact_percent(confidence)} interval", "number"))
            no_interval = [""]
        for row, value in zip(cells, values, strict=True):
            row += value if isinstance(value, Figure) else [value, *no_interval]
    rows = [replace(row, cells=own) for row, own in zip(grid.rows, cells, strict=True)]
    return replace(grid, columns=columns, rows=rows)


def _chart(chart: Chart, confidence: float) -> Iterator[Flat]:
    yield Heading(chart.title, chart.aside)
    columns = [
        GridColumn(""),
        GridColumn(chart.measure, "number"),
        GridColumn(chart.rule[1] if chart.rule else "", "bar"),
        GridColumn("", "status"),
        *(GridColumn(title, "number") for title in chart.beside),
    ]
    rows = [_row(line, chart) for line in chart.lines[:_MOST_LINES]]
    key = ""
    if chart.rule and chart.second_rule:
        key = f"Solid line: {chart.rule[1]}. Dotted line: {chart.second_rule[1]}."
    yield _plain_grid(Grid(columns, rows, key), confidence)
    if len(chart.lines) > _MOST_LINES:
        yield Paragraph(wording.left_off(len(chart.lines) - _MOST_LINES), "quiet")
    if chart.key:
        meanings = "; ".join(f"{status} = {meaning}" for status, _, meaning in chart.key)
        yield Paragraph(f"Key: {meanings}.", "quiet")


def _row(line: ChartLine, chart: Chart) -> GridRow:
    rule, second = (None if it is None else it[0] for it in (chart.rule, chart.second_rule))
    bars = [
        IntervalBar(mark.at, mark.ci, rule, chart.axis.low, chart.axis.high, second)
        for mark in line.marks
        if mark.shape == "dot"
    ]
    grouped = any(other.role == "heading" for other in chart.lines) and line.role != "heading"
    depth = sum([grouped, line.role == "part"])
    label = "  " * depth + line.label
    beside = [*line.beside, *[""] * len(chart.beside)][: len(chart.beside)]
    cells = [label, Figure(line.value, line.spread), bars[0] if bars else "", line.status, *beside]
    return GridRow(cells, "plain" if line.tone == "quiet" else line.tone, line.notes)
