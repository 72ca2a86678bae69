"""From measurements to statuses: the one rule that `audit`, `probe` and `drift` share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Literal, NamedTuple

from judgebias.model.findings import Finding, Status
from judgebias.model.probe_vocabulary import Direction
from judgebias.stats.holm import holm

_FEWEST_TO_PLAN_FROM = 10


@dataclass(frozen=True, kw_only=True)
class TestedEffect:
    ci: tuple[float, float]
    baseline: float
    p_value: float
    """Two-sided, against the baseline, before any correction."""
    could_be_bias: bool
    """Whether an experiment or the reference stands behind it, and enough data."""
    harmful: Direction = "either"
    otherwise: Literal["association", "inconclusive"] = "association"
    """The status of a clear lean that cannot be `bias`."""
    usual: float = 1.0
    """The tolerance is a share of this much of the range."""


@dataclass(frozen=True)
class Decided:
    status: Status
    p_value: float | None
    """After Holm's correction, where the measurement could be `bias`."""
    largest: float
    """The largest harmful distance from the baseline that the interval allows."""


def decide(measured: Sequence[TestedEffect], tolerance: float, confidence: float) -> list[Decided]:
    """Give all of one report's measurements at once: they share one chance of a false alarm."""
    corrected = iter(holm([one.p_value for one in measured if one.could_be_bias]))
    decided = []
    for one in measured:
        p_value = next(corrected) if one.could_be_bias else None
        below, above = one.baseline - one.ci[0], one.ci[1] - one.baseline
        largest = {"up": above, "down": below, "either": max(above, below)}[one.harmful]
        leans = (below < 0 and one.harmful != "down") or (above < 0 and one.harmful != "up")
        status: Status = "inconclusive"
        if largest <= tolerance * one.usual + 1e-12:
            status = "clear"
        elif leans and p_value is not None:
            status = "bias" if p_value <= 1 - confidence else "inconclusive"
        elif leans and one.p_value <= 1 - confidence:
            status = one.otherwise
        decided.append(Decided(status, p_value, max(largest, 0.0)))
    return decided


class Draft(NamedTuple):
    """A finding before its status is known. Without a measurement, it keeps the one it has."""

    finding: Finding
    measured: TestedEffect | None = None
    span: float = 1.0
    """The measurement and the tolerance are shares of this, in the finding's own unit."""


def with_statuses(drafts: Sequence[Draft], tolerance: float, confidence: float) -> list[Finding]:
    """Give all of one report's findings at once, as for `decide`."""
    measurements = [one.measured for one in drafts if one.measured]
    decided = iter(decide(measurements, tolerance, confidence))
    tests = sum(one.could_be_bias for one in measurements)
    findings = []
    for finding, measured, span in drafts:
        if measured is not None:
            status, p_value, largest = astuple(next(decided))
            needed = finding.items_needed
            if needed is None and finding.items >= _FEWEST_TO_PLAN_FROM:
                size = abs((finding.estimate or 0) / span - measured.baseline)
                needed = _items_needed(finding.items, size, measured.ci, tolerance * measured.usual)
            finding = replace(finding, status=status, p_value=p_value, largest=largest * span)
            finding = replace(finding, items_needed=needed, tests=tests)
        findings.append(finding)
    return findings


def _items_needed(items: int, size: float, ci: tuple[float, float], tolerance: float) -> float:
    """About how many would show the finding to be a bias or to be clear, if it holds up."""
    margin = (ci[1] - ci[0]) / 2
    if margin > 0.25 and items >= 400:
        return math.inf
    # To be shown among a report's other tests, an effect needs about twice the margin.
    needed_margin = max(tolerance - size, size / 2, 0.005)
    needed = items * max((margin / needed_margin) ** 2, 1.5)
    return round(needed, 1 - int(math.log10(needed)))
