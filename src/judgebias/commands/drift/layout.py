"""The layout of `drift`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgebias.commands.drift.result import ChangedVerdict, Drift, DriftFinding
from judgebias.commands.drift.words import LEVELS
from judgebias.model.numbers import bare_number
from judgebias.model.phrases import listing
from judgebias.model.text import ALL_FIGURES, fill, joined
from judgebias.model.vocabulary import TITLES
from judgebias.report.chart import axis_for, bars_caption, status_key
from judgebias.report.document import (
    Block,
    Chart,
    ChartLine,
    Exhibit,
    Grid,
    GridColumn,
    GridRow,
    Item,
    Items,
    Judgment,
    Layout,
    Paragraph,
    Passage,
    Section,
)
from judgebias.report.grouping import Topic, fixes
from judgebias.report.judge_charts import status_line
from judgebias.report.wording import judges_listed, short_number, side_names

_MOST_LISTED = 5
_MOST_SHOWN = 8
_WINS = {"position": "Wins when shown first", "length": "Wins when longer"}


def drift_layout(result: Drift) -> Layout:
    judges = list(dict.fromkeys(one.judge for one in result.findings))
    several = len(judges) > 1
    drifted = [one for one in result.findings if one.status == "drift"]
    context, still_open, advice = [], [], []
    for one in result.findings:
        judge = one.judge if several else ""
        if one.status == "info":
            context.append(Item(judge, one.summary))
        elif _is_open(one):
            label = f"{judge}: {_label(one)}" if several else _label(one)
            still_open.append(Item(label, joined([one.summary, one.fix])))
    for fix in fixes(map(Topic, drifted)):
        whose = f" ({listing(fix.judges, 4)})" if several else ""
        asking = [topic.finding for topic in fix.topics]
        labels = dict.fromkeys(_label(one) for one in drifted if one in asking)
        advice.append(Item(listing(labels, 4) + whose, fix.advice))
    # Where nothing drifted, the verdicts that differ are noise.
    moved = {one.judge for one in drifted}
    changes = [one for one in result.changes if one.judge in moved]
    exhibits = [_evidence(one) for one in changes if one.responses]
    method = (
        "Each pair or response is set against itself in the other run. A change is drift if chance "
        "cannot explain it, after Holm's correction for the number of findings tested."
    )
    return Layout(
        command="drift",
        kind="Drift",
        subject=judges_listed(judges, 6),
        lead=[*_charts(result, several), *Items.if_any(context, tone="quiet")],
        sections=[
            Section("What to do", Items.if_any(advice, numbered=True)),
            Section("Verdicts that changed", _listed(changes, several)),
            Section("Still open", Items.if_any(still_open), in_depth=True),
            Section("See for yourself", exhibits[:_MOST_SHOWN]),
        ],
        methods=[Item("Statuses", method)],
    )


def _is_open(finding: DriftFinding) -> bool:
    """That a judge of single responses has no slots is no news."""
    if finding.status == "not_measurable":
        return finding.name != "position" or finding.units.kind == "wins"
    return finding.status == "inconclusive" and finding.is_tested


def _label(finding: DriftFinding) -> str:
    if finding.name == "level":
        level = LEVELS[finding.units.kind].capitalize()
        return f"{level} of {finding.system}" if finding.system else level
    title = _WINS.get(finding.name, TITLES[finding.name])
    if finding.name == "length" and finding.units.kind != "wins":
        title = "Advantage when longer"
    return "Changed beyond noise" if finding.beyond_noise else title


def _charts(result: Drift, several: bool) -> Iterator[Chart]:
    drawn = [one for one in result.findings if one.is_tested]
    on_scale = [one for one in drawn if one.unit == "score"]
    charts = {"score": on_scale, "points": [one for one in drawn if one not in on_scale]}
    charts = {unit: findings for unit, findings in charts.items() if findings}
    for place, (unit, findings) in enumerate(charts.items(), 1):
        lines = []
        for judge in dict.fromkeys(one.judge for one in findings):
            if several:
                lines.append(ChartLine(label=judge, role="heading"))
            lines += [_line(one, unit) for one in findings if one.judge == judge]
        band = result.tolerance * (findings[0].units.usual_range if unit == "score" else 1)
        yield Chart(
            name=f"changes_{unit}",
            title="Change on the judge's scale" if unit == "score" else "Change in points",
            lines=lines,
            axis=axis_for(lines, unit, -2 * band, 2 * band),
            rule=(0, "no change"),
            band=band,
            measure="change",
            beside=["before", "after"],
            legend=[("band", "too small to matter")],
            caption=bars_caption(result.confidence),
            key=status_key({one.status for one in drawn}) if place == len(charts) else [],
        )


def _line(finding: DriftFinding, unit: str) -> ChartLine:
    ends = "mean" if unit == "score" else "share"
    if finding.name == "length" and finding.units.kind != "wins":
        ends = unit
    line = status_line(_label(finding), finding.beyond_noise or finding, unit, finding.status)
    beside = [bare_number(one, ends) for one in (finding.before, finding.after) if one is not None]
    return replace(line, beside=beside, notes=[finding.summary] if finding.beyond_noise else [])


def _listed(changes: Sequence[ChangedVerdict], several: bool) -> list[Block]:
    if not any(one.item for one in changes):
        return []
    listed = changes[:_MOST_LISTED]
    columns = {
        "judge": [one.judge if several else "" for one in listed],
        "item": [one.item or "" for one in listed],
        "systems": [_systems(one) for one in listed],
        "before": [_verdict(one.before, one) for one in listed],
        "after": [_verdict(one.after, one) for one in listed],
    }
    columns = {title: cells for title, cells in columns.items() if any(cells)}
    grid = Grid([*map(GridColumn, columns)], [*map(GridRow, zip(*columns.values(), strict=True))])
    more = fill("These moved furthest. {} gives up to 50 for each judge.", ALL_FIGURES)
    return [grid, Paragraph(more, "quiet")] if len(changes) > len(listed) else [grid]


def _systems(change: ChangedVerdict) -> str:
    """Nothing where the table names none."""
    named = change.systems and side_names(change.systems) == change.systems
    return ", ".join(change.systems) if named else ""


def _verdict(value: float, change: ChangedVerdict) -> str:
    if change.units.kind == "wins":
        a, b = change.systems or ("a", "b")
        return {1: a, 0.5: "tie", 0: b}.get(value, f"{value:.0%} for {a}")
    words = {1.0: "pass", 0.0: "fail"} if change.units.kind == "pass_rate" else {}
    return words.get(value, short_number(value))


def _evidence(change: ChangedVerdict) -> Exhibit:
    names = side_names([name or "system" for name in change.systems] or ["a", "b"])
    passages = [(name, Passage(it)) for name, it in zip(names, change.responses, strict=False)]
    return Exhibit(
        title=f"Item {change.item}" if change.item else change.judge,
        prompt=Passage(change.prompt),
        context=passages if len(passages) == 1 else [],
        responses=passages if len(passages) > 1 else [],
        opinions=[
            Judgment("Before", _verdict(change.before, change), change.reasoning_before),
            Judgment("After", _verdict(change.after, change), change.reasoning_after),
        ],
    )
