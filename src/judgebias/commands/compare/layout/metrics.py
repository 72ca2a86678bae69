"""`compare` on several metrics: one table, and then each metric's own answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from judgebias.commands.compare.result import Comparison
from judgebias.commands.compare.words import finding
from judgebias.commands.compare.words.figures import ScoreUnits
from judgebias.model.numbers import exact_percent, number
from judgebias.model.phrases import listing
from judgebias.model.results import Estimate, Exit
from judgebias.report import wording
from judgebias.report.document import (
    Block,
    Chart,
    Figure,
    Grid,
    GridColumn,
    GridRow,
    Item,
    Items,
    Layout,
    Paragraph,
    Section,
    Tone,
)
from judgebias.report.wording import DECISION_TONES

_OUTCOMES: dict[Exit, tuple[str, Tone]] = {
    Exit.PASSED: ("passes", "good"),
    Exit.FAILED: ("fails", "bad"),
}


def metrics_layout(result: Comparison, each: Sequence[Layout]) -> Layout:
    """`each` has the layout that every metric would have alone."""
    gated = result.gate is not None
    columns = [
        GridColumn("Metric"),
        GridColumn(result.baseline, "number"),
        GridColumn(result.system, "number"),
        GridColumn("change", "number"),
        *([GridColumn("bar", "number")] if gated else []),
        GridColumn("", "status"),
    ]
    rows = [_metric_row(one, gated) for one in result.metrics]
    sections, details = [], []
    for one, own in zip(result.metrics, each, strict=True):
        shared = {*result.warnings, *own.explained}
        ways = () if gated and one.gate is None else one.ways
        notes = [*ways, *(text for text in one.warnings if text not in shared)]
        blocks = [Paragraph(finding(one)), *Items.if_any(Item("", note) for note in notes)]
        for section in own.sections:
            if section.title == f"By {one.by}":
                blocks += _charts(section.blocks, one.metric)
        sections.append(Section(one.metric, blocks))
        details.append(
            Section(f"{one.metric}, in detail", _charts(own.lead, one.metric), in_depth=True)
        )
    by_people = [
        one.metric for one in result.metrics if one.ruling and one.ruling.basis == "people"
    ]
    whose = "The figures are the judge's."
    if by_people:
        whose = f"The figures are by human labels on {listing(by_people)}"
        whose += "." if len(by_people) == len(rows) else ", and otherwise the judge's."
    return Layout(
        command="compare",
        kind="Comparison",
        subject=f"{result.system} against {result.baseline}",
        reason="Every metric that has a bar must meet it." if gated else "",
        lead=[Grid(columns, rows), Paragraph(whose, "quiet")],
        sections=[*sections, *details],
        explained=[step.warning for one in result.metrics for step in one.left_out],
    )


def _charts(blocks: Sequence[Block], metric: str) -> list[Block]:
    return [replace(one, name=f"{one.name}_{metric}") for one in blocks if isinstance(one, Chart)]


def _metric_row(one: Comparison, gated: bool) -> GridRow:
    assert one.ruling and one.grounds
    by_people = one.calibrated_difference if one.ruling.basis == "people" else None
    units = ScoreUnits.of(one.grounds, by_people is not None)
    if one.means and one.threshold == 0.5:
        unit, gap = ("share", "points") if units.pass_fail else ("mean", "score")
        each = (one.means[name] for name in (one.baseline, one.system))
        figures = (mean.human_calibrated if by_people else mean for mean in each)
        means = [number(figure.estimate if figure else None, unit) for figure in figures]
        change = wording.cell(by_people or one.score_difference or Estimate(), gap)
    else:
        means, change = ["", ""], wording.cell(one.ruling.figure)
        change = change._replace(value=f"wins {change.value}")

    cells: list[str | Figure] = [one.metric, *means, change]
    if not gated:
        return GridRow([*cells, one.decision], DECISION_TONES[one.decision])
    if one.gate is None:
        return GridRow([*cells, "none", ""])
    bar = f"wins {exact_percent(one.threshold)}"
    if one.max_drop is not None:
        bar = f"drop {one.max_drop * (100 if units.pass_fail else 1):g}"
    status, tone = _OUTCOMES.get(one.gate.exit, ("open", "doubtful"))
    return GridRow([*cells, bar, status], tone)
