"""An audit's findings at a glance: as charts against no bias, and as a table of judges."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from judgebias.commands.audit.result import AgreementFinding, Audit, JudgeProfile, judge_titles
from judgebias.model.findings import Finding, FindingUnit, Status
from judgebias.model.numbers import bare_number, interval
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
from judgebias.report.wording import STATUS, STATUS_MEANING, STATUS_TONES

MEASURES = {"wins": "wins", "pass_rate": "passes", "score": "score"}

_TITLES = {
    "wins": "Points from no bias",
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
    key = status_key(statuses, meanings)
    return [*charts[:-1], *(replace(last, key=key) for last in charts[-1:])]


def _axis_unit(finding: Finding) -> FindingUnit:
    return "points" if finding.unit == "share" else finding.unit


def _chart(name: str, drawn: Sequence[_Drawn], unit: FindingUnit, result: Audit) -> Chart:
    by_title: dict[tuple[str, str], list[_Drawn]] = {}
    for one in drawn:
        judge = one.topic.finding.judge
        apart = len(result.judges) > 1 and judge != one.owner  # Slices go under their judge.
        by_title.setdefault((one.topic.title, judge * apart), []).append(one)
    lines = [line for (_, judge), group in by_title.items() for line in _group(group, judge)]
    legend = [("band", "too small to matter")]
    if any(len(line.marks) > 1 for line in lines):
        legend = [("dot", "judge"), ("ring", "people"), *legend]
    caption = bars_caption(result.confidence)
    if any(one.topic.finding.unit == "share" for one in drawn):
        caption += " A fair share is 50%, so 62% is drawn at +12."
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
        fair, people, is_part = finding.baseline or 0, finding.people, bool(lines)
        is_last = finding is topic.figures[-1]
        lines.append(
            ChartLine(
                label="beyond people" if is_part else label,
                aside="at least" * (finding is topic.excess and finding.status == "bias"),
                marks=marked(finding, "dot", fair) + marked(people, "ring", fair),
                value=bare_number(finding.estimate, finding.unit),
                spread=interval(finding.ci, finding.unit),
                beside=[
                    bare_number(people.estimate, finding.unit) if people else "",
                    f"{finding.items:,}" * (finding.is_near_miss and bool(drawn.owner)),
                ],
                notes=["Harsher, which is no favour."] * (finding.reason == "harsher"),
                status=STATUS[topic.status] * is_last,
                tone=STATUS_TONES.get(topic.status, "quiet") if is_last else "quiet",
                role="part" if is_part else "row",
            )
        )
    return lines


def judges_table(found: Sequence[Topic], result: Audit) -> list[Block]:
    """A row for each judge, the gravest first, and a column for what any of them shows."""
    gravest = sorted(found, key=importance)
    profiles, row_titles = {one.judge: one for one in result.judges}, judge_titles(result)
    cells = {topic.finding.judge: _overall(profiles[topic.finding.judge]) for topic in gravest}
    people = {}
    for topic in sorted(
        found, key=lambda topic: topic.finding.people.n if topic.finding.people else 0
    ):
        cells[topic.finding.judge] |= _cells(topic, profiles[topic.finding.judge])
        if topic.finding.people and len({one.table.metric for one in result.judges}) == 1:
            people[_heading(topic)] = (
                bare_number(topic.finding.people.estimate, topic.finding.unit) + " "
            )
    drawn = [topic for topic in gravest if topic.figures]
    context = ["passes", "mean", "agrees", "ranks", "leniency", "flips"]
    titles = [title for title in context if any(title in row for row in cells.values())]
    titles += dict.fromkeys(map(_heading, drawn))
    if not titles:
        return []
    widths = accumulate(
        (max(len(title), 7) + 2 for title in titles), initial=2 + max(map(len, row_titles.values()))
    )
    columns = [
        GridColumn(title, "number", in_depth=width > _SCREEN_WIDTH and place > 2)
        for place, (title, width) in enumerate(zip(titles, list(widths)[1:], strict=True))
    ]
    named = [(row_titles[judge], row) for judge, row in cells.items()]
    named += [("(people)", people)] * bool(people)
    rows = [GridRow([name, *(row.get(title, "") for title in titles)]) for name, row in named]
    units = {one.unit for topic in drawn for one in topic.figures[:1]}
    said = [
        "A share is how often the first response wins, or the one with more of a feature. "
        "50% is fair." * ("share" in units),
        "A feature's figure is its correlation with a better score." * ("correlation" in units),
        "Ranks is the correlation of the judge's with people's." * ("ranks" in titles),
        "Leniency and preferences are in points, or on the judge's scale."
        * any(one.title in ("leniency", "self", "family") and not one.in_depth for one in columns),
    ]
    marks = [
        f"{mark} is {STATUS[status]}: {STATUS_MEANING[status]}."
        for status, mark in _MARKS.items()
        if any(topic.status == status for topic in drawn)
    ]
    key = Items.if_any((Item("", line) for line in [*marks, *said] if line), tone="quiet")
    return [Grid([GridColumn("metric" if result.sole_judge else "judge"), *columns], rows), *key]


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
        shown = topic.figures[0]
        return {
            _heading(topic): bare_number(shown.estimate, shown.unit) + _MARKS.get(topic.status, " ")
        }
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
