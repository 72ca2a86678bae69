"""The function `plan`: its steps in order, and the result that users hold."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace

from judgebias.commands.compare.calculation import Settings
from judgebias.commands.compare.calculation.systems import only_system
from judgebias.commands.compare.command import measure, own_systems
from judgebias.commands.compare.notices import rate_and_drop
from judgebias.commands.plan.calculation import drop as plan_drop, win_rate as planning
from judgebias.commands.plan.calculation.one_system import for_responses
from judgebias.commands.plan.layout import plan_layout
from judgebias.commands.plan.notices import drop_for_one_system, drop_with_effect
from judgebias.commands.plan.options import Options
from judgebias.commands.plan.result import Plan
from judgebias.commands.plan.words import explain_plan
from judgebias.report.document import Layout
from judgebias.workflow.checks import check_between
from judgebias.workflow.command import command
from judgebias.workflow.loading import load_for
from judgebias.workflow.presented import Presented

_USUAL_EFFECT = 0.05


class PlanResult(Presented, Plan):
    """What `plan` returns: the `pairs` or the `labels` needed, and `sizes` for other effects."""

    def _layout(self) -> Layout:
        return plan_layout(self)

    def _rows(self) -> Iterable[object]:
        return self.sizes


@command(Options)
def plan(options: Options) -> PlanResult:
    """Say how many judged pairs, or human labels, it takes to show an effect.

    The plan is for `compare`. With a pilot of one system's scores, it is for `estimate`.

    Example:
        >>> plan(effect=0.05).pairs
        783
        >>> plan(max_drop=0.05).items
        628
    """
    check_between("power", options.power, 0, 1, "0.8")
    max_drop, effect = options.max_drop, options.effect
    if max_drop is not None:
        _check_drop(max_drop, effect, options.require, has_pilot=options.source is not None)
    effect = _USUAL_EFFECT if effect is None else effect
    threshold = 0.5 if options.require is None else options.require
    power, confidence = options.power, options.confidence
    goal = planning.Goal(effect=effect, threshold=threshold, power=power, confidence=confidence)
    drop = None
    if max_drop is not None:
        drop = plan_drop.DropGoal(max_drop=max_drop, power=power, confidence=confidence)
    if options.source is None:
        _check_rates(effect, threshold)
        record = plan_drop.without_pilot(drop) if drop else planning.without_pilot(goal)
        return PlanResult._of(explain_plan(record))

    loaded = load_for(options, options.source, corrects=True, weighs=True)
    table = loaded.single()
    if (single := only_system(table, options.system, options.baseline)) is None:
        _check_rates(effect, threshold)
        settings = Settings(
            system=options.system,
            baseline=options.baseline,
            max_drop=max_drop,
            own=own_systems(table, options.own),
            labels_chosen=options.labels_chosen,
            confidence=confidence,
        )
        pilot = measure(loaded, settings)
        record = plan_drop.from_pilot(drop, pilot) if drop else planning.from_pilot(goal, pilot)
    elif drop:
        raise drop_for_one_system(single)
    else:
        check_between("require", options.require, -math.inf, math.inf, "3.5")
        check_between("effect", effect, 1e-6, math.inf, "0.1")
        if table.reading.scale.pass_fail:
            _check_rates(effect, options.require)
        record = for_responses(
            table,
            loaded.reference,
            single,
            effect=effect,
            require=options.require,
            power=power,
            confidence=confidence,
            labels_chosen=options.labels_chosen,
        )
    record = replace(record, inputs=loaded.inputs, warnings=loaded.warnings)
    return PlanResult._of(explain_plan(record), loaded)


def _check_rates(effect: float, require: float | None) -> None:
    check_between("require", require, 0, 1, "0.55 for a rate of 55%")
    check_between("effect", effect, 1e-6, 1 - (require or 0), "0.05 for 5 points")


def _check_drop(
    max_drop: float, effect: float | None, require: float | None, *, has_pilot: bool
) -> None:
    example = "0.02 for 2 points of pass rate"
    if has_pilot:
        check_between("max_drop", max_drop, 1e-6, math.inf, example)
    else:
        check_between("max_drop", max_drop, 1e-6, 1, f"{example}. A scale needs a pilot table")
    if require is not None:
        raise rate_and_drop()
    if effect is not None:
        raise drop_with_effect()
