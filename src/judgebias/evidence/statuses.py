"""Computes a status for each finding: the one rule that `audit`, `probe` and `drift` share.

A finding is `clear` if its interval lies within the tolerance wherever a lean would harm, which is
an equivalence test. Otherwise it is `bias` if its interval lies on a harmful side of the baseline
and its p-value survives Holm's correction. For an open one, conditional power estimates the items
that would settle it.

It takes each interval and p-value for valid, and the caller's word on which findings could be a
bias. Only those share the family-wise error rate, and intervals are not corrected.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Literal, NamedTuple

from judgebias.evidence.sizes import BATCH, Bar, Sampling, about, more_needed
from judgebias.model.findings import Finding, Status
from judgebias.model.probe_vocabulary import Direction
from judgebias.stats.clustered import SIGNED, UNIT, no_variance_interval, quantile
from judgebias.stats.holm import holm

_FEWEST_TO_PLAN_FROM = 10
_MOST_ITEMS = 1_000_000
# Where no verdict differs, a paired interval is up to this much wider than Wilson's for no event.
_IDENTICAL_RUNS = 1.2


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


def assign_statuses(
    measured: Sequence[TestedEffect], tolerance: float, confidence: float
) -> list[Decided]:
    """Give all of one report's measurements at once: they share one chance of a false alarm."""
    corrected = iter(holm([effect.p_value for effect in measured if effect.could_be_bias]))
    decided = []
    for effect in measured:
        p_value = next(corrected) if effect.could_be_bias else None
        below, above = effect.baseline - effect.ci[0], effect.ci[1] - effect.baseline
        largest = {"up": above, "down": below, "either": max(above, below)}[effect.harmful]
        leans = (below < 0 and effect.harmful != "down") or (above < 0 and effect.harmful != "up")
        status: Status = "inconclusive"
        if largest <= tolerance * effect.usual + 1e-12:
            status = "clear"
        elif leans and p_value is not None:
            status = "bias" if p_value <= 1 - confidence else "inconclusive"
        elif leans and effect.p_value <= 1 - confidence:
            status = effect.otherwise
        decided.append(Decided(status, p_value, max(largest, 0.0)))
    return decided


class Draft(NamedTuple):
    """A finding before its status is known. Without a measurement, it keeps the one it has."""

    finding: Finding
    measured: TestedEffect | None = None
    span: float = 1.0
    """The measurement and the tolerance are shares of this, in the finding's own unit."""


def with_statuses(drafts: Sequence[Draft], tolerance: float, confidence: float) -> list[Finding]:
    """Give all of one report's findings at once, as for `assign_statuses`."""
    measurements = [one.measured for one in drafts if one.measured]
    decisions = assign_statuses(measurements, tolerance, confidence)
    tests = sum(one.could_be_bias for one in measurements)
    decided = iter(decisions)
    findings = []
    for finding, measured, span in drafts:
        if measured is not None:
            status, p_value, largest = astuple(next(decided))
            needed = finding.items_needed
            is_open = status == "inconclusive" and finding.items >= _FEWEST_TO_PLAN_FROM
            if is_open and needed is None:
                bar = settling_bar(measured, tolerance, sharing(decisions), span)
                tested = _as_tested(finding, measured, confidence)
                more = items_to_settle(tested, bar, confidence, finding.estimate)
                needed = math.inf if more is None else finding.items + more
            finding = replace(finding, status=status, p_value=p_value, largest=largest * span)
            finding = replace(finding, items_needed=needed, tests=tests)
        findings.append(finding)
    return findings


def _as_tested(finding: Finding, measured: TestedEffect, confidence: float) -> Finding:
    """On few deciding rows an exact test is stricter than the interval, and it gives the status.

    So a lean that the interval shows counts only for as much as its p-value allows.
    """
    assert finding.estimate is not None and finding.ci is not None
    seen, (low, high), baseline = finding.estimate, finding.ci, finding.baseline
    if baseline is None or low <= baseline <= high or not measured.could_be_bias:
        return finding
    error = (seen - low if seen > baseline else high - seen) / quantile(confidence)
    allowed = error * quantile(1 - max(measured.p_value, 1e-9))
    short = math.copysign(max(abs(seen - baseline) - allowed, 0.0), seen - baseline)
    return replace(finding, estimate=seen - short, ci=(low - short, high - short))


def sharing(decisions: Sequence[Decided]) -> int:
    """The tests that share the level. By Holm's rule, a bias that is shown gives up its part."""
    return max(sum(one.p_value is not None and one.status != "bias" for one in decisions), 1)


def settling_bar(measured: TestedEffect, tolerance: float, tests: int, span: float = 1.0) -> Bar:
    """What `assign_statuses` asks of an interval for any other status than `inconclusive`."""
    baseline, margin = measured.baseline * span, tolerance * measured.usual * span
    low = -math.inf if measured.harmful == "up" else baseline - margin
    high = math.inf if measured.harmful == "down" else baseline + margin
    if measured.could_be_bias:
        return Bar(within=(low, high), beyond=baseline, tests=tests)
    shown = baseline if measured.otherwise == "association" else None
    return Bar(within=(low, high), beyond=shown)


def items_to_settle(
    finding: Finding, bar: Bar, confidence: float, truth: float | None = None
) -> int | None:
    """How many more, in round numbers. None if no number within reach would do."""
    assert finding.estimate is not None and finding.ci is not None
    seen, (low, high) = finding.estimate, finding.ci
    least, most = bar.within or (0, 0)
    harmless = math.isinf(most if seen > (bar.beyond or 0) else least)
    harsher = finding.name.endswith("_preference") and seen < 0
    if harmless or harsher or finding.reason == "people_lean_more":
        bar = replace(bar, beyond=None)  # However clear such a lean becomes, it is no bias.
    if bar.within and (bounds := finding.details.get("bounds")):
        # An excess is known only to lie between two bounds, which more items bring no closer.
        below, above = seen - bounds[0], bounds[1] - seen
        if low + below < seen < high - above:
            finding = replace(finding, ci=(low + below, high - above))
            bar = replace(bar, within=(least + below, most - above))
    unseen = _IDENTICAL_RUNS * no_variance_interval(0.0, finding.items, confidence, SIGNED)[1]
    constant = finding.unit == "points" and seen == 0 and max(-low, high) <= unseen
    if constant:
        finding = replace(finding, ci=(-unseen, unseen))
    sampling = Sampling(
        size=finding.items,
        confidence=confidence,
        bounds=UNIT if finding.unit == "share" and finding.baseline == 0.5 else None,
        constant=constant,
    )
    more = more_needed(finding, bar, truth=truth, sampling=sampling, at_least=BATCH)
    return None if more is None or more > _MOST_ITEMS else about(more)
