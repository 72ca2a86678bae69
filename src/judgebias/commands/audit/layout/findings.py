"""An audit's findings at a glance: as charts against no bias, and as a table of judges."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from judgebias.commands.audit.result import AgreementFinding, Audit, JudgeProfile
from judgebias.model.findings import Finding, FindingUnit, Status
from judgebias.model.numbers import bare_number
from judgebias.model.vocabulary import FEATURES
from judgebias.report.chart import axis_for, bars_caption, marked, status_key
from judgebias.report.document import (
    Block,
    Chart,
    ChartLine,
    Grid,
    GridColumn,
    GridRow,
    Item,
    Items,
)
from judgebias.report.grouping import Topic, importance
from judgebias.report.judge_charts import FAIR_SHARE, status_line
from judgebias.report.wording import STATUS, STATUS_MEANING

MEASURES = {"wins": "wins", "pass_rate": "passes", "score": "score"}

_TITLES = {
    "wins": "What sways the verdicts",
    "passes": "Points of pass rate that a bias adds",
    "score": "Score that a bias adds",
    "correl.": "Correlation with a better score",
}
_MOST_PER_TOPIC = 12
_SCREEN_WIDTH = 78
# A share means nothing until its line says whose wins it counts.
_SIDES = {"position": "first"} | {name: one.comparative for name, one in FEATURES.items()}
_MARKS: dict[Status, str] = {"bias": "*", "association": "?"}

OwnedTopic = tuple[str, Topic]
"""A topic with the judge or slice that it belongs to; "" where there is only one."""


class _Drawn(NamedTuple):
    owner: str
    topic: Topic
    figures: list[Finding]


def overview(name: str, named: Sequence[OwnedTopic], result: Audit) -> list[Chart]:
    """The gravest first. Points, correlations and scores each need an axis of their own."""
    by_unit: dict[FindingUnit, list[_Drawn]] = {}
    for owner, topic in sorted(named, key=lambda pair: importance(pair[1])):
        for unit in dict.fromkeys(map(_axis_unit, topic.figures)):
            figures = [one for one in topic.figures if _axis_unit(one) == unit]
            by_unit.setdefault(unit, []).append(_Drawn(owner, topic, figures))
    charts = [
        _chart(name if unit == "points" else f"{name}_{unit}", drawn, unit, result)
        for unit, drawn in by_unit.items()
    ]
    statuses = {topic.status for _, topic in named if topic.figures}
    meanings = dict(STATUS_MEANING)
    drawn = [one for _, topic in named if topic.status == "inconclusive" for one in topic.figures]
    if near := next((one for one in drawn if one.is_near_miss and one.p_value is not None), None):
        meanings["inconclusive"] += (
            f" (one that misses the line has too few items to rule out chance among this report's "
            f"{near.tests:,} tests)"
        )
    if charts:
        charts[-1] = replace(charts[-1], key=status_key(statuses, meanings))
    return charts


def _axis_unit(finding: Finding) -> FindingUnit:
    return "points" if finding.unit == "share" else finding.unit


def _chart(name: str, drawn: Sequence[_Drawn], unit: FindingUnit, result: Audit) -> Chart:
    by_title: dict[tuple[str, str], list[_Drawn]] = {}
    for one in drawn:
        judge = one.topic.finding.judge
        apart = len(result.judges) > 1 and judge != one.owner  # Slices go under their judge.
        by_title.setdefault((one.topic.title, judge if apart else ""), []).append(one)
    lines = [line for (_, judge), group in by_title.items() for line in _group(group, judge)]
    legend = [("band", "too small to matter")]
    if any(len(line.marks) > 1 for line in lines):
        legend = [("dot", "judge"), ("ring", "people"), *legend]
    caption = bars_caption(result.confidence)
    if any(one.topic.finding.unit == "share" for one in drawn):
        caption += f" {FAIR_SHARE}"
    units = [one.table.biases for one in result.judges if one.table.biases.unit == unit]
    band = result.tolerance * min((one.span for one in units), default=1)
    measure = MEASURES[units[0].kind] if units else "correl."
    return Chart(
        name=name,
        title=_TITLES[measure],
        lines=lines,
        axis=axis_for(lines, unit, -2 * band, 2 * band),
        rule=(0, "no bias"),
        band=band,
        measure=measure,
        beside=["people", "items"],
        legend=legend,
        caption=caption,
    )


def _group(group: Sequence[_Drawn], judge: str) -> list[ChartLine]:
    first, title = group[0].figures[0], group[0].topic.title
    if first.unit != "correlation" and first.subject in _SIDES:
        title += f" ({_SIDES[first.subject]})"
    if not group[0].owner:
        return _lines(group[0], title)
    lines = [ChartLine(label=f"{judge}: {title}" if judge else title, role="heading")]
    lines += [line for one in group[:_MOST_PER_TOPIC] for line in _lines(one, one.owner)]
    if len(group) > _MOST_PER_TOPIC:
        lines.append(ChartLine(label=f"and {len(group) - _MOST_PER_TOPIC:,} lesser", tone="quiet"))
    return lines


def _lines(drawn: _Drawn, label: str) -> list[ChartLine]:
    """The finding, and under it the excess over people. The last of them has the status."""
    topic = drawn.topic
    lines: list[ChartLine] = []
    for finding in drawn.figures:
        fair, people = finding.baseline or 0, finding.people
        # "info" is drawn as no status.
        status = topic.status if finding is topic.figures[-1] else "info"
        line = status_line(label, finding, finding.unit, status, origin=fair)
        items = f"{finding.items:,}" if finding.is_near_miss and drawn.owner else ""
        line = replace(
            line,
            aside="at least" if finding is topic.excess and finding.status == "bias" else "",
            marks=[*line.marks, *marked(people, "ring", fair)],
            beside=[bare_number(people.estimate, finding.unit) if people else "", items],
            notes=["The judge is harsher on these than others are, which is no favour."]
            if finding.reason == "harsher"
            else [],
        )
        lines.append(replace(line, label="beyond people", role="part") if lines else line)
    return lines


def judges_table(found: Sequence[Topic], result: Audit) -> list[Block]:
    """A row for each judge, the gravest first, and a column for what any of them shows."""
    gravest = sorted(found, key=importance)
    profiles = {one.judge: one for one in result.judges}
    cells = {topic.finding.judge: _overall(profiles[topic.finding.judge]) for topic in gravest}
    for topic in found:
        cells[topic.finding.judge] |= _cells(topic, profiles[topic.finding.judge])
    drawn = [topic for topic in gravest if topic.figures]
    context = ["passes", "mean", "agrees", "ranks", "leniency", "flips"]
    titles = [title for title in context if any(title in row for row in cells.values())]
    titles += dict.fromkeys(map(_heading, drawn))
    if not titles:
        return []
    columns, width = [], 2 + max(len(result.title_of(judge)) for judge in profiles)
    for place, title in enumerate(titles):
        width += max(len(title), 7) + 2
        columns.append(GridColumn(title, "number", in_depth=width > _SCREEN_WIDTH and place > 2))
    named = [(result.title_of(judge), row) for judge, row in cells.items()]
    if len({one.table.metric for one in result.judges}) == 1 and (people := _people(found)):
        named.append(("(people)", people))
    rows = [GridRow([name, *(row.get(title, "") for title in titles)]) for name, row in named]
    grid = Grid([GridColumn("metric" if result.sole_judge else "judge"), *columns], rows)
    return [grid, *Items.if_any((Item("", line) for line in _key(drawn, columns)), tone="quiet")]


def _people(found: Sequence[Topic]) -> dict[str, str]:
    """People's own leans, each from the judge that shares the most labels with them."""
    leans = [(topic, topic.finding.people) for topic in found if topic.finding.people]
    return {
        _heading(topic): bare_number(people.estimate, topic.finding.unit) + " "
        for topic, people in sorted(leans, key=lambda lean: lean[1].n)
    }


def _key(drawn: Sequence[Topic], columns: Sequence[GridColumn]) -> Iterator[str]:
    for status, mark in _MARKS.items():
        if any(topic.status == status for topic in drawn):
            yield f"{mark} is {STATUS[status]}: {STATUS_MEANING[status]}."
    units = {topic.figures[0].unit for topic in drawn}
    if "share" in units:
        yield (
            "A share is how often the first response wins, or the one with more of a feature. "
            "50% is fair."
        )
    if "correlation" in units:
        yield "A feature's figure is its correlation with a better score."
    if any(one.title == "flips" for one in columns):
        yield "Flips are verdicts that change when the order is swapped."
    if any(one.title == "ranks" for one in columns):
        yield "Ranks is +1 if the judge orders responses just as people do, and 0 by chance."
    if any(one.title in ("leniency", "self", "family") and not one.in_depth for one in columns):
        yield "Leniency or a preference is how much more the judge gives than others do."


def _heading(topic: Topic) -> str:
    return topic.finding.subject.removesuffix("_preference")


def _overall(profile: JudgeProfile) -> dict[str, str]:
    kind = profile.table.verdicts.kind
    if profile.level is None or kind == "wins":
        return {}
    title, unit = ("mean", "mean") if kind == "score" else ("passes", "share")
    return {title: bare_number(profile.level.estimate, unit)}


def _cells(topic: Topic, profile: JudgeProfile) -> dict[str, str]:
    finding = topic.finding
    if topic.figures:
        shown, mark = topic.figures[0], _MARKS.get(topic.status, " ")
        return {_heading(topic): bare_number(shown.estimate, shown.unit) + mark}
    if finding.status != "info":
        return {}
    if not isinstance(finding, AgreementFinding):
        return {"flips": bare_number(finding.estimate)}
    cells = {"agrees": bare_number(finding.estimate)}
    if finding.correlation:
        cells["ranks"] = bare_number(finding.correlation.estimate, "correlation")
    if finding.leniency:
        unit = "points" if finding.pass_fail else profile.table.verdicts.unit
        cells["leniency"] = bare_number(finding.leniency.estimate, unit)
    return cells
