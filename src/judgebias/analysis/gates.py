"""Whether named findings stop a release."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from judgebias.model.drift import Drift, PartlyShared
from judgebias.model.findings import AT_ODDS, Audit, Finding, Findings, FindingsGate
from judgebias.model.results import Exit

_FAILING = ("bias", "drift", "blind")


def gate_on(result: Findings, names: Collection[str] | None) -> FindingsGate:
    """None names every finding. A feature names its excess too."""
    gate = partial(FindingsGate, of="drift" if isinstance(result, Drift) else "bias")
    findings = [(finding, "") for finding in result.findings]
    if isinstance(result, Audit):
        findings += [(one, part.slice) for part in result.slices for one in part.findings]
    named = [(one, at) for one, at in findings if not names or {one.name, one.subject} & {*names}]

    if failing := tuple((one, at) for one, at in named if one.status in _FAILING):
        return gate(exit=Exit.FAILED, code="shown", failing=failing)
    if any((one.name, one.status) == ("damage", "blind") for one in result.findings):
        return gate(exit=Exit.INCONCLUSIVE, code="blind")
    measured = [one for one, _ in named if one.estimate is not None and one.status != "info"]
    if not measured:
        return gate(exit=Exit.INCONCLUSIVE, code="unmeasured")

    # A feature and its excess are one question, which either of them can settle.
    questions: dict[tuple[str, str, str], list[Finding]] = {}
    for one, at in named:
        questions.setdefault((one.judge, at, one.subject), []).append(one)
    still_open = [
        both
        for both in questions.values()
        if "clear" not in (statuses := {one.status for one in both})
        and statuses & {"association", "inconclusive"}
    ]
    partly = (one for one in result.notices if isinstance(one, PartlyShared))
    if still_open and any(one.shared < min(one.only_before, one.only_after) for one in partly):
        return gate(exit=Exit.INCONCLUSIVE, code="unshared")
    testable = {one.subject for one in measured if one.p_value is not None}
    untestable = {both[-1].subject: both[-1].reason for both in reversed(still_open)}
    return gate(
        exit=Exit.PASSED,
        code="not_shown",
        still_open=tuple(dict.fromkeys(both[0].subject for both in still_open)),
        untestable=tuple(item for item in reversed(untestable.items()) if item[0] not in testable),
        at_odds=tuple(one.judge for one in result.findings if one.reason in AT_ODDS),
    )
