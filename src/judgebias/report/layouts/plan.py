"""The layout of `plan`."""

from __future__ import annotations

from judgebias.explain.compare.figures import ScoreUnits
from judgebias.model.phrases import count, exact_percent
from judgebias.model.planning import Plan
from judgebias.report import wording
from judgebias.report.document import (
    Block,
    Column,
    Grid,
    Item,
    Items,
    Layout,
    Paragraph,
    Row,
    Section,
)
from judgebias.report.layouts.registry import layout_of


@layout_of.register
def plan_layout(plan: Plan) -> Layout:
    judged = plan.pilot is None or plan.pilot.judge_can_decide
    single, units = plan.unit == "response", ScoreUnits(plan.pass_fail)
    clustered = judged and any(size.items != size.pairs for size in plan.sizes)
    helped = any(size.labels != size.labels_alone for size in plan.sizes)
    columns = [
        Column(_aim(plan), "number"),
        Column(f"{plan.unit}s", "number"),
        Column("items", "number"),
        Column("judge calls", "number"),
        Column("or human labels" if judged and not single else "human labels", "number"),
        Column("without judge", "number"),
        Column("", "status"),
    ]
    bar = plan.threshold or 0
    rows = [
        Row(
            [
                units.size(size.effect) if single else wording.number(bar + size.effect),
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
    if judged and (pilot := plan.pilot) is not None:
        labels = f" and {count(pilot.labels, 'label')}" if pilot.labels else ""
        who = pilot.system if single else f"{pilot.system} against {pilot.baseline}"
        size = wording.size(pilot.pairs, pilot.items, plan.unit)
        shows = f"a {'margin' if single else 'lead'} of {units.size(pilot.detectable)} or more"
        said = f"The pilot, {who}, has {size}{labels}."
        if pilot.labels or not single:
            said += f" A table of that size shows {shows}."
        sizes.append(Paragraph(said))
    title = "To know the true figure" if plan.threshold is None else "To show that it beats the bar"
    if not single:
        title = f"To show a win rate above {exact_percent(bar)}"
    tries = "" if plan.threshold is None else f"in {exact_percent(plan.power)} of tries, "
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
