"""A change between two runs of a judge, in words."""

from __future__ import annotations

from dataclasses import replace

from judgebias.commands.drift.result import Drift, DriftFinding
from judgebias.model.findings import FindingReason
from judgebias.model.numbers import digits, exact_percent, gap, percent, points
from judgebias.model.phrases import count, listing
from judgebias.model.results import warned
from judgebias.model.text import Command, Headed, Mention, Option, fill, joined
from judgebias.report.wording import more_data, near_miss

LEVELS = {"wins": "win rate", "pass_rate": "pass rate", "score": "mean score"}
_NOT_COMPARABLE = (
    "Do not set figures from one run against the other's. Pin the judge's model version, or judge "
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
    return replace(warned(drift), findings=findings, headline=_headline(drift))


def _headline(drift: Drift) -> Headed:
    several = len({one.judge for one in drift.findings}) > 1
    if moved := [one for one in drift.findings if one.status == "drift"]:
        first = moved[0]
        who = first.judge if several else "The judge"
        others = [_sentence(_moved(one)) for one in moved[1:3] if one.judge == first.judge]
        if rest := [*dict.fromkeys(one.judge for one in moved if one.judge != first.judge)]:
            others.append(f"{listing(rest, 4)} changed too.")
        return Headed(f"{who} has changed: {_moved(first)}.", joined([*others, _served(drift)]))
    tested = [one for one in drift.findings if one.is_tested]
    if not any(one.name != "failures" for one in tested):
        changed = [one for one in drift.findings if one.name == "changed" and one.n]
        lead = "These runs cannot show whether the judge has changed."
        if not changed:
            return Headed(lead)
        return Headed(lead, f"{_sentence(_moved(changed[0]))} Without more, that may be noise.")
    kind = tested[0].units.kind
    rows = count(max(one.n for one in tested), "pair" if kind == "wins" else "response")
    if still_open := [one for one in tested if one.status != "clear"]:
        bound = _possible(still_open[0])
    elif kind == "score":
        bound = f"No average moved by more than {exact_percent(drift.tolerance)} of the scale."
    else:
        bound = f"No rate moved by more than {points(drift.tolerance)}."
    caveats = joined([bound, _unexplained(drift), _served(drift)])
    return Headed(f"No drift is shown on {rows}.", caveats)


def _unexplained(drift: Drift) -> str:
    """A judge that turns into a coin can keep its pass rate."""
    changed = [one for one in drift.findings if one.name == "changed" and one.status == "info"]
    most = max((one.estimate or 0 for one in changed), default=0)
    text = "But {} of verdicts differ, and only {} can show whether that is noise."
    return fill(text, percent(most), Option("repeats", 2)) if most > drift.tolerance else ""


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
        "position": "the first slot's share of wins",
        "length": "the longer response's " + ("share of wins" if kind == "wins" else "advantage"),
        "agreement": "agreement with people",
        "failures": "the share without a verdict",
        "changed": "the share of verdicts that differ beyond noise",
    }[finding.name]


def _moved(finding: DriftFinding) -> str:
    size = finding.estimate or 0
    if finding.name == "changed":
        if finding.reason == "worse_than_chance":
            return f"{percent(size)} of verdicts differ, and the two runs go opposite ways"
        differ, noise = f"{percent(size)} of verdicts differ", finding.baseline
        return differ if noise is None else f"{differ}, where repeats differ on {percent(noise)}"
    old, new = (_value(one or 0, finding) for one in (finding.before, finding.after))
    if old == new:
        return f"{_subject(finding)} stayed at {old}"
    how = f"{'rose' if size > 0 else 'fell'} by {gap(size, finding.unit)}"
    return f"{_subject(finding)} {how}, from {old} to {new}"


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
