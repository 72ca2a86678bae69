"""Marks and axes for charts."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Literal

from judgebias.model.numbers import exact_percent, known
from judgebias.model.results import Estimate
from judgebias.report.document import Axis, ChartLine, Mark, Tone
from judgebias.report.wording import SEVERITY, STATUS, STATUS_MEANING, STATUS_TONES

if TYPE_CHECKING:
    from judgebias.model.findings import Status

_TICK_STEPS = (0.02, 0.05, 0.1, 0.2, 0.25, 0.5, 1.0)
_MOST_TICKS = 7
_TOO_WIDE = 0.5


def marked(
    estimate: Estimate | None, shape: Literal["dot", "ring"] = "dot", origin: float = 0
) -> list[Mark]:
    """The estimate as its distance from `origin`; nothing if it is unknown."""
    if estimate is None or not known(estimate.estimate):
        return []
    ci = estimate.ci if estimate.ci and all(map(known, estimate.ci)) else None
    return [Mark(estimate.estimate - origin, ci and (ci[0] - origin, ci[1] - origin), shape)]


def axis_for(lines: Iterable[ChartLine], unit: str, *also: float) -> Axis:
    """Round ticks around every mark and `also`. The units are those of `numbers.number`."""
    values = [*also]
    bounded = unit in ("share", "points", "correlation")
    for mark in (mark for line in lines for mark in line.marks):
        values.append(mark.at)
        # One interval that says nothing would squeeze all the others: it runs off the axis instead.
        if mark.ci and (unit == "share" or not bounded or mark.ci[1] - mark.ci[0] < _TOO_WIDE):
            values += mark.ci
    # No margin passes a whole number, which may be the top of the scale, as 1 is of kappa.
    low, high = min(values) - 0.01, min(max(values) + 0.01, max(math.ceil(max(values)), 1))
    size = 1.0
    if bounded:
        low, high = max(low, 0 if unit == "share" else -1), min(high, 1)
    else:
        size = 10 ** math.ceil(math.log10(high - low))
    for step in (size * step for step in _TICK_STEPS):
        steps = range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
        # Half must be a tick of a win rate's axis.
        if len(steps) <= _MOST_TICKS and not (unit == "share" and step == 0.2 and high > 0.5):
            break
    return Axis([(index * step, _tick(index * step, unit)) for index in steps])


def bars_caption(confidence: float) -> str:
    return f"Bars are {exact_percent(confidence)} intervals."


def status_key(
    statuses: Collection[Status], meanings: Mapping[str, str] = STATUS_MEANING
) -> list[tuple[str, Tone, str]]:
    """A chart's key to the statuses that it shows, the gravest first."""
    return [
        (STATUS[status], STATUS_TONES.get(status, "quiet"), meanings[status])
        for status in SEVERITY
        if status in statuses
    ]


def _tick(value: float, unit: str) -> str:
    if unit == "share":
        return f"{value:.0%}"
    sign = "+" if value and unit != "mean" else ""
    return f"{round(value * (100 if unit == 'points' else 1), 4):{sign}g}"
