"""The layout of `trend`."""

from __future__ import annotations

from collections.abc import Sequence

from judgebias.commands.trend.result import PeriodEstimate, Status, Trend
from judgebias.commands.trend.words import change_unit, moves, noun, title
from judgebias.model.numbers import bare_number, interval, number
from judgebias.report.chart import axis_for, bars_caption, marked
from judgebias.report.document import (
    Chart,
    ChartLine,
    Item,
    Items,
    Layout,
    Paragraph,
    Section,
    Tone,
)

_TONES: dict[Status, Tone] = {"drop": "bad", "rise": "good"}


def trend_layout(result: Trend) -> Layout:
    others = [Item("", one.summary) for one in moves(result)[1:]]
    return Layout(
        command="trend",
        kind="Trend",
        subject=f"by {noun(result)}",
        lead=[_chart(number, series, result) for number, series in enumerate(result.series())],
        sections=[
            Section("What else moved", Items.if_any(others)),
            Section("Next", [Paragraph(result.next_step)] if result.next_step else []),
        ],
    )


def _chart(number: int, series: Sequence[PeriodEstimate], result: Trend) -> Chart:
    lines = [_line(one) for one in series if one.steps]
    return Chart(
        name=f"trend_{number}",
        title=title(series[-1], result).capitalize(),
        lines=lines,
        axis=axis_for(lines, series[-1].steps[-1].unit),
        beside=["change", "judge", "labels"],
        caption=bars_caption(result.confidence),
    )


def _line(one: PeriodEstimate) -> ChartLine:
    rate = one.steps[-1]
    change = bare_number(one.change.estimate, change_unit(one)) if one.change else ""
    return ChartLine(
        label=one.period,
        marks=marked(rate),
        value=number(rate.estimate, rate.unit),
        spread=interval(rate.ci, rate.unit),
        status=one.status,
        tone=_TONES.get(one.status, "plain"),
        beside=[change, number(one.steps[0].estimate, one.steps[0].unit), f"{one.labels:,}"],
    )
