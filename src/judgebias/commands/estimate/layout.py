"""The layout of `estimate`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgebias.commands.estimate.result import Estimation, Rate, SystemEstimate
from judgebias.commands.estimate.words import reversal_sentence
from judgebias.model.numbers import exact, interval, number
from judgebias.model.phrases import as_name, count, listing
from judgebias.model.steps import STEPS
from judgebias.model.text import Option, fill, joined
from judgebias.report.chart import axis_for, bars_caption, marked
from judgebias.report.document import (
    Block,
    Chart,
    ChartLine,
    Item,
    Items,
    Layout,
    Paragraph,
    Section,
)
from judgebias.report.wording import DECISION_TONES, is_named

_METRIC, _SYSTEM, _SLICE = range(3)
_HOW = {"random": "at random", "by_verdict": "by verdict", "by_label": "by human grade"}
_METHODS = {
    "random": "Each answer's label is predicted from the judges and from what else the table "
    "holds, and the labels show how far off that prediction is. Where this is no narrower, they "
    "stand alone. Saved votes count by the chance with which they were drawn.",
    "by_verdict": "People's labels are averaged within each of the judge's grades, and weighted by "
    "how often the judge gives that grade.",
    "by_label": "The judge's rate is a mixture of its rates on each human grade, and is solved for "
    "that mixture. The interval holds every mixture that the data do not reject.",
}


def estimate_layout(result: Estimation) -> Layout:
    systems = result.systems
    ways = dict.fromkeys(one.labels_chosen for one in systems if one.labels_chosen)
    reversals = [Item("", reversal_sentence(one, result)) for one in result.reversals]
    lead: list[Block] = [*_charts(systems, result)]
    worth = "" if result.for_a_difference else _worth(systems)
    if said := joined([worth, _judges(result), _looks(result)]):
        lead.append(Paragraph(said, "quiet"))
    next_step, reason = result.next_step or "", "" if result.gate is None else result.gate.reason
    single = systems[0] if len(systems) == 1 else None
    return Layout(
        command="estimate",
        kind="Estimate",
        subject=listing(dict.fromkeys(one.system for one in systems), 3),
        figures=[(number(s.estimate, s.unit), _title(s, single).lower()) for s in single.steps]
        if single and single.basis == "labels"
        else [],
        lead=lead,
        sections=[
            Section("Where the judge and people differ on the order", Items.if_any(reversals)),
            Section(f"By {result.by}", list(_charts(result.slices, result))),
            Section("Next", [Paragraph(next_step)] if next_step not in reason else []),
        ],
        methods=[Item(f"Labels chosen {_HOW[way]}", _METHODS[way]) for way in ways],
        explained=[result.headline],
    )


def _charts(systems: Sequence[SystemEstimate], result: Estimation) -> Iterator[Chart]:
    """One for each unit, since an axis has only one."""
    if len(systems) == 1 and systems[0].slice is None:
        (one,) = systems
        for unit in dict.fromkeys(step.unit for step in one.steps):
            steps = [step for step in one.steps if step.unit == unit]
            yield _chart(f"estimate_{unit}", steps[-1], list(_step_lines(one, steps)), result)
        return
    shown = [one for one in systems if one.steps]
    for unit in dict.fromkeys(one.steps[-1].unit for one in shown):
        alike = [one for one in shown if one.steps[-1].unit == unit]
        name = f"{'systems' if alike[0].slice is None else 'slices'}_{unit}"
        corrected = any(len(one.steps) == 2 for one in alike)
        own_bars = result.threshold is None and any(one.threshold is not None for one in alike)
        lines = list(_system_lines(alike, corrected, own_bars))
        chart = _chart(name, alike[0].steps[-1], lines, result, corrected)
        yield replace(chart, beside=[*chart.beside, "bar"]) if own_bars else chart


def _chart(
    name: str, rate: Rate, lines: Sequence[ChartLine], result: Estimation, beside: bool = False
) -> Chart:
    bar, title = result.threshold, "Pass rate" if rate.is_pass_rate else "Mean score"
    return Chart(
        name=name,
        title=f"{title} by human labels" if beside else title,
        lines=lines,
        axis=axis_for(lines, rate.unit, *([] if bar is None else [bar]), *(rate.ci or ())),
        rule=None if bar is None else (bar, exact(bar, rate.unit)),
        beside=["judge", "labels"] if beside else [],
        legend=[("dot", "by human labels"), ("ring", "as judged")] if beside else [],
        caption=bars_caption(result.confidence),
    )


def _step_lines(system: SystemEstimate, steps: Sequence[Rate]) -> Iterator[ChartLine]:
    for step in steps:
        is_last, alone = step is system.steps[-1], system.labels_alone
        if is_last and alone and system.labels_saved:
            yield ChartLine(
                label="Labels alone",
                marks=marked(alone),
                value=number(alone.estimate, step.unit),
                spread=interval(alone.ci, step.unit),
                tone="quiet",
            )
        yield ChartLine(
            label=_title(step, system),
            aside=count(step.n, "answer")
            if step.name == "as_judged"
            else count(system.labels, "label"),
            marks=marked(step),
            value=_value(step, system),
            spread=interval(step.ci, step.unit),
            tone=DECISION_TONES[system.decision] if is_last and system.decision else "plain",
            role="key" if is_last else "row",
        )


def _system_lines(
    systems: Sequence[SystemEstimate], corrected: bool, own_bars: bool
) -> Iterator[ChartLine]:
    """What tells the lines apart last is their label, and all else a heading above them."""
    keys = [(one.metric, one.system, one.slice or "") for one in systems]
    varies = [at for at in (_METRIC, _SYSTEM, _SLICE) if len({key[at] for key in keys}) > 1]
    if systems[0].slice is not None and _SLICE not in varies:
        varies.append(_SLICE)
    *outer, inner = varies or [_SYSTEM]
    heading = ""
    for one, key in zip(systems, keys, strict=True):
        if (above := ", ".join(key[at] for at in outer)) != heading:
            heading = above
            yield ChartLine(label=heading, role="heading")
        last, judged = one.steps[-1], one.step("as_judged")
        as_judged = number(judged.estimate, judged.unit) if judged else ""
        bar = "none" if one.threshold is None else exact(one.threshold, last.unit)
        if one.threshold is not None and one.lower_is_better:
            bar = f"below {bar}"
        beside = [as_judged, f"{one.labels:,}"] if corrected else []
        unchecked = corrected and last is judged
        same_unit = judged is not None and judged.unit == last.unit
        yield ChartLine(
            label=key[inner],
            marks=marked(None if unchecked else last)
            + marked(judged if corrected and same_unit else None, "ring"),
            value="" if unchecked else _value(last, one),
            spread="" if unchecked else interval(last.ci, last.unit),
            beside=[*beside, bar] if own_bars else beside,
            status={"better": "passes", "worse": "fails", None: ""}.get(one.decision, "open"),
            tone=DECISION_TONES[one.decision] if one.decision else "plain",
        )


def _title(step: Rate, system: SystemEstimate) -> str:
    title, lean = STEPS[step.name].title, system.not_as_chosen
    return f"{title}, either way" if step.name != "as_judged" and lean and lean.likely else title


def _value(step: Rate, system: SystemEstimate) -> str:
    """One figure would look like an answer, where the labels leave only a range."""
    return (
        "?"
        if system.not_as_chosen and step.name != "as_judged"
        else number(step.estimate, step.unit)
    )


def _worth(systems: Sequence[SystemEstimate]) -> str:
    known = [one for one in systems if one.labels_worth is not None]
    if not known:
        return ""
    labels = sum(one.labels for one in known)
    worth = sum(one.labels_worth or 0 for one in known)
    way = known[0].labels_chosen or "random"
    chosen = "" if way == "random" else f" chosen {_HOW[way]}"
    if worth > 1.05 * labels:
        return (
            f"The judge saved about {count(worth - labels, 'label')}: with it, {labels:,} labels"
            f"{chosen} say as much as {worth:,} random ones would alone."
        )
    if worth < 0.9 * labels:
        return (
            f"These {labels:,} labels{chosen} say only as much as {worth:,} random "
            "ones would without the judge."
        )
    return f"The judge adds next to nothing to the {labels:,} labels."


def _judges(result: Estimation) -> str:
    if len(result.judges) > 1:
        said = "The judge here is the mean of {}. Choose one with {}."
        return fill(said, listing(result.judges), Option("judge"))
    name = result.judges[0]
    return f"The judge is named {as_name(name)}." if is_named(name) else ""


def _looks(result: Estimation) -> str:
    return "The intervals stay valid however often you look again." if result.sequential else ""
