"""A change between two runs of a judge, in words."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from judgebias.commands.drift.result import Drift, DriftFinding
from judgebias.model.findings import FindingReason
from judgebias.model.numbers import digits, exact_percent, gap, percent, points
from judgebias.model.phrases import as_name, count, listing
from judgebias.model.results import warned
from judgebias.model.text import Command, Headed, Mention, Option, fill, joined
from judgebias.report.gates import doubt_step, question
from judgebias.report.wording import more_data, near_miss

LEVELS = {"wins": "win rate", "pass_rate": "pass rate", "score": "mean score"}
_NOT_COMPARABLE = (
    "Do not compare figures from the two runs. Pin the judge's model version, or judge "
    "your baseline again with the judge as it is now."
)
_NOT_MEASURABLE: dict[FindingReason | None, tuple[str, str]] = {
    "feature_unknown": ("The runs do not both show the responses' length.", "Add the responses."),
    "no_contrast": ("No two responses differ in length.", "Add responses that do."),
    "no_labels": (
        "There are no human labels, so nothing shows which run is the better.",
        fill("Give some with {}.", Option("reference")),
    ),
    "labels_not_random": (
        "The labelled responses are not a random sample.",
        fill("Say how they were chosen, with {}.", Option("labels_chosen")),
    ),
    "two_scales": (
        "The judge and people grade on different scales.",
        fill("Say where a score passes, with {}.", Option("pass_at")),
    ),
}


def explained(drift: Drift, audit_after: Command) -> Drift:
    findings = tuple(_worded(one, audit_after) for one in drift.findings)
    return replace(warned(drift), findings=findings)


def headline(drift: Drift) -> Headed:
    moved = [one for one in drift.findings if one.status == "drift"]
    lead, reason, step = _changed(drift, moved) if moved else _not_shown(drift)
    is_asked = drift.gate is not None and question(drift.gate) is not None
    step = doubt_step(drift) if is_asked else fill("Next, {}.", step)
    return Headed(lead, joined([reason, _served(drift), step]))


def _changed(drift: Drift, moved: Sequence[DriftFinding]) -> tuple[str, str, str]:
    first = moved[0]
    who = as_name(first.judge) if len({one.judge for one in drift.findings}) > 1 else "The judge"
    own = [one for one in moved if one.judge == first.judge]
    agreement = next((one for one in own if one.name == "agreement"), None)
    reason = "So figures from before and after cannot be compared."
    step = "judge your baseline again with the judge as it is now"
    if any(one.reason == "worse_than_chance" for one in own):
        step = "check whether one run's verdicts are read the wrong way round"
    elif agreement and (agreement.estimate or 0) > 0:
        reason = "That is good news: the later judge is the closer to people."
    elif agreement:
        reason = "That is bad news: the earlier judge was the closer to people."
        step = "go back to the earlier judge, or mend the prompt"
    elif first.name == "failures" and (first.estimate or 0) > 0:
        step = "read the later run's failed replies, whose format or length may have changed"
    elif first.name in ("position", "length"):
        step = fill("see with {} whether it is now biased", Mention("audit"))
    if rest := [*dict.fromkeys(one.judge for one in moved if one.judge != first.judge)]:
        reason += f" {listing(rest, 4)} changed too."
    return f"{who} has changed: {_moved(first, sized=False)}.", reason, step


def _not_shown(drift: Drift) -> tuple[str, str, str]:
    cannot = "These runs cannot show whether the judge has changed."
    doubts = {one.code for one in drift.notices}
    if "cached" in doubts:
        again = fill("make that run again with {}", Option("fresh", True))
        return cannot, "The later run may only repeat stored replies.", again
    tested = [one for one in drift.findings if one.is_tested]
    changed = [one for one in drift.findings if one.name == "changed" and one.n]
    differing = max((one.estimate or 0 for one in changed if one.status == "info"), default=0)
    differ = f"{percent(differing)} of verdicts differ, which may be the judge's usual noise."
    repeat = fill("judge one of the runs with {}, to measure that noise", Option("repeats", 2))
    if "unmeasured" in doubts or all(one.name == "failures" for one in tested):
        if differing:
            return cannot, differ, repeat
        return cannot, "", "judge more items in both runs, and see that the calls succeed"
    kind = tested[0].units.kind
    rows = count(max(one.n for one in tested), "pair" if kind == "wins" else "response")
    if still_open := [one for one in tested if one.status != "clear"]:
        widest = max(still_open, key=lambda one: one.open_size)
        lead = f"It is too early to say whether the judge has changed: there are only {rows}."
        reason = _possible(widest)
        if widest.is_near_miss:
            reason = _sentence(f"{_moved(widest, sized=False)}, which could be chance")
        more = (widest.items_needed or 0) - widest.items
        size = f"about {more:,.0f} " if 0 < more < math.inf else ""
        return lead, reason, f"judge {size}more items in both runs"
    bound = f"no rate moved by more than {points(drift.tolerance)}"
    if kind == "score":
        bound = f"no average moved by more than {exact_percent(drift.tolerance)} of the scale"
    lead = f"No change in the judge is shown: on {rows}, {bound}."
    if "unshared" in doubts:
        return (
            lead,
            "But the two runs are not alike.",
            "judge the same things in the same way twice",
        )
    # A judge that turns into a coin can keep its pass rate.
    if differing > drift.tolerance:
        return lead, f"But {differ}", repeat
    step = "keep using it, and repeat this check when its model or prompt may have changed"
    return f"The judge has held steady: on {rows}, {bound}.", "", step


def _served(drift: Drift) -> str:
    old, new = drift.served_before, drift.served_after
    for what, was, now in [
        ("model", old.models, new.models),
        ("fingerprint", old.fingerprints, new.fingerprints),
    ]:
        if was and now and not {*was} & {*now}:
            return f"The server's {what} went from {listing(was, 3)} to {listing(now, 3)}."
    return ""


def _subject(finding: DriftFinding) -> str:
    kind, whose = finding.units.kind, f" of {finding.system}" if finding.system else ""
    return {
        "level": f"the {LEVELS[kind]}{whose}",
        "position": "the win rate of the response shown first",
        "length": f"the {'win rate' if kind == 'wins' else 'advantage'} of the longer response",
        "agreement": "agreement with people",
        "failures": "the share of calls that failed",
        "changed": "the share of verdicts that differ beyond noise",
    }[finding.name]


def _moved(finding: DriftFinding, *, sized: bool = True) -> str:
    size = finding.estimate or 0
    if finding.name == "changed":
        if finding.reason == "worse_than_chance":
            return f"{percent(size)} of verdicts differ, and the two runs go opposite ways"
        differ, noise = f"{percent(size)} of verdicts differ", finding.baseline
        return (
            differ
            if noise is None
            else f"{differ}, against {percent(noise)} when one run asks twice"
        )
    old, new = (_value(one or 0, finding) for one in (finding.before, finding.after))
    if old == new:
        return f"{_subject(finding)} stayed at {old}"
    by = f" by {gap(size, finding.unit)}," if sized else ""
    return f"{_subject(finding)} {'rose' if size > 0 else 'fell'}{by} from {old} to {new}"


def _value(value: float, finding: DriftFinding) -> str:
    if finding.unit == "score":
        return digits(value, "mean")
    is_gap = finding.name == "length" and finding.units.kind != "wins"
    return digits(value, "points") if is_gap else percent(value)


def _possible(finding: DriftFinding) -> str:
    size = gap(finding.largest, finding.unit)
    return f"A change of up to {size} in {_subject(finding)} is still possible."


def _sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def _worded(finding: DriftFinding, audit_after: Command) -> DriftFinding:
    if finding.estimate is None:
        summary, fix = _NOT_MEASURABLE.get(finding.reason) or _by_design(finding)
        return replace(finding, summary=summary, fix=fix)
    seen, advice = _sentence(_moved(finding)), None
    if finding.status == "inconclusive":
        seen = joined([seen, near_miss(finding) if finding.is_near_miss else ""])
        advice = Headed(_possible(finding), more_data(finding))
    elif finding.status == "drift":
        advice = Headed(seen, _advice(finding, audit_after))
    elif finding.status == "info" and finding.estimate:
        seen += fill(
            " Some always do, by chance; {} in either run shows how many.", Option("repeats", 2)
        )
    return replace(finding, summary=seen, fix=advice)


def _by_design(finding: DriftFinding) -> tuple[str, str]:
    if finding.name == "position" and finding.units.kind != "wins":
        return "Responses were scored one at a time.", "Only a judge of pairs has slots."
    if finding.name == "position":
        both_orders = fill("Judge both orders, as {} does.", Mention("run"))
        return "The runs cannot tell the slot from the system.", both_orders
    if finding.name == "level" and finding.units.kind == "wins":
        return "No two named systems have a verdict in both runs.", "Name the systems."
    return "Nothing has a verdict in both runs.", "Mend the failed calls."


def _advice(finding: DriftFinding, audit_after: Command) -> str:
    rose = (finding.estimate or 0) > 0
    if finding.name in ("position", "length"):
        return fill("See whether the judge is now biased: {}", audit_after)
    if finding.name == "agreement" and rose:
        return "The later judge is the closer to people. Keep it, and judge your baseline again."
    if finding.name == "agreement":
        return "The earlier judge was the closer to people. Go back to it, or mend the prompt."
    if finding.name == "failures" and rose:
        return "Read the later run's failed replies: their format or their length may have changed."
    return _NOT_COMPARABLE
