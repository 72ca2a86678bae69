"""The layout of `drift`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from judgebias.commands.drift.result import ChangedVerdict, Drift, DriftFinding
from judgebias.model.numbers import bare_number, interval
from judgebias.model.phrases import listing
from judgebias.model.text import ALL_FIGURES, fill, joined
from judgebias.model.vocabulary import TITLES
from judgebias.report.chart import axis_for, bars_caption, marked, status_key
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
from judgebias.report.wording import STATUS, STATUS_TONES, judges_listed

_MOST_LISTED = 5
_MOST_SHOWN = 8
_LEVELS = {"wins": "Win rate", "pass_rate": "Pass rate", "score": "Mean score"}
_SIDES = {"position": " (first)", "length": " (longer)"}


def drift_layout(result: Drift) -> Layout:
    judges = list(dict.fromkeys(one.judge for one in result.findings))
    several = len(judges) > 1
    context = [
        Item(one.judge * several, one.summary) for one in result.findings if one.status == "info"
    ]
    advice = [
        Item(", ".join(fix.titles) + f" ({listing(fix.judges, 4)})" * several, fix.advice)
        for fix in fixes(Topic(one) for one in result.findings if one.status == "drift")
    ]
    found = [
        Item(f"{one.judge}: " * several + _label(one), joined([one.summary, one.fix]))
        for one in result.findings
        if (one.status == "not_measurable" or (one.status == "inconclusive" and one.is_tested))
        and (one.name != "position" or one.units.kind == "wins")
    ]
    # Where nothing drifted, the verdicts that differ are noise.
    moved = {one.judge for one in result.findings if one.status == "drift"}
    changes = [one for one in result.changes if one.judge in moved]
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
            Section("Still open", Items.if_any(found), in_depth=True),
            Section(
                "See for yourself", [_evidence(it) for it in changes if it.responses][:_MOST_SHOWN]
            ),
        ],
        methods=[Item("Statuses", method)],
    )


def _label(finding: DriftFinding) -> str:
    if finding.name == "level":
        return _LEVELS[finding.units.kind] + f" of {finding.system}" * bool(finding.system)
    title = TITLES[finding.name] + _SIDES.get(finding.name, "")
    return "Changed beyond noise" if finding.beyond_noise else title


def _charts(result: Drift, several: bool) -> Iterator[Chart]:
    drawn = [one for one in result.findings if one.is_tested]
    on_scale = [one for one in drawn if one.unit == "score"]
    charts = {"score": on_scale, "points": [one for one in drawn if one not in on_scale]}
    charts = {unit: findings for unit, findings in charts.items() if findings}
    for place, (unit, findings) in enumerate(charts.items(), 1):
        lines = []
        for judge in dict.fromkeys(one.judge for one in findings):
            lines += [ChartLine(label=judge, role="heading")] * several
            lines += [_line(one, unit) for one in findings if one.judge == judge]
        units = findings[0].units
        band = result.tolerance * (units.span * units.usual if unit == "score" else 1)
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
    change = finding.beyond_noise or finding
    ends = "mean" if unit == "score" else "share"
    if finding.name == "length" and finding.units.kind != "wins":
        ends = unit
    return ChartLine(
        label=_label(finding),
        marks=marked(change),
        value=bare_number(change.estimate, unit),
        spread=interval(change.ci, unit),
        beside=[bare_number(it, ends) for it in (finding.before, finding.after) if it is not None],
        notes=[finding.summary] if finding.beyond_noise else [],
        status=STATUS[finding.status],
        tone=STATUS_TONES.get(finding.status, "quiet"),
    )


def _listed(changes: Sequence[ChangedVerdict], several: bool) -> list[Block]:
    if not any(one.item for one in changes):
        return []
    listed = changes[:_MOST_LISTED]
    columns = {
        "judge": [one.judge * several for one in listed],
        "item": [one.item or "" for one in listed],
        "systems": [", ".join(one.systems) for one in listed],
        "before": [_verdict(one.before, one) for one in listed],
        "after": [_verdict(one.after, one) for one in listed],
    }
    columns = {title: cells for title, cells in columns.items() if any(cells)}
    grid = Grid([*map(GridColumn, columns)], [*map(GridRow, zip(*columns.values(), strict=True))])
    more = fill("These moved furthest. {} gives up to 50 for each judge.", ALL_FIGURES)
    return [grid, *[Paragraph(more, "quiet")] * (len(changes) > len(listed))]


def _verdict(value: float, change: ChangedVerdict) -> str:
    if change.units.kind == "wins":
        a, b = change.systems or ("a", "b")
        return {1: a, 0.5: "tie", 0: b}.get(value, f"{value:.0%} for {a}")
    words = {1.0: "pass", 0.0: "fail"} if change.units.kind == "pass_rate" else {}
    return words.get(value, f"{value:.3g}")


def _evidence(change: ChangedVerdict) -> Exhibit:
    names = [name or "Response" for name in change.systems] or ["a", "b"]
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
