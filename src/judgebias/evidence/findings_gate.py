"""Computes a gate's claim about findings: that none that it names is a bias, or has drifted.

It estimates nothing, and takes the findings' statuses and intervals for granted. To pass, it is not
enough that no bias was shown. As in an equivalence test, the intervals must rule out a large one,
with the share of failed calls added as a worst case. With "any", only some of them must. The items
still needed come from `sizes`.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

from judgebias.evidence.sizes import Bar
from judgebias.evidence.statuses import items_to_settle
from judgebias.model.findings import LARGE, Finding, Findings, GatedFindings
from judgebias.model.notices import DoubtName
from judgebias.model.probe_vocabulary import Direction
from judgebias.model.results import Claim, Needs

_FAILING = ("bias", "drift", "blind")


def named_in(result: Findings, names: Collection[str]) -> GatedFindings:
    """`names` may hold "any". A feature names its excess too."""

    def by_name(finding: Finding) -> bool:
        return finding.name in names or finding.subject in names

    findings = [(finding, "") for finding in result.findings] + result.in_slices()
    named = [(one, in_slice) for one, in_slice in findings if "any" in names or by_name(one)]

    # A feature and its excess are one question, which either of them can settle.
    questions: dict[tuple[str, str], list[Finding]] = {}
    for one, in_slice in named:
        if not in_slice:
            questions.setdefault((one.judge, one.subject), []).append(one)
    unmeasured, too_wide, is_bounded = [], [], False
    for question in questions.values():
        measured = [one for one in question if one.estimate is not None and one.status != "info"]
        required = any(map(by_name, question))
        if not measured:
            unmeasured.append((question[-1], required))
            continue
        best = min(measured, key=lambda one: one.open_size)
        if best.open_size + best.failed_share < LARGE:
            is_bounded = True
        else:
            is_hidden = best.failed_share >= LARGE
            too_wide.append((best, required or is_hidden or best.is_main))

    testable = {one.subject for one, _ in named if one.p_value is not None}
    # With "any", a table need not show everything. It must rule something out or, in logs whose
    # size nobody chose, at least be able to fail.
    is_enough = is_bounded or (result.is_of_logs and bool(testable))
    is_enough |= any(required for _, required in too_wide)
    in_the_way = [one for one, required in too_wide if required or not is_enough]
    still_open = [question for question in questions.values() if _is_open(question)]
    last_open = [question[-1] for question in still_open]
    untestable = {one.subject: one.reason for one in last_open if one.subject not in testable}
    return GatedFindings(
        of=result.looks_for,
        failing=tuple((one, in_slice) for one, in_slice in named if one.status in _FAILING),
        blind=any(one.shows_blind_judge for one in result.findings),
        unmeasured=tuple(
            one for one, required in unmeasured if required or not (is_bounded or too_wide)
        ),
        too_wide=tuple(in_the_way),
        items_needed=_items_needed(in_the_way[0], result) if in_the_way else None,
        still_open=tuple(dict.fromkeys(question[0].subject for question in still_open)),
        untestable=tuple(untestable.items()),
        at_odds=any(one.reason in ("lenient", "harsh") for one in result.findings),
        uses_labels=any(one.evidence == "reference" for one, _ in named),
    )


def claim_of(named: GatedFindings) -> Claim:
    if named.failing:
        return Claim("worse")
    doubts: list[DoubtName] = ["blind"] if named.blind else []
    doubts += ["unmeasured"] if named.unmeasured else []
    doubts += ["failures" if one.failed_share > LARGE / 2 else "chance" for one in named.too_wide]
    return Claim("inconclusive" if doubts else "better", tuple(doubts))


def _is_open(question: Sequence[Finding]) -> bool:
    statuses = {one.status for one in question}
    return "clear" not in statuses and bool(statuses & {"association", "inconclusive"})


def _items_needed(finding: Finding, result: Findings) -> int | None:
    """None for a probe, which has its own advice, and for a lean that more items would confirm."""
    if finding.has_own_plan or finding.status != "inconclusive":
        return None
    margin = (LARGE - finding.failed_share) * finding.usual_range
    needs = items_to_rule_out(finding, margin, result.confidence) if margin > 0 else None
    return needs.more if needs else None


def items_to_rule_out(
    finding: Finding, size: float, confidence: float, harmful: Direction = "either"
) -> Needs | None:
    """More items for the interval to end within `size` of the baseline, in the finding's unit.

    This assumes that there is truly no bias or change, which is the case that a gate should pass.
    """
    baseline = finding.baseline
    if baseline is None or finding.estimate is None or not finding.items:
        return None
    low = -math.inf if harmful == "up" else baseline - size
    high = math.inf if harmful == "down" else baseline + size
    more = items_to_settle(finding, Bar(within=(low, high)), confidence, truth=baseline)
    if more is None:
        return None
    return Needs(target=baseline, as_seen=False, total=finding.items + more, more=more)
