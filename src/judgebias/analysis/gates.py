"""What a gate on findings claims: that none of those it names is a bias, or has drifted."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from judgebias.analysis.needs import items_to_rule_out
from judgebias.model.doubts import DoubtName
from judgebias.model.drift import Drift, DriftFinding
from judgebias.model.findings import LARGE, Audit, Finding, Findings, Named
from judgebias.model.probing import ProbeFinding
from judgebias.model.results import Claim

_FAILING = ("bias", "drift", "blind")
_COIN = ("worse_than_chance", "no_better_than_chance")


def named_in(result: Findings, names: Collection[str]) -> Named:
    """`names` may hold "any". A feature names its excess too."""

    def by_name(finding: Finding) -> bool:
        return finding.name in names or finding.subject in names

    findings = [(finding, "") for finding in result.findings]
    if isinstance(result, Audit):
        findings += [(one, part.slice) for part in result.slices for one in part.findings]
    named = [(one, at) for one, at in findings if "any" in names or by_name(one)]

    # A feature and its excess are one question, which either of them can settle.
    questions: dict[tuple[str, str], list[Finding]] = {}
    for one in (one for one, at in named if not at):
        questions.setdefault((one.judge, one.subject), []).append(one)
    unmeasured, too_wide, is_bounded = [], [], False
    for both in questions.values():
        measured = [one for one in both if one.estimate is not None and one.status != "info"]
        required = any(map(by_name, both))
        if not measured:
            unmeasured.append((both[-1], required))
            continue
        best = min(measured, key=lambda one: _open_size(one, result))
        if _open_size(best, result) + _failed_share(best, result) < LARGE:
            is_bounded = True
        else:
            is_hidden = _failed_share(best, result) >= LARGE
            too_wide.append((best, required or is_hidden or _is_main(best)))

    testable = {one.subject for one, _ in named if one.p_value is not None}
    # With "any", a table need not show everything. It must rule something out or, in logs whose
    # size nobody chose, at least be able to fail.
    is_enough = is_bounded or (isinstance(result, Audit) and bool(testable))
    is_enough |= any(required for _, required in too_wide)
    in_the_way = [one for one, required in too_wide if required or not is_enough]
    still_open = [both for both in questions.values() if _is_open(both)]
    return Named(
        of="drift" if isinstance(result, Drift) else "bias",
        failing=tuple((one, at) for one, at in named if one.status in _FAILING),
        blind=any(map(_is_blind, result.findings)),
        unmeasured=tuple(
            one for one, required in unmeasured if required or not (is_bounded or too_wide)
        ),
        too_wide=tuple((one, _failed_share(one, result)) for one in in_the_way),
        items_needed=_items_needed(in_the_way[0], result) if in_the_way else None,
        still_open=tuple(dict.fromkeys(both[0].subject for both in still_open)),
        untestable=tuple(
            {
                both[-1].subject: both[-1].reason
                for both in still_open
                if both[-1].subject not in testable
            }.items()
        ),
        at_odds=any(one.reason in ("lenient", "harsh") for one in result.findings),
        uses_labels=any(one.evidence == "reference" for one, _ in named),
    )


def claim_of(named: Named) -> Claim:
    if named.failing:
        return Claim("worse")
    doubts: list[DoubtName] = ["blind"] if named.blind else []
    doubts += ["unmeasured"] if named.unmeasured else []
    doubts += ["failures" if failed > LARGE / 2 else "chance" for _, failed in named.too_wide]
    return Claim("inconclusive" if doubts else "better", tuple(doubts))


def _is_main(finding: Finding) -> bool:
    """Whether "any" must rule it out: a table's first finding, or a probe that looks large."""
    if finding.name == ("level" if isinstance(finding, DriftFinding) else "position"):
        return True
    seen = abs((finding.estimate or 0) - (finding.baseline or 0))
    return isinstance(finding, ProbeFinding) and seen >= LARGE


def _is_blind(finding: Finding) -> bool:
    if isinstance(finding, ProbeFinding):
        return (finding.name, finding.status) == ("damage", "blind") or finding.why == "numb_judge"
    return finding.name == "agreement" and finding.reason in _COIN


def _is_open(both: Sequence[Finding]) -> bool:
    statuses = {one.status for one in both}
    return "clear" not in statuses and bool(statuses & {"association", "inconclusive"})


def _open_size(finding: Finding, result: Findings) -> float:
    """The largest bias or change that its interval allows, as a share of the range."""
    if finding.status == "clear":
        return 0.0
    if isinstance(finding, ProbeFinding) and finding.why != "maybe_noise":
        # A sample without room to move, or an unsettled control, bounds nothing.
        return finding.largest if finding.why == "too_wide" else 1.0
    return finding.largest / _range(finding, result)


def _range(finding: Finding, result: Findings) -> float:
    """Of what the finding measures, in its own unit."""
    if finding.unit != "score":
        return 1.0
    if isinstance(finding, DriftFinding):
        return finding.units.span * finding.units.usual
    assert isinstance(result, Audit)
    units = next(one.table.biases for one in result.judges if one.judge == finding.judge)
    return units.span * units.usual


def _items_needed(finding: Finding, result: Findings) -> int | None:
    """None for a probe, which has its own advice, and for a lean that more items would confirm."""
    if isinstance(finding, ProbeFinding) or finding.status != "inconclusive":
        return None
    room = (LARGE - _failed_share(finding, result)) * _range(finding, result)
    needs = items_to_rule_out(finding, room, result.confidence) if room > 0 else None
    return needs.more if needs else None


def _failed_share(finding: Finding, result: Findings) -> float:
    """What the finding leaves out for failed calls, which may hide as large a bias."""
    if isinstance(result, Audit):
        failures = next(one.failures for one in result.judges if one.judge == finding.judge)
        return failures.share if failures else 0.0
    if isinstance(finding, DriftFinding):
        return 0.0 if finding.name == "failures" else finding.hidden
    failed = int(finding.details.get("failed", 0))
    return failed / max(failed + finding.n, 1)
