"""The layout of `plan`."""

from __future__ import annotations

from judgebias.commands.compare.words.figures import ScoreUnits, rows_in
from judgebias.commands.plan.result import Plan
from judgebias.model.numbers import exact_percent, number
from judgebias.model.phrases import count
from judgebias.report.document import (
    Block,
    Grid,
    GridColumn,
    GridRow,
    Item,
    Items,
    Layout,
    Paragraph,
    Section,
)


def plan_layout(plan: Plan) -> Layout:
    judged = plan.pilot is None or plan.pilot.judge_can_decide
    if plan.max_drop is not None:
        return _layout(plan, "For two equal systems to pass", _drops(plan, judged))
    single, units = plan.unit == "response", ScoreUnits(plan.pass_fail)
    clustered = judged and any(size.items != size.pairs for size in plan.sizes)
    helped = any(size.labels != size.labels_alone for size in plan.sizes)
    columns = [
        GridColumn(_aim(plan), "number"),
        GridColumn(f"{plan.unit}s", "number"),
        GridColumn(f"{plan.counted}s", "number"),
        GridColumn("judge calls", "number"),
        GridColumn("or human labels" if judged and not single else "human labels", "number"),
        GridColumn("without judge", "number"),
        GridColumn("", "status"),
    ]
    bar = plan.threshold or 0
    rows = [
        GridRow(
            [
                units.size(size.effect) if single else number(bar + size.effect),
                f"{size.pairs:,}" if judged else "",
                f"{size.items:,}" if clustered else "",
                f"{size.judge_calls:,}" if judged else "",
                f"{size.labels:,}",
                f"{size.labels_alone:,}" if helped else "",
                "<-" if size.effect == plan.effect else "",
            ]
        )
        for size in plan.sizes
    ]
    sizes: list[Block] = [Grid(columns, rows)]
    pilot = plan.pilot
    if judged and pilot is not None:
        labels = f" and {count(pilot.labels, 'label')}" if pilot.labels else ""
        who = pilot.system if single else f"{pilot.system} against {pilot.baseline}"
        size = rows_in(pilot.pairs, plan.unit, pilot.items, plan.counted)
        shows = f"a {'margin' if single else 'lead'} of {units.size(pilot.detectable)} or more"
        text = f"The pilot, {who}, has {size}{labels}."
        if pilot.labels or not single:
            text += f" That is enough to show {shows}."
        sizes.append(Paragraph(text))
    title = "To know the true figure" if plan.threshold is None else "To show that it beats the bar"
    if not single:
        title = f"To show a win rate above {exact_percent(bar)}"
    return _layout(plan, title, sizes)


def _drops(plan: Plan, judged: bool) -> list[Block]:
    columns = [
        GridColumn("allowed drop", "number"),
        GridColumn("labels on each", "number"),
        GridColumn(f"or judged {plan.counted}s", "number"),
        GridColumn("judge calls", "number"),
        GridColumn("", "status"),
    ]
    rows = [
        GridRow(
            [
                ScoreUnits(plan.pass_fail).size(size.effect),
                f"{size.labels:,}",
                f"{size.items:,}" if judged else "",
                f"{size.judge_calls:,}" if judged else "",
                "<-" if size.effect == plan.effect else "",
            ]
        )
        for size in plan.sizes
    ]
    if (pilot := plan.pilot) is None:
        return [Grid(columns, rows)]
    labels = f" and {count(pilot.labels, 'label')} on each system" if pilot.labels else ""
    text = f"The pilot, {pilot.system} against {pilot.baseline}, has "
    text += f"{count(pilot.items, plan.counted)}{labels}."
    if pilot.more and (pilot.labels or judged):
        more = f"{pilot.more:,} more {'labels on each' if pilot.labels else plan.counted + 's'}"
        beyond = pilot.labels and pilot.labels + pilot.more > pilot.pairs
        text += f" To build on its results instead of starting afresh, add about {more}"
        text += ", which takes new items." if beyond else "."
    return [Grid(columns, rows), Paragraph(text)]


def _layout(plan: Plan, title: str, sizes: list[Block]) -> Layout:
    has_bar = plan.threshold is not None or plan.max_drop is not None
    tries = f"succeeds in {exact_percent(plan.power)} of tries, " if has_bar else ""
    assumes = [Item("", sentence) for sentence in plan.assumes]
    sections = [
        Section(title, sizes, f"{tries}at {exact_percent(plan.confidence)} confidence"),
        Section("What this assumes", Items.if_any(assumes)),
    ]
    return Layout(command="plan", kind="Plan", subject="how much data", sections=sections)


def _aim(plan: Plan) -> str:
    if plan.unit == "pair":
        return "true win rate"
    return "to within" if plan.threshold is None else "true margin"
