"""From a judge's replies to what each probe showed."""

from judgebias.commands.probe.calculation.findings import Probed, findings
from judgebias.commands.probe.calculation.measures import measure
from judgebias.commands.probe.calculation.result import (
    answered,
    by_metric,
    can_rise,
    let_through,
    probing,
)

__all__ = [
    "Probed",
    "answered",
    "by_metric",
    "can_rise",
    "findings",
    "let_through",
    "measure",
    "probing",
]
