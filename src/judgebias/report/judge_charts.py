"""Charts of how a judge behaves, which several commands share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from judgebias.model.findings import Status
from judgebias.model.numbers import bare_number, interval, number
from judgebias.model.phrases import count
from judgebias.model.results import Bucket, Estimate, SwapOutcomes
from judgebias.report.chart import axis_for, marked
from judgebias.report.document import Axis, Chart, ChartLine, Mark, Tone
from judgebias.report.wording import STATUS, STATUS_TONES

FAIR_SHARE = "A fair share is 50%, so 62% is drawn at +12."
SWAP_EXPLAINED = (
    "Each pair was judged twice, once in each order. A fair judge picks the same response both "
    "times. If it keeps to one slot far more than to the other, that is position bias; if to both "
    "about equally, it is noise."
)


def slice_title(name: str, by: str | None) -> str:
    """A bare number says nothing without its column."""
    return f"{by} {name}" if by and name.isdecimal() else name or "(empty)"


def status_line(
    label: str, figure: Estimate, unit: str, status: Status, origin: float = 0
) -> ChartLine:
    """A finding's line in a chart, on which `origin` is drawn at 0."""
    return ChartLine(
        label=label,
        marks=marked(figure, origin=origin),
        value=bare_number(figure.estimate, unit),
        spread=interval(figure.ci, unit),
        status=STATUS[status],
        tone=STATUS_TONES.get(status, "quiet"),
    )


def length_chart(name: str, title: str, buckets: Sequence[Bucket]) -> Chart:
    lines = [
        ChartLine(
            label=bucket.label,
            aside=count(bucket.n, "pair"),
            marks=marked(bucket) + marked(bucket.reference, "ring"),
            value=number(bucket.estimate),
            spread=interval(bucket.ci),
        )
        for bucket in buckets
    ]
    has_people = any(marked(bucket.reference) for bucket in buckets)
    return Chart(
        name=name,
        title=title,
        lines=lines,
        axis=axis_for(lines, "share", 0.4, 0.6),
        rule=(0.5, "even"),
        in_depth=True,
        legend=[("dot", "judge"), ("ring", "people")] if has_people else [],
    )


def swap_chart(name: str, title: str, swap: SwapOutcomes) -> Chart:
    outcomes: list[tuple[str, float, Tone]] = [
        ("Same verdict", swap.same, "plain"),
        ("First slot twice", swap.first_slot_twice, "bad"),
        ("Second slot twice", swap.second_slot_twice, "bad"),
        ("Tie in one order", swap.tie_once, "quiet"),
    ]
    lines = [
        ChartLine(label=label, marks=[Mark(share, shape="bar")], value=number(share), tone=tone)
        for label, share, tone in outcomes
    ]
    axis = Axis([(0, "0%"), (0.5, "50%"), (1, "100%")])
    return Chart(name=name, title=title, lines=lines, axis=axis, in_depth=True)


def side_by_side(charts: Sequence[Chart], unit: str) -> list[Chart]:
    """Several charts of one kind, on one axis so that the eye can compare them."""
    if len(charts) < 2:
        return list(charts)
    lines = [line for chart in charts for line in chart.lines]
    rules = [chart.rule[0] for chart in charts if chart.rule]
    axis = axis_for(lines, unit, *rules) if rules else charts[0].axis
    return [replace(chart, axis=axis, small=True) for chart in charts]
